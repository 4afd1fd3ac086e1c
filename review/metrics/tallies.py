"""The definition of every rate, over a set of runs."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property, lru_cache
from typing import Literal

from reservo_site.core.rates import Rate
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import FIXABLE, ErrorType
from review.metrics.run_table import Course, Numbers
from review.models import Status, traces

When = Literal["first", "last"]
WHENS: tuple[When, ...] = ("first", "last")
STAGES = ("at_once", "rescued", "review", "input")
# Something that is true of a run.
Key = tuple[str, ...]
RUN: Key = ("run",)


class Counts:
    """How many runs each key is true of. `types` has each version's definition, by its id.

    `runs` has a row for each of the courses, and a column for each period and one for the runs before them.
    """

    def __init__(self, types: Mapping[int, DocType], courses: Sequence[Course], runs: Numbers) -> None:
        self.types, self.runs = types, runs
        self.having: dict[str, frozenset[int]] = {}
        for version, doc_type in types.items():
            for name in doc_type.by_name:
                self.having[name] = self.having.get(name, frozenset()) | {version}
        self._rows: dict[int, dict[Key, list[int]]] = {version: defaultdict(list) for version in types}
        for row, course in enumerate(courses):
            if course.version in types:  # Otherwise it was published a moment ago.
                for key in _keys(course.outcome, course.trace):
                    self._rows[course.version][key].append(row)
        self._sums: dict[tuple[frozenset[int], Key], list[int]] = {}

    def count(self, versions: frozenset[int], key: Key, period: int | None) -> int:
        if (versions, key) not in self._sums:
            rows = [row for version in versions for row in self._rows[version].get(key, ())]
            self._sums[versions, key] = self.runs[rows].sum(axis=0).tolist()
        by_period = self._sums[versions, key]
        return sum(by_period) if period is None else by_period[period]


class Tally:
    """Some versions' runs, in one period or in all."""

    def __init__(self, counts: Counts, chosen: frozenset[int], period: int | None = None) -> None:
        self.counts, self.chosen, self.period, self.types = counts, chosen, period, counts.types
        self.runs = self._count(*RUN)

    def of(self, name: str) -> "Tally":
        """One document type's runs."""
        return self.only({pk for pk, doc_type in self.types.items() if doc_type.name == name})

    def only(self, versions: Set[int]) -> "Tally":
        return Tally(self.counts, self.chosen & frozenset(versions), self.period)

    @cached_property
    def versions(self) -> list[int]:
        """Those that have runs."""
        return [pk for pk in sorted(self.chosen) if self.counts.count(frozenset([pk]), RUN, self.period)]

    @property
    def fields(self) -> list[str]:
        return list(dict.fromkeys(name for pk in self.versions for name in self.types[pk].by_name))

    def passed(self, when: When, error_type: str = "") -> Rate:
        return Rate(self.runs - self._count(when, "", error_type), self.runs)

    def field_passed(self, when: When, field: str) -> Rate:
        total = self._answered(when, field)
        return Rate(total - self._count(when, field, ""), total)

    def field_failed_with(self, field: str, error_type: str) -> Rate:
        """At the first attempt."""
        return Rate(self._count("first", field, error_type), self._answered("first", field))

    def stage(self, name: str) -> Rate:
        return Rate(self._count("stage", name), self.runs)

    def fixed_by_retry(self, error_type: str) -> Rate:
        """Of the runs that were retried with such an error, those that ended without one."""
        return Rate(self._count("fixed", error_type), self._count("retried", error_type))

    def behind_retries(self, field: str) -> Rate:
        return Rate(self._count("behind", field), self._count("retries"))

    def behind_failures(self, field: str) -> Rate:
        return Rate(self._count("first", field, ""), self._count("first", "", ""))

    @property
    def invented(self) -> int:
        """Fields that any attempt gave a value which the page does not support, once for each run."""
        return self._count("invented")

    @property
    def with_invented(self) -> Rate:
        return Rate(self._count("with_invented"), self.runs)

    def _count(self, *key: str) -> int:
        return self.counts.count(self.chosen, key, self.period)

    def _answered(self, when: When, field: str) -> int:
        """The runs whose type has the field and whose reply was usable."""
        versions, count = self.chosen.intersection(self.counts.having.get(field, ())), self.counts.count
        return count(versions, RUN, self.period) - count(versions, ("unusable", when), self.period)


@lru_cache(maxsize=32768)
def _keys(outcome: str, trace: str) -> tuple[Key, ...]:
    steps = traces.read(trace)
    invented = {field for step in steps for field, kind in step.errors if kind == ErrorType.UNGROUNDED}
    caught: list[Key] = [("with_invented",), *[("invented",)] * len(invented)] if invented else []
    ends = *_end_keys("first", steps[0]), *_end_keys("last", steps[-1])
    return (RUN, ("stage", _stage(outcome, steps)), *ends, *caught, *_retry_keys(steps))


@lru_cache(maxsize=8192)
def _end_keys(when: When, step: traces.Step) -> frozenset[Key]:
    """(when, field, error type) for each way in which the attempt failed. An empty name stands for any."""
    keys: set[Key] = set() if step.usable else {("unusable", when)}
    for field, kind in step.errors:
        keys |= {(when, "", ""), (when, field, ""), (when, "", kind), (when, field, kind)}
    return frozenset(keys)


def _stage(outcome: str, steps: list[traces.Step]) -> str:
    if not steps[-1].errors:
        return "rescued" if steps[0].errors else "at_once"
    return "input" if outcome == Status.NEEDS_INPUT else "review"


def _retry_keys(steps: list[traces.Step]) -> Iterator[Key]:
    *retried, last = steps
    for step in retried:
        yield ("retries",)
        # An error that no retry can fix did not cause one.
        yield from {("behind", field) for field, kind in step.errors if kind in FIXABLE}
    remaining = {kind for _, kind in last.errors}
    for kind in {kind for step in retried for _, kind in step.errors}:
        yield ("retried", kind)
        if last.usable and kind not in remaining:
            yield ("fixed", kind)
