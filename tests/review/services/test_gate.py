import pytest
from django.db import IntegrityError, transaction

from reservo_site.accounts.models import AppendOnlyError
from review.models import Document
from review.queries.records import record_of
from review.services import gate
from review.services.reviewing import decisions, editing
from review.services.reviewing.claims import Refused
from review.services.reviewing.editing import Typed
from tests.support.bills import pass_with_waivers
from tests.support.documents import add_case, fresh


@pytest.fixture
def mismatched(prepared):
    return add_case("total-no-cuadra")


def refusal(action, *args):
    with pytest.raises(Refused) as raised:
        action(*args)
    return raised.value.code


def test_an_open_error_keeps_it_out(mismatched, reviewer):
    assert refusal(gate.approve, mismatched.pk, reviewer) == "open_errors"
    assert fresh(mismatched).status == "needs_review"


def test_the_database_backs_the_gate_up(mismatched):
    for changes in ({"revision": 1}, {"open_errors": 0}):
        with pytest.raises(IntegrityError), transaction.atomic():
            Document.objects.update(status="approved", **changes)


def test_a_correction_is_approved_as_the_persons_own(mismatched, reviewer):
    editing.enter(mismatched.pk, reviewer, {"stated_total": Typed("1.200")})
    assert fresh(mismatched).status == "needs_review"
    pass_with_waivers(mismatched, reviewer)
    record = record_of(mismatched.pk)
    assert (record["status"], record["revision"], record["approved_by"]) == ("approved", 1, "reviewer")
    assert (record["fields"]["stated_total"], record["entered"]) == ("1200.00", ["stated_total"])
    assert list(mismatched.corrections.values_list("before", "after")) == [("1250.00", "1200.00")]
    with pytest.raises(AppendOnlyError):
        mismatched.revisions.update(number=2)


def test_a_waiver_needs_a_reason_and_shows_in_the_record(mismatched, reviewer):
    (error,) = mismatched.sheet.open_errors
    assert refusal(editing.waive, mismatched.pk, reviewer, error.key, " ") == "no_reason"
    editing.waive(mismatched.pk, reviewer, error.key, "The vendor confirmed it")
    gate.approve(mismatched.pk, reviewer)
    (waiver,) = record_of(mismatched.pk)["waivers"]
    assert (waiver["rule"], waiver["reason"]) == ("lines_sum_to_total", "The vendor confirmed it")


def test_a_waiver_lapses_when_the_values_change(mismatched, reviewer):
    editing.waive(mismatched.pk, reviewer, mismatched.sheet.open_errors[0].key, "Checked")
    editing.enter(mismatched.pk, reviewer, {"stated_total": Typed("9.250,00")})
    assert refusal(gate.approve, mismatched.pk, reviewer) == "open_errors"


def test_clearing_an_operand_of_a_failed_rule_needs_a_reason(mismatched, reviewer):
    editing.enter(mismatched.pk, reviewer, {"line_items": Typed()})
    (error,) = fresh(mismatched).sheet.open_errors
    assert error.code == "cleared"
    editing.waive(mismatched.pk, reviewer, error.key, "They belong to another invoice")
    assert gate.approve(mismatched.pk, reviewer).status == "approved"


def test_nobody_approves_what_they_have_not_seen(mismatched, reviewer):
    editing.enter(mismatched.pk, reviewer, {"stated_total": Typed("1200")})
    assert refusal(gate.approve, mismatched.pk, reviewer, mismatched.stamp) == "stale"


def test_an_analyst_cannot_approve_and_nobody_can_twice(prepared, analyst, reviewer):
    approved = add_case("factura-correcta")
    assert refusal(gate.approve, approved.pk, analyst) == "forbidden"
    assert refusal(gate.approve, approved.pk, reviewer) == "not_open"


def test_approving_the_same_values_again_makes_no_new_revision(prepared, reviewer):
    document = add_case("factura-correcta")
    decisions.reopen(document.pk, reviewer)
    assert gate.approve(document.pk, reviewer).revision == 1


def test_a_spot_check_leaves_the_approved_values_until_it_corrects_them(prepared, reviewer, configure):
    configure(spot_check_share=1)
    right, wrong = add_case("retencion"), add_case("factura-correcta")
    editing.enter(wrong.pk, reviewer, {"invoice_number": Typed("F-9")})
    assert record_of(wrong.pk)["fields"]["invoice_number"] == "F-2026-031"
    decided = [gate.approve(document.pk, reviewer) for document in (right, wrong)]
    assert [(document.spot_check, document.revision) for document in decided] == [("confirmed", 1), ("wrong", 2)]
    assert record_of(wrong.pk)["fields"]["invoice_number"] == "F-9"
