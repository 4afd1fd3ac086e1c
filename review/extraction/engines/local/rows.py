"""Reads any table by its header, and writes a row so that the checks can find it again."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from review.extraction.answers import Cell, Row
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text
from review.extraction.page.labels.index import Labels
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import Source, SourceLine, Span
from review.extraction.page.table_headers import Header, cells_by_column, is_carried
from review.extraction.text.folding import fold
from review.extraction.text.languages import pattern

MAX_WRAPPED_LINES, LETTERHEAD_LINES = 3, 25
# The widest gap between two rows, and between two lines of one cell, in heights of the text.
ROW_GAP, WRAP_GAP = 3.5, 0.9


@dataclass
class Draft:
    """A row: its figures' values, and the pieces of its texts."""

    lines: list[SourceLine]
    values: dict[str, str] = field(default_factory=dict)
    texts: dict[str, list[Span]] = field(default_factory=dict)
    is_read: bool = True

    def row(self, table: Field, source: Source) -> Row:
        texts = {name: " ".join(" ".join(source[p] for p in pieces).split()) for name, pieces in self.texts.items()}
        values = self.values | texts
        cells = (
            Cell(column=column.name, value=values[column.name]) for column in table.columns if column.name in values
        )
        quote = source[Span(self.lines[0].start, self.lines[-1].end)]
        return Row(field=table.name, quote=quote, cells=tuple(cells))


def gap_between(above: SourceLine, below: SourceLine) -> float:
    """In heights of the text."""
    box = above.line.box
    return (below.line.box.top - box.bottom) / (box.bottom - box.top or 1) if above.page is below.page else float("inf")


def rows_of(table: Field, labels: Labels) -> tuple[list[Row], bool]:
    """Also whether every cell in them could be read."""
    headers = labels.headers[table.name]
    widest = max((len(header.names) for header in headers), default=0)
    drafts = [draft for header in headers if len(header.names) == widest for draft in _under(table, header, labels)]
    return [draft.row(table, labels.source) for draft in drafts], all(draft.is_read for draft in drafts)


def _under(table: Field, header: Header, labels: Labels) -> list[Draft]:
    source, drafts = labels.source, list[Draft]()
    for line in _body(header, labels):
        cells = cells_by_column(table, header, line, source)
        draft = _draft(table, line, cells, source)
        if _is_sum(line, draft, labels):
            break
        is_close = bool(drafts) and gap_between(drafts[-1].lines[-1], line) < WRAP_GAP
        has_figures = any(column.kind not in TEXTUAL and column.name in header.names for column in table.columns)
        is_full = len(cells) == len(header.names)
        if draft.values or (len(cells) > 1 and (is_full or not (has_figures or is_close))):
            drafts.append(draft)
        elif is_close and draft.texts:
            _wrap(drafts[-1], line, draft.texts)
        elif is_close and len(line.cells) > 1:
            drafts[-1].is_read = False  # Its cells fit no columns.
    return drafts


def _body(header: Header, labels: Labels) -> Iterator[SourceLine]:
    """Down to the next header or wide gap. On the next page, the table may go on without a header."""
    source = labels.source
    for index in range(header.line + 1, len(source.lines)):
        previous, line = source.lines[index - 1], source.lines[index]
        if line.page is previous.page:
            ends = labels.is_header(index) or gap_between(previous, line) > ROW_GAP
        else:
            head = range(index, index + min(len(line.page.lines), LETTERHEAD_LINES))
            ends = line.page.origin == "xml" or line.file != previous.file or any(map(labels.is_header, head))
        if ends:
            return
        if re.search(r"\w", line.line.text) and not is_carried(line, source):
            yield line


def _is_sum(line: SourceLine, draft: Draft, labels: Labels) -> bool:
    """A short line with a label, or with a word for a sum, is past the rows."""
    first = labels.source[line.cells[0]]
    has_label = any(f.rank.tight and f.field and f.label.start == line.start for f in labels.on(line.index))
    is_sum = pattern("sums").fullmatch(fold(first).rstrip(":"))
    is_short = len(draft.values) + len(draft.texts) <= 2
    return bool(is_sum) or (is_short and (has_label or first.endswith(":") or (": " in first and len(line.cells) == 1)))


def _draft(table: Field, line: SourceLine, cells: Mapping[str, Sequence[Span]], source: Source) -> Draft:
    draft = Draft([line])
    for column in (column for column in table.columns if column.name in cells):
        span = Span(cells[column.name][0].start, cells[column.name][-1].end)
        if column.kind in TEXTUAL:
            draft.texts[column.name] = [span]
        elif (printed := printed_values(column, span, source)) and _fills(printed[0].span, span, source):
            draft.values[column.name] = as_text(printed[0].readings[0])
        elif re.search(r"\w", source[span]):
            draft.is_read = False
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
