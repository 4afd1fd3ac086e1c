"""Reads a list of suppliers from CSV or XLSX, as an accounting program or a person has saved it."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import chain, islice
from typing import Any

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading.encoding import decode, plain
from review.extraction.text.folding import bare

MAX_MB = 20
MAX_UNPACKED_MB = 200
MAX_ROWS = 50_000
MAX_COLUMNS = 200
# A title and blank rows may stand above the headings.
ROWS_BEFORE_HEADINGS = 30
SEPARATORS = ",;\t|"
NO_VALUE = {"", "na", "null", "none", "nan"}
OLD_EXCEL_FILE = b"\xd0\xcf\x11\xe0"
# What keeps a spreadsheet from reading text as a number: '0042 and ="0042".
KEPT_AS_TEXT = re.compile(r"""^'(?=\d)|^="(.*)"$""")
# Some programs write the code 42 as 42.0.
AS_A_FRACTION = re.compile(r"^(\d+)\.0$")
ONLY_ZEROS = re.compile("0+")
BETWEEN_ACCOUNTS = re.compile(r"[,;|/\n]")
# Its line number and its cells.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Listed:
    """A row as it is written. `line` is the number that a spreadsheet shows for it."""

    line: int
    name: str
    tax_id: str
    accounts: list[str]
    code: str


@dataclass(frozen=True)
class SupplierList:
    rows: list[Listed]
    unused_headings: list[str]


def read_list(data: bytes) -> SupplierList:
    """Raises a Problem that names the cause."""
    if len(data) > MAX_MB * 2**20:
        raise Problem("too_large", N_("A list of suppliers may have %(limit)s MB at most."), limit=MAX_MB)
    if data.startswith(OLD_EXCEL_FILE):
        raise Problem("unsupported", N_("This is an old or protected Excel file. Save it as XLSX or CSV."))
    try:
        tables = _sheets(data) if data.startswith(b"PK") else _csv_tables(decode(data))
        found = [table for table in map(_Table.of, tables) if table]
        if found:
            return max(found, key=lambda table: len(table.columns)).listed()
    except csv.Error as error:
        raise Problem("damaged", N_("The CSV file cannot be read: %(cause)s."), cause=error) from None
    raise Problem("no_headings", N_("No row of headings was found. Head the columns name, tax_id, iban and code."))


def _csv_tables(text: str) -> Iterator[Iterator[Row]]:
    """The file as each separator would part it. The right one shows the most known headings."""
    for separator in SEPARATORS:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=True)
        yield _csv_rows(reader)


def _csv_rows(reader: Any) -> Iterator[Row]:
    for cells in reader:
        yield reader.line_num, [KEPT_AS_TEXT.sub(r"\1", cell.strip()) for cell in cells]


def _sheets(data: bytes) -> list[Iterator[Row]]:
    from openpyxl import load_workbook  # Slow to import, and most commands do not need it.

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(entry.file_size for entry in archive.infolist())
        if unpacked > MAX_UNPACKED_MB * 2**20:
            raise _too_many_rows()
        with warnings.catch_warnings(action="ignore"):
            book = load_workbook(io.BytesIO(data), read_only=True, data_only=True)
    except Problem:
        raise
    except Exception:
        raise _no_workbook() from None
    return [_sheet_rows(sheet) for sheet in book.worksheets if sheet.sheet_state == "visible"]


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    sheet.reset_dimensions()  # Some programs state them wrongly.
    try:
        for line, cells in enumerate(sheet.iter_rows(), start=1):
            yield line, [_shown(cell) for cell in cells[:MAX_COLUMNS]]
    except Exception:
        raise _no_workbook() from None


def _shown(cell: Any) -> str:
    """A code that is stored as a number keeps the zeros that its format shows."""
    value = cell.value
    if isinstance(value, int | float) and value == int(value):
        digits = len(cell.number_format) if ONLY_ZEROS.fullmatch(cell.number_format or "") else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else plain(str(value)).strip()


def _no_workbook() -> Problem:
    return Problem("damaged", N_("The file is damaged, or is no XLSX workbook. Save it as XLSX or CSV."))


def _too_many_rows() -> Problem:
    return Problem("too_many", N_("A list of suppliers may have %(limit)s rows at most."), limit=MAX_ROWS)


@cache
def _known_headings() -> dict[str, list[str]]:
    """For each column, the likeliest heading first."""
    headings = json.loads(files(__package__).joinpath("headings.json").read_text("utf-8"))
    return {column: [bare(heading) for heading in listed] for column, listed in headings.items()}


@dataclass(frozen=True)
class _Table:
    headings: list[str]
    # For each column that it has, where it stands. Accounts may have several: "IBAN 1", "IBAN 2".
    columns: dict[str, list[int]]
    rows: Iterator[Row]

    @classmethod
    def of(cls, rows: Iterator[Row]) -> "_Table | None":
        """A title such as "Supplier" looks like a heading, so the row with the most of them counts."""
        top: list[Row] = []
        try:
            top.extend(islice(rows, ROWS_BEFORE_HEADINGS))
            rest: Iterable[Row] = rows
        except csv.Error as error:  # It matters only if this separator turns out to be the right one.
            rest = _raising(error)
        position = 0
        columns: dict[str, list[int]] = {}
        for index, (_line, cells) in enumerate(top):
            found = _columns_in(cells)
            if "name" in found and len(found) > len(columns):
                position, columns = index, found
        if not columns:
            return None
        _line, headings = top[position]
        return cls(headings, columns, chain(top[position + 1 :], rest))

    def listed(self) -> SupplierList:
        rows = []
        for line, cells in self.rows:
            is_blank = not any(map(bare, cells))
            if is_blank or cells == self.headings:
                continue
            if any(cells[len(self.headings) :]):
                template = N_("Row %(row)s has more cells than there are headings. Put quotes around its name.")
                raise Problem("ragged", template, row=line)
            rows.append(self._row(line, cells))
            if len(rows) > MAX_ROWS:
                raise _too_many_rows()
        return SupplierList(rows, self._unused_headings())

    def _unused_headings(self) -> list[str]:
        used = set(chain.from_iterable(self.columns.values()))
        return [heading for position, heading in enumerate(self.headings) if heading and position not in used]

    def _row(self, line: int, cells: list[str]) -> Listed:
        accounts = []
        for text in self._texts("iban", cells):
            accounts += [part for part in BETWEEN_ACCOUNTS.split(text) if part.strip()]
        return Listed(
            line=line,
            name="".join(self._texts("name", cells)),
            tax_id="".join(self._texts("tax_id", cells)),
            accounts=accounts,
            code="".join(self._texts("code", cells)),
        )

    def _texts(self, column: str, cells: list[str]) -> Iterator[str]:
        """The row's cells in this column that have a value. Only accounts can have several."""
        for position in self.columns.get(column, ()):
            if position < len(cells) and bare(cells[position]) not in NO_VALUE:
                yield AS_A_FRACTION.sub(r"\1", cells[position])


def _raising(error: Exception) -> Iterator[Row]:
    """Rows that raise the error once they are read."""
    yield from ()
    raise error


def _columns_in(cells: list[str]) -> dict[str, list[int]]:
    keys = [bare(cell) for cell in cells]
    columns = {}
    for column, headings in _known_headings().items():
        positions = _all_numbered(headings, keys) if column == "iban" else _likeliest(headings, keys)
        if positions:
            columns[column] = positions
    return columns


def _all_numbered(headings: list[str], keys: list[str]) -> list[int]:
    """The positions of all the keys that are one of the headings, with or without a number after it."""
    return [position for position, key in enumerate(keys) if key.rstrip("0123456789") in headings]


def _likeliest(headings: list[str], keys: list[str]) -> list[int]:
    """The position of the first heading that is among the keys, if any is."""
    for heading in headings:
        if heading in keys:
            return [keys.index(heading)]
    return []
