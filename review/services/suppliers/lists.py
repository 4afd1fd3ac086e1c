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
from itertools import islice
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
        found = [table for rows in tables if (table := _Table.of(rows))]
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
        digits = len(cell.number_format) if re.fullmatch("0+", cell.number_format or "") else 0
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
        candidates = [(position, _columns_in(cells)) for position, (_, cells) in enumerate(top)]
        candidates = [(position, columns) for position, columns in candidates if "name" in columns]
        if not candidates:
            return None
        position, columns = max(candidates, key=lambda candidate: len(candidate[1]))
        return cls(top[position][1], columns, (row for part in (top[position + 1 :], rest) for row in part))

    def listed(self) -> SupplierList:
        rows = []
        for line, cells in self.rows:
            if not any(map(bare, cells)) or cells == self.headings:
                continue
            if any(cells[len(self.headings) :]):
                template = N_("Row %(row)s has more cells than there are headings. Put quotes around its name.")
                raise Problem("ragged", template, row=line)
            rows.append(self._row(line, cells))
            if len(rows) > MAX_ROWS:
                raise _too_many_rows()
        used = {position for positions in self.columns.values() for position in positions}
        unused = [heading for position, heading in enumerate(self.headings) if heading and position not in used]
        return SupplierList(rows, unused)

    def _row(self, line: int, cells: list[str]) -> Listed:
        def texts(column: str) -> list[str]:
            found = (cells[position] for position in self.columns.get(column, ()) if position < len(cells))
            return [AS_A_FRACTION.sub(r"\1", text) for text in found if bare(text) not in NO_VALUE]

        accounts = [part for text in texts("iban") for part in re.split(r"[,;|/\n]", text) if part.strip()]
        return Listed(line, "".join(texts("name")), "".join(texts("tax_id")), accounts, "".join(texts("code")))


def _raising(error: Exception) -> Iterator[Row]:
    yield from ()
    raise error


def _columns_in(cells: list[str]) -> dict[str, list[int]]:
    keys = [bare(cell) for cell in cells]
    columns = {}
    for column, headings in _known_headings().items():
        if column == "iban":
            positions = [position for position, key in enumerate(keys) if key.rstrip("0123456789") in headings]
        else:
            positions = [keys.index(heading) for heading in headings if heading in keys][:1]
        if positions:
            columns[column] = positions
    return columns
