"""Keeps what the list sorts by and what the search finds in step with each document."""

import itertools
import time
from collections.abc import Iterator
from contextlib import suppress
from datetime import date
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.utils import timezone

from reservo_site.compiled import Given, compiled
from reservo_site.work import jobs
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType
from review.extraction.results import Result
from review.extraction.text import terms
from review.models import Document, DocumentFile, DocumentText
from review.models.documents import BUSY
from review.queries.mails import mails_of

# PostgreSQL takes a megabyte of terms for a row. The text's share is some 80,000 different words.
VALUE_BYTES, TEXT_BYTES = 100_000, 700_000
# A job ends after this long, and the next one goes on.
JOB_SECONDS = 20
TRANSACTION_SECONDS = 0.1
AT_ONCE = 200
MERGED_PAGES = 500


def describe(document: Document, result: Result | None, doc_type: DocType | None) -> None:
    """For a locked document whose issuer, number and total are set. The caller saves it."""
    values = result.values if result else {}
    dates = [field.name for field in doc_type.fields if field.kind is Kind.DATE] if doc_type else []
    issued = "issue_date" if "issue_date" in dates else next((name for name in dates if name != "due_date"), "")
    document.issue_date, document.due_date = _day(values.get(issued)), _day(values.get("due_date"))
    document.amount = float(document.total) if document.total else None
    document.indexed_at = timezone.now()
    _index(document, "\n".join(_lines(values.values())))


def text_has_changed(document: Document) -> None:
    """For a locked document that has gained text without a run."""
    DocumentText.objects.filter(pk=document.pk).update(run_number=None)
    document.indexed_at = None
    document.save(update_fields=["indexed_at"])


def _day(value: object) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(str(value))
    return None


def _lines(values: Any) -> Iterator[str]:
    for value in values:
        if isinstance(value, list):
            yield from _lines(value)
        elif isinstance(value, dict):
            yield "  ".join(_lines(value.values()))
        elif isinstance(value, str):
            yield value


@compiled
def _indexed(given: Given) -> QuerySet[DocumentText]:
    return DocumentText.objects.filter(pk=given["document_id"]).defer("text")


@compiled
def _files(given: Given) -> QuerySet[DocumentFile]:
    return DocumentFile.objects.filter(document=given["document_id"]).only("reading")


def _index(document: Document, values: str) -> None:
    run_number = document.sheet.run_id
    stored = next(iter(_indexed.objects(document_id=document.pk)), None)
    changes: dict[str, Any] = {"values": values, "run_number": run_number}
    if stored and run_number is not None and stored.run_number == run_number:
        if stored.values == values:
            return
        text_terms = stored.words.partition("\n")[2]
    else:
        changes["text"] = "\n".join(_texts(document))
        text_terms = terms.as_line(terms.terms_of(changes["text"]), TEXT_BYTES)
    short = (document.issuer, document.number, document.total, document.name)
    value_terms = itertools.chain(*map(terms.inner_terms, short), terms.terms_of(" ".join([*short, values])))
    changes["words"] = f"{terms.as_line(value_terms, VALUE_BYTES)}\n{text_terms}"
    if stored:
        DocumentText.objects.filter(pk=document.pk).update(**changes)
    else:
        DocumentText.objects.create(document=document, **changes)


def _texts(document: Document) -> Iterator[str]:
    """Straight from the stored readings, so that no objects are built for their words."""
    for file in _files.objects(document_id=document.pk):
        for page in file.reading["pages"] if file.reading else ():
            for line in page["lines"]:
                yield " ".join(word[0] for word in line)
    for mail in mails_of(document.pk):
        yield from mail


def _waiting() -> QuerySet[Document]:
    """A busy document is indexed with its result."""
    return Document.objects.filter(indexed_at=None).exclude(status__in=BUSY)


def wake() -> None:
    if _waiting().exists() and jobs.Lane.INDEXING.is_idle():
        _catch_up_job.enqueue(0)


def catch_up() -> None:
    """Indexes the documents of an earlier release, and those that failed before they had values."""
    while _index_some():
        pass


@transaction.atomic
def _index_some() -> bool:
    """As many as a short transaction allows, newest first. False if none was waiting."""
    ids = list(_waiting().order_by("-pk").values_list("pk", flat=True)[:AT_ONCE])
    deadline = time.monotonic() + TRANSACTION_SECONDS
    for document_id in ids:
        if document := _waiting().select_for_update().filter(pk=document_id).first():
            version = document.type_version
            describe(document, document.sheet.result, version.doc_type if version else None)
            document.save(update_fields=["issue_date", "due_date", "amount", "indexed_at"])
        if time.monotonic() > deadline:
            break
    return bool(ids)


def _catch_up_a_while(_: int) -> None:
    deadline = time.monotonic() + JOB_SECONDS
    while _index_some() and time.monotonic() < deadline and _waiting().exists():
        # SQLite's waiting writers poll for the lock, and get it only if it stays free for a moment.
        time.sleep(TRANSACTION_SECONDS)


_catch_up_job = jobs.Job(_catch_up_a_while, jobs.Lane.INDEXING)


def erase_deleted() -> None:
    """SQLite drops a deleted document's terms only when it merges its index. A large index takes a job."""
    if connection.vendor == "sqlite" and _merge(-MERGED_PAGES) and _merge(MERGED_PAGES):
        _merge_job.enqueue(0)


def _merge(pages: int) -> bool:
    """A negative number starts to merge the whole index, and a positive one goes on. False once that is done."""
    with connection.cursor() as cursor:
        before = connection.connection.total_changes
        cursor.execute("INSERT INTO review_fulltext(review_fulltext, rank) VALUES ('merge', %s)", [pages])
        return bool(connection.connection.total_changes - before > 1)


def _merge_the_rest(_: int) -> None:
    while _merge(MERGED_PAGES):
        time.sleep(TRANSACTION_SECONDS)


_merge_job = jobs.Job(_merge_the_rest, jobs.Lane.INDEXING)
