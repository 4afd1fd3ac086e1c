"""Counts the runs of a selection, from the table in memory. The queries at the end name the same runs, for lists."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from decimal import Decimal
from typing import Any

import numpy
from django.db.models import Case, QuerySet, Value, When
from django.db.models.functions import Substr

from reservo_site.core.rates import Rate
from review.extraction.doctypes.schema import DocType
from review.metrics import run_table
from review.metrics.run_columns import MILLION, NO_PRICE
from review.metrics.run_table import ABSENCES, KINDS, Mask, Numbers
from review.metrics.selection import Selection
from review.metrics.tallies import Counts, Tally, is_true_of
from review.models import Run, Status

Types = Mapping[int, DocType]
# What a run says of one field. The first two are its flag in `Run.absent_flags`.
PRESENT, ABSENT, UNANSWERED = 0, 1, 2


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
    # Runs that went to a person with the local engine's result, because Claude gave no answer.
    unanswered: int = 0
    runs: int = 0

    @property
    def failed(self) -> Rate:
        return Rate(self.failures.total(), self.runs)


def tallies(selection: Selection, types: Types, periods: Sequence[date] = ()) -> tuple[Tally, list[Tally]]:
    """Of the whole, and of each period."""
    table = run_table.current()
    chosen = table.among_rated(selection)
    codes, runs = _by_period(table.course[chosen], table.day[chosen], periods)
    counts = Counts(types, codes, runs)
    every = frozenset(types)
    return Tally(counts, every), [Tally(counts, every, index) for index in range(len(periods))]


def _by_period(codes: Numbers, days: Numbers, periods: Sequence[date]) -> tuple[Numbers, Numbers]:
    """Counts runs, given by their codes and days. Returns the codes that occur, and a row of counts for each.

    A row has a column for each period, and a last one for the runs that are earlier than all periods. Each run is given
    the number of its cell, `row * width + column`, so that one `bincount` fills the whole table.
    """
    occurs = numpy.bincount(codes) > 0
    present = numpy.flatnonzero(occurs)
    if not periods or not len(codes):
        counts = numpy.zeros((len(present), len(periods) + 1), numpy.int64)
        counts[:, -1] = numpy.bincount(codes)[present]
        return present, counts
    width, first_day = len(periods) + 1, days.min()
    starts = [period.toordinal() for period in periods]
    column_of_day = (numpy.searchsorted(starts, numpy.arange(first_day, days.max() + 1), "right") - 1) % width
    row_of_code = numpy.cumsum(occurs) - 1
    cells = row_of_code.take(codes) * width + column_of_day.take(days - first_day)
    return present, numpy.bincount(cells, minlength=len(present) * width).reshape(-1, width)


def absences(selection: Selection, types: Types) -> dict[int, dict[str, Rate]]:
    """By version and field."""
    table = run_table.current()
    sizes = numpy.bincount(table.absence[table.among_rated(selection)])
    codes_of: dict[int, list[int]] = defaultdict(list)
    for code in numpy.flatnonzero(sizes).tolist():
        version, flags = ABSENCES.values[code]
        if flags and version in types:
            codes_of[version].append(code)
    rates = {}
    for version, codes in codes_of.items():
        all_flags = "".join(ABSENCES.values[code].flags for code in codes).encode()
        is_absent = numpy.frombuffer(all_flags, "S1").reshape(len(codes), -1) == b"1"
        absent, total = sizes[codes] @ is_absent, int(sizes[codes].sum())
        rates[version] = {name: Rate(int(absent[at]), total) for at, name in enumerate(types[version].by_name)}
    return rates


def absences_over_time(selection: Selection, types: Types, periods: Sequence[date], name: str) -> list[Rate]:
    table, places = run_table.current(), _places_of(name, types)
    states = [_state(flags, places.get(version)) for version, flags in list(ABSENCES.values)]
    chosen = table.among_rated(selection)
    codes, runs = _by_period(numpy.array(states, numpy.int64).take(table.absence[chosen]), table.day[chosen], periods)
    absent_runs = runs[codes == ABSENT].sum(axis=0)
    answered_runs = absent_runs + runs[codes == PRESENT].sum(axis=0)
    return [Rate(int(absent_runs[index]), int(answered_runs[index])) for index in range(len(periods))]


def _state(flags: str, place: int | None) -> int:
    if place is None or place >= len(flags):
        return UNANSWERED
    return int(flags[place])


def _places_of(name: str, types: Types) -> dict[int, int]:
    """Where the field's flag stands, in each version that has the field."""
    return {pk: list(doc_type.by_name).index(name) for pk, doc_type in types.items() if name in doc_type.by_name}


def usage(selection: Selection) -> Usage:
    table = run_table.current()
    chosen = table.among_all(selection)
    kinds, microdollars = table.kind[chosen], table.microdollars[chosen]
    sizes = numpy.bincount(kinds)
    unpriced = numpy.bincount(kinds, microdollars == NO_PRICE)
    cost = numpy.bincount(kinds, numpy.maximum(microdollars, 0))
    read = numpy.bincount(kinds, table.input_tokens[chosen])
    written = numpy.bincount(kinds, table.output_tokens[chosen])
    found = Usage()
    for code in sorted(numpy.flatnonzero(sizes).tolist(), key=KINDS.values.__getitem__):
        kind, runs = KINDS.values[code], int(sizes[code])
        spent = found.spending[kind.engine, kind.model]
        if kind.is_first:
            spent.documents += runs
        spent.input_tokens += int(read[code])
        spent.output_tokens += int(written[code])
        spent.cost += Decimal(int(cost[code])) / MILLION
        spent.unpriced_runs += int(unpriced[code])
        found.runs += runs
        if kind.unanswered_code:
            found.unanswered += runs
        if kind.failure_code:
            found.failures[kind.failure_code] += runs
    return found


def engines_used() -> list[tuple[str, str]]:
    """Each engine with each of its models, in any run."""
    codes = numpy.flatnonzero(numpy.bincount(run_table.current().kind)).tolist()
    return [(KINDS.values[code].engine, KINDS.values[code].model) for code in codes]


def documents_among(chosen: Mask) -> int:
    """How many documents these runs are of."""
    documents = run_table.current().document[chosen]
    seen = numpy.zeros(documents.max(initial=0) + 1, bool)
    seen[documents] = True
    return int(seen.sum())


def documents_with(selection: Selection, *key: str) -> int:
    """The documents with a run that the key is true of. With reruns, a document may have several such runs."""
    table = run_table.current()
    return documents_among(table.among_rated(selection) & is_true_of(table.course, *key))


def days_with_runs(selection: Selection) -> list[date]:
    """In order."""
    table = run_table.current()
    counts = numpy.bincount(table.day[table.among_rated(selection)])
    return [date.fromordinal(day) for day in numpy.flatnonzero(counts).tolist()]


def with_absence(selection: Selection, types: Types, name: str) -> QuerySet[Any]:
    """The runs whose type has the field, each with its `flag`."""
    places = _places_of(name, types)
    place = Case(*(When(type_version=pk, then=at + 1) for pk, at in places.items()), default=Value(1))
    answered = selection.runs().exclude(absent_flags="")
    return answered.filter(type_version__in=places).annotate(flag=Substr("absent_flags", place, 1))


def failed_runs(selection: Selection) -> QuerySet[Run]:
    return selection.all_runs().filter(outcome=Status.FAILED)
