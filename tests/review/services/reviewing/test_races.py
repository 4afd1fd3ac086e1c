"""People and workers who act at the same moment, each on a connection of their own. CI repeats it on PostgreSQL."""

from types import SimpleNamespace

import pytest
from django.utils import timezone

from review.models import Document, Revision, Run
from review.services import gate
from review.services.export import batches
from review.services.pipeline import processing
from review.services.reviewing import claims, editing
from review.services.reviewing.claims import Refused
from tests.support.crowd import at_once
from tests.support.documents import add_case, fresh
from tests.support.screen import Screen

pytestmark = pytest.mark.django_db(transaction=True)


def succeeds(work, *arguments):
    try:
        work(*arguments)
    except Refused:
        return False
    return True


def test_of_people_who_claim_one_document_one_gets_it(make_user):
    document, users = add_case("sin-numero"), [make_user(f"user{number}") for number in range(6)]
    got = at_once(lambda user: succeeds(claims.claim, document.pk, user), users)
    assert got.count(True) == 1
    assert fresh(document).holder_id == users[got.index(True)].pk


def test_saves_of_different_fields_from_several_tabs_all_stay(reviewer):
    document = add_case("sin-numero")
    typed = {"invoice_number": "C-1", "vendor_name": "Otra S.L.", "currency": "USD", "vendor_tax_id": "B12345674"}
    at_once(lambda name: editing.enter(document.pk, reviewer, {name: editing.Typed(typed[name])}), list(typed))
    values = fresh(document).sheet.result.values
    assert {name: values[name] for name in typed} == typed


def test_two_people_who_save_one_table_at_once_both_keep_their_cells(make_user, client_for):
    document = add_case("total-no-cuadra")
    screens = [Screen(client_for(make_user(name)), document) for name in ("ana", "berta")]
    for row, screen in enumerate(screens):
        screen[f"line_items.o{row}.description"] = f"Sala {row}"
    Document.objects.update(claimed_until=timezone.now())
    at_once(lambda screen: screen.send("save"), screens)
    assert sorted(screen.status for screen in screens) == [200, 409]
    (told,) = (screen for screen in screens if screen.status == 409)
    Document.objects.update(claimed_until=timezone.now())
    told.send("save")
    if told.status == 409:  # This time it shows what the other person changed.
        told.send("save")
    assert [row["description"] for row in fresh(document).sheet.result.values["line_items"]] == ["Sala 0", "Sala 1"]


def test_approvals_at_once_make_one_revision(make_user):
    document, users = add_case("sin-numero"), [make_user(f"user{number}") for number in range(4)]
    editing.enter(document.pk, users[0], {"invoice_number": editing.Typed("C-1")})
    Document.objects.update(claimed_until=timezone.now())
    assert at_once(lambda user: succeeds(gate.approve, document.pk, user), users).count(True) == 1
    assert Revision.objects.count() == 1


def test_workers_that_take_one_document_at_once_run_it_once(prepared):
    document = add_case("factura-correcta", process=False)
    at_once(processing.process, [document.pk] * 4)
    assert (fresh(document).status, Run.objects.count()) == ("approved", 1)


def test_an_upload_gets_in_while_a_large_batch_is_being_marked(prepared, monkeypatch):
    exported, uploaded = [add_case("factura-correcta").pk, add_case("retencion").pk], []
    monkeypatch.setattr(batches, "MARKED_AT_ONCE", 1)
    upload = SimpleNamespace(sleep=lambda seconds: uploaded.extend(at_once(add_case, ["sin-numero"])))
    monkeypatch.setattr(batches, "time", upload)
    with batches.of_new(batches.approved(), None) as records:
        list(records)
    assert [document.status for document in uploaded] == ["needs_review"]
    assert sorted(records.batch.revisions.values_list("document", flat=True)) == exported
