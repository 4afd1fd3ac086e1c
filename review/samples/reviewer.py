"""The sample reviewer, who decides as a person would and through the same services."""

from reservo_site.accounts.models import Role, User
from review.models import Document
from review.samples.arrivals import Arrival
from review.samples.invoices import Invoice, Quirk
from review.services import gate
from review.services.pipeline import processing
from review.services.reviewing import annexes, claims, decisions, editing
from review.services.samples import ACCOUNT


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
    document = Document.objects.get(pk=document_id)
    if not document.is_editable:
        return
    if arrival.annex and annexes.missing(document):
        annexes.attach_upload(document_id, user, [arrival.annex])
        processing.process(document_id)
    elif arrival.invoice and arrival.invoice.quirk is Quirk.WRONG_TOTAL:
        decisions.reject(document_id, user, "The total is more than the lines and the tax. Asked for a new invoice.")
    elif arrival.invoice and arrival.invoice.quirk is not Quirk.NO_NUMBER:
        if _corrected(document, arrival.invoice, user).sheet.open_errors:
            claims.release(document_id, user)
        else:
            gate.approve(document_id, user)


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
