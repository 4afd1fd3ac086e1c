from datetime import UTC, date, datetime

import pytest

from review.findings import samples
from review.findings.core.verdicts import Tally
from review.findings.models import Criterion, Finding
from review.findings.queries import Selection
from review.findings.shapes import report_json
from tests.review.findings.builders import jsonl, line, many
from tests.review.findings.loading import load

pytestmark = pytest.mark.usefixtures("prepared")


def report(by=None, **selection):
    return report_json(Selection(**selection), by)


def test_patterns_come_most_dismissed_first_and_split_by_context(story):
    secret, naming = report()["patterns"]
    assert (secret["detected_pattern"], secret["findings"], secret["share_of_dismissals"]) == ("secret", 32, 0.95)
    assert {name: each["dismissed"] for name, each in secret["contexts"].items()} == {"test": 18, "production": 1}
    assert "noise in test but accepted in production" in secret["summary"]
    assert naming["contexts"]["test"]["findings"] == 0


def test_open_findings_are_not_accepted_ones(story):
    naming = report()["patterns"][1]
    assert (naming["accepted"], naming["open"], naming["dismissal_rate"]) == (0, 60, 1.0)
    assert naming["summary"].startswith("Too few decisions to tell in production")


@pytest.mark.parametrize(
    ("dismissed", "accepted", "verdict"),
    [(0, 0, "too_few"), (4, 0, "too_few"), (5, 0, "noise"), (7, 3, "too_few"), (1, 11, "valued"), (21, 19, "divided")],
)
def test_verdicts(dismissed, accepted, verdict):
    assert Tally(dismissed, accepted, open=500).verdict == verdict


def test_findings_without_a_pattern_are_one_group_with_a_hint():
    load(jsonl(line(detected_pattern=None), line(detected_pattern=" ", category="style")))
    [group] = report()["patterns"]
    assert (group["detected_pattern"], group["findings"]) == (None, 2)
    assert "detected_pattern" in group["summary"]


def test_a_period_without_decisions_has_no_rate(story):
    rates = [(each["period"], each["dismissal_rate"]) for each in report("week")["series"]]
    assert rates == [("2025-03-03", 0.9474), ("2025-03-10", None), ("2025-03-17", 0.1429)]


def test_days_are_those_of_the_site(settings):
    settings.TIME_ZONE = "America/Los_Angeles"
    load(jsonl(line(date="2025-03-04T02:00:00Z"), line(line=20, date="2025-03-03")))
    assert [(each["period"], each["findings"]) for each in report()["series"]] == [("2025-03-03", 2)]


def test_filters(story):
    assert report(since=date(2025, 3, 18))["dismissed"] == 2
    assert report(repository="other") == report(since=date(2030, 1, 1))
    assert report(repository="other")["patterns"] == []


def publish_on(version, month):
    at = datetime(2025, month, 1, tzinfo=UTC)
    Criterion.objects.create(pattern="secret", context="test", version=version, effect="narrow", published_at=at)


def test_each_version_is_compared_with_the_one_before(story):
    publish_on(1, 4)
    publish_on(2, 5)
    assert "Too early" in report()["criteria"][0]["summary"]
    load(jsonl(*many(9, path="tests/test_ship.py", status="accepted", date="2025-04-10"), line(date="2025-06-01")))
    first, second = report()["criteria"]
    assert (first["before"]["dismissed"], first["after"]["accepted"]) == (18, 9)
    assert first["before"]["dismissals_a_week"] == 4.3  # 18 in 29 days
    assert first["summary"] == "The dismissal rate fell."
    assert second["before"] == first["after"]
    assert "not been reported here since" in second["summary"]


def test_the_samples_tell_the_story_and_load_once():
    samples.load()
    first = report()
    samples.load()
    assert report() == first
    top = first["patterns"][0]
    assert top["share_of_dismissals"] == 0.61
    assert {name: each["verdict"] for name, each in top["contexts"].items()} == {
        "test": "noise",
        "production": "valued",
    }
    assert [each["summary"] for each in first["criteria"]] == ["The dismissal rate fell."]


def test_removing_the_samples_leaves_the_rest(story, admin):
    publish_on(1, 4)
    before = report()
    samples.load()
    count = Finding.objects.filter(is_sample=True).count()
    assert samples.remove(admin) == count > 0
    assert report() == before
