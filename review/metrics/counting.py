"""The queries over runs. The database groups equal runs, so that Python never sees them one by one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

import numpy
from django.db.models import Aggregate, Case, Count, F, Func, IntegerField, QuerySet, Sum, TextField, Value, When
from django.db.models.functions import Substr

from reservo_site.core.rates import Rate
from review.extraction.doctypes.schema import DocType
from review.metrics.selection import Selection, midnight
from review.metrics.tallies import Counts, Tally
from review.models import Run, Status

Types = Mapping[int, DocType]


class PeriodIndex(Func):
    """Which of the periods a run finished in, or -1 if it is earlier than all.

    It is a binary search written in SQL. To truncate a date, SQLite would call Python for each row's time zone.
    """

    output_field = IntegerField()

    def __init__(self, periods: Sequence[date]) -> None:
        super().__init__(F("finished_at"))
        self.periods = tuple(periods)

    def as_sql(self, compiler: Any, connection: Any, *args: Any, **more: Any) -> tuple[str, tuple[Any, ...]]:
        column, _ = compiler.compile(self.get_source_expressions()[0])
        params = []

        def among(low: int, high: int) -> str:
            if high - low == 1:
                return str(low)
            middle = (low + high) // 2
            params.append(connection.ops.adapt_datetimefield_value(midnight(self.periods[middle])))
            return f"CASE WHEN {column} < %s THEN {among(low, middle)} ELSE {among(middle, high)} END"

        return f"CAST({among(-1, len(self.periods))} AS integer)", tuple(params)


class Listed(Aggregate):
    """A group's numbers, joined by commas. Grouping by period too would need a sort that no index can spare."""

    function = "GROUP_CONCAT"
    output_field = TextField()

    def as_postgresql(self, compiler: Any, connection: Any, **more: Any) -> Any:
        return self.as_sql(compiler, connection, template="STRING_AGG((%(expressions)s)::text, ',')", **more)


@dataclass
class Spending:
    """One model's use by all runs, also reruns and failed ones, over the documents that it finished."""

    documents: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    cost: Decimal = Decimal(0)
    unpriced_runs: int = 0

    def each(self, amount: int | Decimal) -> Decimal | None:
        return Decimal(amount) / self.documents if self.documents else None

    @property
    def input_each(self) -> Decimal | None:
        return self.each(self.input_tokens)

    @property
    def output_each(self) -> Decimal | None:
        return self.each(self.output_tokens)

    @property
    def known_cost(self) -> Decimal | None:
        return None if self.unpriced_runs else self.cost

    @property
    def cost_each(self) -> Decimal | None:
        return None if self.unpriced_runs else self.each(self.cost)


@dataclass
class Usage:
    spending: dict[tuple[str, str], Spending] = field(default_factory=lambda: defaultdict(Spending))
    failures: Counter[str] = field(default_factory=Counter)
    runs: int = 0

    @property
    def failed(self) -> Rate:
        return Rate(self.failures.total(), self.runs)


def tallies(selection: Selection, types: Types, periods: Sequence[date] = ()) -> tuple[Tally, list[Tally]]:
    """Of the whole, and of each period."""
    counts = Counts(types)
    groups = selection.runs().values_list("type_version", "outcome", "trace")
    for version, outcome, trace, listed in groups.annotate(periods=Listed(PeriodIndex(periods))):
        if version in types:  # Otherwise it was published a moment ago.
            counts.add(version, outcome, trace, listed.split(","))
    every = frozenset(types)
    return Tally(counts, every), [Tally(counts, every, str(index)) for index in range(len(periods))]


def absences(selection: Selection, types: Types) -> dict[int, dict[str, Rate]]:
    """By version and field."""
    found: dict[int, list[tuple[str, int]]] = defaultdict(list)
    for version, flags, runs in _answered(selection).values_list("type_version", "absent_flags").annotate(Count("pk")):
        found[version].append((flags, runs))
    rates = {}
    for version in found.keys() & types.keys():
        total = sum(runs for _, runs in found[version])
        flags, sizes = zip(*found[version], strict=True)
        absent = numpy.array(sizes) @ (numpy.frombuffer("".join(flags).encode(), "S1").reshape(len(flags), -1) == b"1")
        rates[version] = {name: Rate(int(absent[at]), total) for at, name in enumerate(types[version].by_name)}
    return rates


def absences_over_time(selection: Selection, types: Types, periods: Sequence[date], name: str) -> list[Rate]:
    places = {pk: list(doc_type.by_name).index(name) for pk, doc_type in types.items() if name in doc_type.by_name}
    groups = _answered(selection).filter(type_version__in=places).values_list("type_version", "absent_flags")
    counts = {"0": Counter[str](), "1": Counter[str]()}
    for version, flags, listed in groups.annotate(periods=Listed(PeriodIndex(periods))):
        counts[flags[places[version]]].update(listed.split(","))
    return [Rate(counts["1"][at], counts["0"][at] + counts["1"][at]) for at in map(str, range(len(periods)))]


def with_absence(selection: Selection, types: Types, name: str) -> QuerySet[Any]:
    """The runs whose type has the field, each with its `flag`."""
    places = {pk: list(doc_type.by_name).index(name) for pk, doc_type in types.items() if name in doc_type.by_name}
    place = Case(*(When(type_version=pk, then=at + 1) for pk, at in places.items()), default=Value(1))
    return _answered(selection).filter(type_version__in=places).annotate(flag=Substr("absent_flags", place, 1))


def _answered(selection: Selection) -> QuerySet[Run]:
    return selection.runs().exclude(absent_flags="")


def usage(selection: Selection) -> Usage:
    sums = Count("*"), Count("cost"), Sum("input_tokens"), Sum("output_tokens"), Sum("cost")
    groups = selection.all_runs().values_list("type_version", "engine", "model", "failure_code", "is_first")
    found = Usage()
    for _version, engine, model, code, is_first, runs, priced, read, written, cost in groups.annotate(
        **{f"sum_{index}": each for index, each in enumerate(sums)}
    ):
        spent = found.spending[engine, model]
        spent.documents += runs * is_first
        spent.input_tokens += read
        spent.output_tokens += written
        spent.cost += cost or 0
        spent.unpriced_runs += runs - priced
        found.runs += runs
        if code:
            found.failures[code] += runs
    return found


def failed_runs(selection: Selection) -> QuerySet[Run]:
    return selection.all_runs().filter(outcome=Status.FAILED)
