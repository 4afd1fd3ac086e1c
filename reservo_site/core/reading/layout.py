"""Groups a page's words into lines and cells."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from reservo_site.core.reading import cents
from reservo_site.core.reading.model import Box, Line, Page, Word

# In heights of the text.
SAME_LINE = 0.45
SAME_BASELINE = 0.2
HALF_LINE = 0.85
TOUCHING = 0.06
DOUBLE_STRIKE = 0.15
WIDEST_JUSTIFIED = 1.6
CENTS_GAP = 0.35
CENTS_HEIGHT = 0.86
# In widths of a space. Less is enough between two numbers, or where the source's usual space character is missing.
CELL_GAP = 1.75
PLACED_GAP = 1.3
# Where the baseline lies in a word's box, from its top.
BASELINE = 0.8


class Piece(NamedTuple):
    """A word, and what its source knows about the spacing around it."""

    text: str
    box: Box
    space_width: float
    # The source has a space character before it.
    spaced: bool = False
    doubtful: bool = False
    bold: bool = False
    # It shows only if something darker lies behind it.
    white: bool = False

    @property
    def height(self) -> float:
        return self.box.bottom - self.box.top

    @property
    def middle(self) -> float:
        return (self.box.top + self.box.bottom) / 2

    @property
    def baseline(self) -> float:
        return self.box.top + BASELINE * self.height


@dataclass(frozen=True)
class Sheet:
    """A page, and what later steps need to know beyond its words."""

    page: Page
    # On an unread page, the level words that can be trusted, which OCR need not replace.
    pieces: Sequence[Piece] = ()
    links: Sequence[tuple[Box, str]] = ()
    bold: frozenset[Box] = frozenset()
    invoice_xml: str | None = None
    # The page's words look scrambled, though they may be codes. OCR tells which.
    in_doubt: bool = False
    # The file has an e-invoice attached that cannot be read.
    damaged_xml: bool = False


Row = list[Piece]


def lines_of(pieces: Iterable[Piece]) -> tuple[Line, ...]:
    """`pieces` come in the source's own order, in which neighbours on a line follow each other."""
    pieces = list(pieces)
    has_spaces = sum(piece.spaced for piece in pieces) > len(pieces) / 4
    return tuple(_line(row, has_spaces) for row in _with_centred_cells(_rows(_phrases(pieces))))


def _phrases(pieces: Iterable[Piece]) -> list[Row]:
    """Words that follow each other closely stay on one line, whatever stands beside them."""
    phrases: list[Row] = []
    for piece in pieces:
        last = phrases[-1][-1] if phrases else None
        distance = (piece.box.x0 - last.box.x1) / last.height if last else math.inf
        if last and -0.3 < distance < 0.8 and (_is_level(last, piece) or _is_raised(last, piece)):
            phrases[-1].append(piece)
        else:
            phrases.append([piece])
    return phrases


def _is_level(one: Piece, other: Piece) -> bool:
    height = min(one.height, other.height)
    return (
        abs(one.middle - other.middle) <= SAME_LINE * height
        or abs(one.baseline - other.baseline) <= SAME_BASELINE * height
    )


def _is_raised(word: Piece, mark: Piece) -> bool:
    return mark.height < CENTS_HEIGHT * word.height and word.box.top < mark.baseline < word.baseline


def _rows(phrases: list[Row]) -> list[Row]:
    rows: list[Row] = []
    anchors: list[Piece] = []
    leads = [max(phrase, key=lambda piece: len(piece.text)) for phrase in phrases]
    for lead, phrase in sorted(zip(leads, phrases, strict=True), key=lambda pair: pair[0].middle):
        nearby = reversed(range(max(len(rows) - 3, 0), len(rows)))
        index = next((i for i in nearby if _is_level(anchors[i], lead) and not _collides(rows[i], phrase)), None)
        if index is None:
            rows.append(phrase)
            anchors.append(lead)
        else:
            rows[index] += phrase
    return rows


def _collides(row: Row, others: Row) -> bool:
    """Whether words would stand on top of each other. Text that is struck twice does not count."""
    left, right = min(other.box.x0 for other in others), max(other.box.x1 for other in others)
    return any(
        min(piece.box.x1, other.box.x1) - max(piece.box.x0, other.box.x0) > 0.5 * min(piece.height, other.height)
        and not _is_repeat(piece, other)
        for piece in row
        if piece.box.x1 > left and piece.box.x0 < right
        for other in others
    )


def _is_repeat(one: Piece, other: Piece) -> bool:
    if one.text != other.text:
        return False
    shift = max(abs(one.box.x0 - other.box.x0), abs(one.box.top - other.box.top))
    return shift < min(DOUBLE_STRIKE * one.height, (one.box.x1 - one.box.x0) / 2)


def _with_centred_cells(rows: list[Row]) -> list[Row]:
    """Cells centred beside a cell of two lines stand between those lines, and belong to the first."""
    merged: list[Row] = []
    after_merge = False
    for index, row in enumerate(rows):
        after_merge = not after_merge and 0 < index < len(rows) - 1 and _is_centred(merged[-1], row, rows[index + 1])
        if after_merge:
            merged[-1] += row
        else:
            merged.append(row)
    return merged


def _is_centred(above: Row, row: Row, below: Row) -> bool:
    height = max(above[0].height, row[0].height)
    up, down = row[0].middle - above[0].middle, below[0].middle - row[0].middle
    if max(up, down) > HALF_LINE * height or abs(up - down) > 0.3 * height:
        return False
    return _collides(above, below) and not _collides(above, row) and not _collides(below, row)


def _line(row: Row, has_spaces: bool) -> Line:
    pieces = _with_cents(_joined(sorted(row, key=lambda piece: piece.box.x0)))
    stretched = _justified_space(pieces)
    gaps = [False, *(_is_gap(left, right, stretched, has_spaces) for left, right in pairwise(pieces))]
    return Line(tuple(Word(p.text, p.box.rounded(), gap, p.doubtful) for p, gap in zip(pieces, gaps, strict=True)))


def _joined(pieces: Row) -> Row:
    """Drops the second strike of fake bold, and mends words whose parts were drawn apart."""
    joined = pieces[:1]
    for piece in pieces[1:]:
        last = joined[-1]
        if _is_repeat(last, piece):
            continue
        if not piece.spaced and _touches(last, piece):
            box, doubtful = Box.around([last.box, piece.box]), last.doubtful or piece.doubtful
            joined[-1] = last._replace(text=last.text + piece.text, box=box, doubtful=doubtful)
        else:
            joined.append(piece)
    return joined


def _touches(left: Piece, right: Piece) -> bool:
    offsets = (left.box.x1 - right.box.x0, left.box.top - right.box.top, left.box.bottom - right.box.bottom)
    return max(map(abs, offsets)) < TOUCHING * left.height


def _with_cents(pieces: Row) -> Row:
    """Joins small, raised cents to their number. Without a currency they may be a footnote, so they are doubtful."""
    joined = pieces[:1]
    for index, piece in enumerate(pieces[1:], start=1):
        last = joined[-1]
        is_smaller = piece.height < CENTS_HEIGHT * last.height
        if is_smaller and piece.box.x0 - last.box.x1 < CENTS_GAP * last.height:
            before = " ".join(each.text for each in joined[-2:])
            following = pieces[index + 1 : index + 2]
            after = "".join(each.text for each in following if each.box.x0 - piece.box.x1 < last.height)
            if (mark := cents.mark_between(before, piece.text, after)) is not None:
                is_sure = cents.currency_beside(before, piece.text.lstrip("0123456789.,") + after)
                doubtful = last.doubtful or piece.doubtful or not is_sure
                box = last.box._replace(x1=piece.box.x1)
                joined[-1] = last._replace(text=last.text + mark + piece.text, box=box, doubtful=doubtful)
                continue
        joined.append(piece)
    return joined


def _justified_space(pieces: Row) -> float:
    """The width of the spaces in justified prose, where all are stretched alike. Otherwise 0."""
    spaces = [b.box.x0 - a.box.x1 for a, b in pairwise(pieces) if a.text[-1].isalpha() and b.text[0].islower()]
    if len(spaces) < 3:
        return 0
    usual = median(spaces)
    alike = sum(abs(space - usual) < 0.12 * usual for space in spaces)
    # Four short cells can stand evenly apart too, but then no space characters part them.
    enough = 3 if all(piece.spaced for piece in pieces[1:]) else 4
    return usual if alike >= enough and usual < WIDEST_JUSTIFIED * pieces[0].height else 0


def _is_gap(left: Piece, right: Piece, stretched: float, has_spaces: bool) -> bool:
    distance = right.box.x0 - left.box.x1
    two_numbers = not right.spaced and left.text[-1].isdigit() and right.text.lstrip("-−")[:1].isdigit()
    if two_numbers and not _is_level(left, right):
        return True
    # A stamp or a handwritten note beside print.
    if (
        max(left.height, right.height) > 2 * min(left.height, right.height)
        and min(map(len, (left.text, right.text))) > 2
    ):
        return True
    space = max(left.space_width, right.space_width)
    is_placed = two_numbers or (has_spaces and not right.spaced)
    return distance > max(space * (PLACED_GAP if is_placed else CELL_GAP), stretched * 1.25)
