"""Approved documents out: all of them, or only what has not been exported yet."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time
from itertools import islice

from django.conf import settings
from django.db import transaction
from django.db.models import F, Max, OuterRef, QuerySet, Subquery
from django.utils import timezone
from filelock import FileLock

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from review.extraction.doctypes.schema import DocType
from review.models import Document, ExportBatch, Revision, Status, TypeVersion
from review.queries.records import Record

CHUNK = 500


def approved(since: date | None = None, doc_type: str = "") -> QuerySet[Revision]:
    """Each approved document's current revision."""
    revisions = Revision.objects.filter(document__status=Status.APPROVED, number=F("document__revision"))
    if since and since.year > 1900:
        revisions = revisions.filter(approved_at__gte=timezone.make_aware(datetime.combine(since, time.min)))
    if doc_type:
        revisions = revisions.filter(document__type_version__document_type__name=doc_type)
    return revisions


def not_yet_exported(revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    """The demo's samples are never booked."""
    return revisions.filter(number__gt=F("document__exported_revision"), document__is_sample=False)


def of_batch(batch: ExportBatch) -> QuerySet[Revision]:
    """Without those that have been reopened, revised or rejected since."""
    return approved().filter(pk__in=batch.revisions.values("pk"))


@dataclass
class Export:
    """Records to write. It notes which ones it has handed out."""

    revisions: QuerySet[Revision]

    def __post_init__(self) -> None:
        self.given: list[int] = []
        self.batch: ExportBatch | None = None
        # What is approved while the file is written waits for the next one, since its columns may differ.
        self.revisions = self.revisions.filter(pk__lte=Revision.objects.aggregate(last=Max("pk", default=0))["last"])
        used = TypeVersion.objects.filter(pk__in=self.revisions.values("document__type_version"))
        self.types: dict[int, DocType] = {v.pk: v.doc_type for v in used.order_by("document_type", "-number")}

    def with_types(self) -> Iterator[tuple[Record, DocType]]:
        """A record may name an older version than its document has, if a rerun read the same values."""
        rows = self.revisions.order_by("pk").values_list("pk", "record", "document__type_version")
        for pk, record, version_id in rows.iterator(CHUNK):
            if doc_type := self.types.get(version_id):
                self.given.append(pk)
                yield record | {"fields": {name: record["fields"][name] for name in doc_type.by_name}}, doc_type

    def __iter__(self) -> Iterator[Record]:
        return (record for record, _ in self.with_types())


@contextmanager
def of_new(revisions: QuerySet[Revision], user: User | None) -> Iterator[Export]:
    """They count as exported only if the block ends without an error. Two exports never get the same document."""
    with FileLock(settings.RESERVO.home / "export.lock"):
        export = Export(not_yet_exported(revisions))
        yield export
        if export.given:
            export.batch = _mark(export.given, user)


@transaction.atomic
def _mark(revision_ids: list[int], user: User | None) -> ExportBatch:
    batch = ExportBatch.objects.create(exported_by=user, size=len(revision_ids))
    remaining = iter(revision_ids)
    while chunk := list(islice(remaining, CHUNK)):
        revisions = Revision.objects.filter(pk__in=chunk)
        batch.revisions.add(*revisions.values_list("pk", flat=True))
        number = Subquery(revisions.filter(document=OuterRef("pk")).order_by("-number").values("number")[:1])
        Document.objects.filter(pk__in=revisions.values("document")).update(exported_revision=number)
    audit.record(user, "exported", batch, after=batch.size)
    return batch
