"""The same file with another repository or root, large files, and taking an import back."""

import pytest

from review.findings.models import Finding, Import, ImportStep, Status
from review.findings.services import importing
from review.findings.services.triage import decide
from review.findings.services.undoing import undo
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


def test_a_large_import_that_is_cut_short_keeps_its_finished_steps_and_can_be_repeated(monkeypatch):
    def killed(seconds):
        raise KeyboardInterrupt

    data = jsonl(*many(3, path="a.py"), *many(3, path="b.py"), *many(1, path="c.py"))
    monkeypatch.setattr(importing, "FINDINGS_A_STEP", 4)
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(importing.time, "sleep", killed)
        load(data)
    assert (latest().created, Finding.objects.count()) == (3, 3)
    assert load(data).counts == {"created": 4, "updated": 0, "unchanged": 3}
