"""Each expected figure was counted from the `ten` fixture, without the code under test."""

import secrets
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

import pytest

from reservo_site import clock
from reservo_site.core.claude import ClaudeUnavailable, Usage
from reservo_site.core.rates import Rate
from review.extraction.answers import Reply
from review.extraction.doctypes.schema import DocType
from review.metrics import fields, shapes
from review.metrics.diagnosis import diagnose
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.models import Run, Trigger
from review.services import gate
from review.services.pipeline import processing
from review.services.reviewing import decisions, editing
from review.services.tuning import doctypes
from tests.review.metrics.script import CLAIM, OK, PERCENT, UNUSABLE, reply
from tests.support.scripted import Scripted, answers


def measured(by="week", **selection):
    return shapes.to_json(Report(Selection(**selection), by))


def counts(rates):
    return (*rates["first_attempt_counts"], *rates["post_retry_counts"])


def hotspots(**selection):
    return [(spot["field"], spot["cause"], spot["share"]) for spot in measured(**selection)["hotspots"]]


def correct(document, user, **texts):
    editing.enter(document.pk, user, {name: editing.Typed(text) for name, text in texts.items()})
    gate.approve(document.pk, user)


def test_the_whole(ten):
    found = measured()
    assert (found["runs"], found["first_attempt_pass_rate"], found["post_retry_pass_rate"]) == (10, 0.3, 0.6)
    assert found["funnel"] == {"at_once": 3, "rescued": 3, "review": 3, "input": 1}
    assert found["first_attempt_interval"] == [0.1078, 0.6032]
    assert found["invented_values_caught"] == 1


def test_a_field_counts_the_usable_attempts_of_types_that_have_it(ten):
    found = measured()["by_field"]
    assert {name: counts(rates) for name, rates in found.items()} == {
        "amount": (6, 9, 7, 10),
        "limit": (7, 8, 8, 9),
        "rate": (6, 8, 9, 9),
    }
    assert found["rate"]["first_attempt_pass_rate"] == 0.75
    assert found["amount"]["first_attempt_errors"] == {"rule": 1, "ungrounded": 1, "absent": 1}
    assert [(found[name]["absent"]["count"], found[name]["absent"]["total"]) for name in found] == [
        (1, 10),
        (0, 9),
        (1, 9),
    ]


def test_an_unusable_last_attempt_is_left_out_of_the_fields(read):
    read(2, PERCENT, Reply(None, fault=UNUSABLE))
    found = measured()
    assert counts(found["by_field"]["rate"]) == (0, 1, 0, 0)
    assert found["by_field"]["rate"]["post_retry_pass_rate"] is None
    assert found["by_error_type"]["format"]["fixed_by_retry"] == {"rate": 0, "count": 0, "total": 1}


def test_error_types_and_what_a_retry_fixes(ten):
    found = measured()["by_error_type"]
    assert {
        name: (*counts(rates)[::2], rates["fixed_by_retry"]["count"], rates["fixed_by_retry"]["total"])
        for name, rates in found.items()
    } == {
        "format": (8, 10, 2, 2),
        "structure": (9, 10, 1, 1),
        "rule": (9, 9, 0, 1),
        "ungrounded": (9, 9, 0, 1),
        "absent": (9, 9, 0, 0),
        "missing_input": (9, 9, 0, 0),
        "conflict": (10, 10, 0, 0),
        "uncertain": (10, 10, 0, 0),
    }


def test_each_period_has_the_breakdowns_and_an_empty_one_has_no_rate(ten):
    first, gap, last = measured()["series"]
    assert (first["period"], counts(first), counts(last)) == ("2026-03-02", (2, 5, 4, 5), (1, 5, 2, 5))
    assert (gap["runs"], gap["first_attempt_pass_rate"], gap["post_retry_pass_rate"]) == (0, None, None)
    assert counts(first["by_field"]["rate"]) == counts(first["by_error_type"]["format"]) == (3, 5, 5, 5)
    assert [each["runs"] for each in measured("day")["series"]] == [2, 2, 1, *[0] * 11, 2, 2, 1]
    assert [(each["period"], each["runs"]) for each in measured("month")["series"]] == [("2026-03-01", 10)]


def test_days_are_those_of_the_site_also_across_a_clock_change(read, settings):
    settings.TIME_ZONE = "America/New_York"
    for day, hour, minute in [(8, 4, 59), (8, 5, 0), (9, 3, 59), (9, 4, 0)]:
        read(datetime(2026, 3, day, hour, minute, tzinfo=UTC), OK)
    days = [(each["period"], each["runs"]) for each in measured("day")["series"]]
    assert days == [("2026-03-07", 1), ("2026-03-08", 2), ("2026-03-09", 1)]
    assert measured(since=date(2026, 3, 8), until=date(2026, 3, 8))["runs"] == 2


def test_filters(ten, read):
    doctypes.publish(CLAIM, None)
    read(20, OK)
    chosen = [{"type": "claim"}, {"type": "claim", "version": 2}, {"since": date(2026, 3, 17)}]
    chosen += [{"until": date(2026, 3, 3)}, {"engine": "scripted"}, {"engine": "claude"}, {"model": "other"}]
    assert [measured(**each)["runs"] for each in chosen] == [10, 1, 4, 4, 11, 0, 0]


def test_reruns_count_only_when_asked_for_and_replays_never(read, reviewer):
    document = read(2, reply(amount=None), OK)
    decisions.rerun(document.pk, reviewer)
    processing.process(document.pk)
    assert (counts(measured()), counts(measured(reruns=True))) == ((0, 1, 0, 1), (1, 2, 1, 2))
    Run.objects.filter(is_first=False).update(trigger=Trigger.REPLAY)
    assert measured(reruns=True)["runs"] == 1


def test_a_failed_run_is_an_api_failure_and_in_no_rate(read):
    class Down(Scripted):
        def read(self, *args):
            raise ClaudeUnavailable("outage", "No answer.")

    read(2, OK)
    read(2, engine=Down())
    assert measured()["runs"] == measured(reruns=True)["runs"] == 1
    assert measured()["api_failures"] == {"rate": 0.5, "count": 1, "total": 2, "by_cause": {"outage": 1}}
    assert measured()["queue"]["failed"] == 1


def test_tokens_and_cost_include_retries(read, configure):
    configure(prices={"priced": (Decimal(2), Decimal(10))})
    usage = Usage(input_tokens=1000, output_tokens=100)
    for model, said in [("priced", [PERCENT, OK]), ("priced", [OK]), ("unpriced", [OK])]:
        engine = Scripted(*(Reply(each, usage=usage) for each in said))
        engine.name, engine.model = "claude", model
        read(2, engine=engine)
    priced, unpriced = measured()["usage"]
    assert (priced["documents"], priced["input_tokens"], priced["output_tokens"]) == (2, 3000, 300)
    assert (priced["cost"], priced["cost_per_document"], unpriced["cost"]) == ("0.009000", "0.004500", None)


def test_a_persons_work_changes_no_rate_and_is_counted_apart(ten, reviewer):
    with clock.at(datetime(2026, 3, 16, 15, tzinfo=UTC)):
        correct(ten["f"], reviewer, amount="100.00")
    found = measured()
    assert counts(found) == (3, 10, 6, 10)
    assert [found["by_field"][name]["corrected"]["rate"] for name in ("amount", "rate")] == [1, 0]
    queue = found["queue"]
    assert (queue["needs_review"], queue["needs_input"], queue["median_seconds_to_resolve"]) == (2, 1, 3 * 3600)
    assert queue["oldest_seconds"] - queue["median_age_seconds"] == timedelta(days=12).total_seconds()
    assert [each.after for each in fields.recent_corrections(Selection("claim"), "amount")] == ["100.00"]
    decisions.reopen(ten["f"].pk, reviewer)
    assert measured()["by_field"]["amount"]["corrected"] == {"rate": None, "count": 0, "total": 0}


def test_spot_checks(read, reviewer, configure):
    configure(spot_check_share=1)
    right, wrong, _unchecked = read(2, OK), read(2, reply(rate=None)), read(2, OK)
    gate.approve(right.pk, reviewer)
    correct(wrong, reviewer, rate="21%")
    assert measured()["wrong_approvals"] == {"rate": 0.5, "count": 1, "total": 2}


def test_a_hotspot_needs_most_of_at_least_five(read):
    invented = reply(amount=("Amount: 999.00", "999.00"))
    for first in (PERCENT, PERCENT, PERCENT, invented):
        read(2, first, OK)
    assert hotspots() == []
    read(2, invented, OK)
    assert hotspots() == [("rate", "retries", 0.6), ("rate", "failures", 0.6)]
    assert diagnose(Report(Selection()))[0].headline == (
        "<b>Rate</b> is behind 60% of retries; the usual value is <code>21%</code>"
    )
    read(2, invented, OK)
    assert hotspots() == []


def test_an_error_that_no_retry_can_fix_is_not_behind_one(read, reviewer):
    read(2, reply(amount=None))
    for document in [read(2, reply(amount=None, rate=("Rate: 21%", "21%")), reply(amount=None)) for _ in range(5)]:
        correct(document, reviewer, amount="100.00")
    assert hotspots() == [
        ("rate", "retries", 1),
        ("amount", "failures", 1),
        ("amount", "corrections", 1),
        ("rate", "failures", 0.8333),
    ]


@pytest.mark.parametrize(("after", "solved"), [(OK, True), (reply(rate=None), False)])
def test_answering_absent_is_no_improvement(read, after, solved):
    for _ in range(6):
        read(2, PERCENT, OK)
    doctypes.publish(CLAIM, None)
    for _ in range(6):
        read(3, after)
    (diagnosis,) = diagnose(Report(Selection()))
    assert (diagnosis.change.after.first, diagnosis.solved) == (Rate(6, 6), solved)
    old, new = fields.by_version(Selection("claim"))
    assert (old.fields["rate"].first, new.fields["rate"].absent) == (Rate(0, 6), Rate(0 if solved else 6, 6))


def test_history_does_not_hide_a_hotspot_of_the_live_version(read):
    for _ in range(7):
        read(2, PERCENT, OK)
    doctypes.publish(CLAIM, None)
    for _ in range(6):
        read(3, reply(amount=None))
    found = [(each.field, each.selection.version, each.solved) for each in diagnose(Report(Selection()))]
    assert found == [("amount", 2, False), ("rate", None, True)]


def test_common_errors_are_those_of_first_attempts(ten):
    (error,) = fields.common_errors(Selection("claim"), "rate")
    assert (error.example.code, error.count, error.received) == ("rate_format", 2, [("21%", 2)])


def test_a_run_with_hundreds_of_errors_is_stored_and_counted(read):
    names = [f"f{secrets.token_hex(20)}" for _ in range(200)]
    wide = DocType.from_json({"name": "wide", "fields": [{"name": n, "kind": "date", "required": True} for n in names]})
    doctypes.publish(wide, None)
    read(2, answers(wide), doc_type="wide")
    assert len(Run.objects.get().trace) > 8000
    assert {counts(rates) for rates in measured()["by_field"].values()} == {(0, 1, 0, 1)}
