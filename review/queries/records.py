"""A document in its public JSON form."""

from collections.abc import Iterator
from typing import Any

from django.db.models import Prefetch, QuerySet

from review.models import Attempt, Document, Run, Status
from review.queries import parts
from review.queries.standing import as_it_stands

BATCH = 200
Record = dict[str, Any]
ATTEMPT_COLUMNS = ("run", "number", "engine", "step", "seconds", "input_tokens", "output_tokens", "cost")


def record_of(document_id: int) -> Record:
    return next(records(Document.objects.filter(pk=document_id)))


def records(documents: QuerySet[Document]) -> Iterator[Record]:
    """In the queryset's order, in constant memory. An approved document gives its revision."""
    attempts = Attempt.objects.only(*ATTEMPT_COLUMNS)
    loaded = documents.select_related("sheet__run", "particulars__supplier").prefetch_related(
        "type_version",
        "sheet__run__errors",
        Prefetch("sheet__run__attempts", attempts),
        "revisions",
        *parts.prefetches(),
    )
    for document in loaded.iterator(BATCH):
        # By the row as it was read: a worker or a person may have changed it before its revisions were.
        number = document.revision if document.status == Status.APPROVED else None
        current = [revision for revision in document.revisions.all() if revision.number == number]
        if current:
            # The file may have been split differently since this part was approved.
            approved = _with_steps(in_field_order(current[0].record, document))
            yield _standing(approved, document) | parts.record_keys(document)
        else:
            yield current_record(document)


def _with_steps(record: Record) -> Record:
    """Older revisions do not say which engine made each attempt, what it did anew, or what it cost."""
    attempts = []
    for attempt in record["attempts"]:
        usual = {"engine": record["engine"], "step": Attempt(number=attempt["number"]).step_taken, "cost": None}
        attempts.append(attempt | {key: value for key, value in usual.items() if key not in attempt})
    return record | {"attempts": attempts, "unanswered": record.get("unanswered")}


def in_field_order(record: Record, document: Document) -> Record:
    """PostgreSQL does not keep the order of JSON keys."""
    names = document.type_version.doc_type.by_name if document.type_version else {}
    fields = {name: record["fields"][name] for name in names if name in record["fields"]}
    return record | {"fields": fields, "absent": [name for name in names if name in record["absent"]]}


def current_record(document: Document) -> Record:
    """From its sheet, whatever its status."""
    sheet, version = document.sheet, document.type_version
    result, failure = sheet.result, sheet.failure_message
    record = {
        "id": document.pk,
        "file": document.name,
        "doc_type": version.doc_type.name if version else None,
        "type_version": version.number if version else None,
        "revision": document.revision,
        "status": document.status,
        "fields": result.values if result else {},
        "absent": result.absent if result else [],
        "conflict_detected": bool(result and result.conflict_detected),
        "errors": [error.to_json() for error in sheet.open_errors],
        "evidence": result.evidence() if result else {},
        "grounds": {name: list(grounds) for name, grounds in result.grounds.items()} if result else {},
        "waivers": [error.to_json() | sheet.waivers[error.key] for error in sheet.waived_errors],
        "attempts": _attempts(sheet.run) if sheet.run else [],
        "failure": str(failure) if failure else None,
        "unanswered": str(sheet.unanswered_message) if sheet.unanswered else None,
        "entered": sorted(sheet.edits_json),
        "warnings": [warning.to_json() for warning in result.warnings] if result else [],
        **parts.record_keys(document),
        "sample": document.is_sample,
        "engine": sheet.run.engine if sheet.run else None,
        "model": sheet.run.model if sheet.run else None,
    }
    return _standing(in_field_order(record, document), document)


def _attempts(run: Run) -> list[Record]:
    errors = list(run.errors.all())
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
        for attempt in run.attempts.all()
    ]


def _standing(record: Record, document: Document) -> Record:
    supplier = document.particulars.supplier if hasattr(document, "particulars") else None
    return as_it_stands(record, supplier.pk if supplier else None, str(supplier), document.twin_id)
