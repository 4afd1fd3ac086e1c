"""Chooses the revisions for an export, and records in a batch which ones have been exported."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime
from typing import NamedTuple

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, OuterRef, QuerySet, Subquery
from django.utils import timezone
from filelock import FileLock

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from review.extraction.doctypes.schema import DocType
from review.models import Document, ExportBatch, Revision, Status, TypeVersion
from review.queries.batches import MEMBERS
from review.queries.records import Record
from review.queries.standing import as_it_stands

CHUNK = 500
# A larger batch is marked in several transactions, so that uploads do not wait for SQLite's single writer.
MARKED_AT_ONCE = 5000
PAUSE_SECONDS = 0.02


def approved(since: date | None = None, doc_type: str = "") -> QuerySet[Revision]:
    """Each approved document's current revision."""
    revisions = Revision.objects.filter(document__status=Status.APPROVED, number=F("document__revision"))
    if since and since.year > 1900:
        revisions = revisions.filter(approved_at__gte=timezone.make_aware(datetime.combine(since, datetime.min.time())))
    return of_type(revisions, doc_type)


def of_type(revisions: QuerySet[Revision], doc_type: str) -> QuerySet[Revision]:
    return revisions.filter(document__type_version__document_type__name=doc_type) if doc_type else revisions


def not_yet_exported(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    """The demo's samples are never booked."""
    return revisions.filter(number__gt=F("document__exported_revision"), document__is_sample=False)


def of_batch(batch: ExportBatch) -> QuerySet[Revision]:
    """Without those that have been reopened, revised or rejected since."""
    return approved().filter(pk__in=batch.revisions.values("pk"))


class Item(NamedTuple):
    """A document in an export, with what the spreadsheets add to its record."""

    record: Record
    doc_type: DocType
    supplier_code: str
    batch: int | None
    # The batch that held an earlier revision, which may have been booked.
    replaces_batch: int | None


@dataclass
class Export:
    """Records to write. It notes which ones it has handed out. `number` is that of the batch that it is, if any."""

    revisions: QuerySet[Revision]
    number: int | None = None

    def __post_init__(self) -> None:
        self.given: list[int] = []
        self.batch: ExportBatch | None = None
        # What is approved while the file is written waits for the next one, since its columns may differ.
        self.revisions = self.revisions.filter(pk__lte=Revision.objects.aggregate(last=Max("pk", default=0))["last"])
        used = TypeVersion.objects.filter(pk__in=self.revisions.values("document__type_version"))
        self.types = {version.pk: version.doc_type for version in used.order_by("document_type", "-number")}

    def items(self) -> Iterator[Item]:
        """A record may name an older version than its document has, if a rerun read the same values."""
        earlier = MEMBERS.filter(revision__document=OuterRef("document"), revision__number__lt=OuterRef("number"))
        rows = self.revisions.order_by("pk").values(
            "pk",
            "record",
            version=F("document__type_version"),
            twin=F("document__twin"),
            supplier=F("document__particulars__supplier"),
            supplier_name=F("document__particulars__supplier__name"),
            supplier_code=F("document__particulars__supplier__code"),
            batch=Subquery(MEMBERS.filter(revision=OuterRef("pk")).values("exportbatch")[:1]),
            replaces=Subquery(earlier.order_by("-exportbatch").values("exportbatch")[:1]),
        )
        for row in rows.iterator(CHUNK):
            if doc_type := self.types.get(row["version"]):
                self.given.append(row["pk"])
                record = as_it_stands(row["record"], row["supplier"], row["supplier_name"], row["twin"])
                record["fields"] = {name: record["fields"][name] for name in doc_type.by_name}
                yield Item(record, doc_type, row["supplier_code"] or "", self.number or row["batch"], row["replaces"])

    def __iter__(self) -> Iterator[Record]:
        for item in self.items():
            if item.replaces_batch:
                yield item.record | {"replaces_batch": item.replaces_batch}
            else:
                yield item.record


@contextmanager
def of_new(revisions: QuerySet[Revision], user: User | None) -> Iterator[Export]:
    """They count as exported only if the block ends without an error. Two exports never get the same document."""
    with FileLock(settings.RESERVO.home / "export.lock"):
        number = ExportBatch.objects.aggregate(last=Max("pk", default=0))["last"] + 1
        export = Export(not_yet_exported(revisions), number)
        yield export
        if export.given:
            export.batch = _mark(number, list(dict.fromkeys(export.given)), user)


def _mark(number: int, revision_ids: list[int], user: User | None) -> ExportBatch:
    batch = ExportBatch(pk=number, exported_by=user, size=0)
    for start in range(0, len(revision_ids), MARKED_AT_ONCE):
        if start:
            time.sleep(PAUSE_SECONDS)
        with transaction.atomic():
            _add(batch, revision_ids[start : start + MARKED_AT_ONCE])
            if batch.size == len(revision_ids):
                audit.record(user, "exported", batch, after=batch.size)
    return batch


def _add(batch: ExportBatch, revision_ids: list[int]) -> None:
    batch.size += len(revision_ids)
    batch.save()
    for start in range(0, len(revision_ids), CHUNK):
        revisions = Revision.objects.filter(pk__in=revision_ids[start : start + CHUNK])
        batch.revisions.add(*revisions.values_list("pk", flat=True))
        number = Subquery(revisions.filter(document=OuterRef("pk")).order_by("-number").values("number")[:1])
        Document.objects.filter(pk__in=revisions.values("document")).update(exported_revision=number)
