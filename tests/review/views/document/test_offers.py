"""Values that one button takes or confirms."""

import pytest

from review.models import Correction
from review.queries import records
from tests.review.views.document.shortcuts import values, with_answers
from tests.support.documents import add, add_case, fresh


def test_text_with_two_meanings_offers_both(open_):
    document = add("INVOICE\nInvoice number: 7\nTotal: 10.00")
    screen = open_(document)
    screen["issue_date"] = "4/3/26"
    screen.press("save")

    assert {"use:issue_date:2026-03-04", "use:issue_date:2026-04-03"} <= set(screen.buttons)
    screen.press("use:issue_date:2026-04-03")
    assert values(document)["issue_date"] == "2026-04-03"


def test_picking_a_side_of_a_conflict_keeps_its_evidence(open_):
    screen = open_(document := add_case("dos-fechas"))
    screen.press("use:issue_date:21/05/2026")

    record = records.record_of(document.pk)
    assert (record["fields"]["issue_date"], record["errors"]) == ("2026-05-21", [])
    assert [place["page"] for place in record["evidence"]["issue_date"]] == [2]


def test_an_uncertain_value_needs_confirming_and_is_no_correction(open_):
    screen = open_(document := with_answers(invoice_number=("F-2026-031", "F-2026-031", "uncertain")))
    screen.press("approve")
    assert fresh(document).status == "needs_review"

    screen.press("confirm:invoice_number")
    screen.press("approve")
    assert fresh(document).status == "approved"
    assert not Correction.objects.exists()


@pytest.mark.parametrize(
    ("field", "answer", "offered", "stored"),
    [
        ("vat_rate", ("IVA 21%", "21%"), "21%", "0.21"),
        ("issue_date", ("04/03/26", "04/03/26"), "04/03/2026", "2026-03-04"),
        ("issue_date", ("04/03/26", "2026-04-03"), "04/03/2026", "2026-03-04"),
        ("stated_total", ("Suma 1.452,00", "1452.00"), "1.452,00", "1452.00"),
    ],
)
def test_a_received_value_is_offered_and_never_filled_in(open_, field, answer, offered, stored):
    screen = open_(document := with_answers(**{field: answer}))
    assert screen[field] == ""

    screen.press(f"use:{field}:{offered}")
    assert (values(document)[field], screen.errors) == (stored, [])


def test_a_badly_formed_amount_is_not_offered_a_thousand_times_too_small(open_):
    screen = open_(with_answers(stated_total=("1.452,00", "1.452 €")))
    assert "use:stated_total:1.452,00" in screen.buttons


def test_an_invented_value_is_marked_absent(open_):
    screen = open_(document := with_answers(due_date=("Vence: 04/04/26", "2026-04-04")))
    screen.press("use:due_date:")

    assert screen.errors == []
    assert "due_date" in records.record_of(document.pk)["absent"]


def test_a_rate_below_one_is_asked_about(open_):
    screen = open_(document := add_case("total-no-cuadra"))
    screen["vat_rate"] = "0,5"
    screen.press("save")
    assert {"use:vat_rate:0,5%", "use:vat_rate:50%"} <= set(screen.buttons)

    screen.press("use:vat_rate:0,5%")
    assert values(document)["vat_rate"] == "0.005"
