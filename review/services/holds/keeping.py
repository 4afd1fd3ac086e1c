"""Stores the particulars that holds compare, and notes whose holds a change may affect.

A document's holds depend on other documents and on the register. Whatever changes those marks the documents concerned,
and `sheets.recheck_marked` then works their holds out again. The gate never relies on that: it looks again itself.
"""

from collections.abc import Collection
from operator import attrgetter
from typing import Any

from django.db.models import Q, QuerySet

from reservo_site.compiled import Given, compiled
from review.extraction.corrections.edits import apply
from review.extraction.results import Result
from review.models import Document, Particulars, Status, Upkeep
from review.models.documents import OPEN
from review.services.holds import accounts, duplicates, finding
from review.services.holds.finding import Finding
from review.services.suppliers import approvals, facts
from review.services.suppliers.locking import lock_register

# The columns of a document's particulars that other documents' holds depend on.
_compared = attrgetter("supplier_id", "kind", "name_key", "tax_key", "number", "issue_date", "total", "account")
MOST_MARKED = 500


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


@compiled
def _stored(given: Given) -> QuerySet[Particulars]:
    return Particulars.objects.filter(pk=given["document_id"])


def keep(document: Document, found: Finding) -> None:
    """Stores the document's particulars, and marks the documents that a change in them may affect."""
    before, now = _stored.first(document_id=document.pk), found.particulars
    now.save(force_insert=before is None)
    document.twin_id = found.twin_id
    if before is None or _compared(before) != _compared(now):
        _mark_dependents(now)


def note_approval(document: Document) -> None:
    """An approved document is the original of its copies, even of those that came before it."""
    (own,) = _stored.objects(document_id=document.pk)
    _mark_dependents(own)


def withdraw(document_ids: Collection[int], *, are_deleted: bool = False) -> None:
    """For locked documents that are being reopened, rejected or deleted."""
    lock_register()
    approvals.unlearn(document_ids, is_doubted=not are_deleted)
    for particulars in Particulars.objects.filter(pk__in=document_ids):
        _mark_dependents(particulars)


def _mark_dependents(own: Particulars) -> None:
    keys = duplicates.keys_of(own)
    facts.mark_found(_waiting_copies, **keys)
    facts.mark_found(_twins, **keys)
    if own.account and own.supplier_id is None:
        issuer = accounts.issuer_keys(own.tax_key, own.name_key)
        facts.mark_found(_later_with_another_account, document_id=own.pk, account=own.account, **issuer)


@compiled
def _waiting_copies(own: Given) -> QuerySet[Particulars, Any]:
    return facts.waiting(duplicates.like(own)).exclude(pk=own["document_id"]).values_list("pk")


@compiled
def _twins(own: Given) -> QuerySet[Particulars, Any]:
    copies = Document.objects.filter(twin=own["document_id"]).values("pk")
    return Particulars.objects.filter(pk__in=copies).values_list("pk")


@compiled
def _later_with_another_account(own: Given) -> QuerySet[Particulars, Any]:
    same_issuer = Q(tax_key=own["tax_key"]) | Q(name_key=own["name_key"])
    later = facts.waiting(same_issuer).filter(pk__gt=own["document_id"])
    return later.exclude(account="").exclude(account=own["account"]).values_list("pk")


@compiled
def _first_marked(given: Given) -> QuerySet[Particulars, Any]:
    rows = Particulars.objects.filter(upkeep=Upkeep.RECHECK).exclude(pk=given["but"])
    return rows.order_by("pk").values_list("pk")[:MOST_MARKED]


def marked(limit: int, but: int | None = None) -> list[int]:
    """The ids of the first documents whose holds are to be worked out again, up to MOST_MARKED."""
    return [document_id for (document_id,) in _first_marked.rows(but=but or 0)[:limit]]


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
