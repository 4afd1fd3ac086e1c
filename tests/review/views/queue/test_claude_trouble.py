import time
from concurrent.futures import ThreadPoolExecutor

import anthropic
import pytest
from pydantic import SecretStr

from reservo_site.claude import caps, connection
from review.models import Document, Run
from tests.support.claude_server import error, message
from tests.support.documents import add, add_case

ANSWER = message({"answers": [], "rows": [], "conflict_detected": False})


@pytest.mark.parametrize(
    ("reply", "code", "said"),
    [
        (error(401), "bad_key", "Claude rejected the API key."),
        (error(429, "enforced_spend_limit_reached"), "spend_limit", "has reached its spend limit"),
        (error(400, "You have reached your specified API usage limits."), "spend_limit", "has reached its spend limit"),
        (error(403, code="ip_not_in_allowed_range"), "forbidden", "does not allow these calls"),
        (error(529, retry_after=0), "outage", "Claude did not answer."),
    ],
)
def test_one_banner_runs_the_affected_documents_again(
    claude_on, reviewer, client_for, django_capture_on_commit_callbacks, reply, code, said
):
    claude_on.script(reply)
    affected = [add(f"Invoice {number}") for number in range(8)]
    unreadable = add(b"")
    assert {document.failure_code for document in affected} == {code}
    assert len(claude_on.requests) == (8 * 5 if code == "outage" else caps.STRIKES)

    client = client_for(reviewer)
    for url in "/queue/", "/documents/":
        page = client.get(url)
        assert page.text.count(said) == 1 and "Run all 8 again" in page.text
    claude_on.script(ANSWER)
    with django_capture_on_commit_callbacks(execute=True):
        form = {"action": "rerun", "everything": "on", "as_of": page.context["as_of"], "back": "/documents/"}
        assert client.post("/queue/bulk/?tab=failed&cause=claude", form).url == "/documents/"
    assert list(Document.objects.filter(status="failed")) == [unreadable]
    assert Document.objects.filter(status="needs_review").count() == 8
    assert "data-trouble" not in client.get("/queue/").text


def test_a_cascades_documents_wait_for_review_and_have_a_banner_too(
    claude_on, configure, reviewer, client_for, django_capture_on_commit_callbacks
):
    configure(engine="cascade")
    claude_on.script(error(429, code="contract_spend_limit_reached"))
    affected = [add(f"Invoice {number}") for number in range(5)]
    add_case("dos-fechas")
    assert ({document.status for document in affected}, len(claude_on.requests)) == ({"needs_review"}, caps.STRIKES)
    client = client_for(reviewer)
    page = client.get("/queue/")
    assert "5 documents wait for review without" in page.text and "?tab=review&amp;cause=claude" in page.text
    claude_on.script(ANSWER)
    with django_capture_on_commit_callbacks(execute=True):
        form = {"action": "rerun", "everything": "on", "as_of": page.context["as_of"]}
        client.post("/queue/bulk/?tab=review&cause=claude", form)
    assert set(Run.objects.filter(trigger="rerun").values_list("document", flat=True)) == {each.pk for each in affected}
    assert "data-trouble" not in client.get("/queue/").text


def test_a_missing_key_has_the_banner_and_an_analyst_no_button(configure, analyst, client_for):
    configure(engine="claude", anthropic_api_key=SecretStr(""))
    add("Invoice 1")
    page = client_for(analyst).get("/documents/").text
    assert "there is no API key" in page and "Run it again" not in page


def test_a_process_makes_one_sdk_client_for_all_its_threads_and_documents(claude_on, configure, prepared, monkeypatch):
    made, make = [], anthropic.Anthropic

    def slowly(**options):
        made.append(options)
        time.sleep(0.2)
        return make(**options)

    monkeypatch.setattr(anthropic, "Anthropic", slowly)
    configure(claude_timeout_seconds=123)  # No other test has left a client with this one.
    with ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda _: connection.client(), range(4)))
    claude_on.script(ANSWER)
    assert {add(f"Invoice {number}").status for number in range(3)} == {"needs_review"}
    assert len(made) == 1
