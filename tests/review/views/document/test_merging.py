"""Two people's saves of one table."""

import pytest
from django.utils import timezone

from review.models import Document
from review.views.document.merging import merge
from tests.support.documents import add_case, fresh
from tests.support.screen import Screen


@pytest.fixture
def two(reviewer, make_user, client_for):
    """The document, and two people who have opened it."""
    document = add_case("total-no-cuadra")
    return document, Screen(client_for(reviewer), document), Screen(client_for(make_user("berta")), document)


def after_the_claim_ran_out(screen, action="save"):
    """The first press tells the person what has changed."""
    Document.objects.update(claimed_until=timezone.now())
    screen.press(action)
    assert screen.status == 409
    screen.press(action)
    assert screen.status == 200


def lines(document):
    return [(row["description"], row["amount"]) for row in fresh(document).sheet.result.values["line_items"]]


def test_other_rows_and_other_cells_of_a_row_stay(two):
    document, ana, berta = two
    berta["line_items.o0.description"], berta["line_items.o1.amount"] = "Sala Este", "550"
    berta.press("save")
    ana["line_items.o0.amount"] = "710"
    after_the_claim_ran_out(ana)

    assert lines(document) == [("Sala Este", "710.00"), ("Sala Sur, jornada", "550.00")]


def test_rows_that_both_added_stay(two):
    document, ana, berta = two
    berta["line_items.n0.description"] = "Café"
    berta.press("save")
    ana["line_items.n0.description"] = "Limpieza"
    after_the_claim_ran_out(ana)

    assert lines(document)[2:] == [("Café", None), ("Limpieza", None)]


def test_a_deleted_row_stays_deleted(two):
    document, ana, berta = two
    berta.press("remove_row:line_items.o0")
    ana["line_items.o1.amount"] = "1.250"
    after_the_claim_ran_out(ana)

    assert lines(document) == [("Sala Sur, jornada", "1250.00")]


def test_an_edit_brings_back_the_row_that_someone_deleted(two):
    document, ana, berta = two
    berta.press("remove_row:line_items.o0")
    ana["line_items.o0.amount"] = "750"
    after_the_claim_ran_out(ana)

    assert lines(document) == [("Sala Norte, jornada", "750.00"), ("Sala Sur, jornada", "500.00")]


def cells(text, count="1", amount="5"):
    return {"text": text, "count": count, "amount": amount}


def test_after_a_rerun_a_row_is_found_by_its_cells():
    stored = {"o0": cells("Fee", "3", "9"), "o1": cells("Tea")}
    merged = merge({"o0": cells("Tea")}, {"o0": cells("Tea", amount="6")}, stored, cells("", "", ""), same_run=False)
    assert merged.rows == {"o0": cells("Fee", "3", "9"), "o1": cells("Tea", amount="6")}


def test_a_row_that_took_a_deleted_ones_key_is_not_overwritten():
    stored = {"n0": cells("Fee", "3", "9")}
    merged = merge({"n0": cells("Tea")}, {"n0": cells("Tea", amount="6")}, stored, cells("", "", ""), same_run=True)
    assert list(merged.rows.values()) == [cells("Fee", "3", "9"), cells("Tea", amount="6")]
