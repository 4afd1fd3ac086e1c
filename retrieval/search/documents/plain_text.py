"""Finds the headings of plain text, which people write in capitals or number."""

import re
from itertools import pairwise

from retrieval.search.pointers.references import ORDINAL, PART
from retrieval.search.text.languages import fold

LONGEST_HEADING = 10  # words
FEWEST_CAPITALS = 4
TITLE_LEVEL, PART_LEVEL, CLAUSE_LEVEL, DEEPEST_LEVEL = 1, 2, 3, 6
MARKED = re.compile(r"^ {0,3}#{1,6} \S", re.MULTILINE)
NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.?\s+|(\d{1,2}|[IVX]+)[.)]\s+")
RULE = re.compile(r"-+|=+")
FIGURE = re.compile(r"[$€£%]|\d[:,.]\d\d")


def with_headings(text: str) -> str:
    """The text as Markdown. A heading must open a paragraph and have prose below it, so that lists stay lists."""
    if MARKED.search(text):
        return text
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip()]
    items = _list_items(lines, filled)

    # From the end, since what a line is depends on the one below it.
    below, below_level = "", 0
    for at in reversed(filled):
        line = lines[at].strip()
        opens_paragraph = at == 0 or not lines[at - 1].strip()
        level = 0
        if opens_paragraph and at not in items:
            level = _level(line, is_first=at == filled[0])
        if level and _can_follow_heading(below, below_level, level):
            lines[at] = f"{'#' * level} {line}"
        else:
            level = 0
        below, below_level = line, level
    return "\n".join(lines)


def _list_items(lines: list[str], filled: list[int]) -> set[int]:
    """Which of the filled lines are items of a numbered list."""
    items = set()
    for at, following in pairwise(filled):
        if _are_items(lines[at].strip(), lines[following].strip()):
            items |= {at, following}
    return items


def _can_follow_heading(line: str, own_level: int, heading_level: int) -> bool:
    """A lower heading can, and so can prose. A line that is only wrapped goes on in lower case."""
    if not line or RULE.fullmatch(line):
        return False
    if own_level:
        return own_level > heading_level
    return not line[0].islower()


def _level(line: str, *, is_first: bool) -> int:
    """The heading level that the line's form suggests, or 0 if it does not look like a heading."""
    number = NUMBER.match(line)
    words = line[number.end() :] if number else line
    if _is_prose(words):
        return 0
    if number:
        starts_a_sentence = words[0].isupper() or words[0] == "¿"
        return min(CLAUSE_LEVEL + _depth(number), DEEPEST_LEVEL) if starts_a_sentence else 0
    if _opens_with_ordinal(line):
        return CLAUSE_LEVEL
    if _names_a_part(line):
        return PART_LEVEL
    if _is_in_capitals(line):
        return TITLE_LEVEL if is_first else PART_LEVEL
    return 0


def _is_prose(words: str) -> bool:
    is_long = len(words.split()) > LONGEST_HEADING
    return is_long or words.endswith((".", ",", ";", ":", "!")) or bool(FIGURE.search(words))


def _opens_with_ordinal(line: str) -> bool:
    """As in "Cuarta. Fianza"."""
    ordinal = ORDINAL.match(fold(line))
    return ordinal is not None and line.startswith((".", ":"), ordinal.end())


def _names_a_part(line: str) -> bool:
    """As in "Annex II Prices", but not in "Annex II lists the prices"."""
    part = PART.match(fold(line))
    if part is None:
        return False
    next_character = line[part.end() :].lstrip()[:1]
    return not next_character.islower()


def _is_in_capitals(line: str) -> bool:
    return line.isupper() and line[0].isalpha() and sum(map(str.isalpha, line)) >= FEWEST_CAPITALS


def _are_items(line: str, below: str) -> bool:
    """Under "2. Fees", a clause "2.1" or a bullet is its text, but "3." shows that it was an item."""
    own, following = NUMBER.match(line), NUMBER.match(below)
    return own is not None and following is not None and _depth(own) == _depth(following)


def _depth(number: re.Match[str]) -> int:
    """0 for "2.", and 1 for "2.1"."""
    return (number[1] or "").count(".")
