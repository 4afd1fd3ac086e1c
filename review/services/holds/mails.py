"""A stored document may come again, unchanged, in a mail that announces another account."""

from reservo_site import clock
from reservo_site.accounts import audit
from review.extraction.corrections.edits import apply
from review.models import Document, SpotCheck, Status
from review.models.documents import OPEN
from review.services.holds import finding, keeping
from review.services.reviewing import sheets


def look_again(document: Document) -> None:
    """For a locked document that has just gained a mail. An approved one returns to the queue if it is now held."""
    sheet = document.sheet
    if not sheet.engine_result or not document.type_version:
        return
    if document.status in OPEN and keeping.holds_have_changed(document):
        sheets.save(document, sheet.edits)
    elif document.status == Status.APPROVED:
        result = apply(sheet.engine_result, sheet.edits, document.type_version.doc_type)
        announced = {error.key for error in finding.find(document, result).errors if error.code == "account_announced"}
        if announced - sheet.waivers.keys():
            _reopen(document)


def _reopen(document: Document) -> None:
    audit.record(None, "reopened", document, before=document.status)
    keeping.withdraw([document.pk])
    document.decided_by, document.queued_at = None, clock.now()
    if document.spot_check == SpotCheck.PENDING:
        document.spot_check = SpotCheck.NONE
    document.move_to(Status.NEEDS_REVIEW)
    sheets.save(document, document.sheet.edits)
