"""Which patterns developers dismiss, where, and how that changes."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.db.models import Count, DateField, Max, Min, QuerySet
from django.db.models.functions import Trunc
from django.utils import timezone
from django.utils.translation import gettext

from reservo_site.core import periods
from reservo_site.core.messages import N_, Message
from reservo_site.core.periods import Period
from reservo_site.core.rates import Rate
from review.findings import queries
from review.findings.core.verdicts import Tally, contexts_judged, in_words
from review.findings.models import Finding, Status

NO_PATTERN = Message(
    N_(
        "These findings do not say which code construct set them off, so their dismissals cannot be explained. "
        "Have the reviewer give each finding a detected_pattern."
    )
)
NARROW_IT = N_("It is noise in %(noisy)s but accepted in %(valued)s. Narrow it with a criterion; do not switch it off.")


@dataclass(frozen=True)
class Pattern:
    name: str  # empty for the findings without one
    contexts: dict[str, Tally]
    all_dismissals: int

    @property
    def title(self) -> str:
        return self.name or gettext("No pattern")

    @property
    def total(self) -> Tally:
        return sum(self.contexts.values(), Tally())

    @property
    def share(self) -> Rate:
        return Rate(self.total.dismissed, self.all_dismissals)

    @property
    def found_in(self) -> list[tuple[str, Tally]]:
        return [(name, tally) for name, tally in self.contexts.items() if tally.findings]

    @property
    def noisy_in(self) -> list[str]:
        return contexts_judged(self.contexts, "noise") if self.name else []

    @property
    def worst_contexts(self) -> list[str]:
        """Where it is noise, or else the one context in which it is dismissed most."""
        if self.noisy_in:
            return self.noisy_in
        if not self.total.dismissed:
            return []
        return [max(self.contexts, key=lambda name: self.contexts[name].dismissed)]

    @property
    def advice(self) -> Message | None:
        """Only where a pattern is noise in one context and accepted in another."""
        if self.noisy_in and (valued := contexts_judged(self.contexts, "valued")):
            return Message(NARROW_IT, {"noisy": ", ".join(self.noisy_in), "valued": ", ".join(valued)})
        return None

    @property
    def words(self) -> list[Message]:
        return list(in_words(self.contexts)) if self.name else [NO_PATTERN]

    def as_json(self) -> dict[str, Any]:
        return {
            "detected_pattern": self.name or None,
            **tally_json(self.total),
            "share_of_dismissals": self.share.rounded,
            "contexts": {name: tally_json(each) | {"verdict": each.verdict} for name, each in self.contexts.items()},
            "summary": " ".join(str(message) for message in [*self.words, self.advice] if message),
        }


@dataclass(frozen=True)
class Report:
    total: Tally
    contexts: list[str]
    patterns: list[Pattern]  # most dismissed first


@dataclass(frozen=True)
class Series:
    by: Period
    periods: list[date]
    contexts: dict[str, list[Tally]]

    def as_json(self) -> list[dict[str, Any]]:
        rows = []
        for index, period in enumerate(self.periods):
            contexts = {name: tallies[index] for name, tallies in self.contexts.items()}
            total = tally_json(sum(contexts.values(), Tally()))
            split = {name: tally_json(tally) for name, tally in contexts.items()}
            rows.append({"period": period.isoformat(), **total, "contexts": split})
        return rows


def tally_json(tally: Tally) -> dict[str, Any]:
    counts = {name: getattr(tally, name) for name in ("findings", "dismissed", "accepted", "open")}
    return counts | {"dismissal_rate": tally.dismissal_rate.rounded}


def report(findings: QuerySet[Finding]) -> Report:
    names = queries.context_names()
    split: dict[str, dict[str, Tally]] = defaultdict(lambda: dict.fromkeys(names, Tally()))
    cells = queries.tallies(findings, "pattern", "context")
    for (pattern, context), tally in cells.items():
        split[pattern][context] = tally
    total = sum(cells.values(), Tally())
    patterns = [Pattern(name, contexts, total.dismissed) for name, contexts in split.items()]
    return Report(total, names, sorted(patterns, key=lambda each: (-each.total.dismissed, not each.name, each.name)))


def series(findings: QuerySet[Finding], by: Period | None = None, span: QuerySet[Finding] | None = None) -> Series:
    """Tallies by the date of reporting, since that tells which criteria the reviewer had.

    The periods reach from the first to the last finding of `span`, which by default is the findings themselves.
    """
    if span is None:
        span = findings
    limits = span.aggregate(first=Min("found_at"), last=Max("found_at"))
    if limits["first"] is None:
        return Series(by or "week", [], {})
    first, last = timezone.localdate(limits["first"]), timezone.localdate(limits["last"])
    by = by or _period_for((last - first).days)
    starts = periods.between(first, last, by)
    dated = findings.annotate(period=Trunc("found_at", by, output_field=DateField()))
    cells = queries.tallies(dated, "context", "period")
    seen = {context for context, _ in cells}
    contexts = {}
    for name in queries.context_names():
        if name in seen:
            contexts[name] = [cells.get((name, start), Tally()) for start in starts]
    return Series(by, starts, contexts)


def _period_for(days: int) -> Period:
    if days <= 21:
        return "day"
    return "week" if days <= 365 else "month"


def reasons(findings: QuerySet[Finding], limit: int = 8) -> list[tuple[str, int]]:
    dismissed = findings.filter(status=Status.DISMISSED).values_list("reason")
    return list(dismissed.annotate(count=Count("id")).order_by("-count", "reason")[:limit])
