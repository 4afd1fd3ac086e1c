"""Plotly figures in the site's look. Show one with `{% include "parts/chart.html" with chart=... %}`.

A colour written as `var(--name)` is looked up in the stylesheet by the browser, so figures follow light and dark.
A point whose `customdata` is a path opens that page when it is clicked.
"""

from reservo_site.charts.chart import Chart
from reservo_site.charts.figures import SERIES_COLOURS, date_axis, figure, label, plain_figure
from reservo_site.charts.markers import mark
from reservo_site.charts.rate_lines import rates_over_time

__all__ = ["SERIES_COLOURS", "Chart", "date_axis", "figure", "label", "mark", "plain_figure", "rates_over_time"]
