"""Exports as the programs that read them find them."""

import csv
import io
import json
import subprocess

import pytest
from lxml import etree

from review.services import gate
from review.services.export import batches
from review.services.export.formats import FORMATS
from review.services.reviewing import decisions, editing
from tests.support.documents import add_case, fresh
from tests.support.scripted import CASES
from tests.support.servers import program

RELEASED = json.loads((CASES.parent / "fixtures/01/surface.json").read_text("utf-8"))["tables"]
OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


def written(format):
    FORMATS[format].write(batches.Export(batches.approved()), output := io.BytesIO())
    return output.getvalue()


@pytest.mark.parametrize(
    ("cases", "table"),
    [(["factura-correcta"], "invoices.csv"), (["factura-correcta", "contrato-sin-vencimiento"], "export.csv")],
)
def test_with_todays_types_every_released_column_keeps_its_place(prepared, cases, table):
    assert [add_case(name).status for name in cases] == ["approved"] * len(cases)
    released = RELEASED[table][0]
    assert next(csv.reader(io.StringIO(written("csv").decode())))[: len(released)] == released


def cells_of(row):
    for cell in row.iter(f"{TABLE}table-cell"):
        assert cell.get(f"{TABLE}formula") is None
        value = cell.get(f"{OFFICE}value") or cell.get(f"{OFFICE}date-value") or "".join(cell.itertext()).strip()
        repeated = int(cell.get(f"{TABLE}number-columns-repeated", 1))
        yield from [(cell.get(f"{OFFICE}value-type"), value)] * repeated


def test_libreoffice_finds_numbers_dates_and_text_and_no_formula(reviewer, tmp_path):
    document = add_case("factura-correcta")
    decisions.reopen(document.pk, reviewer)
    typed = {"vendor_name": editing.Typed("=1+1 Cañón"), "invoice_number": editing.Typed("00123")}
    editing.enter(document.pk, reviewer, typed)
    for error in fresh(document).sheet.open_errors:
        editing.waive(document.pk, reviewer, error.key, "Checked")
    gate.approve(document.pk, reviewer)
    (tmp_path / "export.xlsx").write_bytes(written("xlsx"))
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [program("soffice"), profile, "--headless", "--convert-to", "fods", "export.xlsx"]
    subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, timeout=300)

    sheets = {}
    for sheet in etree.parse(tmp_path / "export.fods").iter(f"{TABLE}table"):
        headings, *rows = (list(cells_of(row)) for row in sheet.iter(f"{TABLE}table-row"))
        names = [name for _, name in headings]
        sheets[sheet.get(f"{TABLE}name")] = [dict(zip(names, row, strict=False)) for row in rows if row[0][0]]
    (found,) = sheets["documents"]
    assert (found["vendor_name"], found["invoice_number"]) == (("string", "=1+1 Cañón"), ("string", "00123"))
    assert (found["stated_total"], found["issue_date"]) == (("float", "1452"), ("date", "2026-03-04"))
    assert [row["amount"] for row in sheets["line_items"]] == [("float", "700"), ("float", "500")]
