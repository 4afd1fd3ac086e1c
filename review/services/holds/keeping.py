"""Keeps the copies that holds compare, and notes whose holds a change may affect.

A document's holds depend on other documents and on the register. Whatever changes those marks the documents concerned,
and `sheets.recheck_marked` then works their holds out again. The gate never relies on that: it looks again itself.
"""

from collections.abc import Collection

from django.db.models import Q

from review.extraction.corrections.edits import apply
from review.extraction.results import Result
from review.models import Document, Particulars, Status, Upkeep
from review.models.documents import OPEN
from review.services.holds import duplicates, finding
from review.services.holds.finding import Finding
from review.services.suppliers import approvals, facts
from review.services.suppliers.locking import lock_register

COMPARED = ("supplier_id", "kind", "name_key", "tax_key", "number", "issue_date", "total", "account")


def with_holds(document: Document, result: Result) -> Result:
    """For a locked document whose values are being stored. The caller saves the document."""
    lock_register()
    found = finding.find(document, result)
    if document.status != Status.APPROVED:  # A spot check's values are a draft until it is confirmed.
        keep(document, found)
    return found.added_to(result)


def holds_have_changed(document: Document) -> bool:
    """For a locked document that can be edited. Its supplier and its twin are brought up to date."""
    sheet = document.sheet
    assert sheet.engine_result and sheet.result and document.type_version
    result = with_holds(document, apply(sheet.engine_result, sheet.edits, document.type_version.doc_type))
    Document.objects.filter(pk=document.pk).update(twin=document.twin_id)
    return {error.key for error in result.errors} != {error.key for error in sheet.result.errors}


def keep(document: Document, found: Finding) -> None:
    before, now = Particulars.objects.filter(pk=document.pk).first(), found.particulars
    now.save(force_insert=before is None)
    document.twin_id = found.twin_id
    if before is None or any(getattr(before, column) != getattr(now, column) for column in COMPARED):
        _mark_dependents(now)


def note_approval(document: Document) -> None:
    """An approved document is the original of its copies, even of those that came before it."""
    _mark_dependents(Particulars.objects.get(pk=document.pk))


def withdraw(document_ids: Collection[int], *, are_deleted: bool = False) -> None:
    """For locked documents that are being reopened, rejected or deleted."""
    lock_register()
    approvals.unlearn(document_ids, is_doubted=not are_deleted)
    for particulars in Particulars.objects.filter(pk__in=document_ids):
        _mark_dependents(particulars)


def _mark_dependents(own: Particulars) -> None:
    depending = duplicates.like(own)
    if own.account and own.supplier_id is None:
        same_issuer = Q(tax_key=own.tax_key) if own.tax_key else Q(name_key=own.name_key)
        depending |= same_issuer & Q(pk__gt=own.pk) & ~Q(account__in=["", own.account])
    facts.mark_waiting(depending, but=own.pk)
    copies = Document.objects.filter(twin=own.pk).values("pk")
    facts.mark(Particulars.objects.filter(pk__in=copies))


def marked(limit: int, but: int | None = None) -> list[int]:
    rows = Particulars.objects.filter(upkeep=Upkeep.RECHECK).exclude(pk=but)
    return list(rows.order_by("pk").values_list("pk", flat=True)[:limit])


def take_marked(document_id: int) -> Document | None:
    """The locked document, if its holds have changed. One that another transaction has locked stays marked."""
    document = Document.objects.select_for_update(skip_locked=True).filter(pk=document_id).first()
    if not document:
        return None
    if document.status in OPEN and document.sheet.result:
        return document if holds_have_changed(document) else None
    lock_register()
    Particulars.objects.filter(pk=document_id).update(upkeep=Upkeep.NONE)
    if document.status == Status.APPROVED and document.twin_id and not _is_still_a_copy(document):
        Document.objects.filter(pk=document_id).update(twin=None)
    return None


def _is_still_a_copy(document: Document) -> bool:
    own = Particulars.objects.get(pk=document.pk)
    other = Particulars.objects.filter(pk=document.twin_id).exclude(document__status=Status.REJECTED).first()
    return bool(other and duplicates.is_copy(own, other))
