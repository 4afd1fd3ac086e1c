"""Plotly figures in the site's look. Show one with `{% include "parts/chart.html" with chart=... %}`.

A colour written as `var(--name)` is looked up in the stylesheet by the browser, so figures follow light and dark.
A point whose `customdata` is a path opens that page when it is clicked.
"""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from math import ceil
from typing import Any

from django.utils.translation import gettext as _
from plotly import graph_objects as go

from reservo_site.core.rates import Rate

SERIES_COLOURS = [f"var(--series-{number})" for number in range(1, 9)]
# Colour never stands alone.
SERIES_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down", "cross"]
DATE_TICKS = 5


@dataclass(frozen=True)
class Chart:
    """A figure, and the same numbers as a table. A cell is text, a number or a Rate."""

    id: str
    title: str
    figure: go.Figure
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    links: Sequence[str] = field(default=())  # where each row leads, if anywhere

    @property
    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = json.loads(self.figure.to_json())
        return spec

    @property
    def linked_rows(self) -> list[tuple[str, Sequence[object]]]:
        return list(zip(self.links or [""] * len(self.rows), self.rows, strict=True))


def label(text: str) -> str:
    """Users' text, safe from the markup and the `%{...}` templates that Plotly reads in labels."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def figure(traces: Sequence[Any] = (), *, height: int = 300, **layout: Any) -> go.Figure:
    axis = {"gridcolor": "var(--border)", "linecolor": "var(--border)", "zeroline": False, "automargin": True}
    base = {
        "template": {},
        "height": height,
        "margin": {"l": 8, "r": 16, "t": 24, "b": 8},
        "paper_bgcolor": "rgba(0,0,0,0)",
        "plot_bgcolor": "rgba(0,0,0,0)",
        "font": {"family": "system-ui, sans-serif", "size": 12, "color": "var(--muted)"},
        "xaxis": axis,
        "yaxis": axis,
        "legend": {"orientation": "h", "y": -0.15, "yanchor": "top"},
        "dragmode": False,
    }
    return go.Figure(list(traces), base).update_layout(**layout)


def date_axis(days: Sequence[str]) -> dict[str, Any]:
    axis = {"type": "date", "showgrid": False, "tickformat": "%Y-%m-%d", "tickangle": 0}
    # Left to itself, Plotly counts the hours between a few days, and slants many dates into the legend.
    return axis | {"tickvals": list(days[:: ceil(len(days) / DATE_TICKS) or 1])}


def mark(result: go.Figure, markers: Sequence[tuple[date, str]]) -> None:
    """A dashed line at each day. Markers of one day share a label, so that they do not overprint."""
    texts: dict[str, list[str]] = {}
    for day, text in markers:
        texts.setdefault(day.isoformat(), []).append(label(text))
    line = {"color": "var(--muted)", "width": 1, "dash": "dash"}
    for x, names in texts.items():
        result.add_shape(type="line", x0=x, x1=x, y0=0, y1=1, yref="paper", line=line)
        result.add_annotation(x=x, y=1, yref="paper", yanchor="bottom", text=", ".join(names), showarrow=False)


def rates_over_time(
    id: str,
    title: str,
    periods: Sequence[date],
    series: Mapping[str, Sequence[Rate]],
    *,
    markers: Sequence[tuple[date, str]] = (),
    link: Callable[[str, date], str] | None = None,
    note: str = "",
) -> Chart:
    """A line for each series, with a gap where a period has no total, and a dashed line at each marker."""
    days = [period.isoformat() for period in periods]
    traces = [
        go.Scatter(
            name=label(name),
            x=days,
            y=[rate.value for rate in rates],
            text=[_("%(count)s of %(total)s") % {"count": rate.count, "total": rate.total} for rate in rates],
            customdata=[link(name, period) for period in periods] if link else None,
            hovertemplate="%{x|%Y-%m-%d}: %{y:.0%} (%{text})",
            mode="lines+markers",
            connectgaps=False,
            cliponaxis=False,
            line={"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "width": 2},
            marker={"symbol": SERIES_SYMBOLS[index % len(SERIES_SYMBOLS)], "size": 7},
        )
        for index, (name, rates) in enumerate(series.items())
    ]
    result = figure(traces, showlegend=True, xaxis=date_axis(days), yaxis={"range": [-0.03, 1.05], "tickformat": ".0%"})
    mark(result, markers)
    rows = [[day, *(rates[index] for rates in series.values())] for index, day in enumerate(days)]
    return Chart(id, title, result, [_("Period"), *series], rows, note)
