"""Typing and saving values, as a plain form."""

from review.extraction.doctypes.schema import DocType
from review.models import Document
from review.services.pipeline import processing
from review.services.tuning import doctypes
from tests.review.views.document.shortcuts import values
from tests.support.documents import add_case, fresh
from tests.support.screen import scripted
from tests.support.scripted import answers


def test_saving_an_untouched_form_enters_nothing(open_):
    for name in ("dos-fechas", "fuera-de-periodo", "contrato-con-anexo"):
        screen = open_(document := add_case(name))
        screen.press("save")
        assert (fresh(document).sheet.edits, fresh(document).stamp) == ({}, document.stamp)


def test_unreadable_text_stays_in_its_input_and_blocks_only_the_approval(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["invoice_number"], screen["due_date"] = "C-900", "31/2/26"
    screen.press("approve")

    assert screen["due_date"] == "31/2/26"
    assert screen.errors == ["“31/2/26” is no date. Give the day, month and year."]
    assert (fresh(document).status, values(document)["invoice_number"]) == ("needs_review", "C-900")


def test_restoring_gives_the_field_back_to_the_engine(open_):
    screen = open_(document := add_case("dos-fechas"))
    screen.press("use:issue_date:21/05/2026")
    screen.press("restore:issue_date")
    assert (fresh(document).sheet.edits, len(screen.errors)) == ({}, 1)


def test_checking_shows_the_outcome_and_stores_nothing(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o1.amount"] = "550"
    screen.send("check")

    assert (screen.errors, screen["line_items.o1.amount"]) == ([], "550")
    assert (fresh(document).open_errors, fresh(document).stamp) == (1, document.stamp)


def test_text_typed_into_a_field_that_a_rerun_took_away_is_listed(open_, reviewer):
    screen = open_(document := add_case("sin-numero"))
    open_(document).press("change_type", type="receipt")
    processing.process(document.pk)
    Document.objects.filter(status="approved").update(spot_check="pending")
    screen["due_date"] = "1/7/26"
    screen.press("save")
    assert "These edits of yours were not saved: due_date1/7/26" in screen.text("notices")


def test_choices_booleans_and_lists_of_an_admins_own_type(open_):
    fields = [
        {"name": "insured", "kind": "boolean", "required": True},
        {"name": "risk", "kind": "choice", "choices": ["Low", "High"]},
        {"name": "names", "kind": "text_list"},
    ]
    claim = doctypes.publish(DocType.from_json({"name": "claim", "fields": fields}), None).doc_type
    screen = open_(document := scripted("A claim", answers(claim), doc_type="claim"))
    screen["insured"], screen["risk"], screen["names"] = "no", "high", "Ana\n\n Luis "
    screen.press("save")

    assert values(document) == {"insured": False, "risk": "High", "names": ["Ana", "Luis"]}
    assert (screen["insured"], screen.errors) == ("No", [])
