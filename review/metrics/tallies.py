"""The definition of every rate, over a set of runs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Set
from functools import cached_property, lru_cache
from typing import Literal, NamedTuple

from reservo_site.core.rates import Rate
from review.extraction.doctypes import DocType
from review.extraction.errors import FIXABLE, ErrorType
from review.models import Status, traces

When = Literal["first", "last"]
WHENS: tuple[When, ...] = ("first", "last")
STAGES = ("at_once", "rescued", "review", "input")
Key = tuple[str, ...]


class Alike(NamedTuple):
    """Runs that agree in these count the same everywhere."""

    version: int
    outcome: str
    trace: str


class Tally:
    """`types` has the definition of each version, by its id."""

    def __init__(self, groups: Mapping[Alike, int], types: Mapping[int, DocType]) -> None:
        self.groups, self.types = groups, types
        self.runs = sum(groups.values())

    def of(self, name: str) -> "Tally":
        """One document type's runs."""
        return self.only({pk for pk, doc_type in self.types.items() if doc_type.name == name})

    def only(self, versions: Set[int]) -> "Tally":
        if versions >= set(self.versions):
            return self
        return Tally({alike: runs for alike, runs in self.groups.items() if alike.version in versions}, self.types)

    @cached_property
    def versions(self) -> list[int]:
        return sorted({alike.version for alike in self.groups})

    @property
    def fields(self) -> list[str]:
        return list(self._answered["first"])

    def passed(self, when: When, error_type: str = "") -> Rate:
        return Rate(self.runs - self._ends.get((when, "", error_type), 0), self.runs)

    def field_passed(self, when: When, field: str) -> Rate:
        total = self._answered[when].get(field, 0)
        return Rate(total - self._ends.get((when, field, ""), 0), total)

    def field_failed_with(self, field: str, error_type: str) -> Rate:
        """At the first attempt."""
        return Rate(self._ends.get(("first", field, error_type), 0), self._answered["first"].get(field, 0))

    def stage(self, name: str) -> Rate:
        return Rate(self._courses["stage", name], self.runs)

    def fixed_by_retry(self, error_type: str) -> Rate:
        """Of the runs that were retried with such an error, those that ended without one."""
        return Rate(self._courses["fixed", error_type], self._courses["retried", error_type])

    def behind_retries(self, field: str) -> Rate:
        return Rate(self._courses["behind", field], self._courses["retries",])

    def behind_failures(self, field: str) -> Rate:
        return Rate(self._ends.get(("first", field, ""), 0), self._ends.get(("first", "", ""), 0))

    @property
    def invented(self) -> int:
        """Fields that any attempt gave a value which the page does not support, once for each run."""
        return self._courses["invented",]

    @property
    def with_invented(self) -> Rate:
        return Rate(self._courses["with_invented",], self.runs)

    @cached_property
    def _ends(self) -> dict[Key, int]:
        counts: dict[Key, int] = {}
        for alike, runs in self.groups.items():
            for key in _end_keys(alike.trace):
                counts[key] = counts.get(key, 0) + runs
        return counts

    @cached_property
    def _courses(self) -> Counter[Key]:
        counts: Counter[Key] = Counter()
        for alike, runs in self.groups.items():
            for key in _course_keys(alike.outcome, alike.trace):
                counts[key] += runs
        return counts

    @cached_property
    def _answered(self) -> dict[When, dict[str, int]]:
        """For each field, the runs whose type has it and whose reply was usable."""
        usable: dict[When, dict[int, int]] = {when: dict.fromkeys(self.versions, 0) for when in WHENS}
        for alike, runs in self.groups.items():
            for when in _usable(alike.trace):
                usable[when][alike.version] += runs
        answered: dict[When, dict[str, int]] = {when: {} for when in WHENS}
        for when, totals in answered.items():
            for version, runs in usable[when].items():
                for name in self.types[version].by_name:
                    totals[name] = totals.get(name, 0) + runs
        return answered


def _end_steps(trace: str) -> list[tuple[When, traces.Step]]:
    steps = traces.read(trace)
    return [("first", steps[0]), ("last", steps[-1])]


@lru_cache(maxsize=32768)
def _usable(trace: str) -> tuple[When, ...]:
    return tuple(when for when, step in _end_steps(trace) if step.usable)


@lru_cache(maxsize=32768)
def _end_keys(trace: str) -> tuple[Key, ...]:
    """(when, field, error type) for each way in which the run failed. An empty name stands for any."""
    keys = set()
    for when, step in _end_steps(trace):
        for field, kind in step.errors:
            keys |= {(when, "", ""), (when, field, ""), (when, "", kind), (when, field, kind)}
    return tuple(keys)


@lru_cache(maxsize=32768)
def _course_keys(outcome: str, trace: str) -> tuple[Key, ...]:
    steps = traces.read(trace)
    invented = {field for step in steps for field, kind in step.errors if kind == ErrorType.UNGROUNDED}
    caught: list[Key] = [("with_invented",), *[("invented",)] * len(invented)] if invented else []
    return (("stage", _stage(outcome, steps)), *caught, *_retry_keys(steps))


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
