"""All runs as columns of small numbers in memory, so that a million of them are counted in milliseconds.

A run, its attempts and its automatic approval are stored together and never change, so each process reads it once.
The table is kept in blocks of 2,000 ids, and the last, growing block is read anew each time. Runs can be deleted, or be
committed late, so the database's count is compared each time too, and a block whose size differs is read again. What is
counted is therefore always what the database holds.

Each text is stored once, and a run has its number: a million runs have only some thousand different traces.
"""

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, Generic, NamedTuple, TypeVar

import numpy
from django.db.models import Max
from numpy.typing import NDArray

from review.metrics import run_columns
from review.metrics.run_columns import MILLION, NO_PRICE, Retry
from review.metrics.selection import Selection
from review.models import Run, Status, Trigger, traces

BLOCK = 2000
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


class Course(NamedTuple):
    """How a run went. Runs with the same course count the same in every rate."""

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
    """Numbers tuples in the order in which they are first seen.

    They are looked up as plain tuples, which are quick to build. `make` gives one its own class, the first time.
    """

    def __init__(self, make: Callable[[Iterable[Any]], Value]) -> None:
        self.values: list[Value] = []
        self._make = make
        self._numbers: dict[tuple[Any, ...], int] = {}

    def of(self, parts: tuple[Any, ...]) -> int:
        number = self._numbers.get(parts)
        if number is None:
            number = self._numbers[parts] = len(self.values)
            self.values.append(self._make(parts))
        return number

    def of_rows(self, *columns: Iterable[Any]) -> list[int]:
        """The number of each row. There is a column for each part of the tuple."""
        return list(map(self.of, zip(*columns, strict=True)))


KINDS, COURSES, ABSENCES = Codes(Kind._make), Codes(Course._make), Codes(Absence._make)
GROUNDS = Codes[GroundCounts](tuple)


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


def dollars_of(microdollars: Numbers) -> Decimal | None:
    """Their sum, or None if one of them has no price."""
    if (microdollars == NO_PRICE).any():
        return None
    return Decimal(int(microdollars.sum())) / MILLION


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
    for number in range(len(_blocks), complete):
        _blocks.append(_read(number * BLOCK, (number + 1) * BLOCK))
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
    runs = run_columns.read(start, end)
    version, outcome = runs.type_version, runs.outcome
    is_first = map(bool, runs.is_first)
    is_approved = [grounds is not None for grounds in runs.grounds]
    columns = (
        KINDS.of_rows(
            version, runs.engine, runs.model, runs.trigger, outcome, runs.failure_code, is_first, runs.unanswered_code
        ),
        COURSES.of_rows(version, outcome, runs.trace, runs.retries, is_approved),
        ABSENCES.of_rows(version, runs.absent_flags),
        runs.day,
        runs.input_tokens,
        runs.output_tokens,
        runs.microdollars,
        runs.retry_microdollars,
        runs.document,
        list(map(_grounds_code, runs.grounds)),
    )
    return numpy.array(columns, numpy.int64)


@lru_cache(maxsize=8192)
def _grounds_code(written: str | None) -> int:
    counts = Counter(ground for _field, ground in traces.read_grounds(written or ""))
    return GROUNDS.of(tuple(sorted(counts.items())))
