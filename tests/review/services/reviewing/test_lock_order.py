"""Documents are locked before the register. On PostgreSQL the other order ends in a deadlock."""

import threading
import time

import pytest
from django.db import transaction

from review.models import Document
from review.services.pipeline import processing
from review.services.reviewing import annexes, claims, deletion
from review.services.suppliers.locking import lock_register
from tests.support.bills import add_bill, bill_text
from tests.support.crowd import at_once
from tests.support.documents import add, add_case, fresh

pytestmark = pytest.mark.django_db(transaction=True)


def while_it_is_saved(document, user, work):
    """Starts the work after a save has locked the document, and before that save locks the register."""
    is_locked = threading.Event()

    @transaction.atomic
    def save():
        claims.lock(document.pk, user)
        is_locked.set()
        time.sleep(1)
        lock_register()

    def start_work():
        is_locked.wait(10)
        work()

    at_once(lambda step: step(), [save, start_work])


def test_attaching_two_waiting_documents(reviewer):
    contract = add_case("contrato-con-anexo")
    uploads = [(b"ANEXO III", "3.txt"), (b"ANEXO IV", "4.txt")]
    _, second = (add(*upload) for upload in uploads)
    while_it_is_saved(second, reviewer, lambda: annexes.attach_upload(contract.pk, reviewer, uploads))
    assert fresh(second).attached_to == contract


def test_removing_an_annex_that_returns_to_the_queue(reviewer):
    contract, other = add_case("contrato-con-anexo"), add("ANEXO III", "3.txt")
    annexes.attach_document(contract.pk, reviewer, other.pk)
    processing.process(contract.pk)
    while_it_is_saved(other, reviewer, lambda: annexes.detach(contract.pk, reviewer, 1))
    assert fresh(other).attached_to is None


def test_deleting_the_original_of_a_copy(admin):
    original, copy = add_bill(), add(bill_text(note="Copia"), "copy.txt")
    assert copy.twin == original
    while_it_is_saved(copy, admin, lambda: deletion.delete(original.pk, admin))
    assert Document.objects.get().twin is None
