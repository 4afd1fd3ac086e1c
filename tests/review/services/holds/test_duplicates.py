import threading
from contextlib import suppress

import pytest
from django.db import connection

from reservo_site import home
from review.models import Document, Particulars, Upkeep
from review.queries.records import record_of
from review.services import gate
from review.services.holds import duplicates
from review.services.pipeline import processing
from review.services.reviewing import decisions, deletion, editing
from review.services.reviewing.claims import Refused
from review.services.reviewing.editing import Typed
from tests.support.bills import add_bill, holds, pass_with_waivers
from tests.support.documents import add, fresh

RECEIPT = "Bar Almendro S.L.\nTICKET\n{number}\nFecha: {day}/03/2026 12:30\n\nCafé   {total}\nTotal   {total} €\n{note}"


@pytest.mark.parametrize(
    "copy",
    [
        {"note": "COPIA"},
        {"number": "F/2026/31"},
        {"number": "f2026031"},
        {"number": "031"},
        {"number": "F-26-031"},
        {"vendor": "Turia Eventos S.L."},
        {"vendor": "SALAS DEL TURIA, SL", "tax_id": "", "hundreds": 2},
        {"vendor": "Turia Eventos S.L.", "tax_id": ""},
        {"tax_id": "ESB12345674", "day": "20/04/2026"},
    ],
    ids=str,
)
def test_a_copy_is_held_however_it_is_spelled(prepared, copy):
    original, second = add_bill(), add_bill(**copy)
    assert (original.status, holds(second)) == ("approved", ["duplicate"])
    assert second.twin == original


@pytest.mark.parametrize(
    "other",
    [
        {"number": "F-2026-032", "day": "14/04/2026"},
        {"number": "F-2026-310"},
        {"number": "G-2026-031"},
        {"vendor": "Aceros del Huerva S.A.", "tax_id": "A50332212"},
        {"day": "14/03/2027", "hundreds": 2},
        {"title": "NOTA DE CRÉDITO"},
    ],
    ids=str,
)
def test_a_monthly_fee_or_another_issuers_number_is_no_copy(prepared, other):
    add_bill()
    assert holds(add_bill(**other)) == []


def test_a_receipt_without_a_number_is_compared_by_its_day_and_total(prepared):
    def receipt(day=14, total="2,50", note="", number=""):
        return add(RECEIPT.format(day=day, total=total, note=note, number=number), doc_type="receipt")

    receipt()
    assert [holds(receipt(**change)) for change in ({"day": 15}, {"total": "3,50"})] == [[], []]
    assert holds(receipt(note="Gracias")) == ["duplicate"]


def test_an_invoice_is_no_copy_of_its_own_pro_forma(prepared):
    assert holds(add_bill(title="FACTURA PROFORMA")) == ["not_payable"]
    assert add_bill().status == "approved"


def test_both_copies_follow_a_corrected_number(reviewer):
    first = add_bill()
    decisions.reopen(first.pk, reviewer)
    second = add_bill(note="COPIA")
    assert (holds(first), holds(second)) == ([], ["duplicate"])
    editing.enter(first.pk, reviewer, {"invoice_number": Typed("F-2026-099")})
    assert (holds(second), fresh(second).open_errors, fresh(second).twin) == ([], 0, None)
    gate.approve(second.pk, reviewer)
    editing.enter(first.pk, reviewer, {"invoice_number": None})
    assert (holds(first), fresh(first).twin) == (["duplicate"], second)


def test_an_approved_copy_warns_only_while_it_is_one(reviewer):
    def warnings():
        return [warning["rule"] for warning in record_of(second.pk)["warnings"]]

    first = add_bill()
    decisions.reopen(first.pk, reviewer)
    second = pass_with_waivers(add_bill(note="COPIA"), reviewer)
    assert (warnings(), holds(first)) == (["possible_duplicate"], ["duplicate"])
    editing.enter(first.pk, reviewer, {"invoice_number": Typed("F-2026-099")})
    assert (warnings(), holds(first)) == ([], [])


@pytest.mark.parametrize("deletes", [False, True])
def test_a_copy_is_released_when_its_original_goes(admin, deletes):
    first, second = add_bill(), add_bill(note="COPIA")
    decisions.reopen(first.pk, admin)
    if deletes:
        deletion.delete(first.pk, admin)
    else:
        decisions.reject(first.pk, admin, "A bad scan")
    assert (holds(second), fresh(second).status) == ([], "needs_review")


def test_the_gate_looks_again_and_keeps_what_it_finds(reviewer):
    first, second = add_bill(), add_bill("F-2026-032")
    decisions.reopen(second.pk, reviewer)
    Particulars.objects.filter(pk=first.pk).update(number="F-2026-032", number_key=second.particulars.number_key)
    assert not Particulars.objects.filter(upkeep=Upkeep.RECHECK).exists()
    with pytest.raises(Refused, match="errors are open"):
        gate.approve(second.pk, reviewer)
    assert holds(second) == ["duplicate"]


def test_of_two_copies_that_arrive_at_once_one_is_approved(transactional_db, monkeypatch):
    """Each worker waits for the other once it has looked for an original. Only a lock keeps them from meeting there."""
    home.run_prepare_steps()
    copies = [add_bill(note=note, process=False) for note in ("", "COPIA")]
    meeting, look = threading.Barrier(2), duplicates.original_of

    def look_and_wait(*arguments):
        found = look(*arguments)
        with suppress(threading.BrokenBarrierError):
            meeting.wait(timeout=1)
        return found

    def work(document):
        try:
            processing.process(document.pk)
        finally:
            connection.close()

    monkeypatch.setattr(duplicates, "original_of", look_and_wait)
    monkeypatch.setattr(processing, "_storing", threading.Semaphore(2), raising=False)  # As in two processes.
    workers = [threading.Thread(target=work, args=[copy]) for copy in copies]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    assert sorted(Document.objects.values_list("status", flat=True)) == ["approved", "needs_review"]
    assert sorted(map(holds, copies)) == [[], ["duplicate"]]
