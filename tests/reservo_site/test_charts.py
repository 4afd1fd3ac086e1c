import json
from datetime import date

import pytest
from django.template.loader import render_to_string

from reservo_site import charts
from reservo_site.core.periods import between
from reservo_site.core.rates import Rate
from reservo_site.templatetags.site import percent


def test_a_period_without_a_total_is_a_gap():
    days = between(date(2026, 3, 1), date(2026, 3, 3), "day")
    chart = charts.rates_over_time("c", "Passed", days, {"All": [Rate(1, 2), Rate(0, 0), Rate(0, 4)]})
    assert chart.spec["data"][0]["y"] == [0.5, None, 0]


def test_users_text_stays_text():
    name = "</script><b>x</b>"
    day = date(2026, 3, 1)
    chart = charts.rates_over_time("c", "Passed", [day], {name: [Rate(1, 2)]}, markers=[(day, name)])
    assert chart.spec["data"][0]["name"] == "&lt;/script&gt;&lt;b&gt;x&lt;/b&gt;"
    assert "<b>" not in render_to_string("parts/chart.html", {"chart": chart})


def test_weeks_start_on_monday_and_months_on_the_first():
    assert between(date(2026, 12, 25), date(2027, 1, 3), "week") == [date(2026, 12, 21), date(2026, 12, 28)]
    assert between(date(2026, 12, 31), date(2027, 1, 3), "month") == [date(2026, 12, 1), date(2027, 1, 1)]


def test_the_wilson_interval():
    assert Rate(8, 10).interval == pytest.approx((0.4902, 0.9433), abs=1e-4)
    assert Rate(0, 0).interval is None


@pytest.mark.parametrize(("share", "shown"), [(None, "–"), (0, "0%"), (0.0001, "0.1%"), (0.9999, "99.9%"), (1, "100%")])
def test_rounding_never_claims_all_or_none(share, shown):
    assert percent(share) == shown


def test_nothing_in_a_figure_can_end_its_script():
    day, link = date(2026, 3, 1), "/?a=</script><!--&b=1"
    chart = charts.rates_over_time("c", "Passed", [day], {"All": [Rate(1, 2)]}, link=lambda name, period: link)
    assert "<" not in chart.spec_json
    assert json.loads(chart.spec_json)["data"][0]["customdata"] == [link]
