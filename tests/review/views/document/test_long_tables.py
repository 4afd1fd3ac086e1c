"""Long tables are saved, and a keystroke in one is answered with little."""

import json

import pytest
from lxml import html

from reservo_site.accounts import audit
from review.models import Document
from review.services.reviewing import editing
from review.services.reviewing.editing import Typed, TypedRow
from tests.support.documents import add_case, fresh
from tests.support.screen import Screen


def with_rows(count, user):
    document = add_case("total-no-cuadra")
    rows = [TypedRow(cells={"description": f"Sala {number}", "amount": "1"}) for number in range(count)]
    editing.enter(document.pk, user, {"line_items": Typed(rows=rows)})
    return fresh(document)


def lines(document):
    return fresh(document).sheet.result.values["line_items"]


def test_a_plain_form_saves_a_table_of_3400_rows(reviewer, client_for):
    document = with_rows(3400, reviewer)
    blank = dict.fromkeys(["date", "quantity", "unit_price"], "")
    was = {f"n{number}": blank | {"description": f"Sala {number}", "amount": "1,00"} for number in range(3400)}
    data = {f"f.line_items.{row}.{column}": text for row, cells in was.items() for column, text in cells.items()}
    data |= {"rows.line_items": list(was), "was": json.dumps({"line_items": was}), "f.line_items.n3000.amount": "7"}
    data |= {"stamp": document.stamp, "run": document.sheet.run_id}

    assert client_for(reviewer).post(document.get_absolute_url(), data).status_code == 302
    assert (len(lines(document)), lines(document)[3000]["amount"]) == (3400, "7.00")


@pytest.mark.parametrize("action", ["check", "draft"])
def test_the_answer_to_one_cell_has_only_the_rows_near_it(reviewer, client_for, action):
    screen = Screen(client := client_for(reviewer), document := with_rows(60, reviewer))
    data = {
        "action": action,
        "stamp": document.stamp,
        "run": document.sheet.run_id,
        "parts": " ".join(screen.page.xpath("//@data-part")),
        "rows.line_items": ["", "n20"],
        "f.line_items.n20.amount": "7",
        "was": json.dumps({"line_items": {"n20": {"amount": "1,00"}}}),
    }
    answer = html.fromstring(client.post(screen.address, data, headers={"HX-Request": "true"}).content.decode())

    assert answer.xpath("//tbody/@id") == ["group.line_items.2"]
    assert not answer.xpath("//*[@id='f.vendor_name']")
    assert "66,00" in answer.get_element_by_id("line-sum").text_content()
    assert len(lines(document)) == 60
    assert lines(document)[20]["amount"] == ("7.00" if action == "draft" else "1.00")


def test_the_history_of_a_long_table_holds_the_rows_that_changed(reviewer, client_for):
    screen = Screen(client_for(reviewer), with_rows(30, reviewer))
    screen["line_items.n12.amount"] = "7"
    screen.press("save")

    assert "Sala 12 · 1,00 → Sala 12 · 7,00" in screen.text("history")
    assert len(audit.trail(Document.objects.get()).last().after) == 1
