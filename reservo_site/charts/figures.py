"""What all figures share: colours, layout, safe labels and the axis of dates."""

import html
from collections.abc import Mapping, Sequence
from datetime import date, timedelta
from math import ceil
from typing import Any

from babel.dates import format_skeleton
from django.utils.translation import get_language, to_locale
from plotly import graph_objects as go

SERIES_COLOURS = [f"var(--series-{number})" for number in range(1, 9)]
DATE_TICKS = 4


def label(text: str) -> str:
    """Users' text, safe from the markup and the `%{...}` templates that Plotly reads in labels."""
    return html.escape(text, quote=False).replace("%{", "%&#123;")


def figure(traces: Sequence[Any] = (), *, height: int = 300, **layout: Any) -> go.Figure:
    return go.Figure(list(traces), _layout(height)).update_layout(**layout)


def plain_figure(traces: Sequence[Mapping[str, Any]], *, height: int = 300, **layout: Any) -> dict[str, Any]:
    """In Plotly's JSON form. It skips the slow copying and validation of a `go.Figure`, so a test should make one."""
    merged = _layout(height)
    for name, value in layout.items():
        merged[name] = merged[name] | value if name in merged else value
    return {"data": list(traces), "layout": merged}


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
    step = max(1, ceil(len(days) / ticks))
    chosen = list(days[::step])
    dates = [date.fromisoformat(day) for day in chosen]
    is_long = bool(dates) and dates[-1] - dates[0] > timedelta(days=200)
    locale = to_locale(get_language() or "en")
    texts = [format_skeleton("yMMM" if is_long else "MMMd", day, locale=locale) for day in dates]
    return axis | {"tickvals": chosen, "ticktext": texts}
