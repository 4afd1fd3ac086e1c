"""The charts of pass rates over time. Every point leads to the documents that it names."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import product
from math import floor
from typing import Any
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from reservo_site import charts
from reservo_site.charts import Chart
from reservo_site.core.rates import Rate
from review.extraction.errors import OF_READING
from review.metrics import counting, drill, names
from review.metrics.report import Report
from review.metrics.selection import day_of
from review.metrics.tallies import WHENS, Tally, When

LARGE_HEIGHT, SMALL_HEIGHT = 264, 116
# A pass rate in a tally, at the first attempt or the last.
Measure = Callable[[Tally, When], Rate]


@dataclass(frozen=True)
class Curve:
    """The two pass rates of everything, of a field or of an error type. With a single period there is no chart."""

    title: str
    first: Rate
    last: Rate
    chart: Chart | None
    field: str = ""
    error_type: str = ""
    meaning: str = ""


class Charts:
    def __init__(self, report: Report) -> None:
        self.report, self.whole, self.selection = report, report.whole, report.selection
        self.markers = [(day_of(version.published_at), str(version)) for version in report.published]
        self.links = {period: self._link(period) for period in report.periods}
        self.whens = {when: str(names.WHENS[when]) for when in WHENS}

    def _link(self, period: date) -> str:
        since, until = self.report.days_of(period)
        return drill.link(replace(self.selection, since=since, until=until))

    def failing_fields(self) -> list[str]:
        """The worst first."""
        return self._failing({name: _of_field(name) for name in self.whole.fields})

    def seen_error_types(self) -> list[str]:
        """The worst first."""
        return self._failing({kind.value: _of_error_type(kind) for kind in OF_READING})

    def _failing(self, measures: Mapping[str, Measure]) -> list[str]:
        """The names of those that have failed, ordered by their failures at the first attempt and then at the last."""
        failures = {}
        for name, measure in measures.items():
            first, last = measure(self.whole, "first"), measure(self.whole, "last")
            counts = first.total - first.count, last.total - last.count
            if any(counts):
                failures[name] = counts
        return sorted(failures, key=failures.__getitem__, reverse=True)

    def overall(self) -> Curve:
        note = _("The space between the lines is what retries rescue.")
        return self._curve("overall", _("Pass rate"), Tally.passed, note=note)

    def one_field(self, name: str) -> Curve:
        absent = counting.absences_over_time(self.selection, self.report.types, self.report.periods, name)
        note = _("A pass rate that rises together with absence may only mean that the engine has stopped answering.")
        return self._curve("field", _("Pass rate and absence"), _of_field(name), name, absent=absent, note=note)

    def one_error_type(self, kind: str) -> Curve:
        note = _("Runs without an error of that type.")
        return self._curve("error-type", _("Pass rate"), _of_error_type(kind), error_type=kind, note=note)

    def by_field(self, fields: Sequence[str]) -> list[Curve]:
        small = self._small([_of_field(name) for name in fields])
        titles = self.report.titles
        return [self._curve(f"field-{name}", titles[name], _of_field(name), name, **small) for name in fields]

    def by_error_type(self) -> list[Curve]:
        kinds = self.seen_error_types()
        small = self._small([_of_error_type(kind) for kind in kinds])
        return [
            self._curve(f"error-{kind}", str(names.ERROR_TYPES[kind]), _of_error_type(kind), "", kind, **small)
            for kind in kinds
        ]

    def _small(self, measures: Sequence[Measure]) -> dict[str, Any]:
        """Small charts that stand together share one scale, which leaves out the empty lower part."""
        rates = (measure(tally, when) for measure, tally, when in product(measures, self.report.series, WHENS))
        lowest = min((rate.count / rate.total for rate in rates if rate.total), default=0)
        return {"floor": min(0.9, floor(lowest * 10) / 10), "height": SMALL_HEIGHT, "is_small": True}

    def _curve(
        self,
        id: str,
        title: str,
        measure: Measure,
        field: str = "",
        error_type: str = "",
        absent: Sequence[Rate] = (),
        **looks: Any,
    ) -> Curve:
        chart = None
        if len(self.report.periods) > 1:
            lines = {when: [measure(tally, when) for tally in self.report.series] for when in WHENS}
            about = {name: value for name, value in [("on_field", field), ("error_type", error_type)] if value}
            chart = self._chart(id, title, lines, absent, about, {"height": LARGE_HEIGHT} | looks)
        first, last = (measure(self.whole, when) for when in WHENS)
        return Curve(title, first, last, chart, field, error_type, str(names.ERROR_MEANINGS.get(error_type, "")))

    def _chart(
        self,
        id: str,
        title: str,
        lines: Mapping[When, Sequence[Rate]],
        absent: Sequence[Rate],
        about: Mapping[str, str],
        looks: Mapping[str, Any],
    ) -> Chart:
        """A point of a pass rate opens the documents that failed, and one of absence those without the field."""
        series = {self.whens[when]: rates for when, rates in lines.items()}
        shows: dict[str, str] = {self.whens[when]: when for when in lines}
        if absent:
            series[_("Absent")] = absent
            shows[_("Absent")] = "absent"
        ends = {name: f"&{urlencode({'show': show, **about})}" for name, show in shows.items()}
        of, failed_of = _("%(count)s of %(total)s"), _("%(count)s of %(total)s failed")

        def in_words(name: str, rate: Rate) -> str:
            if shows[name] == "absent":
                return of % {"count": rate.count, "total": rate.total}
            return failed_of % {"count": rate.total - rate.count, "total": rate.total}

        return charts.rates_over_time(
            id,
            title,
            self.report.periods,
            series,
            markers=self.markers,
            link=lambda name, period: self.links[period] + ends[name],
            row_link=self.links.__getitem__,
            in_words=in_words,
            **looks,
        )


def _of_field(name: str) -> Measure:
    return lambda tally, when: tally.field_passed(when, name)


def _of_error_type(kind: str) -> Measure:
    return lambda tally, when: tally.passed(when, kind)
