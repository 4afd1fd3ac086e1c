"""A document in its public JSON form."""

from collections.abc import Iterator

from django.db.models import Prefetch, QuerySet

from reservo_site.compiled import Given, compiled
from review.extraction.results import Result
from review.models import Attempt, AttemptError, Document, Run, Status, Supplier
from review.queries import parts
from review.queries.standing import Record as Record
from review.queries.standing import as_it_stands

BATCH = 200
ATTEMPT_COLUMNS = ("run", "number", "engine", "step", "seconds", "input_tokens", "output_tokens", "cost")


def record_of(document_id: int) -> Record:
    return next(records(Document.objects.filter(pk=document_id)))


def records(documents: QuerySet[Document]) -> Iterator[Record]:
    """In the queryset's order, in constant memory. An approved document gives its revision."""
    attempts = Attempt.objects.only(*ATTEMPT_COLUMNS)
    loaded = documents.select_related("sheet__run", "particulars__supplier").prefetch_related(
        "type_version",
        Prefetch("sheet__run__errors", to_attr="loaded_errors"),
        Prefetch("sheet__run__attempts", attempts, to_attr="loaded_attempts"),
        "revisions",
        *parts.prefetches(),
    )
    for document in loaded.iterator(BATCH):
        if approved := _approved_record(document):
            approved = _with_steps(in_field_order(approved, document))
            # The file may have been split differently since this part was approved.
            yield _standing(approved, document) | parts.record_keys(document)
        else:
            yield current_record(document)


def _approved_record(document: Document) -> Record | None:
    """By the row as it was read: a worker or a person may have changed it before its revisions were."""
    if document.status != Status.APPROVED:
        return None
    for revision in document.revisions.all():
        if revision.number == document.revision:
            record: Record = revision.record
            return record
    return None


def _with_steps(record: Record) -> Record:
    """Older revisions do not say which engine made each attempt, what it did anew, or what it cost."""
    attempts = []
    for attempt in record["attempts"]:
        defaults = {"engine": record["engine"], "step": Attempt(number=attempt["number"]).step_taken, "cost": None}
        missing = {key: value for key, value in defaults.items() if key not in attempt}
        attempts.append(attempt | missing)
    return record | {"attempts": attempts, "unanswered": record.get("unanswered")}


def in_field_order(record: Record, document: Document) -> Record:
    """PostgreSQL does not keep the order of JSON keys."""
    names = document.type_version.doc_type.by_name if document.type_version else {}
    fields = {name: record["fields"][name] for name in names if name in record["fields"]}
    return record | {"fields": fields, "absent": [name for name in names if name in record["absent"]]}


def current_record(document: Document) -> Record:
    """From its sheet, whatever its status."""
    sheet, version = document.sheet, document.type_version
    run, failure, unanswered = sheet.run, sheet.failure_message, sheet.unanswered_message
    record = {
        "id": document.pk,
        "file": document.name,
        "doc_type": version.doc_type.name if version else None,
        "type_version": version.number if version else None,
        "revision": document.revision,
        "status": document.status,
        "fields": {},
        "absent": [],
        "conflict_detected": False,
        "errors": [error.to_json() for error in sheet.open_errors],
        "evidence": {},
        "grounds": {},
        "waivers": [error.to_json() | sheet.waivers[error.key] for error in sheet.waived_errors],
        "attempts": [],
        "failure": str(failure) if failure else None,
        "unanswered": str(unanswered) if unanswered else None,
        "entered": sorted(sheet.edits_json),
        "warnings": [],
        **parts.record_keys(document),
        "sample": document.is_sample,
        "engine": None,
        "model": None,
    }
    if sheet.result:
        record |= _keys_of_result(sheet.result)
    if run:
        record |= {"attempts": _attempts(run), "engine": run.engine, "model": run.model}
    return _standing(in_field_order(record, document), document)


def _keys_of_result(result: Result) -> Record:
    return {
        "fields": result.values,
        "absent": result.absent,
        "conflict_detected": result.conflict_detected,
        "evidence": result.evidence(),
        "grounds": {name: list(grounds) for name, grounds in result.grounds.items()},
        "warnings": [warning.to_json() for warning in result.warnings],
    }


def _attempts(run: Run) -> list[Record]:
    attempts, errors = _attempts_and_errors(run)
    return [
        {
            "number": attempt.number,
            "engine": attempt.engine or run.engine,
            "step": attempt.step_taken,
            "errors": [row.error.to_json() for row in errors if row.attempt == attempt.number],
            "seconds": round(attempt.seconds, 3),
            "input_tokens": attempt.input_tokens,
            "output_tokens": attempt.output_tokens,
            "cost": None if attempt.cost is None else f"{attempt.cost:.6f}",
        }
        for attempt in attempts
    ]


@compiled
def _attempts_of(given: Given) -> QuerySet[Attempt]:
    return Attempt.objects.filter(run=given["run_id"]).only(*ATTEMPT_COLUMNS)


@compiled
def _errors_of(given: Given) -> QuerySet[AttemptError]:
    return AttemptError.objects.filter(run=given["run_id"])


def _attempts_and_errors(run: Run) -> tuple[list[Attempt], list[AttemptError]]:
    """`records` has prefetched them, and the gate has not."""
    loaded = vars(run)
    if "loaded_attempts" in loaded:
        return loaded["loaded_attempts"], loaded["loaded_errors"]
    return _attempts_of.objects(run_id=run.pk), _errors_of.objects(run_id=run.pk)


def _standing(record: Record, document: Document) -> Record:
    supplier = _supplier_of(document)
    if supplier is None:
        return as_it_stands(record, None, None, document.twin_id)
    return as_it_stands(record, supplier.pk, supplier.name, document.twin_id)


@compiled
def _supplier(given: Given) -> QuerySet[Supplier]:
    return Supplier.objects.filter(particulars=given["document_id"])


def _supplier_of(document: Document) -> Supplier | None:
    if not Document.particulars.is_cached(document):
        return _supplier.first(document_id=document.pk)
    return document.particulars.supplier if hasattr(document, "particulars") else None
