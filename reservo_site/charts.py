"""Plotly figures in the site's look. Show one with `{% include "parts/chart.html" with chart=... %}`.

A colour written as `var(--name)` is looked up in the stylesheet by the browser, so figures follow light and dark.
A point whose `customdata` is a path opens that page when it is clicked.
"""

import html
import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, datetime, time, timedelta
from functools import cache
from math import ceil
from typing import Any

from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import gettext as _
from plotly import graph_objects as go

from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent, with_count

SERIES_COLOURS = [f"var(--series-{number})" for number in range(1, 9)]
# Colour never stands alone.
SERIES_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down", "cross"]
DATE_TICKS = 4
# Markers closer than this share of the axis have one label, so that they do not overprint.
CLOSE_MARKERS = 0.2
NAMES_A_MARKER = 2
MOST_DOTS = 100


@dataclass(frozen=True)
class Chart:
    """A figure, and the same numbers as a table. A cell is text, a number or a Rate."""

    id: str
    title: str
    figure: go.Figure | dict[str, Any]
    columns: Sequence[str]
    rows: Sequence[Sequence[object]]
    note: str = ""
    links: Sequence[str] = field(default=())  # where each row leads, if anywhere

    @property
    def spec(self) -> dict[str, Any]:
        spec: dict[str, Any] = self.figure if isinstance(self.figure, dict) else json.loads(self.figure.to_json())
        return spec

    @property
    def spec_json(self) -> SafeString:
        """Only "<" can end a script element or open a comment in it. `json_script` is slow on thousands of links."""
        return mark_safe(json.dumps(self.spec, separators=(",", ":")).replace("<", "\\u003C"))

    @property
    def table_body(self) -> SafeString:
        """Written here because a template takes longer for a year of days than the rest of its page."""
        of = html.escape(_("%(count)s of %(total)s"))

        @cache
        def shown(cell: object) -> str:
            if isinstance(cell, Rate) and cell.total:
                counts = of % {"count": cell.count, "total": cell.total}
                return f'<td class="number">{percent(cell.value)} <span class="muted">({counts})</span></td>'
            return f'<td class="number">{conditional_escape(str(with_count(cell)))}</td>'

        lines = []
        for link, (name, *cells) in zip(self.links or [""] * len(self.rows), self.rows, strict=True):
            heading = html.escape(str(name))
            heading = f'<a href="{html.escape(link)}">{heading}</a>' if link else heading
            lines.append(f'<tr><th scope="row">{heading}</th>{"".join(map(shown, cells))}</tr>')
        return mark_safe("\n".join(lines))


def label(text: str) -> str:
    """Users' text, safe from the markup and the `%{...}` templates that Plotly reads in labels."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def figure(traces: Sequence[Any] = (), *, height: int = 300, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), _layout(height)).update_layout(**layout)


def plain_figure(traces: Sequence[Mapping[str, Any]], *, height: int = 300, **layout: Any) -> dict[str, Any]:
    """In Plotly's JSON form. It skips the slow copying and validation of a `go.Figure`, so a test should make one."""
    base = _layout(height)
    merged = {name: base[name] | value if name in base else value for name, value in layout.items()}
    return {"data": list(traces), "layout": base | merged}


def _layout(height: int) -> dict[str, Any]:
    axis = {"gridcolor": "var(--border)", "linecolor": "var(--border)", "zeroline": False, "automargin": True}
    return {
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


def date_axis(days: Sequence[str]) -> dict[str, Any]:
    axis = {"type": "date", "showgrid": False, "tickformat": "%Y-%m-%d", "tickangle": 0}
    # Left to itself, Plotly counts the hours between a few days, and slants many dates into the legend.
    return axis | {"tickvals": list(days[:: ceil(len(days) / DATE_TICKS) or 1])}


def mark(result: go.Figure, markers: Sequence[tuple[date, str]]) -> None:
    """A dashed line at each day."""
    result.update_layout(**_marks(markers, [day for day, _text in markers]))


def _marks(markers: Sequence[tuple[date, str]], days: Sequence[date]) -> dict[str, Any]:
    """`days` are all that the axis shows."""
    if not markers:
        return {}
    first, span = min(days), max(days) - min(days)
    texts: dict[date, list[str]] = {}
    latest = None
    for day, text in sorted(markers, key=lambda marker: marker[0])[::-1]:
        latest = latest if latest and latest - day <= span * CLOSE_MARKERS else day
        texts.setdefault(latest, []).insert(0, label(text))
    line = {"type": "line", "y0": 0, "y1": 1, "yref": "paper"}
    line |= {"line": {"color": "var(--muted)", "width": 1, "dash": "dash"}}
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    annotations = []
    for day, names in sorted(texts.items()):
        text = ", ".join(["…"] * (len(names) > NAMES_A_MARKER) + names[-NAMES_A_MARKER:])
        side = "right" if day - first > span * 0.9 else "left" if day - first < span * 0.1 else "center"
        annotations.append(above | {"x": day.isoformat(), "text": text, "xanchor": side, "hovertext": ", ".join(names)})
    lines = sorted({day.isoformat() for day, _text in markers})
    return {"shapes": [line | {"x0": x, "x1": x} for x in lines], "annotations": annotations}


def _padded(days: Sequence[date]) -> list[str]:
    margin = max((max(days) - min(days)) * 0.04, timedelta(hours=12))
    ends = datetime.combine(min(days), time.min) - margin, datetime.combine(max(days), time.min) + margin
    return [end.isoformat(" ", "minutes") for end in ends]


def rates_over_time(
    id: str,
    title: str,
    periods: Sequence[date],
    series: Mapping[str, Sequence[Rate]],
    *,
    markers: Sequence[tuple[date, str]] = (),
    link: Callable[[str, date], str] | None = None,
    row_link: Callable[[date], str] | None = None,
    note: str = "",
    floor: float = 0,
) -> Chart:
    """A line for each series, with a gap where a period has no total, and a dashed line at each marker."""
    days, of = [period.isoformat() for period in periods], _("%(count)s of %(total)s")
    traces = [
        _line(index, len(days))
        | {"name": label(name), "x": days, "y": [rate.value for rate in rates]}
        | {"text": [of % {"count": rate.count, "total": rate.total} for rate in rates]}
        | ({"customdata": [link(name, period) for period in periods]} if link else {})
        for index, (name, rates) in enumerate(series.items())
    ]
    shown = [*periods, *(day for day, _text in markers)]
    xaxis = date_axis(days) | ({"range": _padded(shown)} if shown else {})
    yaxis = {"range": [floor - 0.03 * (1 - floor), 1 + 0.05 * (1 - floor)], "tickformat": ".0%"}
    result = plain_figure(traces, showlegend=True, xaxis=xaxis, yaxis=yaxis, **_marks(markers, shown))
    rows = [[day, *(rates[index] for rates in series.values())] for index, day in enumerate(days)]
    links = [row_link(period) for period in periods] if row_link else []
    return Chart(id, title, result, [_("Period"), *series], rows, note, links)


def _line(index: int, points: int) -> dict[str, Any]:
    """The second series often lies on the first, which then shows through it."""
    symbol = SERIES_SYMBOLS[index % len(SERIES_SYMBOLS)]
    size = 7 if points <= MOST_DOTS else 3
    dash, marker = ("dot", {"symbol": f"{symbol}-open", "size": size + 2}) if index == 1 else ("solid", {})
    return {
        "type": "scatter",
        "hovertemplate": "%{x|%Y-%m-%d}: %{y:.0%} (%{text})",
        "mode": "lines+markers",
        "connectgaps": False,
        "cliponaxis": False,
        "line": {"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "width": 2, "dash": dash},
        "marker": {"symbol": symbol, "size": size} | marker,
    }
