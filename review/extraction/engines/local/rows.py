"""Reads any table by its header, and writes a row so that the checks can find it again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from review.extraction.answers import Cell, Row
from review.extraction.doctypes import Field
from review.extraction.headers import Header, by_count, is_aligned, nearest_heading
from review.extraction.kinds import TEXTUAL
from review.extraction.labels import Labels
from review.extraction.languages import pattern
from review.extraction.source import Source, SourceLine, Span
from review.extraction.support import printed_values
from review.extraction.values import as_text

MAX_WRAPPED_LINES = 3
# The widest gap between two rows, and between two lines of one cell, in heights of the text.
ROW_GAP, WRAP_GAP = 3.5, 0.9


@dataclass
class Draft:
    """A row: its figures' values, and the pieces of its texts."""

    lines: list[SourceLine]
    values: dict[str, str] = field(default_factory=dict)
    texts: dict[str, list[Span]] = field(default_factory=dict)

    def row(self, table: Field, source: Source) -> Row:
        texts = {name: " ".join(" ".join(source[p] for p in pieces).split()) for name, pieces in self.texts.items()}
        values = self.values | texts
        cells = (
            Cell(column=column.name, value=values[column.name]) for column in table.columns if column.name in values
        )
        return Row(field=table.name, quote=self._quote(source), cells=tuple(cells))

    def _quote(self, source: Source) -> str:
        """The pieces of a wrapped cell follow each other."""
        following = {pieces[0].end: pieces[1:] for pieces in self.texts.values() if len(pieces) > 1}
        if not following:
            return source[Span(self.lines[0].start, self.lines[-1].end)]
        moved = {piece for pieces in following.values() for piece in pieces}
        cells = (cell for line in self.lines for cell in line.cells if cell not in moved)
        return " ".join(source[piece] for cell in cells for piece in (cell, *following.get(cell.end, ())))


def cells_by_column(table: Field, header: Header, line: SourceLine, source: Source) -> dict[str, list[Span]]:
    headings = by_count(table, header, line, source) if line.page.origin == "text" else {}
    if not headings and is_aligned(line, source):
        headings = {cell: nearest_heading(cell, header, source)[0] for cell in line.cells}
    columns: dict[str, list[Span]] = {}
    for cell, heading in headings.items():
        for name in header.cells[heading]:
            columns.setdefault(name, []).append(cell)
    return columns


def gap_between(above: SourceLine, below: SourceLine) -> float:
    """In heights of the text."""
    box = above.line.box
    return (below.line.box.top - box.bottom) / (box.bottom - box.top or 1) if above.page is below.page else float("inf")


def rows_of(table: Field, labels: Labels) -> list[Row]:
    headers = labels.headers[table.name]
    widest = max((len(header.names) for header in headers), default=0)
    drafts = (draft for header in headers if len(header.names) == widest for draft in _under(table, header, labels))
    return [draft.row(table, labels.source) for draft in drafts]


def _under(table: Field, header: Header, labels: Labels) -> list[Draft]:
    source, drafts = labels.source, list[Draft]()
    for line in _body(header, labels):
        cells = cells_by_column(table, header, line, source)
        draft = _draft(table, line, cells, source)
        has_figures = any(column.kind not in TEXTUAL and column.name in header.names for column in table.columns)
        is_next = drafts and drafts[-1].lines[-1].index == line.index - 1
        if _is_sum(line, draft, labels):
            break
        if (
            draft.values
            if has_figures
            else len(draft.texts) > 1
            and (len(draft.texts) == len(header.names) or not is_next or line.cells[0] in cells.get(_first(header), ()))
        ):
            drafts.append(draft)
        elif (
            is_next and draft.texts and gap_between(drafts[-1].lines[-1], line) < WRAP_GAP and ":" not in line.line.text
        ):
            _wrap(drafts[-1], line, draft.texts)
    return drafts


def _first(header: Header) -> str:
    return min(next(iter(header.cells.values())), default="")


def _body(header: Header, labels: Labels) -> Iterator[SourceLine]:
    """Down to the next header or wide gap. At the foot of a page, the table may go on without a header."""
    source = labels.source
    previous = source.lines[header.line]
    for line in source.lines[header.line + 1 :]:
        if labels.is_header(line.index) or line.page.origin == "xml" or line.file != previous.file:
            return
        turned = line.page is not previous.page
        if turned and any(
            labels.is_header(near.index)
            for near in source.lines[line.index : line.index + 25]
            if near.page is line.page
        ):
            return
        if not turned and gap_between(previous, line) > ROW_GAP:
            return
        if not pattern("carried").search(source.folded, line.start, line.end) and re.search(r"\w", line.line.text):
            yield line
        previous = line


def _is_sum(line: SourceLine, draft: Draft, labels: Labels) -> bool:
    """A line with a field's label, or with a word for a sum, is past the rows."""
    source = labels.source
    opens = (found for found in labels.on(line.index) if found.label.start == line.start and found.field)
    is_short = len(draft.values) + len(draft.texts) <= 2
    is_total = pattern("sums").match(source.folded, line.start, line.end)
    return is_short and (
        bool(is_total)
        or any(found.rank.tight for found in opens)
        or source[line.cells[0]].endswith(":")
        or (": " in source[line.cells[0]] and len(line.cells) == 1)
    )


def _draft(table: Field, line: SourceLine, cells: Mapping[str, Sequence[Span]], source: Source) -> Draft:
    draft = Draft([line])
    for column in (column for column in table.columns if column.name in cells):
        span = Span(cells[column.name][0].start, cells[column.name][-1].end)
        if column.kind in TEXTUAL:
            draft.texts[column.name] = [span]
        elif (printed := printed_values(column, span, source)) and _fills(printed[0].span, span, source):
            draft.values[column.name] = as_text(printed[0].readings[0])
    return draft


def _fills(value: Span, cell: Span, source: Source) -> bool:
    """A figure in a sentence is no cell."""
    return (
        len((source.text[cell.start : value.start] + source.text[value.end : cell.end]).split()) <= 1
        and value.start - cell.start <= 4
    )


def _wrap(draft: Draft, line: SourceLine, texts: Mapping[str, list[Span]]) -> None:
    if len(draft.lines) <= MAX_WRAPPED_LINES and texts.keys() <= draft.texts.keys():
        draft.lines.append(line)
        for name, pieces in texts.items():
            draft.texts[name] += pieces
