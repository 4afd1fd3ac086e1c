"""What a replay has found so far."""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from django.db.models import Count, Q, Sum

from reservo_site.core.rates import Rate
from review.extraction.evaluation.compare import Comparison, Pair, Summary
from review.models import Replay, ReplayItem, TypeVersion


class Replayed(NamedTuple):
    item: ReplayItem
    comparison: Comparison | None


class FieldShift(NamedTuple):
    name: str
    absence: Pair
    agreement: Pair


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
        items = self.replay.items.filter(done=True).select_related("document")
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

    @cached_property
    def shifts(self) -> list[FieldShift]:
        """The fields whose absence or agreement differs between the two sides."""
        live, summary = self.replay.live.doc_type.by_name, self.summary
        names = (field.name for field in self.replay.doc_type.answered_fields if field.name in live)
        shifts = (FieldShift(name, summary.absence_of(name), summary.agreement_on(name)) for name in names)
        return [shift for shift in shifts if shift.absence.points or shift.agreement.points]


def latest_of(live: TypeVersion, definition: str) -> Report | None:
    """Only a replay of exactly this definition against this version says anything about it."""
    replay = Replay.objects.filter(live=live, definition=definition).first()
    return Report(replay) if replay else None
