"""The line chart of rates over time."""

from collections.abc import Callable, Mapping, Sequence
from datetime import date, datetime, time, timedelta
from functools import cache
from typing import Any

from django.utils.translation import gettext as _

from reservo_site.charts.chart import Chart
from reservo_site.charts.figures import DATE_TICKS, SERIES_COLOURS, date_axis, label, plain_figure
from reservo_site.charts.markers import dashed_lines, marker_layout
from reservo_site.core.rates import Rate

# Colour never stands alone.
SERIES_SYMBOLS = ["circle", "square", "diamond", "triangle-up", "x", "star", "triangle-down", "cross"]
SMALL_DATE_TICKS = 3
# With more points than this, the dots shrink.
MOST_DOTS, MOST_SMALL_DOTS = 100, 31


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
    days = [period.isoformat() for period in periods]
    of = _("%(count)s of %(total)s")

    def counts(name: str, rate: Rate) -> str:
        return of % {"count": rate.count, "total": rate.total}

    say = cache(in_words or counts)
    traces = []
    for index, (name, rates) in enumerate(series.items()):
        trace = _line(index, len(days), is_small)
        trace["name"] = label(name)
        trace["x"] = days
        trace["y"] = [rate.value for rate in rates]
        trace["text"] = [say(name, rate) for rate in rates]
        if link:
            trace["customdata"] = [link(name, period) for period in periods]
        traces.append(trace)
    result = plain_figure(traces, height=height, **_rates_layout(periods, markers, floor, is_small))
    rows = [list(row) for row in zip(days, *series.values(), strict=True)]
    links = [row_link(period) for period in periods] if row_link else []
    return Chart(id, title, result, [_("Period"), *series], rows, note, links)


def _rates_layout(
    periods: Sequence[date], markers: Sequence[tuple[date, str]], floor: float, is_small: bool
) -> dict[str, Any]:
    days = [period.isoformat() for period in periods]
    xaxis = date_axis(days, SMALL_DATE_TICKS if is_small else DATE_TICKS)
    shown = [*periods, *(day for day, _text in markers)]
    if shown:
        xaxis["range"] = _padded(shown)
    yaxis: dict[str, Any] = {
        "range": [floor - 0.05 * (1 - floor), 1 + 0.06 * (1 - floor)],
        "tickformat": ".0%",
        "showline": False,
        "ticksuffix": " ",
    }
    layout: dict[str, Any] = {"showlegend": not is_small, "xaxis": xaxis, "yaxis": yaxis}
    if not is_small:
        return layout | marker_layout(markers, shown)
    yaxis["tickvals"] = [floor, 1]
    return layout | {"shapes": dashed_lines(markers), "margin": {"t": 6, "r": 12, "b": 4}, "font": {"size": 11}}


def _line(index: int, points: int, is_small: bool) -> dict[str, Any]:
    """The look of a series. The second often lies on the first, so it is dashed and has open dots."""
    symbol = SERIES_SYMBOLS[index % len(SERIES_SYMBOLS)]
    size = _dot_size(points, is_small)
    dash = "solid"
    if index == 1:
        symbol, size, dash = f"{symbol}-open", size + 1, "3px,3px"
    return {
        "type": "scatter",
        "hovertemplate": "%{x|%Y-%m-%d}<br>%{fullData.name}: %{y:.0%}<br>%{text}<extra></extra>",
        "mode": "lines+markers",
        "connectgaps": False,
        "cliponaxis": False,
        "line": {"color": SERIES_COLOURS[index % len(SERIES_COLOURS)], "width": 1.5 if is_small else 2, "dash": dash},
        "marker": {"symbol": symbol, "size": size},
    }


def _dot_size(points: int, is_small: bool) -> int:
    if is_small:
        return 4 if points <= MOST_SMALL_DOTS else 2
    return 6 if points <= MOST_DOTS else 3


def _padded(days: Sequence[date]) -> list[str]:
    margin = max((max(days) - min(days)) * 0.04, timedelta(hours=12))
    ends = datetime.combine(min(days), time.min) - margin, datetime.combine(max(days), time.min) + margin
    return [end.isoformat(" ", "minutes") for end in ends]
