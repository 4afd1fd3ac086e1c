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


def shares(report: Report, link: Callable[[str], str]) -> Chart:
    """A stacked bar for each of the most dismissed patterns. `link` gives the address of a pattern's page."""
    top = [pattern for pattern in report.patterns if pattern.total.dismissed][:BARS]
    links = [link(pattern.name) for pattern in top]
    split = {}
    bars = []
    for context in report.contexts:
        rates = [Rate(pattern.contexts[context].dismissed, report.total.dismissed) for pattern in top]
        split[context] = rates
        if any(rate.count for rate in rates):
            bars.append(_share_bars(context, report.contexts, rates, links))

    yaxis = {
        "tickvals": list(range(len(top))),
        "ticktext": [charts.label(_short(pattern.title)) for pattern in top],
        "autorange": "reversed",
        "showgrid": False,
        "ticksuffix": " ",
    }
    figure = charts.figure(bars, barmode="stack", showlegend=True, xaxis={"tickformat": ".0%"}, yaxis=yaxis)
    figure.update_layout(legend_traceorder="normal", yaxis_ticklabelstandoff=6)
    rows = []
    for place, pattern in enumerate(top):
        share = pattern.share.value
        figure.add_annotation(x=share, y=place, text=percent(share), xanchor="left", xshift=2, showarrow=False)
        rows.append([pattern.title, pattern.share, *(rates[place] for rates in split.values())])
    note = _("The top patterns by context. Click a bar for more.")
    return Chart("shares", _("Share of all dismissals"), figure, [_("Pattern"), _("All"), *split], rows, note, links)


def _share_bars(context: str, contexts: Sequence[str], rates: list[Rate], links: list[str]) -> go.Bar:
    """One context's part of each pattern's bar."""
    return go.Bar(
        name=charts.label(context),
        orientation="h",
        y=list(range(len(rates))),
        x=[rate.value for rate in rates],
        hovertext=[_("%(count)s of %(total)s") % {"count": rate.count, "total": rate.total} for rate in rates],
        hovertemplate="%{x:.0%} (%{hovertext})",
        customdata=links,
        marker=_fill(context, contexts),
    )


def rates(series: Series, contexts: Sequence[str], markers: Sequence[tuple[date, str]]) -> Chart:
    lines = {name: [tally.dismissal_rate for tally in tallies] for name, tallies in series.contexts.items()}
    note = _("Out of decided findings, by the date they were reported.")
    chart = charts.rates_over_time("rates", _("Dismissal rate"), series.periods, lines, markers=markers, note=note)
    for trace, name in zip(chart.spec["data"], lines, strict=True):
        trace["line"]["color"] = charts.SERIES_COLOURS[_slot(name, contexts)]
    return chart


def volume(series: Series, contexts: Sequence[str], markers: Sequence[tuple[date, str]]) -> Chart:
    days = [period.isoformat() for period in series.periods]
    counts = {}
    bars = []
    for name, tallies in series.contexts.items():
        counts[name] = [tally.dismissed for tally in tallies]
        bars.append(go.Bar(name=charts.label(name), x=days, y=counts[name], marker=_fill(name, contexts)))
    figure = charts.figure(bars, barmode="stack", showlegend=True, xaxis=charts.date_axis(days))
    figure.update_layout(legend_traceorder="normal", yaxis_rangemode="nonnegative")
    tallest = max(map(sum, zip(*counts.values(), strict=True)), default=0)
    if tallest < 6:
        figure.update_layout(yaxis_dtick=1)  # There is no half a finding.
    charts.mark(figure, markers)
    rows = [list(row) for row in zip(days, *counts.values(), strict=True)]
    note = _("A criterion that works leaves fewer findings to dismiss.")
    return Chart("volume", _("Dismissed findings"), figure, [_("Period"), *counts], rows, note)


def markers(versions: Sequence[Criterion], series: Series, name: Callable[[Criterion], str]) -> list[tuple[date, str]]:
    """The date and the label of each version that was published since the series began."""
    if not series.periods:
        return []
    dated = [(timezone.localdate(version.published_at), name(version)) for version in versions]
    return [(day, text) for day, text in dated if day >= series.periods[0]]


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
