"""Which parts of a page are about the vendor, and which about somebody else."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from reservo_site.core.reading import Box
from review.extraction.engines.local.finds import printed_lines
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import Labels
from review.extraction.page.source import Source, SourceLine, Span, shared_width, within
from review.extraction.page.table_headers import is_aligned
from review.extraction.text.languages import any_of, words

MAX_BLOCK_LINES = 12
HEAD_LINES = 15
# In points.
SLACK = 12
# The widest gap inside a block, in heights of its text.
BLOCK_GAP = 2.6


class Heading(NamedTuple):
    span: Span
    # 1 for the vendor's, -1 for another party's, 0 for a "From", which may also head a journey.
    side: int


@cache
def _buyer() -> re.Pattern[str]:
    buyers = any_of(words("buyers"))
    return re.compile(rf"(?:{buyers})(?: ?/ ?(?:{buyers}))?(?: ?:|$)")


class Parties:
    def __init__(self, labels: Labels) -> None:
        self.labels, self.source = labels, labels.source
        self._headings: dict[int, list[Heading]] = {}
        for heading in sorted(self._find_headings()):
            self._headings.setdefault(self.source.line_at(heading.span.start).index, []).append(heading)
        self.vendor_blocks: list[list[Span]] = []
        self._others: set[Span] = set()
        for heading in (heading for on_line in self._headings.values() for heading in on_line):
            if heading.side > 0:
                self.vendor_blocks.append(self._block(heading))
            elif heading.side < 0:
                self._others.update(self._block(heading))
        self._vendors = {cell for block in self.vendor_blocks for cell in block}

    @staticmethod
    @remembered
    def of(labels: Labels) -> "Parties":
        return Parties(labels)

    def side(self, offset: int) -> int:
        """1 under the vendor's heading, -1 under another party's, and 0 elsewhere."""
        cell = self.source.cell_at(offset)
        return (cell in self._vendors) - (cell in self._others)

    def _find_headings(self) -> list[Heading]:
        source = self.source
        cells = (cell for line in printed_lines(source) for cell in line.cells)
        headings = [Heading(cell, -1) for cell in cells if _buyer().match(source.folded[cell.start : cell.end])]
        headings += (Heading(cell, -1) for cell in self._bare("addressed"))
        headings += (Heading(cell, 0) for cell in self._bare("senders"))
        for label in self.labels.printed:
            if any(field.name == "vendor_name" for field, _ in label.meaning.fields):
                cell = source.cell_at(label.start)
                alone = cell.start == label.start and re.match(r" ?:|$", source.text[label.end : cell.end])
                headings += [Heading(cell, 1)] if alone and source.line_at(cell.start).page.origin != "xml" else []
        return headings

    def _bare(self, topic: str) -> Iterator[Span]:
        """A "To" or a "From" at the top of the page, with a name after it or under it, and not a date."""
        source = self.source
        word = re.compile(rf"(?:{any_of(words(topic))})(?: ?: ?|$)")
        for line in printed_lines(source)[:HEAD_LINES]:
            for cell in line.cells if not self.labels.is_header(line.index) else ():
                if match := word.match(source.folded, *cell):
                    after = Span(match.end(), cell.end) if match.end() < cell.end else source.cell_below(cell)
                    if after and source[after][0].isupper() and not within(source.dates, after):
                        yield cell

    def _block(self, heading: Heading) -> list[Span]:
        """The cells beside and under the heading, down to the next heading, table or wide gap."""
        source = self.source
        first, box = source.line_at(heading.span.start), source.boxes(heading.span)[0]
        near = (other for index in range(first.index - 1, first.index + 2) for other in self._headings.get(index, ()))
        beside = [self._column(other) for other in near if shared_width(source.boxes(other.span)[0], box) < 0]
        own = self._column(heading)

        def cells_in(line: SourceLine) -> list[Span]:
            aligned = is_aligned(line, source)
            return [cell for cell in line.cells if not aligned or _belongs(source.boxes(cell)[0], own, beside)]

        block, bottom = [heading.span, *(cell for cell in cells_in(first) if cell > heading.span)], box.bottom
        for line in source.lines[first.index + 1 : first.index + MAX_BLOCK_LINES]:
            cells = cells_in(line)
            is_apart = line.line.box.top - bottom > BLOCK_GAP * (box.bottom - box.top)
            ends = any(other.span in cells for other in self._headings.get(line.index, ()))
            if line.page is not first.page or is_apart or ends or self.labels.is_header(line.index):
                break
            block += cells
            bottom = line.line.box.bottom if cells else bottom
        return block

    def _column(self, heading: Heading) -> Box:
        """A heading may be centred over what it heads."""
        cells = filter(None, (heading.span, self.source.cell_below(heading.span)))
        return Box.around(self.source.boxes(cell)[0] for cell in cells)


def _belongs(cell: Box, own: Box, beside: list[Box]) -> bool:
    shared = shared_width(cell, own)
    if any(shared_width(cell, other) > max(shared, 0) or own.x0 < other.x0 < cell.x0 + SLACK for other in beside):
        return False
    return shared > 0 or cell.x0 > own.x0


def folded(span: Span, source: Source) -> str:
    return source.folded[span.start : span.end]
