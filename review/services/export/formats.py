"""The default exports: JSON Lines, CSV and XLSX with every field."""

import json
from collections.abc import Callable, Iterator, Sequence
from typing import IO, Any, NamedTuple

from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field
from review.queries import batches
from review.services.export import spreadsheets
from review.services.export.batches import Export, Item
from review.services.export.columns import ROW, Cells, Columns, of_table, own_cells, table_rows, taxes_in_one_cell
from review.services.export.spreadsheets import Style, Worksheet


def write_jsonl(export: Export, output: IO[bytes]) -> None:
    for record in export:
        output.write(json.dumps(record).encode() + b"\n")


def write_csv(export: Export, output: IO[bytes]) -> None:
    """A line for each row of a document's tables, with the document's own values repeated; or one, if it has none."""
    spreadsheets.write_rows(_csv_lines(export), Style(), output)


def _csv_lines(export: Export) -> Iterator[Sequence[object]]:
    columns = Columns.of(export)
    of_tables = []
    for table, names in columns.tables.items():
        of_tables += [f"{table}.{name}" for name in names]
    headings = list(dict.fromkeys([*columns.first, ROW, *of_tables, *columns.added_tables, *columns.last]))
    yield headings
    for item in export.items():
        cells = own_cells(item)
        tax_lines = item.doc_type.by_name.get(roles.TAX_LINES)
        if tax_lines and columns.is_added(item.doc_type, tax_lines):
            cells[roles.TAX_LINES] = taxes_in_one_cell(item)
        for row in list(_csv_rows(item, columns)) or [{}]:
            line = cells | row
            yield [line.get(name) for name in headings]


def _csv_rows(item: Item, columns: Columns) -> Iterator[Cells]:
    for table in item.doc_type.fields:
        if table.columns and not columns.is_added(item.doc_type, table):
            for row in table_rows(item, table):
                yield of_table(table.name, row)


def write_xlsx(export: Export, output: IO[bytes]) -> None:
    """A sheet of documents, and one for each table."""
    columns, book = Columns.of(export), spreadsheets.new_book()
    documents = Worksheet(book, "documents", [*columns.first, *columns.last])
    sheets = {}
    for table in columns.tables | columns.added_tables:
        names = columns.tables.get(table, {}) | columns.added_tables.get(table, {})
        sheets[table] = Worksheet(book, table, ["id", "revision", ROW, *names])
    for item in export.items():
        cells = own_cells(item)
        documents.append(map(cells.get, documents.headings))
        for field in item.doc_type.fields:
            if field.columns:
                _add_table(sheets[field.name], item, field)
    add_changes(book, export)
    book.save(output)


def _add_table(sheet: Worksheet, item: Item, table: Field) -> None:
    for row in table_rows(item, table):
        row |= {"id": item.record["id"], "revision": item.record["revision"]}
        sheet.append(map(row.get, sheet.headings))


def add_changes(book: Any, export: Export) -> None:
    """A batch that is fetched again names the documents that have left it, on a sheet of their own."""
    if gone := batches.gone_from(export.number):
        sheet = Worksheet(book, "no longer in this batch", ["id", "file", "reason", "now_in_batch"])
        for change in gone:
            reason = "corrected" if change.is_approved else "no longer approved"
            sheet.append([change.document_id, change.name, reason, change.later_batch])


class Format(NamedTuple):
    write: Callable[[Export, IO[bytes]], None]
    media_type: str


FORMATS = {
    "jsonl": Format(write_jsonl, "application/x-ndjson"),
    "csv": Format(write_csv, "text/csv; charset=utf-8"),
    "xlsx": Format(write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
