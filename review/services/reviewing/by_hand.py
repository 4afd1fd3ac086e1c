"""A form for a document that could not be processed, so that a person can type its values."""

from django.db import transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from review.extraction.checks.verdict import judge
from review.extraction.doctypes.schema import DocType
from review.extraction.results import Entry, Facts, Result
from review.extraction.text.conventions import Conventions
from review.models import Document, Status, TypeVersion
from review.services.reviewing import claims, sheets


@transaction.atomic
def start(document_id: int, user: User, version: TypeVersion) -> Document:
    """Opens a failed document for review. Values that it already has stay, and otherwise every field is empty."""
    document = claims.lock(document_id, user)
    if document.status != Status.FAILED:
        raise claims.not_open()
    sheet, earlier = document.sheet, document.type_version
    document.failure_code, sheet.failure = "", None
    document.chosen_type_id = version.document_type_id
    document.claimed_by, document.claimed_until = user, claims.expiry()
    if sheet.result and earlier and earlier.document_type_id == version.document_type_id:
        sheets.save(document, sheet.edits)
    else:
        sheets.take_result(document, _empty(version.doc_type), version, sheet.run)
    audit.record(user, "type_chosen", document, before=earlier and earlier.doc_type.name, after=version.doc_type.name)
    return document


def _empty(doc_type: DocType) -> Result:
    """The fields are absent, not unknown, so that the sums check whatever is typed."""
    entries = {field.name: Entry(status="absent") for field in doc_type.answered_fields}
    return judge(doc_type, entries, Facts(conventions=Conventions(date_order=doc_type.date_order)))
