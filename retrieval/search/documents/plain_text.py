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
    items = {at for pair in pairwise(filled) if _are_items(*(lines[at].strip() for at in pair)) for at in pair}
    below, below_level = "", 0
    for at in reversed(filled):
        line = lines[at].strip()
        opens = at not in items and (at == 0 or not lines[at - 1].strip())
        level = _level(line, is_first=at == filled[0]) if opens and below and not RULE.fullmatch(below) else 0
        # A line that is only wrapped goes on in lower case.
        if level and (below_level > level or not (below_level or below[0].islower())):
            lines[at] = f"{'#' * level} {line}"
        else:
            level = 0
        below, below_level = line, level
    return "\n".join(lines)


def _level(line: str, *, is_first: bool) -> int:
    """0 for a line that does not look like a heading."""
    number, part = NUMBER.match(line), PART.match(fold(line))
    words = line[number.end() :] if number else line
    if len(words.split()) > LONGEST_HEADING or line.endswith((".", ",", ";", ":", "!")) or FIGURE.search(words):
        return 0
    if number:
        return min(3 + (number[1] or "").count("."), 6) if words[0].isupper() or words[0] == "¿" else 0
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
    return bool(own and following and (following[1] or "").count(".") == (own[1] or "").count("."))
