"""Waiving errors, with a typed reason or a set one."""

from review.models import HoldPolicy
from review.queries import records
from review.services.pipeline import processing
from review.services.tuning import doctypes
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import case


def test_a_waiver_needs_a_reason_and_can_be_withdrawn(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    key = document.sheet.open_errors[0].key
    screen.press(f"waive:{key}")
    assert "Give a reason" in screen.text("alerts")

    screen.give_reason("The vendor confirmed it")
    screen.press("save")
    assert screen.errors == []
    assert "reviewer: “The vendor confirmed it”" in screen.text("slot.stated_total")

    screen.press(f"withdraw:{key}")
    assert len(screen.errors) == 1


def test_one_reason_waives_every_sum_that_a_field_fails(open_):
    screen = open_(document := add(case("factura-correcta")))
    screen.press("reopen")
    screen["stated_total"], screen["due_date"] = "9.999", "1/1/20"
    screen.press("save")
    assert len(screen.errors) == 4

    screen.page.xpath("//*[@id='slot.stated_total']//input[starts-with(@name, 'reason.')]")[0].value = "As agreed"
    screen.press("save")
    assert [error.field for error in fresh(document).sheet.open_errors] == ["due_date"]
    assert [waiver["reason"] for waiver in records.record_of(document.pk)["waivers"]] == ["As agreed"] * 3


def test_a_hold_that_comes_on_every_document_passes_with_one_button(open_):
    HoldPolicy.objects.create(document_type=doctypes.chosen("invoice"), review_all=True)
    screen = open_(document := add_case("factura-correcta"))
    screen.press(f"pass:{document.sheet.open_errors[0].key}")
    screen.press("approve")
    assert [waiver["reason"] for waiver in records.record_of(document.pk)["waivers"]] == ["Checked against the page."]


def test_an_edit_without_a_field_is_given_up_with_one_button(open_):
    screen = open_(document := add_case("sin-numero"))
    screen["due_date"] = "1/7/26"
    screen.press("change_type", type="receipt")
    processing.process(document.pk)

    screen = open_(document)
    assert "“01/07/2026” had been entered for “Due date”" in screen.text("general")
    screen.press(next(button for button in screen.buttons if button.startswith("pass:")))
    assert "The value is no longer needed." in screen.text("general")
    assert "edit_not_kept" not in [error.code for error in fresh(document).sheet.open_errors]


def test_confirming_the_type_waives_nothing_else(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen.send(f"confirm_type:{document.sheet.open_errors[0].key}")
    assert fresh(document).open_errors == 1
