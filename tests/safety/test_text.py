"""What people and files supply stays text."""

import csv
import io
from email.message import Message

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import load_workbook

from review.models import Document
from review.services import gate
from review.services.reviewing import editing
from tests.safety.markup import MARKUP, escapes
from tests.safety.routes import ROUTES
from tests.support.documents import add
from tests.support.scripted import case

PAGES = [route.pattern for route in ROUTES if route.method == "GET" and not route.takes_token]
PARAMETERS = (
    *("q", "tab", "type", "error", "field", "cause", "assignee", "age", "status", "spot_check", "page", "runs", "next"),
    *("supplier", "sort", "issued_from", "total_to"),
    *("user", "action", "since", "until", "format", "engine", "model", "version", "by", "filter", "state", "context"),
)


def pages(world, query=None):
    client = world.client("admin")
    responses = {pattern: world.send(client, "GET", pattern, query) for pattern in PAGES}
    shown = {pattern: got for pattern, got in responses.items() if got.get("Content-Type", "").startswith("text/html")}
    return {pattern: response.text for pattern, response in shown.items() if response.content}


@pytest.mark.parametrize("page", ["<p>{}</p>", '<p title="{}"></p>', "<p title='{}'></p>"])
def test_markup_that_gets_out_is_seen(page):
    assert escapes(page.format(MARKUP))


def test_stored_text_stays_text_on_every_page(world):
    shown = pages(world)
    assert {pattern: escapes(page) for pattern, page in shown.items() if escapes(page)} == {}
    assert {pattern for pattern, page in shown.items() if "&lt;x-typed&gt;" in page} >= {
        *("/queue/", "/documents/", "/documents/<document_id>/", "/export/", "/lessons/", "/doctypes/<name>/"),
        *("/settings/users/", "/settings/tokens/", "/settings/webhooks/", "/settings/audit/"),
        *("/findings/", "/findings/report/", "/playground/", "/playground/saved/"),
    }


def test_an_address_stays_text_on_every_page(world):
    shown = pages(world, dict.fromkeys(PARAMETERS, MARKUP))
    assert {pattern: escapes(page) for pattern, page in shown.items() if escapes(page)} == {}
    assert "&lt;x-typed&gt;" in shown["/queue/"] and "&lt;x-typed&gt;" in shown["/accounts/login/"]


def test_the_rows_that_the_uploader_inserts_are_escaped(reviewer, client_for):
    client = client_for(reviewer)
    for _ in "first", "duplicate":
        file = SimpleUploadedFile(f"{MARKUP}.txt", b"Total 1,00")
        rows = client.post("/documents/upload/", {"files": file}, headers={"HX-Request": "true"}).text
        assert "&lt;x-typed&gt;" in rows and escapes(rows) == []


@pytest.mark.parametrize(
    ("name", "offered"),
    [
        ('a"; filename="b.html', 'a"; filename="b.html'),
        ("a\r\nSet-Cookie: b=c.txt", "a  Set-Cookie: b=c.txt"),
        ("../../secret_key", "secret_key"),
        ("C:\\Scans\\año 発票.txt", "año 発票.txt"),
        ("invoice\u202etxt.exe", "invoice txt.exe"),
    ],
)
def test_a_files_name_stays_a_name_in_its_header(reviewer, client_for, name, offered):
    response = client_for(reviewer).get(f"/documents/{add('Total 1,00', name).pk}/files/0/")
    header = Message()
    header["Content-Disposition"] = response["Content-Disposition"]
    assert (header.get_content_disposition(), header.get_filename()) == ("attachment", offered)


@pytest.mark.parametrize("formula", ["=1+1", "+1+1", "-1+1", "@SUM(1)"])
def test_no_text_of_an_export_is_a_formula(make_user, client_for, formula):
    user = make_user(formula)
    document = add(case("total-no-cuadra").replace("Sala Sur, jornada", f"{formula} Sala sur   "), f"{formula}.txt")
    editing.enter(document.pk, user, dict.fromkeys(("vendor_name", "invoice_number"), editing.Typed(formula)))
    editing.waive(document.pk, user, Document.objects.get().sheet.open_errors[0].key, formula)
    gate.approve(document.pk, user)

    def download(format):
        return client_for(user).get("/export/", {"format": format}).getvalue()

    texts = [cell for row in csv.reader(io.StringIO(download("csv").decode())) for cell in row if formula in cell]
    assert texts.count(f"'{formula}") >= 3 and not any(text.startswith(formula) for text in texts)
    cells = [cell for sheet in load_workbook(io.BytesIO(download("xlsx"))) for row in sheet for cell in row]
    assert [cell.value for cell in cells].count(formula) >= 3 and not any(cell.data_type == "f" for cell in cells)
