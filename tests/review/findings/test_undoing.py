"""The same file with another repository or root, large files, and taking an import back."""

from datetime import timedelta

import pytest
from django.utils import timezone

from reservo_site.core.messages import Problem
from review.findings.models import Finding, Import, ImportStep, Status
from review.findings.services import importing
from review.findings.services.triage import decide
from review.findings.services.undoing import undo, undo_abandoned
from tests.review.findings.builders import jsonl, line, many, result, sarif
from tests.review.findings.loading import load

pytestmark = pytest.mark.usefixtures("prepared")
URI = "file:///ci/shop/tests/test_pay.py"
LOG = sarif(result(URI, 5), result(URI, 9))
BOTH = {"root": "/ci/shop", "repository": "acme/shop"}


def everything():
    return list(Finding.objects.order_by("pk").values())


def latest():
    return Import.objects.latest("pk")


@pytest.mark.parametrize(
    "origins",
    [
        [{}, BOTH],
        [BOTH, {}],
        [{}, {"root": "/ci/shop"}, {"repository": "acme/shop"}],
        [{"root": "/ci"}, BOTH],
    ],
)
def test_the_same_log_with_a_root_or_a_repository_is_matched(reviewer, origins):
    load(LOG, **origins[0])
    decide(reviewer, Finding.objects.filter(line=9), Status.ACCEPTED)
    for origin in origins[1:]:
        assert load(LOG, **origin).created == 0
    assert list(Finding.objects.order_by("line").values_list("repository", "path", "context", "status")) == [
        ("acme/shop", "tests/test_pay.py", "test", status) for status in ("open", "accepted")
    ]


def test_a_later_log_with_a_root_is_matched_too():
    load(LOG)
    assert load(sarif(result(URI, 7), result(URI, 11)), **BOTH).counts == {"created": 0, "updated": 2, "unchanged": 0}


def test_one_log_sent_for_two_repositories_counts_in_each():
    assert [load(LOG, repository=name).created for name in ("acme/shop", "acme/site")] == [2, 2]


def test_undoing_removes_the_new_findings_and_restores_the_changed_ones(reviewer, client_for):
    load(jsonl(line(date="2025-03-04T09:30:00.123456Z")))
    before = everything()
    load(jsonl(line(line=30, status="dismissed", reason="No", date="2025-03-05"), line(path="b.py")))
    client, address = client_for(reviewer), f"/findings/import/{latest().pk}/undo/"
    assert address in client.get("/findings/import/").text
    page = client.post(address, follow=True).text
    assert "Findings removed: 1. Put back: 1." in page
    assert address not in page
    assert everything() == before
    assert "undone already" in client.post(address, follow=True).text


def test_undoing_keeps_what_people_decided(reviewer):
    load(jsonl(line()))
    load(jsonl(line(status="dismissed"), line(path="b.py"), line(path="c.py")))
    decide(reviewer, Finding.objects.exclude(path="c.py"), Status.ACCEPTED)
    undo(reviewer, latest())
    assert dict(Finding.objects.values_list("path", "status")) == {"src/pay.py": "accepted", "b.py": "accepted"}


def test_what_a_later_import_reported_stays_until_that_is_undone_too(reviewer):
    load(jsonl(line(), line(path="b.py")))
    first = latest()
    load(jsonl(line(line=20)))
    assert vars(undo(reviewer, first)) == {"removed": 1, "restored": 0, "kept": 1}
    assert Finding.objects.get().line == 20
    undo(reviewer, latest())
    assert everything() == []


def test_only_the_latest_imports_keep_their_steps(monkeypatch):
    monkeypatch.setattr(importing, "UNDOABLE", 2)
    for name in "abc":
        load(jsonl(line(path=name)), name=name)
    assert sorted(ImportStep.objects.values_list("record__name", flat=True)) == ["b", "c"]


LARGE = jsonl(*many(3, path="a.py"), *many(3, path="b.py"), *many(1, path="c.py"))


def load_large(monkeypatch, between_steps):
    with monkeypatch.context() as patch:
        patch.setattr(importing, "FINDINGS_A_STEP", 4)
        patch.setattr(importing.time, "sleep", lambda seconds: between_steps())
        return load(LARGE)


def press_ctrl_c():
    raise KeyboardInterrupt


def test_an_interrupted_import_is_undone_and_says_so(monkeypatch, reviewer, client_for):
    load(jsonl(*many(1, path="a.py")))
    before = everything()
    with pytest.raises(KeyboardInterrupt):
        load_large(monkeypatch, press_ctrl_c)
    assert everything() == before
    assert "Interrupted and undone" in client_for(reviewer).get("/findings/import/").text
    assert load(LARGE).counts == {"created": 6, "updated": 0, "unchanged": 1}


@pytest.mark.parametrize(("is_sent_again", "left"), [(False, 0), (True, 7)])
def test_a_killed_import_is_undone_once_its_lease_has_run_out(monkeypatch, is_sent_again, left):
    monkeypatch.setattr(importing, "undo_interrupted", lambda record: None)
    with pytest.raises(KeyboardInterrupt):
        load_large(monkeypatch, press_ctrl_c)
    undo_abandoned()
    assert Finding.objects.count() == 3
    Import.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    if is_sent_again:
        load(LARGE)
    undo_abandoned()
    assert Finding.objects.count() == left


def test_an_import_that_is_undone_while_it_runs_stores_no_more(monkeypatch, reviewer):
    with pytest.raises(Problem, match="undone before it had ended"):
        load_large(monkeypatch, lambda: undo(reviewer, latest()))
    assert everything() == []
