"""The page's charts. Every point, bar and cell leads to the documents that it counts."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from datetime import date
from math import floor
from urllib.parse import urlencode

from django.utils.translation import gettext as _

from reservo_site import charts
from reservo_site.charts import Chart
from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent
from review.extraction.errors import FIXABLE, ErrorType
from review.metrics import counting, drill, names
from review.metrics.report import Report
from review.metrics.selection import day_of
from review.metrics.tallies import STAGES, WHENS, When

MOST_LINES = 5
MOST_ROWS = 12
ROW_HEIGHT = 34
STAGE_COLOURS = ["var(--series-1)", "var(--series-2)", "var(--series-3)", "var(--series-8)"]
# A series' rates, and the parameters that lead to the documents behind them.
Line = tuple[Sequence[Rate], Mapping[str, str]]


class Figures:
    def __init__(self, report: Report) -> None:
        self.report, self.whole, self.selection = report, report.whole, report.selection
        self.markers = [(day_of(version.published_at), str(version)) for version in report.published]
        self.links = {period: self._link(period) for period in report.periods}

    def _link(self, period: date) -> str:
        since, until = self.report.days_of(period)
        return drill.link(replace(self.selection, since=since, until=until))

    def overall(self) -> Chart:
        lines: dict[str, Line] = {
            str(names.WHENS[when]): ([t.passed(when) for t in self.report.series], {}) for when in WHENS
        }
        return self._over_time(
            "overall", _("Pass rate"), lines, _("The space between the lines is what retries rescue.")
        )

    def one_field(self, name: str) -> Chart:
        lines: dict[str, Line] = {
            str(names.WHENS[when]): (
                [tally.field_passed(when, name) for tally in self.report.series],
                {"show": when, "on_field": name},
            )
            for when in WHENS
        }
        absent = counting.absences_over_time(self.selection, self.report.types, self.report.periods, name)
        lines[_("Absent")] = absent, {"show": "absent", "on_field": name}
        note = _("A pass rate that rises together with absence may only mean that the engine has stopped answering.")
        return self._over_time("field", _("Pass rate and absence of %(name)s") % {"name": name}, lines, note)

    def by_field(self) -> list[Chart]:
        failing = self._failing_fields()
        titles = _("By field, first attempt"), _("By field, after retries")
        note = _("The fields that fail most often.") if len(failing) > MOST_LINES else _("The fields that have failed.")

        def line(when: When, name: str) -> Line:
            return [tally.field_passed(when, name) for tally in self.report.series], {"show": when, "on_field": name}

        return self._pair("fields", titles, {name: name for name in failing[:MOST_LINES]}, line, note)

    def by_error_type(self) -> list[Chart]:
        titles = _("By error type, first attempt"), _("By error type, after retries")
        kinds = {str(names.ERROR_TYPES[kind]): kind for kind in self._seen_error_types()}

        def line(when: When, kind: str) -> Line:
            return [tally.passed(when, kind) for tally in self.report.series], {"show": when, "error_type": kind}

        return self._pair("error-types", titles, kinds, line, _("Runs without an error of that type."))

    def funnel(self) -> Chart:
        links = {stage: drill.link(self.selection, stage) for stage in STAGES}
        bars = {str(names.STAGES[stage]): (self.whole.stage(stage), links[stage]) for stage in STAGES}
        note = _("What the loop did. A person's decision changes none of it.")
        return _bars("funnel", _("Where documents end up"), [_("Outcome"), _("Runs")], bars, STAGE_COLOURS, note, 300)

    def retries(self) -> Chart | None:
        rates = {kind: self.whole.fixed_by_retry(kind) for kind in ErrorType if kind in FIXABLE}
        bars = {
            str(names.ERROR_TYPES[kind]): (rate, drill.link(self.selection, "retried", error_type=kind))
            for kind, rate in rates.items()
            if rate.total
        }
        title, columns = _("How often a retry fixes an error"), [_("Error type"), _("Fixed")]
        note = _("Of the runs that were retried for it. Other error types are never retried.")
        return _bars("retries", title, columns, bars, STAGE_COLOURS[1], note, 60 + 50 * len(bars)) if bars else None

    def heat_map(self) -> Chart | None:
        fields = [name for name in self._failing_fields() if self.whole.behind_failures(name).count]
        kinds = [kind for kind in ErrorType if any(self.whole.field_failed_with(f, kind).count for f in fields)]
        if not fields:
            return None
        rates = [[self.whole.field_failed_with(name, kind) for kind in kinds] for name in fields]
        shown, headings = fields[:MOST_ROWS], [str(names.ERROR_TYPES[kind]) for kind in kinds]
        links = [[drill.link(self.selection, "first", name, kind) for kind in kinds] for name in shown]
        figure = charts.plain_figure(
            [_cells(rates[:MOST_ROWS]) | {"x": headings, "y": shown, "customdata": links}],
            height=50 + ROW_HEIGHT * len(shown),
            xaxis={"side": "top", "showgrid": False, "showline": False, "type": "category"},
            yaxis={"autorange": "reversed", "showgrid": False, "showline": False, "type": "category"},
        )
        rows = [[name, *row] for name, row in zip(fields, rates, strict=True)]
        note = _("First attempts that had this error in this field.")
        row_links = [drill.link(self.selection, "first", name) for name in fields]
        return Chart("heat-map", _("Errors by field and type"), figure, [_("Field"), *headings], rows, note, row_links)

    def _failing_fields(self) -> list[str]:
        def failures(name: str) -> list[int]:
            return [rate.total - rate.count for rate in (self.whole.field_passed(when, name) for when in WHENS)]

        return sorted((name for name in self.whole.fields if any(failures(name))), key=failures, reverse=True)

    def _seen_error_types(self) -> list[str]:
        seen = [kind for kind in ErrorType if any(self.whole.passed(w, kind).count < self.whole.runs for w in WHENS)]
        return sorted(seen, key=lambda kind: self.whole.passed("first", kind).count)

    def _pair(
        self, id: str, titles: Sequence[str], keys: Mapping[str, str], line: Callable[[When, str], Line], note: str
    ) -> list[Chart]:
        """The first attempt and the last, on one scale that leaves out the empty lower part."""
        sides = [{name: line(when, key) for name, key in keys.items()} for when in WHENS] if keys else []
        values = (rate.value for side in sides for rates, _params in side.values() for rate in rates)
        lowest = min(0.9, floor(min((value for value in values if value is not None), default=0) * 10) / 10)
        return [
            self._over_time(f"{id}-{when}", title, side, note, lowest)
            for when, title, side in zip(WHENS, titles, sides, strict=False)
        ]

    def _over_time(self, id: str, title: str, lines: Mapping[str, Line], note: str, lowest: float = 0) -> Chart:
        ends = {name: f"&{urlencode(params)}" if params else "" for name, (_rates, params) in lines.items()}
        return charts.rates_over_time(
            id,
            title,
            self.report.periods,
            {name: rates for name, (rates, _params) in lines.items()},
            markers=self.markers,
            link=lambda name, period: self.links[period] + ends[name],
            row_link=self.links.__getitem__,
            note=note,
            floor=lowest,
        )


def _in_words(rate: Rate) -> str:
    return f"{percent(rate.value)} ({_('%(count)s of %(total)s') % {'count': rate.count, 'total': rate.total}})"


def _cells(rates: Sequence[Sequence[Rate]]) -> dict[str, object]:
    return {
        "type": "heatmap",
        "z": [[rate.count for rate in row] for row in rates],
        "text": [[str(rate.count or "") for rate in row] for row in rates],
        "hovertext": [[_in_words(rate) for rate in row] for row in rates],
        "hovertemplate": "%{y} · %{x}: %{hovertext}<extra></extra>",
        "texttemplate": "%{text}",
        "textfont": {"color": "var(--text)", "size": 12},
        "colorscale": [[0, "var(--canvas)"], [1e-9, "var(--accent-soft)"], [1, "var(--heat)"]],
        "zmin": 0,
        "showscale": False,
        "xgap": 3,
        "ygap": 3,
    }


def _bars(
    id: str,
    title: str,
    columns: Sequence[str],
    bars: Mapping[str, tuple[Rate, str]],
    colours: str | Sequence[str],
    note: str,
    height: int,
) -> Chart:
    """Each bar lies on a track of 100%, which is also what takes a click on a short one."""
    rates, links = zip(*bars.values(), strict=True)
    shared = {"type": "bar", "orientation": "h", "y": list(bars), "customdata": links, "width": 0.55}
    track = shared | {"x": [1] * len(bars), "marker": {"color": "var(--sunken)"}, "hoverinfo": "none"}
    track |= {"text": [f" {_in_words(rate)}" for rate in rates], "textposition": "outside", "cliponaxis": False}
    bar = shared | {"x": [rate.value for rate in rates], "marker": {"color": colours}, "hoverinfo": "none"}
    figure = charts.plain_figure(
        [track | {"textfont": {"color": "var(--text)"}, "constraintext": "none"}, bar],
        height=height,
        barmode="overlay",
        showlegend=False,
        margin={"r": 40 + 6 * max(len(_in_words(rate)) for rate in rates), "t": 12},
        xaxis={"range": [0, 1], "visible": False},
        yaxis={"autorange": "reversed", "showgrid": False, "showline": False, "ticksuffix": "  "},
    )
    return Chart(id, title, figure, columns, [[name, rate] for name, (rate, _link) in bars.items()], note, links)
