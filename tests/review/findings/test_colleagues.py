"""Pages that are stale or sent twice, and what the report puts first."""

import pytest

from review.findings.models import Criterion, Finding, Status
from review.findings.services.criteria import withdraw
from review.findings.services.triage import decide
from tests.review.findings.builders import jsonl, line, many
from tests.review.findings.loading import load

pytestmark = pytest.mark.usefixtures("prepared")
WRITE = "/findings/criteria/write/?pattern=secret&context=production"


@pytest.mark.parametrize("address", ["/findings/{pk}/", "/findings/?status=all"])
def test_a_stale_page_does_not_overwrite_a_colleagues_decision(client_for, admin, reviewer, address):
    load(jsonl(line()))
    pk, client = Finding.objects.get().pk, client_for(admin)
    address = address.format(pk=pk)
    sent = {"as_of": client.get(address).context["as_of"], "ids": pk, "decision": "accepted"}
    decide(reviewer, Finding.objects.all(), Status.DISMISSED, "A fixture")
    told = client.post(address, sent, follow=True)
    assert "Changed meanwhile by someone else" in told.text
    assert Finding.objects.get().status == "dismissed"
    client.post(address, sent | {"as_of": told.context["as_of"]})
    assert Finding.objects.get().status == "accepted"


def test_a_double_click_publishes_one_version_and_a_withdrawn_one_is_revised_from_its_text(client_for, admin):
    load(jsonl(line()))
    client, pk = client_for(admin), Finding.objects.get().pk
    sent = {"effect": "report", "text": "Real keys\r\nonly.", "based_on": 0, f"example-{pk}": "report"}
    assert [client.post(WRITE, sent).status_code for _ in range(2)] == [302, 302]
    assert client.post(WRITE, sent | {"text": "Another"}).status_code == 422
    assert 'data-copies="prompt"' in client.get("/findings/criteria/").text
    withdraw(admin, Criterion.objects.get())
    editor = client.get(WRITE).context
    assert editor["form"].initial == {"effect": "report", "text": "Real keys\nonly.", "based_on": 2}
    assert [example["finding"] for example in editor["groups"][0][1]] == [pk]


def test_a_patterns_name_finds_its_findings(client_for, admin):
    load(jsonl(line(detected_pattern="broad-except"), line()))
    page = client_for(admin).get("/findings/", {"text": "Broad-Except"}).context["page"]
    assert [finding.pattern for finding in page] == ["broad-except"]


@pytest.mark.parametrize("largest", ["mixed", ""])
def test_the_headline_names_the_largest_cause_even_if_its_record_is_mixed(client_for, admin, largest):
    mixed = [each for status in ("dismissed", "accepted") for each in many(40, detected_pattern=largest, status=status)]
    load(jsonl(*mixed, *many(10, status="dismissed")))
    headlines = client_for(admin).get("/findings/report/").context["headlines"]
    assert headlines[0]["pattern"].name == largest
