"""The only way to `approved`, for the worker, the pages, the API and bulk actions alike."""

import random

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_
from review.models import Correction, Document, Revision, SpotCheck, Status
from review.queries import records
from review.services import history
from review.services.export import webhooks
from review.services.holds import finding, keeping
from review.services.pipeline import learning
from review.services.reviewing import claims, sheets
from review.services.reviewing.claims import Refused
from review.services.suppliers import approvals

# A revision that agrees with the last one in these would book the same thing twice.
BOOKED = ("doc_type", "fields", "waivers")
# What an approval changes in a document's row.
DECISION_COLUMNS = (
    "status",
    "status_since",
    "stamp",
    "decided_by",
    "claimed_by",
    "claimed_until",
    "revision",
    "spot_check",
)


def approve(document_id: int, user: User, seen: int | None = None) -> Document:
    """The holds are worked out once more. One that has come up is stored, and then the approval is refused."""
    with transaction.atomic():
        document = claims.lock(document_id, user, seen)
        _require_open(document)
        if keeping.holds_have_changed(document):
            sheets.save(document, document.sheet.edits)
        if not document.sheet.open_errors:
            approve_locked(document, user)
            return document
    raise _open_errors(document)


def approve_locked(document: Document, user: User | None) -> None:
    """For a saved document whose holds were worked out in this transaction. Without a user, the checks approve."""
    _require_open(document)
    if document.sheet.open_errors:
        raise _open_errors(document)
    was_approved = document.status == Status.APPROVED
    if was_approved:
        _adopt_draft(document)
    document.move_to(Status.APPROVED)
    document.status_since = clock.now()  # Also where a spot check confirms it.
    document.decided_by, document.claimed_by, document.claimed_until = user, None, None
    approvals.learn(document, user)
    history.judge_automatic_approval(document, is_rejected=False)
    if user:
        history.prolong_sitting(document, user)
    else:
        history.note_automatic_approval(document)
    revision = _revise(document, user)
    document.spot_check = _next_spot_check(document, is_revised=revision is not None)
    document.save(update_fields=None if was_approved else DECISION_COLUMNS)

    audit.record(user, "approved", document, after=document.revision)
    webhooks.announce(document)
    keeping.note_approval(document)
    sheets.recheck_marked(but=document.pk)
    if user:
        if revision:
            _record_corrections(document, user)
        learning.learn(document, user)


def _adopt_draft(document: Document) -> None:
    """A spot check's draft becomes the values that holds compare and that lists show."""
    result = document.sheet.result
    assert result and document.type_version
    keeping.keep(document, finding.find(document, result))
    sheets.summarise(document, result, document.type_version.doc_type)


def _next_spot_check(document: Document, *, is_revised: bool) -> str:
    """An approval settles a pending spot check. An automatic one may be drawn for a spot check, once."""
    if document.spot_check == SpotCheck.PENDING:
        return SpotCheck.WRONG if is_revised else SpotCheck.CONFIRMED
    may_be_drawn = document.decided_by is None and not document.spot_check
    if may_be_drawn and random.random() < settings.RESERVO.spot_check_share:
        return SpotCheck.PENDING
    return document.spot_check


def _require_open(document: Document) -> None:
    if not document.is_editable or not document.sheet.result or not document.type_version:
        raise claims.not_open()


def _open_errors(document: Document) -> Refused:
    template = N_("It cannot be approved while errors are open (%(count)s). Correct or waive them first.")
    return Refused("open_errors", template, count=len(document.sheet.open_errors))


def _revise(document: Document, user: User | None) -> Revision | None:
    """Stores the next revision, unless it would repeat the last one."""
    record = records.current_record(document)
    if _repeats_last_revision(document, record):
        return None
    document.revision = (document.revision or 0) + 1
    at = timezone.localtime(clock.now()).isoformat(timespec="seconds")
    record |= {"revision": document.revision, "approved_at": at, "approved_by": user.username if user else None}
    revision = Revision(document=document, number=document.revision, record=record, approved_by=user)
    revision.save()
    return revision


def _repeats_last_revision(document: Document, record: records.Record) -> bool:
    if not document.revision:
        return False
    last = document.revisions.filter(number=document.revision).first()
    return last is not None and all(last.record[key] == record[key] for key in BOOKED)


def _record_corrections(document: Document, user: User) -> None:
    sheet = document.sheet
    assert sheet.engine_result and sheet.result and document.type_version
    before, after = sheet.engine_result.values, sheet.result.values
    document.corrections.all().delete()
    Correction.objects.bulk_create(
        Correction(
            document=document,
            type_version=document.type_version,
            field=name,
            before=before[name],
            after=after[name],
            place=edit.place.model_dump(mode="json") if edit.place else None,
            corrected_by=user,
        )
        for name, edit in sheet.edits.items()
        if before[name] != after[name]
    )
