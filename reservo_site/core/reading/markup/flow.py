"""Puts a page's running text into reading order: column after column, with broken words whole again."""

import re
from collections import Counter
from collections.abc import Container, Sequence
from functools import partial
from itertools import groupby

from reservo_site.core.reading.model import Line, Word

# A column of prose has this many lines, of which most have this many words, and this share go on with a sentence.
FEWEST_LINES = 3
FEWEST_WORDS = 4
CONTINUING = 0.3
# Columns are about equally wide, unlike those of a table of terms and their meanings.
NARROWEST = 0.6
GUTTERS_TRIED = 3
# In heights of a word: the narrowest gap between two columns, and the width of an ordinary space.
NARROWEST_GUTTER = 0.8
SPACE = 0.3
BROKEN = re.compile(r"[^\W\d_]{2}[-‐]$")
PUNCTUATION = ".,;:!?¿¡()[]\"'“”‘’«»-‐"


def in_reading_order(lines: Sequence[Line]) -> list[Line]:
    """A page's lines run across all its columns. Where two stand side by side, this gives first one, then the other.

    A gutter is sought just left of where many cells start. The lines that do not cross it form bands, between headings
    that span the page. A band is split if both of its sides read like prose, and is otherwise left as a table.
    """
    for gutter in _gutters(lines):
        ordered: list[Line] = []
        was_split = False
        for is_crossed, group in groupby(lines, key=partial(_crosses, gutter=gutter)):
            band = list(group)
            left, right = _sides(band, gutter)
            if is_crossed or not _are_columns(left, right):
                ordered += band
            else:
                ordered += in_reading_order(left) + in_reading_order(right)
                was_split = True
        if was_split:
            return ordered
    return list(lines)


def _gutters(lines: Sequence[Line]) -> list[int]:
    """The x positions just left of where cells most often start, without the page's left margin."""
    starts: Counter[int] = Counter()
    for line in lines:
        end = -float("inf")
        for word in line.words:
            if word.box.x0 - end > word.box.height * NARROWEST_GUTTER:
                starts[round(word.box.x0) - 2] += 1
            end = word.box.x1
    margin = min(starts, default=0)
    common = [x for x, count in starts.most_common() if x > margin and count >= FEWEST_LINES]
    return sorted(common[:GUTTERS_TRIED])


def _crosses(line: Line, gutter: int) -> bool:
    """Also where only an ordinary space falls on the gutter."""
    return any(word.box.x0 < gutter < word.box.x1 + word.box.height * SPACE for word in line.words)


def _sides(band: list[Line], gutter: int) -> tuple[list[Line], list[Line]]:
    left, right = [], []
    for line in band:
        count = sum(word.box.x0 < gutter for word in line.words)
        if count:
            left.append(Line(line.words[:count]))
        if count < len(line.words):
            right.append(Line((line.words[count]._replace(gap=False), *line.words[count + 1 :])))
    return left, right


def _are_columns(left: list[Line], right: list[Line]) -> bool:
    if not (_is_prose(left) and _is_prose(right)):
        return False
    # The right side may be several columns.
    return max(line.box.width for line in left) >= NARROWEST * _first_cell_width(right)


def _is_prose(lines: list[Line]) -> bool:
    if len(lines) < FEWEST_LINES:
        return False
    long = sum(len(_first_cell(line)) >= FEWEST_WORDS for line in lines)
    continuing = sum(line.text[0].islower() for line in lines)
    return long > len(lines) / 2 and continuing >= CONTINUING * len(lines)


def _first_cell(line: Line) -> tuple[Word, ...]:
    for at in range(1, len(line.words)):
        if line.words[at].gap:
            return line.words[:at]
    return line.words


def _first_cell_width(lines: list[Line]) -> float:
    return max(Line(_first_cell(line)).box.width for line in lines)


def bare(word: str) -> str:
    """In lower case, without the punctuation around it."""
    return word.strip(PUNCTUATION).lower()


def unbroken(lines: Sequence[Line], known: Container[str]) -> list[Word]:
    """A paragraph's words, with "sab-" and "batical" as one. `known` holds the document's words, each `bare`.

    The hyphen stays where the document has the word with it elsewhere, or has only its halves, as for "part-time".
    """
    words: list[Word] = []
    for line in lines:
        first, *others = line.words
        if words and BROKEN.search(words[-1].text) and first.text[0].islower():
            start = words.pop()
            first = start._replace(text=_rejoined(start.text, first.text, known))
        words += [first, *others]
    return words


def _rejoined(start: str, end: str, known: Container[str]) -> str:
    """`start` ends in its hyphen."""
    joined, hyphenated = start[:-1] + end, start + end
    if bare(joined) in known:
        return joined
    has_halves = bare(start) in known and bare(end) in known
    return hyphenated if has_halves or bare(hyphenated) in known else joined


def whole_words(lines: Sequence[Line]) -> set[str]:
    """For `unbroken`. The words at the ends of lines are left out, since they may be halves."""
    return {bare(word.text) for line in lines for word in line.words[1:-1]}
