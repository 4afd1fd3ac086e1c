"""What a replay has found so far."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple

from django.db.models import Count, Q, Sum

from reservo_site.core.rates import Rate
from review.extraction.evaluation.compare import Comparison, Pair, Summary
from review.models import Replay, ReplayItem, TypeVersion

SAMPLES = 3


class Replayed(NamedTuple):
    item: ReplayItem
    comparison: Comparison | None


class FieldShift(NamedTuple):
    name: str
    absence: Pair
    agreement: Pair


class Group(NamedTuple):
    """Documents that changed for the same reasons, in the same fields."""

    reasons: tuple[str, ...]
    fields: tuple[str, ...]
    documents: list[Replayed]


class Addition(NamedTuple):
    """A field or a column that only the draft has."""

    name: str
    filled: Rate
    samples: list[tuple[ReplayItem, Any]]


class Bill(NamedTuple):
    """What one side of a replay cost, in US dollars."""

    total: Decimal
    approved: int

    @property
    def for_each_approved(self) -> Decimal | None:
        return self.total / self.approved if self.approved else None


@dataclass(frozen=True)
class Report:
    replay: Replay

    @cached_property
    def progress(self) -> Rate:
        return Rate(**self.replay.items.aggregate(count=Count("pk", filter=Q(done=True)), total=Count("pk")))

    @cached_property
    def cost(self) -> Decimal | None:
        total: Decimal | None = self.replay.items.aggregate(total=Sum("cost"))["total"]
        return total

    @cached_property
    def replayed(self) -> list[Replayed]:
        items = self.replay.items.filter(done=True).select_related("document", "example").defer("example__reading")
        return [Replayed(item, item.comparison and Comparison.model_validate(item.comparison)) for item in items]

    @cached_property
    def summary(self) -> Summary:
        """A document that could not be replayed counts on neither side."""
        return Summary([comparison for _, comparison in self.replayed if comparison])

    @cached_property
    def by_verdict(self) -> dict[str, list[Replayed]]:
        groups: dict[str, list[Replayed]] = {"broken": [], "fixed": [], "changed": [], "failed": []}
        for found in self.replayed:
            groups.get(found.comparison.verdict if found.comparison else "failed", []).append(found)
        return groups

    def groups(self, verdict: str) -> list[Group]:
        """The largest first."""
        alike: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Replayed]] = {}
        for found in self.by_verdict[verdict]:
            reasons: tuple[str, ...] = ()
            fields: tuple[str, ...] = ()
            if comparison := found.comparison:
                names = [value.field for value in comparison.values]
                names += (error.field for error in comparison.new_errors if error.field)
                reasons, fields = tuple(comparison.reasons), tuple(sorted(set(names)))
            alike.setdefault((reasons, fields), []).append(found)
        return sorted((Group(*key, found) for key, found in alike.items()), key=lambda group: -len(group.documents))

    @cached_property
    def additions(self) -> list[Addition]:
        read: dict[str, list[tuple[ReplayItem, Any]]] = {}
        for item, comparison in self.replayed:
            for name, value in comparison.added.items() if comparison else ():
                read.setdefault(name, []).extend([] if value is None else [(item, value)])
        total = len(self.summary.comparisons)
        return [Addition(name, Rate(len(found), total), found[:SAMPLES]) for name, found in read.items()]

    @cached_property
    def bills(self) -> tuple[Bill, Bill] | None:
        """None if the model has no price. Failed attempts are paid for too, so they count towards those that passed."""
        compared = [item for item, comparison in self.replayed if comparison]
        if not compared or any(item.second_cost is None for item in compared):
            return None
        both = sum((item.cost or Decimal(0) for item in compared), Decimal(0))
        second = sum((item.second_cost or Decimal(0) for item in compared), Decimal(0))
        passed = self.summary.passed
        return Bill(both - second, passed.before.count), Bill(second, passed.after.count)

    @cached_property
    def shifts(self) -> list[FieldShift]:
        """The fields whose absence or agreement differs between the two sides."""
        live, summary = self.replay.sides[0][0].by_name, self.summary
        names = (field.name for field in self.replay.doc_type.answered_fields if field.name in live)
        shifts = (FieldShift(name, summary.absence_of(name), summary.agreement_on(name)) for name in names)
        return [shift for shift in shifts if shift.absence.points or shift.agreement.points]


def latest_of(live: TypeVersion, definition: str) -> Report | None:
    """Only a replay of exactly this definition against this version says anything about it."""
    replay = Replay.objects.filter(live=live, definition=definition, other_engine="").first()
    return Report(replay) if replay else None
