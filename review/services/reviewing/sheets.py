"""The one place that writes a sheet's values, so that the stored checks always describe them."""

from collections.abc import Callable, Mapping, Sequence

from django.db import transaction

from review.extraction.by_role import into_roles
from review.extraction.corrections.carry import Extracted, carry_over
from review.extraction.corrections.edits import Edit, apply
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.loop import status_for
from review.extraction.results import Result
from review.models import Document, OpenError, Run, Sheet, Status, TypeVersion
from review.services import history
from review.services.holds import keeping
from review.services.pipeline import indexing

# One change works out this many other documents' holds again. The sweeper does the rest.
RECHECKS_AT_ONCE = 20
RECHECKS_A_SWEEP = 500


def take_result(document: Document, result: Result, version: TypeVersion, run: Run | None) -> Sheet:
    """A new run replaces the engine's values. What people typed stays, or becomes an error for a person to decide."""
    sheet = document.sheet
    kept: dict[str, Edit] = {}
    if sheet.engine_result and document.type_version:
        old, new = Extracted(document.type_version.doc_type, sheet.engine_result), Extracted(version.doc_type, result)
        kept, result = carry_over(sheet.edits, sheet.open_errors, old, new)
    document.type_version, sheet.run = version, run
    sheet.engine_json, sheet.engine_result = result.to_json(), result
    sheet.failure = None
    return save(document, kept)


def save(document: Document, edits: Mapping[str, Edit]) -> Sheet:
    """Checks a locked document's values again, with these edits."""
    sheet = _store(document, edits)
    recheck_marked(but=document.pk)
    return sheet


def recheck_marked(limit: int = RECHECKS_AT_ONCE, but: int | None = None) -> int:
    """Brings the holds of the documents that a change has marked up to date. Returns how many it looked at."""
    document_ids = keeping.marked(limit, but)
    for document_id in document_ids:
        with transaction.atomic():
            if document := keeping.take_marked(document_id):
                _store(document, document.sheet.edits)
    return len(document_ids)


def sweep_marked() -> None:
    recheck_marked(RECHECKS_A_SWEEP)


def _store(document: Document, edits: Mapping[str, Edit]) -> Sheet:
    sheet = document.sheet
    assert sheet.engine_result and document.type_version
    doc_type = document.type_version.doc_type
    result = keeping.with_holds(document, apply(sheet.engine_result, edits, doc_type))
    may_have_had_holds = sheet.checked_json is not None
    sheet.edits_json = {name: edit.model_dump(mode="json", exclude_defaults=True) for name, edit in edits.items()}
    sheet.checked_json = None if result is sheet.engine_result else result.to_json()
    sheet.result = result
    sheet.save()

    if document.status == Status.APPROVED:
        document.move_to(Status.APPROVED)  # A spot check's draft does not hold up the export.
    else:
        _update_undecided(document, may_have_had_holds)
    document.save()
    return sheet


def _update_undecided(document: Document, may_have_had_holds: bool) -> None:
    """Brings its status, its copies of errors and values, and its history of holds into line with its sheet."""
    sheet = document.sheet
    assert sheet.result and document.type_version
    errors = sheet.open_errors
    # Only the gate approves. Until then a document without errors is ready for a person.
    document.move_to(status_for(errors) if errors else Status.NEEDS_REVIEW)
    if document.open_errors or may_have_had_holds:
        document.errors.all().delete()
    _copy_open_errors(document, errors)
    summarise(document, sheet.result, document.type_version.doc_type)
    if sheet.checked_json or may_have_had_holds:
        history.note_holds(document, sheet.result)


def _copy_open_errors(document: Document, errors: Sequence[Error]) -> None:
    """Writes the count and the rows that the queue filters by."""
    document.open_errors = len(errors)
    if errors:
        kinds = dict.fromkeys((error.type, error.field or "") for error in errors)
        OpenError.objects.bulk_create(OpenError(document=document, type=type_, field=field) for type_, field in kinds)


def summarise(document: Document, result: Result, doc_type: DocType) -> None:
    """Copies the values that lists show to the document, and indexes it. The caller saves it."""
    given_roles = set(doc_type.roles_by_name.values())
    doc_type, result = doc_type.in_roles, into_roles(doc_type).result(result)
    values = result.values
    # Required fields first, and otherwise in the type's order.
    fields = sorted(doc_type.answered_fields, key=lambda field: not field.required)

    def text_for(role: str, can_stand_in: Callable[[Field], bool]) -> str:
        """The value of the field that has been given the role, or else of the first that can stand in for it."""
        if role in given_roles:
            return as_text(values[role])
        for field in fields:
            if can_stand_in(field):
                return as_text(values[field.name])
        return ""

    document.issuer = text_for(roles.VENDOR_NAME, lambda field: field.shape is Shape.NAME)[:200]
    document.number = text_for(roles.INVOICE_NUMBER, lambda field: field.shape is Shape.IDENTIFIER)[:100]
    document.total = text_for(roles.TOTAL, lambda field: field.kind is Kind.MONEY)
    document.currency = text_for(roles.CURRENCY, lambda field: field.kind is Kind.CURRENCY)
    indexing.describe(document, result, doc_type)
