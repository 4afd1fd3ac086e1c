"""The sample reviewer, who decides as a person would and through the same services."""

import random
from datetime import timedelta

from reservo_site import clock
from reservo_site.accounts.models import Role, User
from review.models import Document
from review.samples.arrivals import Arrival
from review.samples.invoices import Invoice, Quirk
from review.services import gate
from review.services.pipeline import processing
from review.services.reviewing import annexes, claims, decisions, editing
from review.services.samples import ACCOUNT

REJECTIONS = {
    Quirk.WRONG_TOTAL: "The total is more than the lines and the tax. Asked for a new invoice.",
    Quirk.COPY: "We already have this invoice.",
    Quirk.PRO_FORMA: "Waiting for the real invoice.",
    Quirk.FALSE_ACCOUNT: "Rang the supplier on the number that we know. They did not send this.",
}
ACCOUNT_CONFIRMED = "Rang the supplier on the number that we know. They have changed banks."
SECONDS_AN_ERROR = (15, 70)


def hire() -> User | None:
    """None if the samples are loaded already. It has no password, so nobody can log in with it."""
    user, created = User.objects.get_or_create(username=ACCOUNT, defaults={"role": Role.REVIEWER})
    user.set_unusable_password()
    return user if created else None


def dismiss(user: User) -> None:
    user.is_active = False
    user.save()


def review(document_id: int, arrival: Arrival, user: User) -> None:
    """What it cannot settle stays in the queue."""
    document, invoice = Document.objects.get(pk=document_id), arrival.invoice
    if not document.is_editable:
        return
    if arrival.annex and annexes.missing(document):
        annexes.attach_upload(document_id, user, [arrival.annex])
        processing.process(document_id)
    elif invoice and invoice.quirk is not Quirk.NO_NUMBER:
        claims.claim(document_id, user)
        seconds = random.Random(invoice.number).randint(*SECONDS_AN_ERROR) * max(document.open_errors, 1)
        with clock.at(clock.now() + timedelta(seconds=seconds)):
            _decide(document, invoice, user)


def _decide(document: Document, invoice: Invoice, user: User) -> None:
    if invoice.quirk in REJECTIONS:
        decisions.reject(document.pk, user, REJECTIONS[invoice.quirk])
        return
    document = _corrected(document, invoice, user)
    if invoice.quirk is Quirk.NEW_ACCOUNT:
        for error in document.sheet.open_errors:
            if error.rule == "account_changed":
                document = editing.waive(document.pk, user, error.key, ACCOUNT_CONFIRMED)
    if document.sheet.open_errors:
        claims.release(document.pk, user)
    else:
        gate.approve(document.pk, user)


def _corrected(document: Document, invoice: Invoice, user: User) -> Document:
    result = document.sheet.result
    assert result
    doubted = {error.field for error in result.errors}
    typed = {
        name: editing.Typed(value)
        for name, value in invoice.printed.items()
        if name in doubted or result.values[name] != value
    }
    return editing.enter(document.pk, user, typed) if typed else document
