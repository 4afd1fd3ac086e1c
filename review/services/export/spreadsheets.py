"""Writes rows as CSV or XLSX, in constant memory. A spreadsheet never sees a formula in them."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from typing import IO, Any

from review.extraction.doctypes.values import as_text

FORMULA_STARTS = tuple("=+-@\t\r＝＋－＠")
# Spreadsheets keep 15 digits of a number, 31 characters of a sheet's name and no date before 1900.
MAX_DIGITS = 15
MAX_SHEET_NAME = 31
MAX_CELL_LENGTH = 32_767
MAX_SHEET_ROWS = 1_048_576
ISO_DATE = "YYYY-MM-DD"


@dataclass(frozen=True)
class Style:
    separator: str = ","
    decimal_mark: str = "."
    date_form: str = ISO_DATE

    def text(self, value: object) -> str:
        """A value as a CSV file has it."""
        if isinstance(value, str):
            return f"'{value}" if value.lstrip(" \n").startswith(FORMULA_STARTS) else value
        if isinstance(value, Decimal):
            return f"{value:f}".replace(".", self.decimal_mark)
        if isinstance(value, date):
            with_year = self.date_form.replace("YYYY", f"{value.year:04}")
            return with_year.replace("MM", f"{value.month:02}").replace("DD", f"{value.day:02}")
        return as_text(value)


def write_rows(rows: Iterable[Sequence[object]], style: Style, output: IO[bytes]) -> None:
    line = io.StringIO()
    writer = csv.writer(line, delimiter=style.separator)
    for row in rows:
        writer.writerow(map(style.text, row))
        output.write(line.getvalue().encode())
        line.seek(0)
        line.truncate()


def new_book() -> Any:
    from openpyxl import Workbook  # Slow to import, and most commands do not need it.

    return Workbook(write_only=True)


class Worksheet:
    """A sheet with headings. When it is full, it goes on in another."""

    def __init__(self, book: Any, name: str, headings: Sequence[str], date_form: str = ISO_DATE) -> None:
        self.book, self.name, self.headings, self.date_form = book, name, headings, date_form
        self._start()

    def append(self, values: Iterable[object]) -> None:
        if self.rows == MAX_SHEET_ROWS:
            self._start()
        self.sheet.append([self._cell(value) for value in values])
        self.rows += 1

    def _start(self) -> None:
        from openpyxl.utils import get_column_letter

        self.sheet = self.book.create_sheet(self.name[: MAX_SHEET_NAME - 2])  # A name that is taken gets a number.
        self.sheet.freeze_panes = "A2"
        for index, heading in enumerate(self.headings, start=1):
            self.sheet.column_dimensions[get_column_letter(index)].width = max(12, len(heading) + 2)
        self.rows = 0
        self.append(self.headings)

    def _cell(self, value: Any) -> object:
        is_too_long = isinstance(value, Decimal) and len(value.as_tuple().digits) > MAX_DIGITS
        is_too_early = isinstance(value, date) and value.year < 1900
        if isinstance(value, str) or is_too_long or is_too_early:
            return self._text_cell(str(value))
        if isinstance(value, Decimal) and value.as_tuple().exponent == -2:
            return self._formatted_cell(value, "0.00")
        if isinstance(value, date):
            return self._formatted_cell(value, self.date_form.lower())
        return value

    def _text_cell(self, text: str) -> object:
        from openpyxl.cell import WriteOnlyCell
        from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

        shown = ILLEGAL_CHARACTERS_RE.sub("\ufffd", text).replace("\uffff", "").replace("\ufffe", "")
        cell = WriteOnlyCell(self.sheet, shown[:MAX_CELL_LENGTH])
        cell.data_type = "s"
        return cell

    def _formatted_cell(self, value: Any, number_format: str) -> object:
        from openpyxl.cell import WriteOnlyCell

        cell = WriteOnlyCell(self.sheet, value)
        cell.number_format = number_format
        return cell
