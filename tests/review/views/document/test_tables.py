"""Editing a table's rows in the plain form."""

from tests.review.views.document.shortcuts import values, with_answers
from tests.support.documents import add_case, fresh


def test_rows_are_edited_added_and_deleted(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.n0.description"], screen["line_items.n0.amount"] = "Limpieza", "30"
    screen.press("save")
    assert screen.text("line-sum") == "Sum of the lines 1.230,00"

    screen["line_items.o1.amount"] = "550,00"
    screen.press("remove_row:line_items.n0")
    assert [line["amount"] for line in values(document)["line_items"]] == ["700.00", "550.00"]
    assert screen.errors == []
    assert "Warning Amount, row 2: Quantity times price is 500,00" in screen.text("slot.line_items")
    assert [edit.cells for edit in fresh(document).sheet.edits["line_items"].rows] == [{}, {"amount": "550.00"}]

    screen.send("restore:line_items.o1.amount")
    assert screen["line_items.o1.amount"] == "500,00"


def test_an_unreadable_cell_keeps_the_whole_table_in_the_form(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["line_items.o1.amount"], screen["line_items.n0.description"] = "mucho", "Limpieza"
    screen.press("remove_row:line_items.o0")

    assert "Amount, row 1: “mucho” is no number." in screen.errors
    assert screen["line_items.n0.description"] == "Limpieza"
    screen["line_items.o1.amount"] = "1.250"
    screen.press("save")
    assert [line["amount"] for line in values(document)["line_items"]] == ["1250.00", None]


def test_deleting_every_row_of_a_failed_sum_needs_a_reason(open_):
    screen = open_(add_case("total-no-cuadra"))
    screen.press("remove_row:line_items.o0")
    screen.press("remove_row:line_items.o1")
    assert screen.errors == ["A check failed with the value that was cleared here. Give a reason for clearing it."]


def test_one_corrected_cell_does_not_settle_a_doubt_about_the_table(open_):
    screen = open_(with_answers(line_items=("", "", "uncertain")))
    screen["line_items.o0.description"] = "Sala Norte"
    screen.press("save")
    assert screen.errors == ["The engine is not sure of this value. Check it against the page."]

    screen.press("confirm:line_items")
    assert screen.errors == []


def test_a_worked_out_tax_line_is_folded_and_can_be_corrected(open_):
    screen = open_(document := with_answers(invoice_number=None))
    assert screen.page.xpath("//details[@id='slot.tax_lines'][not(@open)]")
    assert "21% · 1.200,00 · 252,00 Worked out" in screen.text("slot.tax_lines")

    screen["tax_lines.n0.base"], screen["tax_lines.n1.rate"] = "1.100", "0%"
    screen.press("save")
    assert values(document)["tax_lines"] == [
        {"rate": "0.21", "base": "1100.00", "amount": "252.00"},
        {"rate": "0", "base": None, "amount": None},
    ]
    assert screen.page.xpath("//details[@id='slot.tax_lines'][@open]")
