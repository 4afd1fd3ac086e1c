"""Finds a quote on the pages, whatever its spacing and however its cells wrap."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import islice

from review.extraction.page.source import Source, Span
from review.extraction.text.folding import squeeze

Located = tuple[Span, ...]
MAX_OCCURRENCES = 2000
MAX_PIECES = 16
MAX_STEPS = 200
NEARBY_LINES = 4


def locate(quote: str, source: Source, after: int = 0) -> Iterator[Located]:
    """Every place where it stands: in one piece or, failing that, in whole cells on neighbouring lines.

    Places from the offset `after` on come first, which keeps a long table's rows in order and their search short.
    """
    if not (wanted := squeeze(quote)):
        return
    text, offsets = source.squeezed
    first = bisect_left(offsets, after)
    whole = False
    for at in islice(_occurrences(text, wanted, first), MAX_OCCURRENCES):
        whole = True
        yield (Span(offsets[at], offsets[at + len(wanted) - 1] + 1),)
    if not whole:
        first_word = next(filter(None, map(squeeze, quote.split())))
        for at in islice(_occurrences(text, first_word, first), MAX_OCCURRENCES):
            if pieces := _Stitcher(source).follow(wanted, offsets[at], ()):
                yield pieces


def _occurrences(text: str, wanted: str, first: int) -> Iterator[int]:
    for start, end in ((first, len(text)), (0, first + len(wanted) - 1)):
        at = text.find(wanted, start, end)
        while at >= 0:
            yield at
            at = text.find(wanted, at + 1, end)


class _Stitcher:
    """Follows a quote from cell to cell, depth first, as when a description wraps under itself beside its amount."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.text, self.offsets = source.squeezed
        self.steps = 0

    def follow(self, wanted: str, start: int, pieces: Located) -> Located | None:
        """Take the rest of the cell at `start`, then go on in a cell nearby."""
        self.steps += 1
        cell = self.source.cell_at(start)
        first, last = bisect_left(self.offsets, start), bisect_left(self.offsets, cell.end)
        printed = self.text[first:last]
        if printed.startswith(wanted):
            return (*pieces, Span(start, self.offsets[first + len(wanted) - 1] + 1))
        is_too_long = len(pieces) == MAX_PIECES or self.steps > MAX_STEPS
        if is_too_long or not printed or not wanted.startswith(printed):
            return None
        return self._go_on(wanted[len(printed) :], cell, (*pieces, Span(start, cell.end)))

    def _go_on(self, wanted: str, cell: Span, pieces: Located) -> Located | None:
        for following in self._nearby(cell):
            fits = squeeze(self.source.text[following.start]).startswith(wanted[0])
            if not fits or any(map(following.overlaps, pieces)):
                continue
            if found := self.follow(wanted, following.start, pieces):
                return found
        return None

    def _nearby(self, cell: Span) -> Iterator[Span]:
        here = self.source.line_at(cell.start)
        yield from (other for other in here.cells if other.start > cell.start)
        lines = self.source.lines[max(0, here.index - NEARBY_LINES) : here.index + NEARBY_LINES + 1]
        for line in sorted(lines, key=lambda line: (abs(line.index - here.index), line.index < here.index)):
            if line is not here and line.page is here.page:
                yield from line.cells
