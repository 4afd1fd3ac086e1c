import threading

import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from reservo_site.accounts import audit
from reservo_site.core.messages import Problem
from review.findings.core.alignment import align
from review.findings.models import Finding, Import, Status
from review.findings.services.triage import decide
from tests.review.findings.builders import jsonl, line, many, result, sarif
from tests.review.findings.loading import load

pytestmark = pytest.mark.usefixtures("prepared")
SUPPRESSED = [{"kind": "inSource"}]


def stored(*names):
    return list(Finding.objects.order_by("line", "id").values_list(*names, flat=len(names) == 1))


def test_the_same_file_again_changes_nothing():
    data = sarif(result(start=5), result(start=5), result(start=9), {"message": {"text": "No location"}})
    assert load(data).counts == {"created": 4, "updated": 0, "unchanged": 0}
    assert load(data).counts == {"created": 0, "updated": 0, "unchanged": 4}


@pytest.mark.parametrize(
    ("lines", "dismissed_at"),
    [([17, 57, 77], 57), ([10, 58, 81], 58), ([3, 20, 60, 80], 60), ([50, 70, 200], 50), ([45, 65], 45)],
)
def test_a_decision_follows_its_finding_among_look_alikes(reviewer, lines, dismissed_at):
    load(sarif(*(result(start=start) for start in (10, 50, 70))))
    decide(reviewer, Finding.objects.filter(line=50), Status.DISMISSED, "A fixture")
    load(sarif(*(result(start=start) for start in lines)))
    assert Finding.objects.count() == max(3, len(lines))
    assert Finding.objects.get(status="dismissed").line == dismissed_at


@given(*[st.lists(st.integers(0, 30), min_size=1, max_size=12).map(sorted)] * 2)
def test_alignment_uses_each_line_once(old, new):
    pairs = align(old, new)
    assert len({i for i, _ in pairs}) == len({j for _, j in pairs}) == len(pairs) == min(len(old), len(new))


def test_very_many_look_alikes_keep_their_order_or_their_lines():
    assert align(range(500), [*range(1, 500), 600]) == [(index, index) for index in range(500)]
    assert set(align(range(1, 501), range(501))) == {(index, index + 1) for index in range(500)}


@pytest.mark.parametrize(
    ("before", "after", "count"),
    [
        (line(snippet="key = 1"), line(line=40, snippet="  key  =  1", message="Reworded"), 1),
        (line(), line(line=40, snippet="key = 1"), 1),
        (line(snippet="key = 1"), line(line=40), 1),
        (line(), line(message="Reworded"), 1),
        (line(detected_pattern=None), line(line=40), 1),
        (line(), line(path="./src/pay.py"), 1),
        (line(snippet="key = 1"), line(snippet="token = 2"), 2),
        (line(), line(line=40, message="Another"), 2),
        (line(), line(detected_pattern="naming"), 2),
        (line(), line(repository="acme/site"), 2),
        (line(), line(path="src/ship.py"), 2),
    ],
)
def test_which_findings_are_the_same(before, after, count):
    load(jsonl(before))
    load(jsonl(after))
    assert Finding.objects.count() == count


@pytest.mark.parametrize(
    ("first", "second", "marks", "count"),
    [
        ("Redefines x from line 3", "Redefines x from line 9", {}, 1),
        ("os is unused", "sys is unused", {}, 2),
        ("os is unused", "Unused import", {"partialFingerprints": {"hash/v1": "a1"}}, 1),
    ],
)
def test_which_linter_results_are_the_same(first, second, marks, count):
    for text in (first, second):
        load(sarif(result(message={"text": text}, **marks)))
    assert Finding.objects.count() == count


def test_a_placeholder_fingerprint_joins_nothing():
    def results(**starts):
        return [result(start=at, message={"text": text}, fingerprints={"v1": "none"}) for text, at in starts.items()]

    load(sarif(*results(first=1, second=2)))
    load(sarif(*results(first=9, second=2)))
    assert list(Finding.objects.order_by("id").values_list("message", "line")) == [("first", 9), ("second", 2)]


def test_a_suppression_comes_and_goes():
    for suppressions, status in [([], "open"), (SUPPRESSED, "dismissed"), ([], "open")]:
        load(sarif(result(suppressions=suppressions)))
        assert stored("status") == [status]
    assert [event.after for event in audit.trail(Finding.objects.get())] == ["dismissed", "open"]


def test_a_line_without_a_status_leaves_the_decision():
    load(jsonl(line(status="dismissed", reason="A fixture")))
    load(jsonl(line(line=12)))
    assert stored("line", "status", "reason") == [(12, "dismissed", "A fixture")]


def test_a_persons_decision_stands(reviewer):
    load(sarif(result()))
    decide(reviewer, Finding.objects.all(), Status.ACCEPTED)
    outcome = load(sarif(result(suppressions=SUPPRESSED)))
    assert stored("status") == ["accepted"]
    assert "were kept: 1" in str(outcome.notes[0])


def test_a_reopened_finding_yields_only_to_news(reviewer):
    load(jsonl(line(status="dismissed")))
    decide(reviewer, Finding.objects.all(), Status.OPEN)
    load(jsonl(line(status="dismissed")))
    assert stored("status") == ["open"]
    load(jsonl(line(status="accepted")))
    assert stored("status") == ["accepted"]


def test_an_older_file_does_not_undo_a_newer_one():
    load(jsonl(line(line=20, status="accepted", date="2025-05-02")))
    load(jsonl(line(status="open", date="2025-05-01")))
    finding = Finding.objects.get()
    assert (finding.line, finding.status, finding.found_at.day) == (20, "accepted", 1)


def test_a_malformed_file_stores_nothing():
    with pytest.raises(Problem, match="line 4"):
        load(jsonl(*many(3), line(status="perhaps")))
    assert not Finding.objects.exists()
    assert not Import.objects.exists()


def test_an_empty_log_is_refused_but_an_empty_review_is_not():
    assert load(b"", name="review.jsonl").created == 0
    with pytest.raises(Problem, match="empty"):
        load(b"\n", name="lint.SARIF")


def test_the_size_limit(configure):
    configure(max_findings_mb=1)
    with pytest.raises(Problem, match="RESERVO_MAX_FINDINGS_MB"):
        load(b" " * (2**20 + 1))


@pytest.mark.django_db(transaction=True)
def test_imports_at_the_same_time_make_no_duplicates():
    start, created = threading.Barrier(3), []

    def run():
        start.wait()
        created.append(load(jsonl(*many(200))).created)
        connection.close()

    threads = [threading.Thread(target=run) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(created) == [0, 0, 200]


def test_accents_written_apart_make_no_second_finding():
    load(jsonl(line(path="src/café.py", detected_pattern="contraseña")))
    apart = line(path="src/cafe\u0301.py", detected_pattern="contrasen\u0303a")
    assert load(jsonl(apart)).counts == {"created": 0, "updated": 0, "unchanged": 1}
