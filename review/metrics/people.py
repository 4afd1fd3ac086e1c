"""What reviewers found, and what waits for them. A decision counts on its own day, not on that of the run."""

from collections import Counter, defaultdict
from collections.abc import Set
from dataclasses import dataclass
from datetime import datetime, timedelta
from statistics import median

from django.db.models import Count, QuerySet
from django.utils import timezone

from reservo_site.core.rates import Rate
from review.metrics.counting import Types
from review.metrics.selection import Selection
from review.models import Correction, Document, Run, Sitting, SpotCheck, Status
from review.models.documents import OPEN

LATEST_DECISIONS = 500


@dataclass(frozen=True)
class Reviews:
    """By the id of the version: the documents that people approved, and the fields that they corrected in them."""

    approved: dict[int, int]
    corrected: dict[int, Counter[str]]
    types: Types

    def only(self, versions: Set[int]) -> "Reviews":
        kept = [pk for pk in self.approved if pk in versions]
        return Reviews({pk: self.approved[pk] for pk in kept}, {pk: self.corrected[pk] for pk in kept}, self.types)

    def rate(self, field: str) -> Rate:
        total = sum(count for pk, count in self.approved.items() if field in self.types[pk].by_name)
        return Rate(self.behind_corrections(field).count, total)

    def behind_corrections(self, field: str) -> Rate:
        return Rate(sum(counts[field] for counts in self.corrected.values()), self.corrections)

    @property
    def corrections(self) -> int:
        return sum(counts.total() for counts in self.corrected.values())

    @property
    def documents(self) -> int:
        return sum(self.approved.values())


@dataclass(frozen=True)
class Queue:
    """As it is now, whatever the dates. Only the time to resolve is of the decisions made on those dates."""

    needs_review: int
    needs_input: int
    failed: int
    oldest: timedelta | None
    median_age: timedelta | None
    time_to_resolve: timedelta | None
    resolved: int

    @property
    def size(self) -> int:
        return self.needs_review + self.needs_input


@dataclass(frozen=True)
class Effort:
    """The time that people worked on each of the latest decided documents, of those that they had on the screen."""

    spans: list[timedelta]

    @property
    def documents(self) -> int:
        return len(self.spans)

    @property
    def median(self) -> timedelta | None:
        return _median(self.spans)

    @property
    def mean(self) -> timedelta | None:
        return sum(self.spans, timedelta()) / len(self.spans) if self.spans else None


def _documents(selection: Selection) -> QuerySet[Document]:
    return Document.objects.filter(selection.of_type(), selection.by_engine("sheet__run__"))


def _decided(selection: Selection) -> QuerySet[Document]:
    return _documents(selection).filter(selection.dated("status_since"), decided_by__isnull=False)


def corrections(selection: Selection) -> QuerySet[Correction]:
    """Those of a reopened document do not count until it is approved again."""
    chosen = selection.of_type(), selection.dated("document__status_since")
    approved = {"document__status": Status.APPROVED, "document__decided_by__isnull": False}
    return Correction.objects.filter(*chosen, selection.by_engine("document__sheet__run__"), **approved)


def approved_by_people(selection: Selection) -> QuerySet[Document]:
    return _decided(selection).filter(status=Status.APPROVED)


def corrected_documents(selection: Selection) -> int:
    return corrections(selection).values("document").distinct().count()


def reviews(selection: Selection, types: Types) -> Reviews:
    decided = approved_by_people(selection).values_list("type_version").annotate(Count("pk"))
    approved = {pk: count for pk, count in decided if pk in types}
    corrected: dict[int, Counter[str]] = defaultdict(Counter)
    for version, field, count in corrections(selection).values_list("type_version", "field").annotate(Count("pk")):
        corrected[version][field] = count
    return Reviews(approved, {pk: corrected[pk] for pk in approved}, types)


def spot_checked(selection: Selection) -> QuerySet[Document]:
    done = (SpotCheck.CONFIRMED, SpotCheck.WRONG)
    return _documents(selection).filter(selection.dated("status_since"), spot_check__in=done)


def wrong_approvals(selection: Selection) -> Rate:
    found = Counter(dict(spot_checked(selection).values_list("spot_check").annotate(Count("pk"))))
    return Rate(found[SpotCheck.WRONG], found.total())


def failed_now(selection: Selection) -> QuerySet[Document]:
    return _documents(selection).filter(status=Status.FAILED)


def queue(selection: Selection) -> Queue:
    documents, now = _documents(selection), timezone.now()
    sizes = {status: documents.filter(status=status).count() for status in (*OPEN, Status.FAILED)}
    waiting = sum(sizes[status] for status in OPEN)
    arrivals = _arrivals(documents)
    # One arrival stands in the middle of an odd number, and two of an even one.
    middle = arrivals[(waiting - 1) // 2 : waiting // 2 + 1] if waiting else []
    oldest = arrivals.first()
    waits = _waits(selection)
    return Queue(
        needs_review=sizes[Status.NEEDS_REVIEW],
        needs_input=sizes[Status.NEEDS_INPUT],
        failed=sizes[Status.FAILED],
        oldest=now - oldest if oldest else None,
        median_age=_median([now - moment for moment in middle]),
        time_to_resolve=_median(waits),
        resolved=len(waits),
    )


def _arrivals(documents: QuerySet[Document]) -> QuerySet[Document, datetime]:
    """When each waiting document was uploaded, the earliest first. `queued_at` would not do, since a skip resets it.

    An index has each status in this order, so the database merges the two parts of the union and sorts nothing.
    """
    uploads = documents.values_list("uploaded_at", flat=True)
    to_review, for_input = uploads.filter(status=Status.NEEDS_REVIEW), uploads.filter(status=Status.NEEDS_INPUT)
    return to_review.union(for_input, all=True).order_by("uploaded_at")


def effort(selection: Selection) -> Effort:
    decided = list(_latest_decided(selection).values_list("pk", flat=True))
    sittings = Sitting.objects.filter(document__in=decided).values_list("document", "started_at", "ended_at")
    spans: dict[int, timedelta] = defaultdict(timedelta)
    for document, started_at, ended_at in sittings:
        spans[document] += ended_at - started_at
    return Effort(list(spans.values()))


def _latest_decided(selection: Selection) -> QuerySet[Document]:
    return _decided(selection).filter(spot_check=SpotCheck.NONE).order_by("-status_since")[:LATEST_DECISIONS]


def _waits(selection: Selection) -> list[timedelta]:
    """From the end of the first run to a person's decision. A spot check held nothing up, so it is left out."""
    decided = dict(_latest_decided(selection).values_list("pk", "status_since"))
    firsts = Run.objects.filter(document__in=decided, is_first=True).values_list("document", "finished_at")
    return [decided[pk] - finished for pk, finished in firsts]


def _median(spans: list[timedelta]) -> timedelta | None:
    return timedelta(seconds=median(span.total_seconds() for span in spans)) if spans else None
