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
            verdict = found.comparison.verdict if found.comparison else "failed"
            if verdict in groups:
                groups[verdict].append(found)
        return groups

    def groups(self, verdict: str) -> list[Group]:
        """The largest first."""
        alike: dict[tuple[tuple[str, ...], tuple[str, ...]], list[Replayed]] = {}
        for found in self.by_verdict[verdict]:
            alike.setdefault(_reasons_and_fields(found.comparison), []).append(found)
        groups = [Group(reasons, fields, documents) for (reasons, fields), documents in alike.items()]
        return sorted(groups, key=lambda group: -len(group.documents))

    @cached_property
    def additions(self) -> list[Addition]:
        read: dict[str, list[tuple[ReplayItem, Any]]] = {}
        for item, comparison in self.replayed:
            if comparison is None:
                continue
            for name, value in comparison.added.items():
                samples = read.setdefault(name, [])
                if value is not None:
                    samples.append((item, value))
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
        (first_type, _engine), _second_side = self.replay.sides
        shifts = []
        for field in self.replay.doc_type.answered_fields:
            if field.name not in first_type.by_name:
                continue
            absence, agreement = self.summary.absence_of(field.name), self.summary.agreement_on(field.name)
            if absence.points or agreement.points:
                shifts.append(FieldShift(field.name, absence, agreement))
        return shifts


def _reasons_and_fields(comparison: Comparison | None) -> tuple[tuple[str, ...], tuple[str, ...]]:
    if comparison is None:
        return (), ()
    with_other_values = {value.field for value in comparison.values}
    with_new_errors = {error.field for error in comparison.new_errors if error.field}
    return tuple(comparison.reasons), tuple(sorted(with_other_values | with_new_errors))


def latest_of(live: TypeVersion, definition: str) -> Report | None:
    """Only a replay of exactly this definition against this version says anything about it."""
    replay = Replay.objects.filter(live=live, definition=definition, other_engine="").first()
    return Report(replay) if replay else None
