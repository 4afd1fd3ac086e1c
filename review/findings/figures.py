"""The report's Plotly charts."""

from collections.abc import Callable, Sequence
from datetime import date

from django.utils import timezone
from django.utils.translation import gettext as _
from plotly import graph_objects as go

from reservo_site import charts
from reservo_site.charts import Chart
from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent
from review.findings.core.contexts import PRODUCTION, TEST
from review.findings.models import Criterion
from review.findings.report import Report, Series

BARS = 10
LABEL_LENGTH = 32
HATCHES = ["", "/", ".", "\\", "x", "-", "|", "+"]


def title_of(pattern: str) -> str:
    return pattern or _("No pattern")


def shares(report: Report, link: Callable[[str], str]) -> Chart:
    top = [pattern for pattern in report.patterns if pattern.total.dismissed][:BARS]
    places, links = list(range(len(top))), [link(pattern.name) for pattern in top]
    split = {
        name: [Rate(each.contexts[name].dismissed, report.total.dismissed) for each in top] for name in report.contexts
    }
    bars = [
        go.Bar(
            name=charts.label(name),
            orientation="h",
            y=places,
            x=[rate.value for rate in rates],
            hovertext=[_("%(count)s of %(total)s") % {"count": rate.count, "total": rate.total} for rate in rates],
            hovertemplate="%{x:.0%} (%{hovertext})",
            customdata=links,
            marker=_fill(name, report.contexts),
        )
        for name, rates in split.items()
        if any(rate.count for rate in rates)
    ]
    names = [charts.label(_short(title_of(pattern.name))) for pattern in top]
    yaxis = {"tickvals": places, "ticktext": names, "autorange": "reversed", "showgrid": False, "ticksuffix": " "}
    figure = charts.figure(bars, barmode="stack", showlegend=True, xaxis={"tickformat": ".0%"}, yaxis=yaxis)
    figure.update_layout(legend_traceorder="normal", yaxis_ticklabelstandoff=6)
    for place, pattern in enumerate(top):
        share = pattern.share.value
        figure.add_annotation(x=share, y=place, text=percent(share), xanchor="left", xshift=2, showarrow=False)
    rows = [[title_of(each.name), each.share, *(rates[i] for rates in split.values())] for i, each in enumerate(top)]
    note = _("The top patterns by context. Click a bar for more.")
    return Chart("shares", _("Share of all dismissals"), figure, [_("Pattern"), _("All"), *split], rows, note, links)


def rates(series: Series, contexts: Sequence[str], markers: Sequence[tuple[date, str]]) -> Chart:
    lines = {name: [tally.dismissal_rate for tally in tallies] for name, tallies in series.contexts.items()}
    note = _("Out of decided findings, by the date they were reported.")
    chart = charts.rates_over_time("rates", _("Dismissal rate"), series.periods, lines, markers=markers, note=note)
    for trace, name in zip(chart.spec["data"], lines, strict=True):
        trace["line"]["color"] = charts.SERIES_COLOURS[_slot(name, contexts)]
    return chart


def volume(series: Series, contexts: Sequence[str], markers: Sequence[tuple[date, str]]) -> Chart:
    days = [period.isoformat() for period in series.periods]
    counts = {name: [tally.dismissed for tally in tallies] for name, tallies in series.contexts.items()}
    bars = [
        go.Bar(name=charts.label(name), x=days, y=each, marker=_fill(name, contexts)) for name, each in counts.items()
    ]
    figure = charts.figure(bars, barmode="stack", showlegend=True, xaxis=charts.date_axis(days))
    figure.update_layout(legend_traceorder="normal", yaxis_rangemode="nonnegative")
    if max(map(sum, zip(*counts.values(), strict=True)), default=0) < 6:
        figure.update_layout(yaxis_dtick=1)  # There is no half a finding.
    charts.mark(figure, markers)
    rows = [[day, *(each[index] for each in counts.values())] for index, day in enumerate(days)]
    note = _("A criterion that works leaves fewer findings to dismiss.")
    return Chart("volume", _("Dismissed findings"), figure, [_("Period"), *counts], rows, note)


def markers(versions: Sequence[Criterion], series: Series, name: Callable[[Criterion], str]) -> list[tuple[date, str]]:
    dated = [(timezone.localdate(version.published_at), name(version)) for version in versions]
    return [(day, text) for day, text in dated if series.periods and day >= series.periods[0]]


def _short(name: str) -> str:
    return name if len(name) <= LABEL_LENGTH else f"{name[: LABEL_LENGTH - 1]}…"


def _slot(context: str, contexts: Sequence[str]) -> int:
    """A context keeps its colour from chart to chart."""
    order = list(dict.fromkeys([TEST, PRODUCTION, *sorted(contexts), context]))
    return order.index(context) % len(charts.SERIES_COLOURS)


def _fill(context: str, contexts: Sequence[str]) -> dict[str, object]:
    slot = _slot(context, contexts)
    hatch = {"shape": HATCHES[slot], "fillmode": "overlay", "fgcolor": "var(--surface)", "size": 6, "solidity": 0.15}
    return {"color": charts.SERIES_COLOURS[slot], "pattern": hatch, "line": {"width": 0}}
