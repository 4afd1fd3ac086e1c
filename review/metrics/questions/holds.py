"""What did holds stop? A hold counts on the day on which it first came up, and ends as its document stands now."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Sum

from review.metrics.selection import Selection
from review.models import Hold, Status

DECIDED = (Status.APPROVED, Status.REJECTED)
ENDS = {
    "waiting": Q(stands=True) & ~Q(document__status__in=DECIDED),
    "rejected": Q(stands=True, document__status=Status.REJECTED),
    "waived": Q(stands=True, document__status=Status.APPROVED),
    "cleared": Q(stands=False),
}
# The ends in which nothing has been passed on for payment.
STOPPED = ("rejected", "waiting")


@dataclass
class Money:
    """Amounts by currency. They are never added across currencies, so one without a currency is left out."""

    amounts: dict[str, Decimal] = field(default_factory=dict)
    without_amount: int = 0

    def add(self, currency: str, amount: Decimal | None, documents: int, with_amount: int) -> None:
        if currency and amount is not None:
            # SQLite adds decimals as floats, which is exact enough only after rounding.
            self.amounts[currency] = self.amounts.get(currency, Decimal(0)) + round(amount, 3)
            self.amounts = dict(sorted(self.amounts.items()))
        self.without_amount += documents - (with_amount if currency else 0)


@dataclass
class Held:
    """Documents, and their totals, by the end that their hold has had."""

    ends: Counter[str] = field(default_factory=Counter)
    money: dict[str, Money] = field(default_factory=lambda: {end: Money() for end in STOPPED})

    @property
    def documents(self) -> int:
        return self.ends.total()


@dataclass(frozen=True)
class Holds:
    # The cause with the most documents first.
    by_cause: dict[str, Held]
    # Each document once.
    whole: Held


def raised(selection: Selection) -> QuerySet[Hold]:
    chosen = selection.of_type("document__"), selection.by_engine("document__sheet__run__")
    return Hold.objects.filter(*chosen, selection.dated("raised_at"))


def one_a_document(selection: Selection) -> QuerySet[Hold]:
    """Of a document's holds, one that stands counts for it, and among equals the first."""
    return raised(selection).filter(~_is_outranked(selection))


def _is_outranked(selection: Selection) -> Exists:
    others = Hold.objects.filter(selection.dated("raised_at"), document=OuterRef("document"))
    is_ahead = Q(stands__gt=OuterRef("stands")) | Q(stands=OuterRef("stands"), pk__lt=OuterRef("pk"))
    return Exists(others.filter(is_ahead))


def holds(selection: Selection) -> Holds:
    by_cause: dict[str, Held] = defaultdict(Held)
    whole = Held()
    marked = raised(selection).annotate(is_outranked=_is_outranked(selection))
    groups: Any = marked.values_list("rule", "is_outranked", "stands", "document__status", "currency")
    sums = groups.annotate(Sum("amount"), Count("pk"), Count("amount")).order_by()
    for rule, is_outranked, stands, status, currency, amount, documents, with_amount in sums:
        end = _end(stands, status)
        counted_in = [by_cause[rule]]
        if not is_outranked:
            counted_in.append(whole)
        for held in counted_in:
            held.ends[end] += documents
            if end in STOPPED:
                held.money[end].add(currency, amount, documents, with_amount)
    return Holds(dict(sorted(by_cause.items(), key=lambda item: (-item[1].documents, item[0]))), whole)


def _end(stands: bool, status: str) -> str:
    if not stands:
        return "cleared"
    if status not in DECIDED:
        return "waiting"
    return "rejected" if status == Status.REJECTED else "waived"
