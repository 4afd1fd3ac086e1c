"""The headings under which a corrected table's cells stand."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from typing import Any

from review.extraction.doctypes.kinds import NUMERIC
from review.extraction.doctypes.schema import Field
from review.extraction.lessons.anchors import is_caption
from review.extraction.page.printed_values import supports
from review.extraction.page.source import Source, SourceLine, Span, shared_width

ROWS_READ = 8
HEADER_REACH = 6

Cells = dict[str, list[Span]]


def headings_of(table: Field, rows: Sequence[Mapping[str, Any]], source: Source) -> dict[str, str]:
    """For each column that stands under one heading of its own in all the rows that are found."""
    found = [printed for row in rows[:ROWS_READ] if (printed := _printed_row(table, row, source))]
    header = _header_above(min(line.index for line, _ in found), source) if found else None
    if not header:
        return {}
    under: dict[str, list[set[Span]]] = defaultdict(list)
    for line, cells in found:
        for column, spans in cells.items():
            under[column].append({_heading(span, line, header, source) for span in spans})
    common = {column: set.intersection(*headings) for column, headings in under.items()}
    taken = Counter(heading for headings in common.values() if len(headings) == 1 for heading in headings)
    left = {c: headings if len(headings) == 1 else headings - taken.keys() for c, headings in common.items()}
    only = {column: min(headings) for column, headings in left.items() if len(headings) == 1}
    return {c: source[heading] for c, heading in only.items() if taken[heading] < 2 and is_caption(source[heading])}


def _printed_row(table: Field, row: Mapping[str, Any], source: Source) -> tuple[SourceLine, Cells] | None:
    """The first line that prints all its numbers, and at least two of its cells."""
    columns = [column for column in table.columns if row.get(column.name) is not None]
    for line in (line for line in source.lines if len(line.cells) > 1 and not line.file):
        span = Span(line.start, line.end)
        printed = {c.name: [p.span for p in supports(c, row[c.name], [span], source)] for c in columns}
        cells = {name: spans for name, spans in printed.items() if spans}
        if len(cells) > 1 and all(column.name in cells for column in columns if column.kind in NUMERIC):
            return line, cells
    return None


def _header_above(index: int, source: Source) -> SourceLine | None:
    above = reversed(source.lines[max(0, index - HEADER_REACH) : index])
    return next((line for line in above if sum(is_caption(source[cell]) for cell in line.cells) > 1), None)


def _heading(span: Span, line: SourceLine, header: SourceLine, source: Source) -> Span:
    if len(line.cells) == len(header.cells):
        return header.cells[line.cells.index(source.cell_at(span.start))]
    box = source.boxes(span)[0]
    return max(header.cells, key=lambda cell: shared_width(box, source.boxes(cell)[0]))
