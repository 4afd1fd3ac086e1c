"""Is the pass rate improving? The later days of a selection are compared with as many days before them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from math import hypot
from typing import Literal

from reservo_site.core.rates import Rate
from review.metrics import run_table
from review.metrics.selection import Selection
from review.metrics.tallies import When, is_true_of

MOST_DAYS = 90
FEWEST_RUNS = 10
Direction = Literal["better", "worse", "unclear"]


@dataclass(frozen=True)
class Trend:
    days: int
    before: Rate
    after: Rate

    @property
    def change(self) -> float:
        return (self.after.value or 0) - (self.before.value or 0)

    @property
    def points(self) -> int:
        return abs(round(self.change * 100))

    @property
    def direction(self) -> Direction:
        """Clear where Newcombe's 95% interval of the difference leaves out zero, and it is a point or more."""
        higher, lower = (self.after, self.before) if self.change > 0 else (self.before, self.after)
        assert higher.interval and lower.interval
        margin = hypot((higher.value or 0) - higher.interval[0], lower.interval[1] - (lower.value or 0))
        if abs(self.change) <= margin or not self.points:
            return "unclear"
        return "better" if self.change > 0 else "worse"


def trend(selection: Selection, days_with_runs: Sequence[date], when: When) -> Trend | None:
    """None while either side has too few runs."""
    if not days_with_runs:
        return None
    first, last = days_with_runs[0].toordinal(), days_with_runs[-1].toordinal()
    days = min((last - first + 1) // 2, MOST_DAYS)
    table = run_table.current()
    chosen, failed = table.among_rated(selection), is_true_of(table.course, when, "", "")

    def up_to(end: int) -> Rate:
        within = chosen & (table.day > end - days) & (table.day <= end)
        total = int(within.sum())
        return Rate(total - int((within & failed).sum()), total)

    before, after = up_to(last - days), up_to(last)
    return Trend(days, before, after) if min(before.total, after.total) >= FEWEST_RUNS else None
