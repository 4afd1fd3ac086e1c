"""What a person can do with a document, apart from editing and approving it."""

from django.db import transaction

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import Ability, User
from reservo_site.claude import caps
from reservo_site.core.messages import N_
from reservo_site.core.storable import storable
from review.models import Document, DocumentType, SpotCheck, Status, Trigger
from review.models.documents import BUSY
from review.services import history
from review.services.holds import keeping
from review.services.pipeline import processing
from review.services.reviewing import claims, sheets
from review.services.reviewing.claims import Refused
from review.services.reviewing.editing import MAX_REASON, required_reason


@transaction.atomic
def reject(document_id: int, user: User, reason: str, seen: int | None = None) -> Document:
    """Also while it is being processed: the late result is then dropped."""
    document = claims.lock(document_id, user, seen)
    if not (document.is_editable or document.status in {*BUSY, Status.FAILED}):
        raise claims.not_open()
    document.sheet.note = required_reason(reason)
    document.sheet.save(update_fields=["note"])
    history.judge_automatic_approval(document, is_rejected=True)
    history.prolong_sitting(document, user)
    document.move_to(Status.REJECTED)
    if document.spot_check == SpotCheck.PENDING:
        document.spot_check = SpotCheck.WRONG
    document.decided_by, document.claimed_by, document.claimed_until = user, None, None
    document.save()
    audit.record(user, "rejected", document, note=document.sheet.note)
    keeping.withdraw([document.pk])
    sheets.recheck_marked(but=document.pk)
    return document


@transaction.atomic
def skip(document_id: int, user: User, note: str = "") -> Document:
    """Gives up the claim and moves the document to the end of the queue. Edits stay."""
    document = claims.lock(document_id, user)
    if not (document.is_editable or document.status == Status.FAILED):
        raise claims.not_open()
    document.queued_at, document.claimed_by, document.claimed_until = clock.now(), None, None
    document.save()
    if note := storable(note.strip())[:MAX_REASON]:
        document.sheet.note = note
        document.sheet.save(update_fields=["note"])
    history.prolong_sitting(document, user)
    audit.record(user, "skipped", document, note=note)
    return document


@transaction.atomic
def reopen(document_id: int, user: User, seen: int | None = None) -> Document:
    """It leaves the export until it is approved again. Its revisions stay."""
    document = claims.lock(document_id, user, seen)
    if document.status not in {Status.APPROVED, Status.REJECTED}:
        raise Refused("not_decided", N_("Only an approved or rejected document can be reopened."))
    audit.record(user, "reopened", document, before=document.status)
    keeping.withdraw([document.pk])
    document.decided_by, document.attached_to, document.queued_at = None, None, clock.now()
    if document.spot_check == SpotCheck.PENDING:
        document.spot_check = SpotCheck.NONE
    document.sheet.note = ""
    document.sheet.save(update_fields=["note"])
    if document.sheet.result and not document.sheet.failure:
        document.move_to(Status.NEEDS_REVIEW)
        sheets.save(document, document.sheet.edits)
    else:
        processing.queue(document, Trigger.RERUN)
    return document


@transaction.atomic
def rerun(document_id: int, user: User, document_type: DocumentType | None = None) -> Document:
    """Queues it for the loop again, with the live version of its type or of the one given, and the site's engine."""
    document = claims.lock(document_id, user)
    if document.status in BUSY:
        raise Refused("busy", N_("This document is being processed."))
    if document.status in {Status.APPROVED, Status.REJECTED}:
        raise Refused("decided", N_("Reopen this document before you run it again."))
    if document_type:
        before = document.type_version.doc_type.name if document.type_version else None
        audit.record(user, "type_chosen", document, before=before, after=document_type.name)
        document.chosen_type = document_type
    document.chosen_engine = ""
    audit.record(user, "rerun", document)
    if document.failure_code in caps.LASTING:
        caps.resume()
    processing.queue(document, Trigger.RERUN)
    return document


@transaction.atomic
def assign(document_id: int, user: User, assignee: User | None) -> Document:
    document = claims.lock(document_id, user)
    if assignee and not assignee.can(Ability.REVIEW):
        raise Refused("not_a_reviewer", N_("%(name)s cannot review documents."), name=assignee.username)
    before = document.assignee.username if document.assignee else None
    after = assignee.username if assignee else None
    document.assignee = assignee
    document.save(update_fields=["assignee"])
    audit.record(user, "assigned", document, before=before, after=after)
    return document
