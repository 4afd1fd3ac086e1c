"""Reads that the pages, the API and the command share."""

from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from review.findings.core.contexts import PRODUCTION
from review.findings.core.verdicts import Tally
from review.findings.models import Context, Criterion, Effect, Finding, Status

SEARCHED = ("path", "message", "reason", "pattern", "category")
MOST_WORDS_SEARCHED = 10
COUNTS = {status.value: Count("id", filter=Q(status=status)) for status in Status}


@dataclass(frozen=True)
class Selection:
    """Empty values select everything, except that the empty pattern selects the findings without one."""

    repository: str = ""
    pattern: str | None = None
    context: str = ""
    category: str = ""
    status: str = ""
    since: date | None = None
    text: str = ""

    def findings(self) -> QuerySet[Finding]:
        findings = Finding.objects.all()
        for name in ("repository", "context", "category", "status"):
            if value := getattr(self, name):
                findings = findings.filter(**{name: value})
        if self.pattern is not None:
            findings = findings.filter(pattern=self.pattern)
        if self.since:
            start = datetime.combine(max(self.since, date(1970, 1, 1)), time(), timezone.get_current_timezone())
            findings = findings.filter(found_at__gte=start)
        for word in self.text.split()[:MOST_WORDS_SEARCHED]:
            anywhere = [(f"{column}__icontains", word) for column in SEARCHED]
            findings = findings.filter(Q(*anywhere, _connector=Q.OR))
        return findings.order_by("-found_at", "id")


def tally(findings: QuerySet[Finding]) -> Tally:
    return Tally(**findings.aggregate(**COUNTS))


def tallies(findings: QuerySet[Finding], *by: str) -> dict[tuple[Any, ...], Tally]:
    """A tally for each combination of values in these columns."""
    found = {}
    for row in findings.order_by().values(*by).annotate(**COUNTS):
        key = tuple(row[name] for name in by)
        found[key] = Tally(row["dismissed"], row["accepted"], row["open"])
    return found


def values_of(column: str) -> list[str]:
    return sorted(filter(None, Finding.objects.values_list(column, flat=True).distinct()))


def context_names() -> list[str]:
    return [*Context.objects.values_list("name", flat=True), PRODUCTION]


def current_criteria() -> QuerySet[Criterion]:
    later = Criterion.objects.filter(
        pattern=OuterRef("pattern"), context=OuterRef("context"), version__gt=OuterRef("version")
    )
    return Criterion.objects.exclude(Exists(later)).exclude(effect=Effect.WITHDRAWN)


def last_in_force(pattern: str, context: str) -> Criterion | None:
    """The version that is in force, or was until it was withdrawn."""
    return Criterion.objects.filter(pattern=pattern, context=context).exclude(effect=Effect.WITHDRAWN).last()


def latest_version(pattern: str, context: str) -> Criterion | None:
    return Criterion.objects.filter(pattern=pattern, context=context).last()
