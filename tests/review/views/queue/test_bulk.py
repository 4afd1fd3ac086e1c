import pytest
from django.utils import timezone

from reservo_site.accounts import audit
from review.models import Document
from review.services.reviewing import bulk, claims
from tests.support.crowd import waiting
from tests.support.documents import add_case, fresh


@pytest.fixture
def act(reviewer, client_for):
    client = client_for(reviewer)

    def post(query="", **data):
        return client.post(f"/queue/bulk/{query}", {"as_of": timezone.now().isoformat()} | data, follow=True)

    return post


def rejected():
    return list(Document.objects.filter(status="rejected").order_by("pk"))


def test_ticked_documents_are_assigned_and_unassigned(act, admin):
    first, second, third = waiting(3)
    assert "2 documents assigned." in act(action="assign", to="admin", id=[first.pk, third.pk]).text
    assert [fresh(document).assignee for document in (first, second, third)] == [admin, None, admin]
    assert "1 document unassigned." in act(action="assign", to="", id=[first.pk]).text
    assert [event.after for event in audit.trail(first)] == ["admin", None]


def test_everything_means_every_page_of_the_filter_and_nothing_else(act):
    matching = waiting(60, error=("conflict", "issue_date"))
    waiting(2), waiting(2, error=("conflict", "issue_date"), status="needs_input")
    response = act("?error=conflict", action="reject", reason="Sent twice", everything="on")
    assert rejected() == matching
    assert response.redirect_chain == [("/queue/?error=conflict", 302)]


def test_what_is_held_or_arrived_since_is_left_alone(act, admin):
    free, held = waiting(2)
    claims.claim(held.pk, admin)
    as_of = timezone.now().isoformat()
    (late,) = waiting(1)
    said = act(action="reject", reason="No", everything="on", as_of=as_of).text
    assert "1 document rejected. 1 was left alone: someone is working on it." in said
    assert "it has changed" in act(action="reject", reason="No", id=[late.pk], as_of=as_of).text
    assert rejected() == [free]


def test_a_stale_tick_does_not_reject_what_has_been_approved(act, configure):
    configure(spot_check_share=1)
    approved = add_case("factura-correcta")
    assert "0 documents rejected" in act(action="reject", reason="No", id=[approved.pk]).text
    assert fresh(approved).status == "approved"


def test_rerun_goes_through_the_loop(act, django_capture_on_commit_callbacks):
    document = add_case("total-no-cuadra")
    with django_capture_on_commit_callbacks(execute=True):
        act(action="rerun", id=[document.pk])
    assert [run.trigger for run in document.runs.order_by("pk")] == ["upload", "rerun"]


def test_a_long_job_goes_on_over_several_requests(act, monkeypatch):
    monkeypatch.setattr(bulk, "SECONDS_A_REQUEST", 0)
    documents = waiting(60)
    response, steps = act(action="assign", to="reviewer", everything="on"), []
    while "fields" in response.context:
        steps.append((response.context["handled"], response.context["total"]))
        response = act(**dict(response.context["fields"]))
    assert steps == [(25, 60), (50, 60)]
    assert "60 documents assigned." in response.text
    assert all(audit.trail(document).count() == 1 for document in documents)


@pytest.mark.parametrize(
    ("data", "said"),
    [
        ({"action": "reject", "everything": "on", "reason": " "}, "Give a reason."),
        ({"action": "reject", "reason": "No", "id": ["x", "9" * 30]}, "Select at least one document"),
        ({"action": "assign", "everything": "on", "to": "analyst"}, "cannot review"),
        ({"action": "approve", "everything": "on"}, "Select a valid choice"),
    ],
)
def test_bad_input_changes_nothing(act, analyst, data, said):
    (document,) = waiting(1)
    assert said in act(**data).text
    assert not audit.trail(document).exists()
