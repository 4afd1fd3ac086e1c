"""A page as cells that know their neighbours. A cell is a run of words with no wide gap in it."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import groupby
from statistics import median

from reservo_site.core.reading import Box
from review.extraction.page.analysis import remembered
from review.extraction.page.source import END, Source, SourceLine, Span, shared_width
from review.extraction.text.topics import Topics, topics_of

# How many lines up or down a neighbour is looked for.
LINES_SEARCHED = 5
# The widest gap to a cell of the same block, and to a heading, in heights of the text.
BLOCK_GAP = 1.2
HEADING_GAP = 3.5
MAX_BLOCK_CELLS = 8
# Of a longer cell, only the beginning says what it is about.
TEXT_READ = 300


class Cell:
    """Get one with `cell_at`."""

    def __init__(self, source: Source, span: Span) -> None:
        self.source, self.span = source, span
        self.line = source.line_at(span.start)
        self.text = source[span][:TEXT_READ]
        self.folded = source.folded[span.start : span.start + len(self.text)]

    @cached_property
    def box(self) -> Box:
        return self.source.boxes(self.span)[0]

    @cached_property
    def height(self) -> float:
        return max(self.box.bottom - self.box.top, 1.0)

    @cached_property
    def topics(self) -> Topics:
        return topics_of(self.text)

    @cached_property
    def has_digits(self) -> bool:
        return any(map(str.isdigit, self.text))

    @cached_property
    def left(self) -> Cell | None:
        return cell_at(self.source, self.span.start - 3) if self.span.start > self.line.start else None

    @cached_property
    def right(self) -> Cell | None:
        return cell_at(self.source, self.span.end + 2) if self.span.end < self.line.end else None

    @cached_property
    def above(self) -> Cell | None:
        """The nearest cell over this one that could head it."""
        first = max(0, self.line.index - LINES_SEARCHED)
        return self._nearest(self.source.lines[first : self.line.index][::-1])

    @cached_property
    def below(self) -> Cell | None:
        return self._nearest(self.source.lines[self.line.index + 1 : self.line.index + 1 + LINES_SEARCHED])

    @cached_property
    def previous(self) -> Cell | None:
        """The cell over this one, if it is near enough to be of the same block."""
        return self.above if self.above and self._is_near(self.above) else None

    @cached_property
    def next(self) -> Cell | None:
        return self.below if self.below and self._is_near(self.below) else None

    @cached_property
    def block_below(self) -> list[Cell]:
        """The cells under this one, down to the first wide gap."""
        block: list[Cell] = []
        cell = self.next
        while cell and len(block) < MAX_BLOCK_CELLS:
            block.append(cell)
            cell = cell.next
        return block

    def gap_to(self, other: Cell) -> float:
        """Up or down, in heights of the taller text."""
        gap = max(other.box.top - self.box.bottom, self.box.top - other.box.bottom)
        return gap / max(self.height, other.height)

    def _is_near(self, other: Cell) -> bool:
        """In plain text, any blank line ends a block."""
        return self.gap_to(other) <= (BLOCK_GAP if self.line.page.has_image else 0.5)

    def _nearest(self, lines: list[SourceLine]) -> Cell | None:
        for line in lines:
            if line.page is not self.line.page:
                break
            cells = cells_of(self.source, line)
            best = self._most_in_line(cells)
            if not best and self._pairs_with(line):
                best = cells[self.line.cells.index(self.span)]
            if best:
                return best if self.gap_to(best) <= HEADING_GAP else None
        return None

    def _most_in_line(self, cells: list[Cell]) -> Cell | None:
        """The one that shares the most width with this cell, if any shares some."""
        best, most = None, 0.0
        for cell in cells:
            width = shared_width(self.box, cell.box)
            if width > most:
                best, most = cell, width
        return best

    def _pairs_with(self, line: SourceLine) -> bool:
        """Whether the two lines' cells belong together in order, as short values under centred headings do."""
        if len(line.cells) != len(self.line.cells) or abs(line.index - self.line.index) > 1:
            return False
        return len(line.cells) > 2 or (len(line.cells) == 1 and is_narrow(line))


def cell_askew(label: Cell) -> Cell | None:
    """The cell to a label's right that does not stand on its line, and has no other label.

    A form may set a value half a line higher or lower than its label. Or the label goes on in the next line, with a
    small letter, and the value stands beside that.
    """
    for line in label.source.lines_around(label.line):
        if line is label.line or line.page is not label.line.page:
            continue
        beside = _first_to_the_right(label, line)
        if beside and _belongs_to(label, beside):
            return beside
    return None


def _first_to_the_right(label: Cell, line: SourceLine) -> Cell | None:
    for cell in cells_of(label.source, line):
        if cell.box.x0 >= label.box.x1:
            return cell
    return None


def _belongs_to(label: Cell, beside: Cell) -> bool:
    """Whether it is partly at the label's height with nothing between them, or follows the label's second line."""
    between = beside.left
    if not between or between.box.x1 <= label.box.x0:
        return label.gap_to(beside) < 0
    return between is label.next and between.text[0].islower() and not between.has_digits


def is_narrow(line: SourceLine) -> bool:
    """Whether its page is a till's roll or plain text, where one line follows another however they are indented."""
    return not line.page.has_image or line.page.height > 1.8 * line.page.width


def cell_at(source: Source, offset: int) -> Cell:
    line = source.line_at(offset)
    index = bisect_right(line.cells, offset, hi=len(line.cells) - 1, key=END)
    return _cells_of(source, line.index)[index]


def cells_of(source: Source, line: SourceLine) -> list[Cell]:
    return _cells_of(source, line.index)


@remembered
def _cells_of(source: Source, line: int) -> list[Cell]:
    return [Cell(source, span) for span in source.lines[line].cells]


@remembered
def printed_pages(source: Source) -> list[list[SourceLine]]:
    """The lines of each page, without the page that shows an e-invoice's XML."""
    lines = (line for line in source.lines if line.page.origin != "xml")
    return [list(on_page) for _, on_page in groupby(lines, key=lambda line: id(line.page))]


def heads_and_feet(source: Source, head: int, foot: int, pages: int = 3) -> Iterator[SourceLine]:
    """The first and last lines of the first pages and of the last one."""
    every = printed_pages(source)
    for lines in every[:pages] + every[pages:][-1:]:
        yield from lines[:head]
        yield from lines[head:][-foot:]


@remembered
def usual_height(source: Source) -> float:
    """The median height of the text on the first page."""
    pages = printed_pages(source)
    if not pages:
        return 1.0
    heights = [word.box.bottom - word.box.top for line in pages[0] for word in line.line.words[:3]]
    return max(median(heights), 1.0) if heights else 1.0
