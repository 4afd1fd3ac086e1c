"""The table in memory always counts what the database holds."""

from datetime import UTC, date, datetime, timedelta

import pytest

from review.metrics import counting, run_table
from review.metrics.selection import Selection, midnight
from review.models import Run
from tests.support.documents import add_case

SELECTIONS = [
    Selection(),
    Selection(reruns=True),
    Selection(type="contract"),
    Selection(engine="claude", reruns=True),
    Selection(model="small", reruns=True),
    Selection(since=date(2026, 3, 4), until=date(2026, 3, 9), reruns=True),
]


@pytest.fixture
def add_run(prepared, monkeypatch):
    monkeypatch.setattr(run_table, "BLOCK", 4)
    monkeypatch.setattr(run_table, "_blocks", [])
    first = add_case("factura-correcta").runs.values().get()
    Run.objects.all().delete()

    def add(number):
        changes = {
            "id": number,
            "is_first": number == 1,
            "engine": ("local", "claude")[number % 2],
            "model": ("small", "large", "local")[number % 3],
            "outcome": "failed" if number % 5 == 0 else "approved",
            "trigger": "replay" if number == 7 else "rerun",
            "finished_at": datetime(2026, 3, number, 23, 59, tzinfo=UTC),
        }
        Run.objects.create(**first | changes)

    return add


def assert_agrees():
    table = run_table.current()
    for selection in SELECTIONS:
        assert table.among_rated(selection).sum() == selection.runs().count(), selection
        assert counting.usage(selection).runs == selection.all_runs().count(), selection


def test_it_follows_new_deleted_and_late_runs(add_run):
    for number in (1, 2, 4, 5, 6, 7, 8, 9, 10):
        add_run(number)
        assert_agrees()
    add_run(3)
    assert_agrees()
    for number in (5, 10, 9, 8):
        Run.objects.filter(pk=number).delete()
        assert_agrees()


def test_complete_blocks_are_read_once(add_run, django_assert_num_queries):
    for number in range(1, 20):
        add_run(number)
    run_table.current()
    with django_assert_num_queries(4), run_table.held_still():
        assert run_table.current() is run_table.current()


@pytest.mark.parametrize("zone", ["UTC", "Europe/Madrid", "Asia/Kathmandu", "America/St_Johns"])
def test_a_run_counts_on_the_sites_day_up_to_its_last_moment(add_run, settings, zone):
    settings.TIME_ZONE = zone
    start = midnight(date(2026, 3, 30))
    for number, moment in enumerate([start - timedelta(microseconds=1), start], 1):
        add_run(number)
        Run.objects.filter(pk=number).update(finished_at=moment)

    assert counting.days_with_runs(Selection(reruns=True)) == [date(2026, 3, 29), date(2026, 3, 30)]
