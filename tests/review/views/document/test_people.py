"""Who may do what on the screen, and what happens when two people meet on a document."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from review.models import Document
from review.services.pipeline import processing
from tests.support.documents import add, add_case, fresh
from tests.support.screen import Screen
from tests.support.scripted import case


@pytest.fixture
def overtaken(reviewer, make_user, client_for):
    """The first person's claim has run out with an edit in their form, and a second person has the document."""
    document = add_case("sin-numero")
    first = Screen(client_for(reviewer), document)
    first.press("save")
    first["invoice_number"] = "C-1"
    Document.objects.update(claimed_until=timezone.now())
    second = Screen(client_for(make_user("berta")), document)
    second["vendor_name"] = "Olmo"
    second.press("save")
    return document, first, second


def test_someone_whose_claim_was_taken_is_told_and_keeps_their_edits(overtaken):
    document, first, _ = overtaken
    first.press("approve")

    assert first.status == 409
    assert "berta is working on this document. Your edits are still in the form" in first.text("alerts")
    assert (first["invoice_number"], first["vendor_name"]) == ("C-1", "Olmo")
    assert list(fresh(document).sheet.edits) == ["vendor_name"]


def test_kept_edits_are_saved_later_without_undoing_the_other_persons(overtaken):
    document, first, second = overtaken
    second.press("skip")
    first.press("approve")
    assert "has changed since you opened it" in first.text("alerts")
    assert fresh(document).status == "needs_review"

    first.press("approve")
    values = fresh(document).sheet.result.values
    assert (fresh(document).status, values["invoice_number"], values["vendor_name"]) == ("approved", "C-1", "Olmo")


def test_a_draft_that_saves_itself_never_goes_over_a_newer_value(overtaken):
    document, first, second = overtaken
    second["invoice_number"] = "C-2"
    second.press("skip")
    for _ in range(2):
        first.send("draft")
        assert "Invoice number: nothing → C-2" in first.text("alerts")
        assert fresh(document).sheet.result.values["invoice_number"] == "C-2"

    first.press("save")
    assert first.status == 409
    first.press("save")
    assert fresh(document).sheet.result.values["invoice_number"] == "C-1"


def test_edits_that_come_after_a_decision_are_listed_beside_the_approved_values(overtaken):
    _, first, second = overtaken
    second["invoice_number"] = "C-2"
    second.press("approve")
    first.press("save")

    assert "These edits of yours were not saved: Invoice numberC-1" in first.text("notices")
    assert first["invoice_number"] == "C-2"


def test_an_open_page_claims_and_a_closed_one_lets_go(reviewer, admin, client_for):
    document = add_case("sin-numero")
    address = f"{document.get_absolute_url()}claim/"
    Screen(client_for(reviewer), document)
    assert fresh(document).holder_id is None

    assert client_for(reviewer).post(address).json() == {"stamp": document.stamp, "held": False}
    assert client_for(admin).post(address).json()["held"]
    assert "reviewer is working on this document" in Screen(client_for(admin), document).text("alerts")
    client_for(admin).post(address, {"leaving": "1"})
    assert fresh(document).holder_id == reviewer.pk
    client_for(reviewer).post(address, {"leaving": "1"})
    assert fresh(document).holder_id is None


def test_an_analyst_sees_everything_and_can_change_nothing(analyst, client_for):
    document = add_case("dos-fechas")
    screen = Screen(client := client_for(analyst), document)

    assert (len(screen.errors), screen.buttons) == (1, [])
    assert screen.page.xpath("//*[@class='entry']") == screen.page.xpath("//*[@class='entry'][@readonly]")
    for address in (screen.address, f"{screen.address}claim/"):
        assert client.post(address, {"action": "skip"}).status_code == 403


def test_an_approved_document_is_read_only(reviewer, client_for):
    screen = Screen(client_for(reviewer), document := add_case("factura-correcta"))
    assert screen.buttons == ["reopen"]

    screen["stated_total"] = "1"
    screen.send("save")
    assert (screen.status, fresh(document).sheet.edits) == (409, {})


def test_only_an_admin_deletes(reviewer, admin, client_for):
    document = add_case("sin-numero")
    assert "delete" not in Screen(client_for(reviewer), document).buttons
    assert client_for(reviewer).post(document.get_absolute_url(), {"action": "delete"}).status_code == 403

    assert Screen(client_for(admin), document).press("delete") == "/documents/"
    assert client_for(admin).get(document.get_absolute_url()).status_code == 404


def test_the_status_follows_the_worker(reviewer, client_for):
    document = add_case("sin-numero", process=False)
    address = f"{document.get_absolute_url()}status/"
    assert client_for(reviewer).get(address).json() == {"busy": True, "status": "Queued"}
    processing.process(document.pk)
    assert client_for(reviewer).get(address).json() == {"busy": False, "status": "Needs review"}


def test_the_query_count_does_not_grow_with_rows_pages_runs_or_history(admin, client_for):
    def queries(document):
        with CaptureQueriesContext(connection) as opening:
            screen = Screen(client, document)
        count = len(opening)
        screen["invoice_number"] = f"C-{document.pk}"
        with CaptureQueriesContext(connection) as saving:
            screen.press("save")
        return count, len(saving)

    client = client_for(admin)
    rows = "".join(f"Sala {n:<17}       1     500,00      500,00\n" for n in range(40))
    small = add_case("total-no-cuadra")
    large = add(case("total-no-cuadra").replace("Sala Sur", f"{rows}Sala Sur").replace("-032", "-099") + "\fMás" * 9)
    for number in range(3):
        screen = Screen(client, large)
        screen["vendor_name"] = f"Vendor {number}"
        screen.press("rerun")
        processing.process(large.pk)

    assert queries(large) == queries(small)
