"""Plain text does not mark its headings, but people write them in capitals or number them."""

import re
from itertools import pairwise

from retrieval.search.pointers.references import ORDINAL, PART
from retrieval.search.text.languages import fold

LONGEST_HEADING = 10  # words
MARKED = re.compile(r"^ {0,3}#{1,6} \S", re.MULTILINE)
NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})+)\.?\s+|(\d{1,2}|[IVX]+)[.)]\s+")
RULE = re.compile(r"-+|=+")
FIGURE = re.compile(r"[$€£%]|\d[:,.]\d\d")


def with_headings(text: str) -> str:
    """As Markdown. A line is a heading only if it opens a paragraph and prose follows, so that lists stay lists."""
    if MARKED.search(text):
        return text
    lines = text.split("\n")
    filled = [at for at, line in enumerate(lines) if line.strip()]
    items = set()
    for at, following in pairwise(filled):
        if _are_items(lines[at].strip(), lines[following].strip()):
            items |= {at, following}

    # From the end, since what a line is depends on the one below it.
    below, below_level = "", 0
    for at in reversed(filled):
        line = lines[at].strip()
        opens_paragraph = at == 0 or not lines[at - 1].strip()
        level = _level(line, is_first=at == filled[0]) if opens_paragraph and at not in items else 0
        if level and _can_follow_heading(below, below_level, level):
            lines[at] = f"{'#' * level} {line}"
        else:
            level = 0
        below, below_level = line, level
    return "\n".join(lines)


def _can_follow_heading(line: str, own_level: int, heading_level: int) -> bool:
    """A lower heading can, and so can prose. A line that is only wrapped goes on in lower case."""
    if not line or RULE.fullmatch(line):
        return False
    if own_level:
        return own_level > heading_level
    return not line[0].islower()


def _level(line: str, *, is_first: bool) -> int:
    """0 for a line that does not look like a heading."""
    number, part = NUMBER.match(line), PART.match(fold(line))
    words = line[number.end() :] if number else line
    if len(words.split()) > LONGEST_HEADING or line.endswith((".", ",", ";", ":", "!")) or FIGURE.search(words):
        return 0
    if number:
        starts_a_sentence = words[0].isupper() or words[0] == "¿"
        return min(3 + _depth(number), 6) if starts_a_sentence else 0
    if (word := ORDINAL.match(fold(line))) and line[word.end() :].startswith((".", ":")):
        return 3
    if part and not line[part.end() :].lstrip()[:1].islower():
        return 2
    if line.isupper() and sum(map(str.isalpha, line)) > 3 and line[0].isalpha():
        return 1 if is_first else 2
    return 0


def _are_items(line: str, below: str) -> bool:
    """Under "2. Fees", a clause "2.1" or a bullet is its text, but "3." shows that it was an item."""
    own, following = NUMBER.match(line), NUMBER.match(below)
    return own is not None and following is not None and _depth(own) == _depth(following)


def _depth(number: re.Match[str]) -> int:
    """0 for "2.", and 1 for "2.1"."""
    return (number[1] or "").count(".")
