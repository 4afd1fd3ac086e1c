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
from review.services.export import webhooks
from review.services.pipeline import learning
from review.services.reviewing import claims, sheets
from review.services.reviewing.claims import Refused

# A revision that agrees with the last one in these would book the same thing twice.
BOOKED = ("doc_type", "fields", "waivers")


@transaction.atomic
def approve(document_id: int, user: User, seen: int | None = None) -> Document:
    document = claims.lock(document_id, user, seen)
    approve_locked(document, user)
    return document


def approve_locked(document: Document, user: User | None) -> None:
    """Goes by the stored checks of the current values. Without a user, the checks alone approve."""
    sheet = document.sheet
    if not document.is_editable or not sheet.result or not document.type_version:
        raise Refused("not_open", N_("This document is not waiting for a decision."))
    if errors := sheet.open_errors:
        template = N_("It cannot be approved while errors are open (%(count)s). Correct or waive them first.")
        raise Refused("open_errors", template, count=len(errors))
    document.move_to(Status.APPROVED)
    document.decided_by, document.claimed_by, document.claimed_until = user, None, None
    if user:  # The checks approve a sheet that has only just been summarised.
        sheets.summarise(document, sheet.result, document.type_version.doc_type)
    revision = _revise(document, user)
    if document.spot_check == SpotCheck.PENDING:
        document.spot_check = SpotCheck.WRONG if revision else SpotCheck.CONFIRMED
    elif user is None and not document.spot_check and random.random() < settings.RESERVO.spot_check_share:
        document.spot_check = SpotCheck.PENDING
    document.save()
    audit.record(user, "approved", document, after=document.revision)
    webhooks.announce(document)
    if user and revision:
        _record_corrections(document, user)
    if user:
        learning.learn(document, user)


def _revise(document: Document, user: User | None) -> Revision | None:
    record = records.current_record(document)
    last = document.revisions.filter(number=document.revision).first() if document.revision else None
    if last and all(last.record[key] == record[key] for key in BOOKED):
        return None
    document.revision = (document.revision or 0) + 1
    at = timezone.localtime(clock.now()).isoformat(timespec="seconds")
    record |= {"revision": document.revision, "approved_at": at, "approved_by": user.username if user else None}
    revision = Revision(document=document, number=document.revision, record=record, approved_by=user)
    revision.save()
    return revision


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
