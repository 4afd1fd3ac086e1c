"""Proposes a table, with its columns, for a place in its header or its rows."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.names import field_name_for
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.rows import ROW_GAP, gap_between
from review.extraction.examples.proposing import as_title, kind_of
from review.extraction.page.source import Source, SourceLine, Span, shared_width, within
from review.extraction.page.table_headers import MAX_WORDS_IN_HEADING, is_aligned
from review.extraction.text.folding import tokens

# How many lines above the place are searched for a header.
LINES_UP = 40
ROWS_READ = 12
MAX_COLUMNS = 20
LONGEST_HEADING = 80


class Table(NamedTuple):
    columns: tuple[Field, ...]
    # Whether the place is in its header, so that the table is more likely meant than one value.
    is_pointed_at: bool


def table_at(span: Span, source: Source) -> Table | None:
    """The table that the span is part of, if any."""
    here = source.line_at(span.start)
    header = _header_of(here, source)
    if header is None:
        return None
    rows = _rows_under(header, source)
    if not rows:
        return None
    columns: list[Field] = []
    for heading in header.cells:
        title = source[heading].rstrip(":")
        kind = _kind_under(heading, header, rows, source)
        name = field_name_for(title, [column.name for column in columns])
        columns.append(Field(name=name, kind=kind, title=as_title(title), labels=(title,)))
    return Table(tuple(columns), header is here)


def _header_of(here: SourceLine, source: Source) -> SourceLine | None:
    """Rows of words look like a header too, so the header is the topmost such line that has as many cells."""
    header = None
    fewest_cells = len(here.cells)
    for index in range(here.index, max(-1, here.index - LINES_UP), -1):
        line = source.lines[index]
        if line is not here and gap_between(line, source.lines[index + 1]) > ROW_GAP:
            break
        if _could_head(line, source) and len(line.cells) >= fewest_cells:
            header, fewest_cells = line, len(line.cells)
        elif header and len(line.cells) != len(header.cells):
            break
    return header


def _could_head(line: SourceLine, source: Source) -> bool:
    """Whether it is a row of short, different texts."""
    headings = [source[cell] for cell in line.cells]
    if not 2 <= len(headings) <= MAX_COLUMNS:
        return False
    if within(source.dates, line) or headings[0].endswith(":"):
        return False
    if len(set(map(tokens, headings))) < len(headings):
        return False
    return all(_could_be_a_heading(cell, source) for cell in line.cells)


def _could_be_a_heading(cell: Span, source: Source) -> bool:
    text = source[cell]
    is_short = 0 < len(tokens(text)) <= MAX_WORDS_IN_HEADING and len(text) <= LONGEST_HEADING
    return is_short and kind_of(cell, source) is Kind.TEXT


def _rows_under(header: SourceLine, source: Source) -> list[SourceLine]:
    """The lines below a header that fill most of its columns."""
    rows = []
    for line in source.lines[header.index + 1 : header.index + 1 + ROWS_READ]:
        if gap_between(source.lines[line.index - 1], line) > ROW_GAP:
            break
        if max(2, len(header.cells) - 1) <= len(line.cells) <= len(header.cells):
            rows.append(line)
    return rows


def _kind_under(heading: Span, header: SourceLine, rows: Sequence[SourceLine], source: Source) -> Kind:
    """The kind that most of a column's cells have, or else text."""
    kinds: Counter[Kind] = Counter()
    for row in rows:
        for cell in _cells_under(heading, header, row, source):
            if tokens(source[cell]):
                kinds[kind_of(cell, source)] += 1
    if kinds.keys() == {Kind.MONEY, Kind.NUMBER}:  # Weights and hours have decimals in some rows only.
        return Kind.MONEY if kinds[Kind.MONEY] > kinds[Kind.NUMBER] else Kind.NUMBER
    for kind, count in kinds.items():
        if 2 * count > kinds.total():
            return kind
    return Kind.TEXT


def _cells_under(heading: Span, header: SourceLine, row: SourceLine, source: Source) -> list[Span]:
    if len(row.cells) == len(header.cells):
        return [row.cells[header.cells.index(heading)]]
    if not is_aligned(row, source):
        return []
    box = source.boxes(heading)[0]
    return [cell for cell in row.cells if shared_width(box, source.boxes(cell)[0]) > 0]
