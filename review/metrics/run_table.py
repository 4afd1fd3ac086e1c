"""All runs as columns of small numbers in memory, so that a million of them are counted in milliseconds.

A run, its attempts and its automatic approval are stored together and never change, so each process reads it once.
The table is kept in blocks of 2,000 ids, and the last, growing block is read anew each time. Runs can be deleted, or be
committed late, so the database's count is compared each time too, and a block whose size differs is read again. What is
counted is therefore always what the database holds.

Each text is stored once, and a run has its number: a million runs have only some thousand different traces.
"""

import threading
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy
from django.db.models import BigIntegerField, F, Max, QuerySet
from django.db.models.functions import Cast, Round
from django.utils import timezone
from numpy.typing import NDArray

from review.extraction.looks import Step
from review.metrics.selection import Selection
from review.models import Attempt, Run, Status, Trigger, traces

BLOCK = 2000
MILLION = 1_000_000
NO_PRICE = -1
Value = TypeVar("Value", bound=Hashable)
Numbers = NDArray[numpy.int64]
Mask = NDArray[numpy.bool_]
# How many of an automatic approval's values each ground had.
GroundCounts = tuple[tuple[str, int], ...]


class Kind(NamedTuple):
    """All that a selection asks of a run, apart from its day."""

    version: int
    engine: str
    model: str
    trigger: str
    outcome: str
    failure_code: str
    is_first: bool
    unanswered_code: str


class Retry(NamedTuple):
    engine: str
    step: str


class Course(NamedTuple):
    """Runs that agree in these count the same in every rate."""

    version: int
    outcome: str
    trace: str
    retries: tuple[Retry, ...]
    # By the checks alone, when it finished.
    approved: bool


class Absence(NamedTuple):
    version: int
    flags: str


class Codes(Generic[Value]):
    """Numbers values in the order in which they are first seen."""

    def __init__(self) -> None:
        self.values: list[Value] = []
        self._numbers: dict[Value, int] = {}

    def of(self, value: Value) -> int:
        if value not in self._numbers:
            self._numbers[value] = len(self.values)
            self.values.append(value)
        return self._numbers[value]


KINDS, COURSES, ABSENCES = Codes[Kind](), Codes[Course](), Codes[Absence]()
GROUNDS = Codes[GroundCounts]()


class Table(NamedTuple):
    """A column for each attribute, in the order of the runs' ids. `day` is the ordinal of the site's date."""

    kind: Numbers
    course: Numbers
    absence: Numbers
    day: Numbers
    input_tokens: Numbers
    output_tokens: Numbers
    microdollars: Numbers
    retry_microdollars: Numbers
    document: Numbers
    grounds: Numbers

    def among_all(self, selection: Selection) -> Mask:
        """For each run, whether it is in `selection.all_runs()`."""
        return self._chosen(selection, only_rated=False)

    def among_rated(self, selection: Selection) -> Mask:
        """For each run, whether it is in `selection.runs()`."""
        return self._chosen(selection, only_rated=True)

    def of_kind(self, fits: Callable[[Kind], bool]) -> Mask:
        return numpy.array([fits(kind) for kind in list(KINDS.values)], bool).take(self.kind)

    def _chosen(self, selection: Selection, only_rated: bool) -> Mask:
        versions = set(selection.versions().values_list("pk", flat=True))

        def fits(kind: Kind) -> bool:
            if kind.version not in versions or kind.trigger == Trigger.REPLAY:
                return False
            if selection.engine not in {"", kind.engine} or selection.model not in {"", kind.model}:
                return False
            if not only_rated:
                return True
            return kind.outcome != Status.FAILED if selection.reruns else kind.is_first

        chosen = self.of_kind(fits)
        if selection.since:
            chosen &= self.day >= selection.since.toordinal()
        if selection.until:
            chosen &= self.day <= selection.until.toordinal()
        return chosen


_blocks: list[Numbers] = []
_reading = threading.Lock()
_held: ContextVar[list[Table] | None] = ContextVar("held_run_table", default=None)


def current() -> Table:
    held = _held.get()
    if held:
        return held[0]
    with _reading:
        table = _brought_up_to_date()
    if held is not None:
        held.append(table)
    return table


@contextmanager
def held_still() -> Iterator[None]:
    """Within the block the table is read once, so all counts of one page are of the same runs. Also a decorator."""
    token = _held.set([])
    try:
        yield
    finally:
        _held.reset(token)


@cache
def load_early() -> None:
    """Once in each process, so that the first person to open the metrics does not wait for it."""
    current()


def _brought_up_to_date() -> Table:
    complete = Run.objects.aggregate(last=Max("pk", default=0))["last"] // BLOCK
    del _blocks[complete:]
    _blocks.extend(_read(number * BLOCK, (number + 1) * BLOCK) for number in range(len(_blocks), complete))
    growing = _read(complete * BLOCK, None)
    # Counting all rows is much quicker than counting a range. A run that has just arrived only costs the closer look.
    if _blocks and Run.objects.count() != sum(block.shape[1] for block in (*_blocks, growing)):
        _mend_blocks()
    return Table(*numpy.concatenate([*_blocks, growing], axis=1))


def _mend_blocks() -> None:
    for number, block in enumerate(_blocks):
        start, end = number * BLOCK, (number + 1) * BLOCK
        if Run.objects.filter(pk__gte=start, pk__lt=end).count() != block.shape[1]:
            _blocks[number] = _read(start, end)


def _read(start: int, end: int | None) -> Numbers:
    """The runs with these ids, with a row for each column of `Table`."""
    runs = Run.objects.filter(pk__gte=start).order_by("pk")
    if end:
        runs = runs.filter(pk__lt=end)
    own = ("pk", "document", "trace", "attempt_count", "absent_flags", "approval__grounds", "finished_at")
    used = ("input_tokens", "output_tokens", _microdollars())
    of_kind = ("type_version", *Kind._fields[1:])
    rows: list[Any] = list(runs.values_list(*own, *used, *of_kind))
    retries, retry_costs = _retries(runs)
    zone = timezone.get_default_timezone()
    numbers = []
    for pk, document, trace, attempts, flags, grounds, finished_at, read, written, cost, *rest in rows:
        kind = Kind(*rest)
        # Attempts from before steps were kept were told their errors, by the run's engine.
        steps = [retries.get((pk, number), ("", "")) for number in range(2, attempts + 1)]
        taken = tuple(Retry(engine or kind.engine, step or Step.FEEDBACK.value) for engine, step in steps)
        codes = (
            KINDS.of(kind),
            COURSES.of(Course(kind.version, kind.outcome, trace, taken, approved=grounds is not None)),
            ABSENCES.of(Absence(kind.version, flags)),
        )
        day = finished_at.astimezone(zone).toordinal()
        spent = (read, written, NO_PRICE if cost is None else cost, retry_costs.get(pk, 0))
        numbers.append((*codes, day, *spent, document, GROUNDS.of(_ground_counts(grounds or ""))))
    return numpy.array(numbers, numpy.int64).reshape(-1, len(Table._fields)).T.copy()


def _retries(runs: QuerySet[Run]) -> tuple[dict[tuple[int, int], tuple[str, str]], dict[int, int]]:
    """The engine and step by run and attempt, and what each run's retries cost."""
    later = Attempt.objects.filter(run__in=runs.filter(attempt_count__gt=1).order_by(), number__gt=1).order_by()
    steps: dict[tuple[int, int], tuple[str, str]] = {}
    costs: dict[int, int] = defaultdict(int)
    rows: Any = later.values_list("run", "number", "engine", "step", _microdollars(), "output_tokens")
    for run, number, engine, step, cost, written in rows:
        steps[run, number] = engine, step
        is_unpriced = (cost is None and written) or costs[run] == NO_PRICE
        costs[run] = NO_PRICE if is_unpriced else costs[run] + (cost or 0)
    return steps, costs


def _microdollars() -> Cast:
    return Cast(Round(F("cost") * MILLION), BigIntegerField())


@lru_cache(maxsize=8192)
def _ground_counts(written: str) -> GroundCounts:
    return tuple(sorted(Counter(ground for _field, ground in traces.read_grounds(written)).items()))
