"""Everything that is measured for one selection. Each part is queried when it is first asked for."""

from datetime import date, timedelta
from functools import cached_property

from reservo_site.core import periods
from reservo_site.core.messages import N_
from reservo_site.core.periods import Period
from reservo_site.core.rates import Rate
from review.metrics import counting, fields, hotspots, names, people
from review.metrics.questions import approvals, cost, holds, retries, second_runs, suppliers, trend
from review.metrics.selection import BadSelection, Selection, day_of
from review.metrics.tallies import WHENS, Tally, When
from review.models import TypeVersion
from review.services import samples

LONGEST_BY_DAY, LONGEST_BY_WEEK = timedelta(days=31), timedelta(weeks=60)
MOST_PERIODS = 750


class Report:
    """Without `by`, the periods are the shortest that a chart of these dates has room for."""

    def __init__(self, selection: Selection, by: str = "") -> None:
        self.selection = selection
        self.versions = list(selection.versions())
        self.types = {version.pk: version.doc_type for version in self.versions}
        asked = _period_named(by) if by else None
        self.days = counting.days_with_runs(selection)
        self.by = asked or _period_that_fits(self.days)
        self.periods, self.skips_periods = _periods_of(self.days, self.by)
        self.whole, self.series = counting.tallies(selection, self.types, self.periods)

    @cached_property
    def by_type(self) -> dict[str, Tally]:
        return {name: self.whole.of(name) for name in dict.fromkeys(each.name for each in self.types.values())}

    @cached_property
    def absences(self) -> dict[int, dict[str, Rate]]:
        return counting.absences(self.selection, self.types)

    @cached_property
    def reviews(self) -> people.Reviews:
        return people.reviews(self.selection, self.types)

    @cached_property
    def wrong_approvals(self) -> Rate:
        return people.wrong_approvals(self.selection)

    @cached_property
    def titles(self) -> dict[str, str]:
        return names.field_titles(self.types.values())

    @cached_property
    def trends(self) -> dict[When, trend.Trend | None]:
        return {when: trend.trend(self.selection, self.days, when) for when in WHENS}

    @cached_property
    def passed_again(self) -> Rate:
        return second_runs.of_documents(self.selection)

    @cached_property
    def retries(self) -> retries.Retries:
        return retries.retries(self.selection, self.whole)

    @cached_property
    def suppliers(self) -> suppliers.Suppliers:
        return suppliers.suppliers(self.selection, self.whole.fields)

    @cached_property
    def reopened(self) -> Rate:
        return approvals.reopened(self.selection)

    @cached_property
    def grounds(self) -> list[approvals.GroundRecord]:
        return approvals.by_ground(self.selection)

    @cached_property
    def holds(self) -> holds.Holds:
        return holds.holds(self.selection)

    @cached_property
    def effort(self) -> people.Effort:
        return people.effort(self.selection)

    @cached_property
    def cost(self) -> cost.Cost:
        return cost.cost(self.selection)

    @cached_property
    def queue(self) -> people.Queue:
        return people.queue(self.selection)

    @cached_property
    def usage(self) -> counting.Usage:
        return counting.usage(self.selection)

    @cached_property
    def hotspots(self) -> list[hotspots.Hotspot]:
        found = []
        for tally in self.by_type.values():
            found += hotspots.find(tally, self.reviews.only(tally.chosen))
        return hotspots.ranked(found)

    @cached_property
    def fields(self) -> dict[str, fields.FieldRates]:
        """Fields of the same name count together, whatever their type."""
        return fields.rates_of(self.whole.fields, self.whole, self.absences, self.reviews)

    @cached_property
    def published(self) -> list[TypeVersion]:
        """The versions to mark in the charts. Installing a built-in type is not marked."""
        if not self.periods:
            return []
        first = self.selection.since or self.periods[0]
        last = self.selection.until or date.max
        found = []
        for version in self.versions:
            is_installation = version.shipped and version.number == 1
            if not is_installation and first <= day_of(version.published_at) <= last:
                found.append(version)
        return sorted(found, key=lambda version: version.published_at)

    @cached_property
    def has_samples(self) -> bool:
        return samples.are_loaded() and self.selection.runs().filter(document__is_sample=True).exists()

    def around(self, version: TypeVersion) -> tuple[Rate, Rate]:
        """First-attempt pass rates under the last earlier version that has runs, and under this one."""
        tally = self.by_type[version.doc_type.name]
        earlier = [pk for pk in tally.versions if pk < version.pk]
        previous = {earlier[-1]} if earlier else set()
        return tally.only(previous).passed("first"), tally.only({version.pk}).passed("first")

    def days_of(self, period: date) -> tuple[date, date]:
        """The first and last selected day of a period."""
        last = periods.following(period, self.by) - timedelta(days=1)
        return max(period, self.selection.since or period), min(last, self.selection.until or last)


def _period_named(name: str) -> Period:
    for period in periods.PERIODS:
        if period == name:
            return period
    raise BadSelection("bad_period", N_("“%(text)s” is none of day, week and month."), text=name[:60])


def _period_that_fits(days: list[date]) -> Period:
    span = days[-1] - days[0] if days else timedelta()
    if span <= LONGEST_BY_DAY:
        return "day"
    return "week" if span <= LONGEST_BY_WEEK else "month"


def _periods_of(days: list[date], by: Period) -> tuple[list[date], bool]:
    """The periods' first days, and whether some are left out.

    With too many periods for a chart, the empty ones are left out, and then the earliest.
    """
    if not days:
        return [], False
    if periods.count(days[0], days[-1], by) <= MOST_PERIODS:
        return periods.between(days[0], days[-1], by), False
    with_runs = sorted({periods.start_of(day, by) for day in days})
    return with_runs[-MOST_PERIODS:], True
