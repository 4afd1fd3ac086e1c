"""Approving, rejecting, skipping, running again and attaching."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from review.models import Document
from review.queries import records
from review.services.pipeline import processing
from tests.review.views.document.shortcuts import values
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import case


def test_one_press_saves_a_correction_approves_and_opens_the_next(open_, reviewer):
    first, second = add_case("sin-numero"), add_case("dos-fechas")
    screen = open_(first, "?type=invoice")
    screen["invoice_number"] = "C-900"

    assert screen.press("approve") == f"/documents/{second.pk}/?type=invoice"
    record = records.record_of(first.pk)
    assert (record["status"], record["fields"]["invoice_number"]) == ("approved", "C-900")
    assert record["entered"] == ["invoice_number"]
    assert fresh(second).holder_id == reviewer.pk


def test_open_errors_stop_an_approval_and_the_edits_are_kept(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["due_date"] = "4/4/26"
    screen.press("approve")

    assert screen.status == 422
    assert "cannot be approved" in screen.text("alerts")
    assert (fresh(document).status, values(document)["due_date"]) == ("needs_review", "2026-04-04")


@pytest.mark.parametrize("action", ["skip", "rerun", "change_type"])
def test_the_form_is_not_left_with_text_that_could_not_be_saved(open_, action):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o0.description"], screen["line_items.o1.amount"] = "Sala Este", "5OO"

    assert screen.press(action) is None
    assert (screen.status, screen["line_items.o0.description"]) == (422, "Sala Este")
    assert fresh(document).status == "needs_review"


def test_reject_reopen_and_skip(open_):
    screen = open_(document := add_case("sin-numero"))
    screen.press("reject")
    assert fresh(document).status == "needs_review"

    assert screen.press("reject", reject_reason="Not ours") == "/queue/"
    screen = open_(document)
    assert "Rejected by reviewer. Not ours" in screen.text()
    screen.press("reopen")
    screen["vendor_name"] = "Olmo"
    screen.press("skip", note="Ask the vendor")
    assert (fresh(document).holder_id, values(document)["vendor_name"]) == (None, "Olmo")
    assert "Note: Ask the vendor" in open_(document).text()


def test_changing_the_type_keeps_what_was_typed(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["vendor_name"] = "Olmo"
    screen.press("change_type", type="receipt")
    assert "Reading and checking" in screen.text()

    processing.process(document.pk)
    assert (records.record_of(document.pk)["doc_type"], values(document)["vendor_name"]) == ("receipt", "Olmo")


def test_a_spot_check_exports_a_correction_only_once_it_is_confirmed(open_, configure):
    configure(spot_check_share=1)
    screen = open_(document := add_case("factura-correcta"))
    screen["vendor_name"] = "Salas del Turia"
    screen.press("save")
    assert values(document)["vendor_name"] == "Salas del Turia S.L."

    screen.press("approve")
    assert (fresh(document).revision, fresh(document).spot_check) == (2, "wrong")
    assert values(document)["vendor_name"] == "Salas del Turia"


def test_a_failed_document_names_its_cause(open_):
    screen = open_(add(b"%PDF-1.7 broken", "broken.pdf"))
    assert str(Document.objects.get().sheet.failure_message) in screen.text("notices")
    assert {"rerun", "reject"} <= set(screen.buttons)
    assert "approve" not in screen.buttons


def test_the_values_of_a_file_that_cannot_be_read_are_typed_and_checked(open_, caplog):
    screen = open_(document := add(b"%PDF-1.7 broken", "broken.pdf"))
    screen.press("type_in")
    screen["invoice_number"], screen["issue_date"], screen["vendor_name"] = "C-1", "2026-03-04", "Olmo S.A."
    screen["subtotal"], screen["tax_amount"], screen["stated_total"] = "100", "21", "112"
    screen.press("approve")
    assert screen.errors == ["Subtotal and tax come to 121.00 but the total says 112.00 (9.00 apart)."]

    screen["stated_total"] = "121"
    screen.press("approve")
    record = records.record_of(document.pk)
    assert (record["status"], record["failure"], record["fields"]["stated_total"]) == ("approved", None, "121.00")
    assert not [logged for logged in caplog.records if logged.levelname == "ERROR"]


def test_a_chosen_file_is_attached_whatever_number_was_typed(open_):
    other = add_case("sin-numero")
    screen = open_(document := add_case("contrato-con-anexo"))
    annex = SimpleUploadedFile("anexo.txt", case("anexo-ii").encode())
    screen.press("attach", annex=annex, annex_number=other.pk)

    assert [file.name for file in document.files.all()] == ["contrato-con-anexo.txt", "anexo.txt"]
    assert fresh(other).status == "needs_review"


def test_attaching_a_queued_document_by_its_number_asks_first(open_):
    other = add_case("sin-numero")
    screen = open_(add_case("contrato-con-anexo"))
    screen.press("attach", annex_number=f"#{other.pk}")
    assert "sin-numero.txt: This document is waiting for a decision of its own" in screen.text("alerts")
    assert fresh(other).status == "needs_review"

    screen.press(f"attach:{other.pk}")
    assert fresh(other).status == "rejected"


@pytest.mark.parametrize(
    "action",
    [
        *("", "nothing", "use", "use:nothing:1", "use:calculated_total:1", "use:line_items.o9.amount:1"),
        *("use:line_items.o0:1", "use:line_items..amount:1", "use:issue_date.o0.x:1", "remove_row:issue_date"),
        *("pick:issue_date", "pick:line_items", "detach:x", "detach:0", "attach:99", "attach", "withdraw:x"),
        *("confirm_type:x", "reopen"),
    ],
)
def test_a_button_that_does_not_fit_changes_nothing(open_, action):
    screen = open_(document := add_case("total-no-cuadra"))
    screen.send(action)
    assert screen.status in {200, 422}
    assert (fresh(document).stamp, fresh(document).status) == (document.stamp, "needs_review")
