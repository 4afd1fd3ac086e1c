import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from reservo_site.accounts import audit
from review.findings.models import Context, Criterion, Finding
from tests.review.findings.builders import jsonl, line, many
from tests.review.findings.loading import load

WRITE = "/findings/criteria/write/?pattern=secret&context=test"
PAGES = {
    "/findings/?status=all": {"reviewer", "analyst", "admin"},
    "/findings/criteria/": {"reviewer", "analyst", "admin"},
    "/findings/schema.json": {"reviewer", "analyst", "admin"},
    "/findings/import/": {"reviewer", "admin"},
    "/findings/report/": {"analyst", "admin"},
    "/findings/report/pattern/?pattern=secret": {"analyst", "admin"},
    "/findings/contexts/": {"admin"},
    WRITE: {"admin"},
}


def open_ids(count):
    return list(Finding.objects.filter(status="open").values_list("pk", flat=True)[:count])


@pytest.mark.parametrize("role", ["reviewer", "analyst", "admin"])
def test_who_may_open_what(story, make_user, client_for, role):
    client = client_for(make_user(role, role))
    assert {url: client.get(url).status_code for url in PAGES} == {
        url: 200 if role in roles else 403 for url, roles in PAGES.items()
    }


def test_an_analyst_changes_nothing(story, analyst, client_for):
    [pk] = open_ids(1)
    for url in ("/findings/", f"/findings/{pk}/", "/findings/samples/remove/", "/findings/criteria/1/withdraw/"):
        assert client_for(analyst).post(url, {"ids": pk, "decision": "accepted"}).status_code == 403


def test_empty_pages_say_what_to_do(admin, client_for):
    for url in ("/findings/", "/findings/report/"):
        assert "No findings yet" in client_for(admin).get(url).text


@pytest.mark.parametrize(
    "query", ["since=soon&by=x&page=x", "since=0001-01-01", "pattern=%00&text=%00", "repository=x"]
)
def test_odd_filters_break_nothing(story, admin, client_for, query):
    for url in ("/findings/", "/findings/report/", "/findings/report/pattern/"):
        assert client_for(admin).get(f"{url}?{query}").status_code == 200


@pytest.mark.parametrize(
    ("query", "count"),
    [("", 61), ("pattern=+", 1), ("status=all&pattern=secret&context=test", 19), ("status=dismissed&text=public", 1)],
)
def test_filters(story, reviewer, client_for, query, count):
    load(jsonl(line(detected_pattern=None)))
    assert client_for(reviewer).get(f"/findings/?{query}").context["page"].paginator.count == count


def test_dismissing_needs_a_reason_and_keeps_the_selection(story, reviewer, client_for):
    ids, client = open_ids(2), client_for(reviewer)
    refused = client.post("/findings/", {"ids": ids, "decision": "dismissed", "reason": " "})
    assert (refused.status_code, refused.context["ticked"]) == (422, ids)
    client.post("/findings/", {"ids": ids, "decision": "dismissed", "reason": "House style"})
    assert set(Finding.objects.filter(reason="House style").values_list("pk", flat=True)) == set(ids)
    event = audit.trail(Finding.objects.get(pk=ids[0])).get()
    assert (event.user, event.before, event.after, event.note) == (reviewer, "open", "dismissed", "House style")
    assert "reviewer: Dismissed (House style)" in client.get(f"/findings/{ids[0]}/").text


def test_a_stale_list_does_not_overwrite_a_decision(story, reviewer, admin, client_for):
    ids = open_ids(2)
    client_for(admin).post("/findings/", {"ids": ids[0], "decision": "dismissed", "reason": "First"})
    page = client_for(reviewer).post("/findings/", {"ids": ids, "decision": "accepted"}, follow=True)
    assert [Finding.objects.get(pk=pk).status for pk in ids] == ["dismissed", "accepted"]
    assert "by someone else" in page.text


def test_all_that_match_leaves_out_later_imports(story, reviewer, client_for):
    client = client_for(reviewer)
    newest = client.get("/findings/?pattern=naming").context["newest"]
    load(jsonl(line(path="new.py", detected_pattern="naming")))
    client.post("/findings/?pattern=naming", {"all_up_to": newest, "decision": "accepted"})
    assert Finding.objects.get(status="open").path == "new.py"
    assert Finding.objects.filter(decided_by=reviewer).count() == 60


def test_an_invalid_filter_does_not_widen_a_bulk_decision(story, reviewer, client_for):
    response = client_for(reviewer).post("/findings/?since=soon", {"all_up_to": 10**9, "decision": "accepted"})
    assert response.status_code == 422
    assert not Finding.objects.filter(decided_by=reviewer).exists()


def test_upload(reviewer, client_for):
    def upload(data):
        file = SimpleUploadedFile("review.jsonl", data)
        return client_for(reviewer).post("/findings/import/", {"file": file, "repository": "acme/site"}, follow=True)

    assert "review.jsonl: line 2" in upload(jsonl(line()) + b"oops").text
    assert "Imported: 1 new" in upload(jsonl(line())).text
    assert Finding.objects.get().repository == "acme/site"


def test_users_text_stays_text(admin, client_for):
    markup = "<img src=x>"
    texts = dict.fromkeys(["detected_pattern", "message", "repository", "reason", "category", "path"], markup)
    load(jsonl(*many(6, **texts, status="dismissed")))
    client, pk = client_for(admin), Finding.objects.first().pk
    write = f"/findings/criteria/write/?pattern={markup}&context=production"
    client.post(write, {"effect": "narrow", "text": markup, "based_on": 0, f"example-{pk}": "skip"})
    for url in ("?status=all", f"{pk}/", "report/", f"report/pattern/?pattern={markup}", "criteria/", write[10:]):
        page = client.get(f"/findings/{url}").text
        assert markup not in page
        assert "&lt;img src=x&gt;" in page


def test_the_warning_shows_without_javascript_and_keeps_the_draft(story, admin, client_for):
    client, url = client_for(admin), "/findings/criteria/write/?pattern=naming&context=production"
    draft = {"effect": "skip", "text": "House style.", "based_on": 0}
    page = client.post(url, draft).text
    assert "would silence naming everywhere" in page
    assert "House style." in page
    assert not Criterion.objects.exists()
    assert client.post(url, draft | {"silence_everywhere": "on"}).status_code == 302


def test_searching_for_examples_keeps_the_draft_and_publishes_nothing(story, admin, client_for):
    pk = Finding.objects.filter(context="test").first().pk
    draft = {"effect": "skip", "text": "Draft.", "based_on": 0, f"example-{pk}": "skip", "search": "", "words": "src/"}
    response = client_for(admin).post(WRITE, draft)
    picked, dismissed_here, *_ = (examples for _, examples in response.context["groups"])
    assert ([each["finding"] for each in picked], dismissed_here) == ([pk], [])
    assert "Draft." in response.text
    assert not Criterion.objects.exists()


def test_contexts_are_added_and_edited(story, admin, client_for):
    client = client_for(admin)
    client.post("/findings/contexts/", {"name": "Vendored", "globs": "vendor/"})
    assert "already a context" in client.post("/findings/contexts/", {"name": "vendored", "globs": "x/"}).text
    client.post(f"/findings/contexts/{Context.objects.get(name='vendored').pk}/", {"globs": "src/"})
    assert Finding.objects.filter(context="vendored").count() == 74


@pytest.mark.parametrize("url", ["/findings/?status=all", "/findings/report/"])
def test_queries_do_not_grow_with_the_findings(admin, client_for, url):
    client, counts = client_for(admin), []
    for size in (1, 40):
        load(jsonl(*(line(detected_pattern=f"p{number}", status="dismissed") for number in range(size))))
        with CaptureQueriesContext(connection) as queries:
            client.get(url)
        counts.append(len(queries))
    assert counts[0] == counts[1]
