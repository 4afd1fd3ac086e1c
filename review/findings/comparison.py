"""A pattern's findings in a context, before and after each version of its criterion."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import groupby, pairwise
from typing import Any

from django.db.models import Max, Min, QuerySet
from django.db.models.functions import Coalesce

from reservo_site.core.messages import N_, Message
from review.findings import queries
from review.findings.core.verdicts import MIN_DECISIONS, Tally, change
from review.findings.models import Criterion, Finding
from review.findings.report import tally_json

WEEK = timedelta(days=7)


@dataclass(frozen=True)
class Stretch:
    """The time under one version of a criterion.

    A criterion that works leaves few findings to take a rate from, so the dismissals a week are given too.
    """

    tally: Tally
    length: timedelta

    @property
    def dismissals_a_week(self) -> float | None:
        return round(self.tally.dismissed / (self.length / WEEK), 1) if self.length >= WEEK else None

    def as_json(self) -> dict[str, Any]:
        return tally_json(self.tally) | {"dismissals_a_week": self.dismissals_a_week}


@dataclass(frozen=True)
class Comparison:
    criterion: Criterion
    before: Stretch
    after: Stretch

    @property
    def words(self) -> Message:
        before, after = self.before.tally, self.after.tally
        if not after.findings and self.after.length < WEEK:
            return Message(N_("Too early to tell: import a week of reviews made with this version."))
        if not after.findings:
            return Message(N_("The pattern has not been reported here since, while reviews went on."))
        if min(before.decided, after.decided) < MIN_DECISIONS:
            return Message(N_("Too few decisions to compare the rates."))
        sentences = {
            "fell": N_("The dismissal rate fell."),
            "rose": N_("The dismissal rate rose."),
            "unclear": N_("The rates differ by no more than chance could explain."),
        }
        return Message(sentences[change(before, after)])

    def as_json(self) -> dict[str, Any]:
        return {
            "detected_pattern": self.criterion.pattern,
            "context": self.criterion.context,
            "version": self.criterion.version,
            "effect": self.criterion.effect,
            "published_at": self.criterion.published_at.isoformat(),
            "before": self.before.as_json(),
            "after": self.after.as_json(),
            "summary": str(self.words),
        }


def comparisons(findings: QuerySet[Finding], versions: QuerySet[Criterion]) -> list[Comparison]:
    """`findings` are of all patterns: their dates show for how long reviews have been imported."""
    span = findings.aggregate(first=Min("found_at"), last=Max(Coalesce("file_date", "found_at")))
    if span["first"] is None:
        return []
    first = span["first"]
    last = span["last"] + timedelta.resolution  # A stretch does not include its end.
    result = []
    for (pattern, context), group in groupby(versions, lambda each: (each.pattern, each.context)):
        history = list(group)
        covered = findings.filter(pattern=pattern, context=context)
        edges = [first, *(version.published_at for version in history), last]
        stretches = [_stretch(covered, max(start, first), min(end, last)) for start, end in pairwise(edges)]
        for version, (before, after) in zip(history, pairwise(stretches), strict=True):
            result.append(Comparison(version, before, after))
    return result


def _stretch(findings: QuerySet[Finding], start: datetime, end: datetime) -> Stretch:
    return Stretch(queries.tally(findings.filter(found_at__gte=start, found_at__lt=end)), end - start)
