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
from math import ceil, inf
from typing import Any

from babel.dates import format_skeleton
from django.utils.html import conditional_escape
from django.utils.safestring import SafeString, mark_safe
from django.utils.translation import get_language, to_locale
from django.utils.translation import gettext as _
from plotly import graph_objects as go

from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent, with_count

SERIES_COLOURS = [f"var(--series-{number})" for number in range(1, 9)]
# Colour never stands alone.
SERIES_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down", "cross"]
DATE_TICKS = 4
# Markers' labels are laid out for a phone, in pixels, so that they overprint on no screen.
NARROWEST_PLOT, LETTER_WIDTH, ROW_HEIGHT = 260, 7, 16
LABEL_ROWS = 2
LONGEST_LABEL = 18
MOST_DOTS, MOST_SMALL_DOTS = 100, 31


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
        "hoverlabel": {"bgcolor": "var(--surface)", "bordercolor": "var(--control)", "font": {"color": "var(--text)"}},
        "dragmode": False,
    }


def date_axis(days: Sequence[str], ticks: int = DATE_TICKS) -> dict[str, Any]:
    axis = {"type": "date", "showgrid": False, "tickformat": "%Y-%m-%d", "tickangle": 0}
    # Left to itself, Plotly counts the hours between a few days, and slants many dates into the legend.
    chosen = list(days[:: ceil(len(days) / ticks) or 1])
    dates = [date.fromisoformat(day) for day in chosen]
    is_long = bool(dates) and dates[-1] - dates[0] > timedelta(days=200)
    locale = to_locale(get_language() or "en")
    texts = [format_skeleton("yMMM" if is_long else "MMMd", day, locale=locale) for day in dates]
    return axis | {"tickvals": chosen, "ticktext": texts}


def mark(result: go.Figure, markers: Sequence[tuple[date, str]]) -> None:
    """A dashed line at each day."""
    result.update_layout(**_marks(markers, [day for day, _text in markers]))


@dataclass
class _Label:
    """Over a marker. `place` is in pixels from the left, on the narrowest plot."""

    day: date
    place: float
    names: list[str]
    row: int = 0

    @property
    def text(self) -> str:
        name = self.names[-1]
        name = name if len(name) <= LONGEST_LABEL else f"{name[: LONGEST_LABEL - 5]}…{name[-4:]}"
        return f"{name} +{len(self.names) - 1}" if len(self.names) > 1 else name

    @property
    def width(self) -> float:
        """With room for a " +9" that it may still get."""
        return (min(len(self.names[-1]), LONGEST_LABEL) + 4) * LETTER_WIDTH

    @property
    def anchor(self) -> str:
        if self.place + self.width / 2 > NARROWEST_PLOT:
            return "right"
        return "left" if self.place < self.width / 2 else "center"

    @property
    def left(self) -> float:
        return self.place - self.width * {"left": 0, "center": 0.5, "right": 1}[self.anchor]


def _labels(markers: Sequence[tuple[date, str]], days: Sequence[date]) -> list[_Label]:
    """The latest first. Each takes the lowest row in which it would not overprint on a phone. Where there is none, or
    on the same day, it joins the label after it."""
    first, span = min(days), (max(days) - min(days)).days
    labels: list[_Label] = []
    free_up_to = [inf] * LABEL_ROWS
    for day, name in sorted(markers, key=lambda marker: marker[0])[::-1]:
        new = _Label(day, NARROWEST_PLOT * ((day - first).days / span if span else 0.5), [name])
        rows = [row for row, end in enumerate(free_up_to) if new.left + new.width <= end]
        if labels and (not rows or labels[-1].day == day):
            labels[-1].names.insert(0, name)
        else:
            new.row, free_up_to[rows[0]] = rows[0], new.left
            labels.append(new)
    return labels


def _marks(markers: Sequence[tuple[date, str]], days: Sequence[date]) -> dict[str, Any]:
    """`days` are all that the axis shows."""
    if not markers:
        return {}
    labels = _labels(markers, days)
    above = {"y": 1, "yref": "paper", "yanchor": "bottom", "showarrow": False}
    annotations = [
        above
        | {"x": each.day.isoformat(), "xanchor": each.anchor, "yshift": each.row * ROW_HEIGHT}
        | {"text": label(each.text), "hovertext": label(", ".join(each.names))}
        for each in labels[::-1]
    ]
    margin = {"t": 24 + ROW_HEIGHT * max(each.row for each in labels)}
    return {"shapes": _dashes(markers), "annotations": annotations, "margin": margin}


def _dashes(markers: Sequence[tuple[date, str]]) -> list[dict[str, Any]]:
    line = {"type": "line", "y0": 0, "y1": 1, "yref": "paper", "layer": "below"}
    line |= {"line": {"color": "var(--control)", "width": 1, "dash": "3px,3px"}}
    return [line | {"x0": x, "x1": x} for x in sorted({day.isoformat() for day, _text in markers})]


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
    in_words: Callable[[str, Rate], str] | None = None,
    note: str = "",
    floor: float = 0,
    height: int = 300,
    is_small: bool = False,
) -> Chart:
    """A line for each series, with a gap where a period has no total, and a dashed line at each marker.

    `in_words` says a series' counts under the pointer. A small chart has no legend and no labels for its markers.
    """
    days, of = [period.isoformat() for period in periods], _("%(count)s of %(total)s")
    say = cache(in_words or (lambda name, rate: of % {"count": rate.count, "total": rate.total}))
    traces = [
        _line(index, len(days), is_small)
        | {"name": label(name), "x": days, "y": [rate.value for rate in rates]}
        | {"text": [say(name, rate) for rate in rates]}
        | ({"customdata": [link(name, period) for period in periods]} if link else {})
        for index, (name, rates) in enumerate(series.items())
    ]
    shown = [*periods, *(day for day, _text in markers)]
    xaxis = date_axis(days, 3 if is_small else DATE_TICKS) | ({"range": _padded(shown)} if shown else {})
    yaxis: dict[str, Any] = {"range": [floor - 0.05 * (1 - floor), 1 + 0.06 * (1 - floor)], "tickformat": ".0%"}
    yaxis |= {"showline": False, "ticksuffix": " "}
    if is_small:
        more = {"shapes": _dashes(markers), "margin": {"t": 6, "r": 12, "b": 4}, "font": {"size": 11}}
        yaxis |= {"tickvals": [floor, 1]}
    else:
        more = _marks(markers, shown)
    result = plain_figure(traces, height=height, showlegend=not is_small, xaxis=xaxis, yaxis=yaxis, **more)
    rows = [[day, *(rates[index] for rates in series.values())] for index, day in enumerate(days)]
    links = [row_link(period) for period in periods] if row_link else []
    return Chart(id, title, result, [_("Period"), *series], rows, note, links)


def _line(index: int, points: int, is_small: bool) -> dict[str, Any]:
    """The second series often lies on the first, which then shows through it."""
    symbol = SERIES_SYMBOLS[index % len(SERIES_SYMBOLS)]
    size = (4 if points <= MOST_SMALL_DOTS else 2) if is_small else (6 if points <= MOST_DOTS else 3)
    dash, marker = ("3px,3px", {"symbol": f"{symbol}-open", "size": size + 1}) if index == 1 else ("solid", {})
    return {
        "type": "scatter",
        "hovertemplate": "%{x|%Y-%m-%d}<br>%{fullData.name}: %{y:.0%}<br>%{text}<extra></extra>",
        "mode": "lines+markers",
        "connectgaps": False,
        "cliponaxis": False,
        "line": {"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "width": 1.5 if is_small else 2, "dash": dash},
        "marker": {"symbol": symbol, "size": size} | marker,
    }
