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

LINES_UP, ROWS_READ, MAX_COLUMNS, LONGEST_HEADING = 40, 12, 20, 80


class Table(NamedTuple):
    columns: tuple[Field, ...]
    # Whether the place is in its header, so that the table is more likely meant than one value.
    is_pointed_at: bool


def table_at(span: Span, source: Source) -> Table | None:
    """Rows of words look like a header too, so the header is the topmost such line that has as many cells."""
    here = source.line_at(span.start)
    header = None
    for index in range(here.index, max(-1, here.index - LINES_UP), -1):
        line = source.lines[index]
        if line is not here and gap_between(line, source.lines[index + 1]) > ROW_GAP:
            break
        if _could_head(line, source) and len(line.cells) >= len((header or here).cells):
            header = line
        elif header and len(line.cells) != len(header.cells):
            break
    rows = _rows_under(header, source) if header else []
    if not header or not rows:
        return None
    columns: list[Field] = []
    for heading in header.cells:
        title = source[heading].rstrip(":")
        kind = _kind_under(heading, header, rows, source)
        name = field_name_for(title, [column.name for column in columns])
        columns.append(Field(name=name, kind=kind, title=as_title(title), labels=(title,)))
    return Table(tuple(columns), header is here)


def _could_head(line: SourceLine, source: Source) -> bool:
    headings = [source[cell] for cell in line.cells]
    if not 2 <= len(headings) <= MAX_COLUMNS or within(source.dates, line) or headings[0].endswith(":"):
        return False
    if len(set(map(tokens, headings))) < len(headings) or any(kind_of(c, source) is not Kind.TEXT for c in line.cells):
        return False
    return all(0 < len(tokens(text)) <= MAX_WORDS_IN_HEADING and len(text) <= LONGEST_HEADING for text in headings)


def _rows_under(header: SourceLine, source: Source) -> list[SourceLine]:
    """Those that fill most of its columns."""
    rows = []
    for line in source.lines[header.index + 1 : header.index + 1 + ROWS_READ]:
        if gap_between(source.lines[line.index - 1], line) > ROW_GAP:
            break
        if max(2, len(header.cells) - 1) <= len(line.cells) <= len(header.cells):
            rows.append(line)
    return rows


def _kind_under(heading: Span, header: SourceLine, rows: Sequence[SourceLine], source: Source) -> Kind:
    kinds: Counter[Kind] = Counter()
    for row in rows:
        if len(row.cells) == len(header.cells):
            cells = [row.cells[header.cells.index(heading)]]
        else:
            box = source.boxes(heading)[0]
            cells = [c for c in row.cells if is_aligned(row, source) and shared_width(box, source.boxes(c)[0]) > 0]
        kinds.update(kind_of(cell, source) for cell in cells if tokens(source[cell]))
    if kinds.keys() == {Kind.MONEY, Kind.NUMBER}:  # Weights and hours have decimals in some rows only.
        return Kind.MONEY if kinds[Kind.MONEY] > kinds[Kind.NUMBER] else Kind.NUMBER
    commonest = [kind for kind, count in kinds.items() if 2 * count > kinds.total()]
    return commonest[0] if commonest else Kind.TEXT
