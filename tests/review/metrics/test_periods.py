from datetime import UTC, date, datetime

import pytest

from reservo_site import clock
from reservo_site.core import periods
from review.metrics import report
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.models import Run
from review.services import gate
from tests.support.documents import add_case


@pytest.fixture
def runs(prepared):
    for name, year in {"factura-correcta": 1970, "retencion": 2026, "sin-numero": 2900}.items():
        Run.objects.filter(document=add_case(name)).update(finished_at=datetime(year, 1, 5, 12, tzinfo=UTC))


def test_a_run_with_a_wild_date_adds_one_period(runs, admin, client_for):
    found = Report(Selection(), "day")
    assert found.periods == [date(1970, 1, 5), date(2026, 1, 5), date(2900, 1, 5)]
    assert [tally.runs for tally in found.series] == [1, 1, 1]
    assert "too many periods" in client_for(admin).get("/metrics/?by=day").text


def test_runs_before_the_periods_shown_count_only_in_the_totals(runs, monkeypatch):
    monkeypatch.setattr(report, "MOST_PERIODS", 2)
    found = Report(Selection(), "month")
    assert ([tally.runs for tally in found.series], found.whole.runs) == ([1, 1], 3)


@pytest.mark.parametrize("by", periods.PERIODS)
def test_periods_are_counted_as_they_are_listed(by):
    first, last = date(2024, 12, 29), date(2026, 3, 2)
    assert periods.count(first, last, by) == len(periods.between(first, last, by))


def test_a_spot_check_counts_on_its_own_day(reviewer, configure):
    configure(spot_check_share=1)
    with clock.at(datetime(2026, 3, 1, tzinfo=UTC)):
        document = add_case("factura-correcta")
    with clock.at(datetime(2026, 3, 9, tzinfo=UTC)):
        gate.approve(document.pk, reviewer)
    assert Report(Selection(since=date(2026, 3, 9))).wrong_approvals.total == 1
