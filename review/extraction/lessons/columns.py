"""The headings under which a corrected table's cells stand."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from review.extraction.doctypes.kinds import NUMERIC
from review.extraction.doctypes.schema import Field
from review.extraction.lessons.anchors import is_caption
from review.extraction.page.printed_values import supports
from review.extraction.page.source import Source, SourceLine, Span, shared_width

ROWS_READ = 8
HEADER_REACH = 6


class _PrintedRow(NamedTuple):
    line: SourceLine
    # For each column, the places in the line that print its value.
    cells: dict[str, list[Span]]


def headings_of(table: Field, rows: Sequence[Mapping[str, Any]], source: Source) -> dict[str, str]:
    """The printed heading of each column, as far as the rows show it.

    The rows are looked up on the page, and a column may have any heading under which all its cells are printed. A row
    "1  50.00  50.00" leaves both "Price" and "Amount" for either column. If another row settles the price, "Amount" is
    the only heading left for the amount. A column that is left with several, or that shares one, gets none.
    """
    printed_rows = []
    for row in rows[:ROWS_READ]:
        if printed := _printed_row(table, row, source):
            printed_rows.append(printed)
    if not printed_rows:
        return {}
    header = _header_above(min(row.line.index for row in printed_rows), source)
    if not header:
        return {}

    headings = _own_headings(_possible_headings(printed_rows, header, source))
    return {column: source[heading] for column, heading in headings.items() if is_caption(source[heading])}


def _own_headings(possible: Mapping[str, set[Span]]) -> dict[str, Span]:
    """For the columns that have one heading left, once those that other columns need are taken away."""
    settled: Counter[Span] = Counter()
    for headings in possible.values():
        if len(headings) == 1:
            settled.update(headings)
    found = {}
    for column, headings in possible.items():
        left = headings if len(headings) == 1 else headings - settled.keys()
        if len(left) != 1:
            continue
        (heading,) = left
        if settled[heading] <= 1:
            found[column] = heading
    return found


def _possible_headings(rows: Sequence[_PrintedRow], header: SourceLine, source: Source) -> dict[str, set[Span]]:
    """For each column, the headings under which its value is printed in every row."""
    possible: dict[str, set[Span]] = {}
    for line, cells in rows:
        for column, spans in cells.items():
            headings = {_heading(span, line, header, source) for span in spans}
            possible[column] = possible.get(column, headings) & headings
    return possible


def _printed_row(table: Field, row: Mapping[str, Any], source: Source) -> _PrintedRow | None:
    """The first line that prints all the row's numbers, and at least two of its cells."""
    columns = [column for column in table.columns if row.get(column.name) is not None]
    numbers = {column.name for column in columns if column.kind in NUMERIC}
    for line in source.lines:
        if line.file > 0 or len(line.cells) < 2:
            continue
        cells = {}
        for column in columns:
            if found := supports(column, row[column.name], [Span(line.start, line.end)], source):
                cells[column.name] = [printed.span for printed in found]
        if len(cells) > 1 and numbers <= cells.keys():
            return _PrintedRow(line, cells)
    return None


def _header_above(index: int, source: Source) -> SourceLine | None:
    for line in reversed(source.lines[max(0, index - HEADER_REACH) : index]):
        captions = [cell for cell in line.cells if is_caption(source[cell])]
        if len(captions) > 1:
            return line
    return None


def _heading(span: Span, line: SourceLine, header: SourceLine, source: Source) -> Span:
    if len(line.cells) == len(header.cells):
        return header.cells[line.cells.index(source.cell_at(span.start))]
    box = source.boxes(span)[0]
    return max(header.cells, key=lambda cell: shared_width(box, source.boxes(cell)[0]))
