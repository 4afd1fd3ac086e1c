import csv
import html
import io
import json
import re
from datetime import date, datetime, timedelta

import openpyxl
import pytest

from review.extraction.doctypes.schema import DocType
from review.services import gate
from review.services.export import batches, spreadsheets
from review.services.export.batches import Export
from review.services.export.formats import FORMATS
from review.services.pipeline import processing
from review.services.reviewing import decisions, editing
from review.services.reviewing.editing import Typed
from review.services.tuning import doctypes
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import case


def written(format, chosen=None):
    output = io.BytesIO()
    FORMATS[format].write(chosen or Export(batches.approved()), output)
    return output.getvalue()


def new():
    with batches.of_new(batches.approved(), None) as records:
        return [(record["file"], record["revision"]) for record in records]


def correct(document, user, **texts):
    decisions.reopen(document.pk, user)
    editing.enter(document.pk, user, {name: Typed(text) for name, text in texts.items()})
    gate.approve(document.pk, user)


@pytest.fixture
def credit_note(reviewer):
    add_case("total-no-cuadra")
    document = add_case("credit-note")
    correct(document, reviewer, vendor_name="=1+1", invoice_number="-007")
    return document


def test_only_approved_documents_are_exported(credit_note, reviewer):
    assert [json.loads(line)["id"] for line in written("jsonl").splitlines()] == [credit_note.pk]
    decisions.reopen(credit_note.pk, reviewer)
    assert written("jsonl") == b""


def test_in_csv_a_formula_stays_text_and_a_negative_number_a_number(credit_note):
    rows = list(csv.DictReader(io.StringIO(written("csv").decode())))
    assert [row["line_items.amount"] for row in rows] == ["-100.00", "20.00"]
    assert {(row["vendor_name"], row["invoice_number"], row["stated_total"]) for row in rows} == {
        ("'=1+1", "'-007", "-80.00")
    }


def test_in_xlsx_text_numbers_and_dates_keep_their_kinds(credit_note):
    book = openpyxl.load_workbook(io.BytesIO(written("xlsx")))
    cells = {heading.value: cell for heading, cell in zip(*book["documents"].iter_rows(), strict=True)}
    assert (cells["vendor_name"].value, cells["vendor_name"].data_type) == ("=1+1", "s")
    assert (cells["stated_total"].value, cells["issue_date"].value) == (-80, datetime(2026, 4, 3))
    assert [row[-1] for row in book["line_items"].values] == ["amount", -100, 20]


def test_a_field_named_like_a_column_of_the_export_keeps_its_own(admin):
    fields = [{"name": "id", "kind": "text", "labels": ["Ref"]}]
    doctypes.publish(DocType.from_json({"name": "slip", "fields": fields}), admin)
    document = add("Ref: A-17", doc_type="slip")
    (row,) = csv.DictReader(io.StringIO(written("csv").decode()))
    assert (row["id"], row["fields.id"]) == (str(document.pk), "A-17")


@pytest.mark.parametrize("format", ["csv", "xlsx"])
def test_an_empty_export_is_still_a_file_with_headings(prepared, format):
    data = written(format)
    first = (
        next(openpyxl.load_workbook(io.BytesIO(data)).active.values) if format == "xlsx" else data.decode().split(",")
    )
    assert first[0] == "id"


def test_new_gives_each_revision_once(reviewer):
    document = add_case("factura-correcta")
    assert (new(), new()) == ([("factura-correcta.txt", 1)], [])
    add_case("retencion")
    correct(document, reviewer, invoice_number="F-9")
    assert (new(), new()) == ([("retencion.txt", 1), ("factura-correcta.txt", 2)], [])


def test_an_export_that_fails_marks_nothing(credit_note):
    with pytest.raises(OSError), batches.of_new(batches.approved(), None) as records:
        list(records)
        raise OSError
    assert new() == [("credit-note.txt", 2)]


def test_since_counts_from_the_day_of_approval(credit_note):
    today = credit_note.revisions.first().approved_at.date()
    assert [batches.approved(day).count() for day in (date.min, today, today + timedelta(days=2))] == [1, 1, 0]


def test_the_page_makes_a_batch_that_can_be_fetched_again(credit_note, reviewer, client_for):
    client = client_for(reviewer)
    page = client.post("/export/batches/", follow=True)
    (batch,) = page.context["page"]
    assert page.context["new"] == 0
    for path in (f"/export/batches/{batch.pk}.csv", f"/export/batches/{batch.pk}.csv", "/export/?format=csv"):
        assert b"-80.00" in client.get(path).getvalue()
    assert b"-80.00" not in client.get("/export/?format=csv&type=contract").getvalue()


@pytest.mark.parametrize("format", ["jsonl", "csv"])
def test_a_revision_is_exported_after_a_newer_type_has_read_the_same_values(admin, format):
    document = add_case("factura-correcta")
    doctypes.publish(DocType.from_json(document.type_version.doc_type.to_json() | {"max_attempts": 2}), admin)
    decisions.reopen(document.pk, admin)
    decisions.rerun(document.pk, admin)
    processing.process(document.pk)
    assert (fresh(document).status, fresh(document).revision, fresh(document).type_version.number) == ("approved", 1, 2)
    assert b"F-2026-031" in written(format)
    assert new() == [("factura-correcta.txt", 1)]


def test_rows_beyond_what_a_sheet_holds_go_on_in_another(prepared, monkeypatch):
    monkeypatch.setattr(spreadsheets, "MAX_SHEET_ROWS", 4)
    add_case("factura-correcta"), add_case("credit-note")
    book = openpyxl.load_workbook(io.BytesIO(written("xlsx")))
    amounts = [[row[-1] for row in book[name].values] for name in book.sheetnames if name.startswith("line")]
    assert amounts == [["amount", 700, 500, -100], ["amount", 20]]


def test_the_page_warns_of_what_could_be_booked_wrongly(reviewer, client_for):
    def warned():
        page = client.get("/export/")
        links = re.findall(r'href="(/documents/\?[^"]+)"', page.text)
        return [row.document for link in links for row in client.get(html.unescape(link)).context["page"]]

    client = client_for(reviewer)
    add_case("factura-correcta")
    first, second = add_case("retencion"), add(case("factura-correcta") + "Gracias")
    editing.waive(second.pk, reviewer, second.sheet.open_errors[0].key, "They billed it twice on purpose")
    gate.approve(second.pk, reviewer)
    assert warned() == [second]
    client.post("/export/batches/")
    assert warned() == []
    decisions.reopen(first.pk, reviewer)
    assert warned() == [first]
    gate.approve(first.pk, reviewer)
    assert warned() == []
