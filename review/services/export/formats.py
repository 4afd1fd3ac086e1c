"""Writes an export as JSON Lines, CSV or XLSX, in constant memory. A spreadsheet never sees a formula in it."""

import csv
import io
import json
from collections.abc import Callable, Iterator
from datetime import date
from decimal import Decimal
from typing import IO, Any, NamedTuple

from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text, for_rules
from review.queries.records import Record
from review.services.export.batches import Export

ABOUT = ("id", "file", "doc_type", "type_version", "revision", "approved_at", "approved_by")
REMARKS = ("waivers", "warnings")
FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")
# Spreadsheets keep 15 digits of a number, 31 characters of a sheet's name and no date before 1900.
MAX_DIGITS = 15
MAX_SHEET_NAME = 31
MAX_CELL_LENGTH = 32_767
MAX_SHEET_ROWS = 1_048_576
Cells = dict[str, object]


def _heading(field: Field) -> str:
    return f"fields.{field.name}" if field.name in {*ABOUT, *REMARKS, "row"} else field.name


def _columns(export: Export) -> tuple[list[str], dict[str, list[str]]]:
    """The documents' own columns, and each table's."""
    fields = [field for doc_type in export.types.values() for field in doc_type.fields]
    tables: dict[str, dict[str, None]] = {}
    for table in (field for field in fields if field.columns):
        tables.setdefault(table.name, {}).update(dict.fromkeys(map(_heading, table.columns)))
    own = dict.fromkeys(_heading(field) for field in fields if not field.columns)
    return [*ABOUT, *own, *REMARKS], {name: list(columns) for name, columns in tables.items()}


def _cell(field: Field, value: object) -> object:
    return for_rules(field, value) if field.kind in {*NUMERIC, Kind.DATE, Kind.BOOLEAN} else as_text(value) or None


def _own_cells(record: Record, doc_type: DocType) -> Cells:
    fields = (field for field in doc_type.fields if not field.columns)
    return {
        **{name: record[name] for name in ABOUT},
        **{_heading(field): _cell(field, record["fields"][field.name]) for field in fields},
        "waivers": " | ".join(f"{w['message']} Waived by {w['by']}: {w['reason']}" for w in record["waivers"]) or None,
        "warnings": " | ".join(warning["message"] for warning in record["warnings"]) or None,
    }


def _rows(record: Record, doc_type: DocType) -> Iterator[tuple[str, int, Cells]]:
    for table in (field for field in doc_type.fields if field.columns):
        for number, row in enumerate(record["fields"][table.name] or (), start=1):
            yield table.name, number, {_heading(column): _cell(column, row[column.name]) for column in table.columns}


def write_jsonl(export: Export, output: IO[bytes]) -> None:
    for record in export:
        output.write(json.dumps(record).encode() + b"\n")


def write_csv(export: Export, output: IO[bytes]) -> None:
    """A line for each row of a document's tables, with the document's own values repeated; or one, if it has none."""
    own, tables = _columns(export)
    text = io.StringIO()
    writer = csv.DictWriter(text, [*own, "row", *(f"{table}.{name}" for table in tables for name in tables[table])])

    def flush() -> None:
        output.write(text.getvalue().encode())
        text.seek(0)
        text.truncate()

    writer.writeheader()
    flush()
    for record, doc_type in export.with_types():
        cells = _own_cells(record, doc_type)
        rows = [{"row": n, **{f"{table}.{k}": v for k, v in row.items()}} for table, n, row in _rows(record, doc_type)]
        writer.writerows({name: _csv_text(value) for name, value in (cells | row).items()} for row in rows or [{}])
        flush()


def _csv_text(value: object) -> str:
    if isinstance(value, str):
        return f"'{value}" if value.lstrip(" \n").startswith(FORMULA_STARTS) else value
    return f"{value:f}" if isinstance(value, Decimal) else as_text(value)


def write_xlsx(export: Export, output: IO[bytes]) -> None:
    """A sheet of documents, and one for each table."""
    from openpyxl import Workbook  # Slow to import, and most commands do not need it.

    own, tables = _columns(export)
    book = Workbook(write_only=True)
    documents = _sheet(book, "documents", own)
    sheets = {table: _sheet(book, table, ["id", "revision", "row", *columns]) for table, columns in tables.items()}
    for record, doc_type in export.with_types():
        documents(_own_cells(record, doc_type))
        for table, number, row in _rows(record, doc_type):
            sheets[table]({"id": record["id"], "revision": record["revision"], "row": number} | row)
    book.save(output)


def _sheet(book: Any, name: str, columns: list[str]) -> Callable[[Cells], None]:
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    sheet, rows = _headed_sheet(book, name, columns), 1

    def cell(value: Any) -> object:
        too_long = isinstance(value, Decimal) and len(value.as_tuple().digits) > MAX_DIGITS
        if isinstance(value, str) or too_long or (isinstance(value, date) and value.year < 1900):
            shown = ILLEGAL_CHARACTERS_RE.sub("\ufffd", str(value)).replace("\uffff", "").replace("\ufffe", "")
            text = WriteOnlyCell(sheet, shown[:MAX_CELL_LENGTH])
            text.data_type = "s"
            return text
        if isinstance(value, Decimal) and value.as_tuple().exponent == -2:
            number = WriteOnlyCell(sheet, value)  # type: ignore[arg-type]
            number.number_format = "0.00"
            return number
        return value

    def append(cells: Cells) -> None:
        nonlocal sheet, rows
        if rows == MAX_SHEET_ROWS:
            sheet, rows = _headed_sheet(book, name, columns), 1
        sheet.append([cell(cells.get(column)) for column in columns])
        rows += 1

    return append


def _headed_sheet(book: Any, name: str, columns: list[str]) -> Any:
    from openpyxl.utils import get_column_letter

    sheet = book.create_sheet(name[: MAX_SHEET_NAME - 2])  # A name that is taken gets a number.
    sheet.freeze_panes = "A2"
    for index, column in enumerate(columns, start=1):
        sheet.column_dimensions[get_column_letter(index)].width = max(12, len(column) + 2)
    sheet.append(columns)
    return sheet


class Format(NamedTuple):
    write: Callable[[Export, IO[bytes]], None]
    media_type: str


FORMATS = {
    "jsonl": Format(write_jsonl, "application/x-ndjson"),
    "csv": Format(write_csv, "text/csv; charset=utf-8"),
    "xlsx": Format(write_xlsx, "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"),
}
