"""All runs as columns of small numbers in memory, so that a million of them are counted in milliseconds.

A run never changes, so each process reads it once. The table is kept in blocks of 5,000 ids, and the last, growing
block is read anew each time. Runs can be deleted, or be committed late, so the database's count is compared each time
too, and a block whose size differs is read again. What is counted is therefore always what the database holds.

Each text is stored once, and a run has its number: a million runs have only some thousand different traces.
"""

import threading
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy
from django.db.models import BigIntegerField, F, Max
from django.db.models.functions import Cast, Round
from django.utils import timezone
from numpy.typing import NDArray

from review.metrics.selection import Selection
from review.models import Run, Status, Trigger

BLOCK = 5000
MILLION = 1_000_000
NO_PRICE = -1
Value = TypeVar("Value", bound=Hashable)
Numbers = NDArray[numpy.int64]


class Kind(NamedTuple):
    """All that a selection asks of a run, apart from its day."""

    version: int
    engine: str
    model: str
    trigger: str
    outcome: str
    failure_code: str
    is_first: bool


class Course(NamedTuple):
    """Runs that agree in these count the same in every rate."""

    version: int
    outcome: str
    trace: str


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


class Table(NamedTuple):
    """A column for each attribute. `day` is a date's ordinal, in the site's time zone."""

    kind: Numbers
    course: Numbers
    absence: Numbers
    day: Numbers
    input_tokens: Numbers
    output_tokens: Numbers
    microdollars: Numbers

    def among_all(self, selection: Selection) -> NDArray[numpy.bool_]:
        """For each run, whether it is in `selection.all_runs()`."""
        return self._chosen(selection, only_rated=False)

    def among_rated(self, selection: Selection) -> NDArray[numpy.bool_]:
        """For each run, whether it is in `selection.runs()`."""
        return self._chosen(selection, only_rated=True)

    def _chosen(self, selection: Selection, only_rated: bool) -> NDArray[numpy.bool_]:
        versions = set(selection.versions().values_list("pk", flat=True))

        def fits(kind: Kind) -> bool:
            if kind.version not in versions or kind.trigger == Trigger.REPLAY:
                return False
            if selection.engine not in {"", kind.engine} or selection.model not in {"", kind.model}:
                return False
            if not only_rated:
                return True
            return kind.outcome != Status.FAILED if selection.reruns else kind.is_first

        chosen: NDArray[numpy.bool_] = numpy.array([fits(kind) for kind in list(KINDS.values)], bool).take(self.kind)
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
    runs = Run.objects.filter(pk__gte=start)
    if end:
        runs = runs.filter(pk__lt=end)
    cost = Cast(Round(F("cost") * MILLION), BigIntegerField())
    of_kind = ("type_version", "engine", "model", "trigger", "outcome", "failure_code", "is_first")
    rows: Any = runs.values_list(
        "trace", "absent_flags", "finished_at", "input_tokens", "output_tokens", cost, *of_kind
    )
    zone = timezone.get_default_timezone()
    numbers = []
    for trace, flags, finished_at, input_tokens, output_tokens, microdollars, *rest in rows:
        kind = Kind(*rest)
        codes = (
            KINDS.of(kind),
            COURSES.of(Course(kind.version, kind.outcome, trace)),
            ABSENCES.of(Absence(kind.version, flags)),
        )
        day = finished_at.astimezone(zone).toordinal()
        numbers.append((*codes, day, input_tokens, output_tokens, NO_PRICE if microdollars is None else microdollars))
    return numpy.array(numbers, numpy.int64).reshape(-1, len(Table._fields)).T.copy()
