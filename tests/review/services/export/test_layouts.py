import csv
import io
import json
import zipfile
from datetime import datetime

import openpyxl
import pytest
from django.core.management import CommandError, call_command

from reservo_site.accounts import tokens
from review.extraction.doctypes.schema import DocType, built_in
from review.models import ExportLayout, Supplier
from review.services import gate
from review.services.reviewing import decisions, editing
from review.services.reviewing.editing import Typed
from review.services.tuning import doctypes
from tests.support.bills import add_bill, bill_text, pass_with_waivers
from tests.support.documents import add, add_case

SETTINGS = {"name": "Diario", "rows_for": "tax_lines", "separator": ";", "decimal_mark": ",", "date_form": "DD/MM/YYYY"}
COLUMNS = {
    "source": ["issue_date", "supplier.code", "tax_lines.percent", "tax_lines.signed_base"],
    "heading": ["Fecha", "Cuenta", "% IVA", "=Base"],
}


@pytest.fixture
def client(admin, client_for):
    return client_for(admin)


def text(response):
    return response.getvalue().decode("utf-8-sig")


def table(response):
    return list(csv.DictReader(io.StringIO(text(response))))


def save(client, **changes):
    return client.post("/export/layouts/new/", SETTINGS | COLUMNS | {"action": "save"} | changes)


def test_a_layout_is_previewed_saved_and_exported(client):
    add_bill(), add_bill("A-2", title="NOTA DE ABONO", hundreds=2), add_case("contrato-sin-vencimiento")
    Supplier.objects.update(code="0042")
    expected = "Fecha;Cuenta;% IVA;'=Base\r\n14/03/2026;0042;21;100,00\r\n14/03/2026;0042;21;-200,00\r\n"
    assert save(client, action="preview").context["text"] == expected
    assert not ExportLayout.objects.exists()
    save(client)
    assert text(client.get("/export/", {"format": "csv", "layout": "Diario"})) == expected
    book = openpyxl.load_workbook(io.BytesIO(client.get("/export/?format=xlsx&layout=Diario").getvalue()))
    assert list(book.active.values)[2] == (datetime(2026, 3, 14), "0042", 21, -200)
    assert book.active["D1"].data_type == "s"


def test_the_buttons_move_add_and_drop_columns(client):
    def headings(**pressed):
        return save(client, **pressed).context["headings"]

    assert headings(action="up:1")[:2] == headings(action="down:0")[:2] == ["Cuenta", "Fecha"]
    assert headings(action="drop:3", added="file") == ["Fecha", "Cuenta", "% IVA", "File"]


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"name": "Taxes"}, "already a layout"),
        ({"name": ""}, "required"),
        ({"source": [], "heading": []}, "from 1 to 100 columns"),
        ({"rows_for": "document"}, "needs a row for each tax line"),
        ({"source": ["password"], "heading": ["x"]}, "no such field"),
    ],
)
def test_a_layout_that_cannot_work_is_refused(client, changes, cause):
    response = save(client, **changes)
    assert (response.status_code, cause in response.text, ExportLayout.objects.count()) == (400, True, 0)


def test_a_layout_for_one_type_has_a_row_for_each_of_its_lines(client):
    invoice = add_case("factura-correcta")
    add_case("contrato-sin-vencimiento")
    columns = {"source": ["row", "line_items.amount"], "heading": ["n", "amount"], "separator": "tab"}
    save(client, rows_for="line_items", document_type=invoice.type_version.document_type_id, **columns)
    assert text(client.get("/export/?format=csv&layout=Diario")) == "n\tamount\r\n1\t700,00\r\n2\t500,00\r\n"


def test_taxes_has_a_row_for_each_rate_where_the_default_csv_gains_none(client, admin, tmp_path):
    document = add_bill()
    decisions.reopen(document.pk, admin)
    rates = [{"rate": "21%", "base": "60,00", "amount": "12,60"}, {"rate": "10%", "base": "40,00", "amount": "4,00"}]
    editing.enter(document.pk, admin, {"tax_lines": Typed(rows=[editing.TypedRow(cells=cells) for cells in rates])})
    pass_with_waivers(document, admin)
    call_command("export", "--layout", "taxes", "--output", tmp_path / "taxes.csv", stderr=io.StringIO())
    rows = csv.DictReader((tmp_path / "taxes.csv").read_text().splitlines())
    assert [(row["rate"], row["base"], row["amount"]) for row in rows] == [
        ("0.21", "60.00", "12.60"),
        ("0.1", "40.00", "4.00"),
    ]
    (row,) = table(client.get("/export/?format=csv"))
    assert row["tax_lines"] == "21% of 60.00 = 12.60 | 10% of 40.00 = 4.00"
    with pytest.raises(CommandError, match="The layouts are: taxes"):
        call_command("export", "--layout", "vat")


def test_an_admins_earlier_field_keeps_its_column_though_a_built_in_one_has_its_name(client, admin):
    fields = [{"name": "iban", "kind": "text", "labels": ["IBAN"]}, built_in("invoice").to_json()["fields"][0]]
    doctypes.publish(DocType.from_json({"name": "slip", "fields": fields}), admin)
    add(bill_text(), doc_type="slip")
    (row,) = table(client.get("/export/?format=csv"))
    assert list(row)[7:12] == ["iban", "invoice_number", "waivers", "warnings", "row"]


def test_the_reason_for_an_overtyped_total_is_in_every_export(client, admin):
    document = add_case("total-no-cuadra")
    editing.enter(document.pk, admin, {"stated_total": Typed("1.200,00")})
    pass_with_waivers(document, admin, "They agreed to the lines")
    for query in ("format=jsonl", "format=csv", "format=csv&layout=taxes"):
        assert "They agreed to the lines" in text(client.get(f"/export/?{query}"))
    book = openpyxl.load_workbook(io.BytesIO(client.get("/export/?format=xlsx").getvalue()))
    assert "printed nowhere" in str(list(book["documents"].values))


def test_a_batch_comes_with_its_originals(client, admin):
    document = add(bill_text(), "F:31?.txt")
    headers = {"Authorization": f"Bearer {tokens.issue(admin, 'books')[1]}"}
    response = client.post("/api/v1/export/batches?layout=taxes&originals=true", headers=headers)
    archive = zipfile.ZipFile(io.BytesIO(response.getvalue()))
    assert "reservo-batch-1.zip" in response["Content-Disposition"]
    assert archive.namelist() == ["reservo-batch-1.csv", f"originals/{document.pk}-F_31_.txt"]
    assert archive.read(archive.namelist()[1]).decode() == bill_text()


def test_both_batches_say_that_a_document_was_corrected(client, admin):
    corrected, _ = add_bill(), add_bill("F-2026-032")
    client.post("/export/batches/")
    decisions.reopen(corrected.pk, admin)
    assert "exported in batch 1 and may have been booked" in client.get(corrected.get_absolute_url()).text
    editing.enter(corrected.pk, admin, {"invoice_number": Typed("F-2026-033")})
    gate.approve(corrected.pk, admin)
    page = client.post("/export/batches/", follow=True).text
    assert "corrected in batch 2" in page and "may have been booked with batch 1" in page
    first, second = client.get("/export/batches/1.xlsx"), client.get("/export/batches/2.csv")
    assert "reservo-batch-1-less-1.xlsx" in first["Content-Disposition"]
    gone = list(openpyxl.load_workbook(io.BytesIO(first.getvalue()))["no longer in this batch"].values)
    assert gone[1] == (corrected.pk, corrected.name, "corrected", 2)
    assert [(row["export.batch"], row["export.replaces_batch"]) for row in table(second)] == [("2", "1")]
    assert json.loads(text(client.get("/export/batches/2.jsonl")))["replaces_batch"] == 1


def test_the_page_remembers_the_layout_for_batches(client):
    add_bill()
    client.post("/export/batches/")
    client.get("/export/?layout=taxes&originals=on")
    assert "/export/batches/1.csv?layout=taxes&amp;originals=True" in client.get("/export/").text
    client.get("/export/?layout=")
    assert 'href="/export/batches/1.jsonl"' in client.get("/export/").text


def test_a_contract_has_no_row_among_taxes_and_waits_for_another_export(prepared, tmp_path):
    bill, contract = add_bill(), add_case("contrato-sin-vencimiento")
    assert contract.status == "approved"
    call_command("export", "--new", "--layout", "taxes", "--output", str(tmp_path / "taxes.csv"))
    booked = csv.DictReader((tmp_path / "taxes.csv").read_text("utf-8-sig").splitlines())
    assert [row["id"] for row in booked] == [str(bill.pk)]
    call_command("export", "--new", "--output", str(tmp_path / "rest.jsonl"))
    assert [json.loads(line)["id"] for line in (tmp_path / "rest.jsonl").read_text().splitlines()] == [contract.pk]
