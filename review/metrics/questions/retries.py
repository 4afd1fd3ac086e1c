"""What did retries rescue, and which fields cause them?"""

from dataclasses import dataclass
from decimal import Decimal

import numpy

from reservo_site.core.rates import Rate
from review.metrics import run_table
from review.metrics.run_columns import Retry
from review.metrics.run_table import COURSES
from review.metrics.selection import Selection
from review.metrics.tallies import Tally


@dataclass(frozen=True)
class FieldRetries:
    name: str
    # Its share of all retries. A retry may have several fields behind it.
    behind: Rate
    fixed: Rate


@dataclass(frozen=True)
class Retries:
    # The most rescues first.
    by_step: dict[Retry, Rate]
    # The most retries first.
    by_field: list[FieldRetries]
    # In US dollars. None if a retry has no price.
    cost: Decimal | None


def retries(selection: Selection, tally: Tally) -> Retries:
    table = run_table.current()
    chosen = table.among_rated(selection)
    courses = numpy.flatnonzero(numpy.bincount(table.course[chosen])).tolist()
    taken = sorted({retry for code in courses for retry in COURSES.values[code].retries})
    by_step = {retry: tally.rescued_by(retry) for retry in taken}
    fields = [FieldRetries(name, tally.behind_retries(name), tally.field_fixed_by_retry(name)) for name in tally.fields]
    return Retries(
        by_step=dict(sorted(by_step.items(), key=lambda item: (-item[1].count, -item[1].total))),
        by_field=sorted((field for field in fields if field.behind.count), key=lambda field: -field.behind.count),
        cost=run_table.dollars_of(table.retry_microdollars[chosen]),
    )
