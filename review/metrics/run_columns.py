"""Reads a range of runs from the database, a column at a time, for the table in memory.

A process may read a million runs when it starts. Django's conversion of each date, decimal and boolean would take most
of that time, so the database is asked only for integers and texts, and its rows are taken as they come.
"""

from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, tzinfo
from functools import lru_cache
from typing import Any, NamedTuple

from django.db import connection
from django.db.models import BigIntegerField, F, Func, QuerySet
from django.db.models.functions import Cast, Coalesce, Round
from django.utils import timezone

from review.extraction.looks import Step
from review.models import Attempt, Run

MILLION = 1_000_000
NO_PRICE = -1
# In seconds. Every time zone's days begin on a quarter of an hour.
QUARTER_HOUR = 15 * 60


class Retry(NamedTuple):
    engine: str
    step: str


class Columns(NamedTuple):
    """Each has an item for every run, in the order of their ids."""

    document: Sequence[int]
    type_version: Sequence[int]
    engine: Sequence[str]
    model: Sequence[str]
    trigger: Sequence[str]
    outcome: Sequence[str]
    failure_code: Sequence[str]
    unanswered_code: Sequence[str]
    # SQLite may give 0 and 1.
    is_first: Sequence[int]
    trace: Sequence[str]
    absent_flags: Sequence[str]
    input_tokens: Sequence[int]
    output_tokens: Sequence[int]
    # Those of its automatic approval. None without one.
    grounds: Sequence[str | None]
    microdollars: Sequence[int]
    # The ordinal of the site's date.
    day: Sequence[int]
    retries: Sequence[tuple[Retry, ...]]
    retry_microdollars: Sequence[int]


# The first of the columns, which are stored as they are needed.
STORED = Columns._fields[: Columns._fields.index("grounds")]


class _Seconds(Func):
    """A moment as whole seconds since 1970."""

    template = "CAST(FLOOR(EXTRACT(EPOCH FROM %(expressions)s)) AS BIGINT)"
    output_field = BigIntegerField()

    def as_sqlite(self, compiler: Any, connection: Any, **extra: Any) -> Any:
        # The fraction is cut off first, or the last moment of a day would be rounded into the next.
        template = "CAST(strftime('%%%%s', substr(%(expressions)s, 1, 19)) AS INTEGER)"
        return self.as_sql(compiler, connection, template=template, **extra)


def read(start: int, end: int | None) -> Columns:
    """The runs with ids from `start` up to, but not including, `end`."""
    runs = Run.objects.filter(pk__gte=start).order_by("pk")
    if end:
        runs = runs.filter(pk__lt=end)
    selected: tuple[str | Func, ...] = (
        *STORED,
        "approval__grounds",
        Coalesce(_microdollars(), NO_PRICE),
        _Seconds("finished_at"),
    )
    rows = _rows(runs.values_list("pk", "attempt_count", *selected))
    columns = list(zip(*rows, strict=True)) if rows else [()] * (len(selected) + 2)
    ids, attempt_counts, *stored, grounds, microdollars, seconds = columns
    named = dict(zip(STORED, stored, strict=True))
    steps, retry_costs = _later_attempts(runs)
    zone = timezone.get_default_timezone()
    return Columns(
        **named,
        grounds=grounds,
        microdollars=microdollars,
        day=[_day(moment // QUARTER_HOUR, zone) for moment in seconds],
        retries=[
            _retries(steps[pk], count, engine) if count > 1 else ()
            for pk, count, engine in zip(ids, attempt_counts, named["engine"], strict=True)
        ],
        retry_microdollars=[retry_costs.get(pk, 0) for pk in ids],
    )


def _rows(values: QuerySet[Any, Any]) -> list[tuple[Any, ...]]:
    with connection.cursor() as cursor:
        cursor.execute(*values.query.sql_with_params())
        return list(cursor.fetchall())


def _microdollars() -> Cast:
    return Cast(Round(F("cost") * MILLION), BigIntegerField())


@lru_cache(maxsize=4096)
def _day(quarter_hours: int, zone: tzinfo) -> int:
    return datetime.fromtimestamp(quarter_hours * QUARTER_HOUR, zone).toordinal()


def _later_attempts(runs: QuerySet[Run]) -> tuple[dict[int, dict[int, tuple[str, str]]], dict[int, int]]:
    """By run: the engine and step of each attempt after the first, by its number, and what those attempts cost."""
    later = Attempt.objects.filter(run__in=runs.filter(attempt_count__gt=1).order_by(), number__gt=1).order_by()
    rows = _rows(later.values_list("run", "number", "engine", "step", _microdollars(), "output_tokens"))
    steps: dict[int, dict[int, tuple[str, str]]] = defaultdict(dict)
    costs: dict[int, int] = defaultdict(int)
    for run, number, engine, step, cost, output_tokens in rows:
        steps[run][number] = engine, step
        if cost is None and output_tokens:
            costs[run] = NO_PRICE
        elif cost and costs[run] != NO_PRICE:
            costs[run] += cost
    return steps, costs


def _retries(steps: dict[int, tuple[str, str]], attempt_count: int, run_engine: str) -> tuple[Retry, ...]:
    """An attempt that has no stored engine or step was told its errors, by the run's engine."""
    retries = []
    for number in range(2, attempt_count + 1):
        engine, step = steps.get(number, ("", ""))
        retries.append(Retry(engine or run_engine, step or Step.FEEDBACK.value))
    return tuple(retries)
