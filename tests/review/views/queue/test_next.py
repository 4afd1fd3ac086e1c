from datetime import timedelta

import pytest
from django.utils import timezone

from reservo_site.accounts import people
from review.models import Document
from review.services import gate
from review.services.reviewing import claims, decisions, editing, queue
from tests.support.crowd import at_once, waiting
from tests.support.documents import add_case, fresh


def expire_claims():
    Document.objects.exclude(claimed_by=None).update(claimed_until=timezone.now() - timedelta(seconds=1))


def test_next_opens_the_oldest_match_and_carries_the_filters(reviewer, client_for):
    waiting(1)
    first, _ = waiting(2, error=("conflict", "issue_date"))
    response = client_for(reviewer).post("/queue/next/?error=conflict&page=3")
    assert response.url == f"/documents/{first.pk}/?error=conflict"
    assert fresh(first).holder_id == reviewer.pk


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("documents", [1, 5, 12])
def test_of_people_who_press_next_at_once_no_two_get_the_same(make_user, client_for, documents):
    waiting(documents)
    users = [make_user(f"user{number}") for number in range(8)]
    for _ in range(3):
        urls = at_once(lambda client: client.post("/queue/next/").url, [client_for(user) for user in users])
        opened = {url: user.pk for url, user in zip(urls, users, strict=True) if url != "/queue/"}
        assert len(opened) == min(documents, 8) == 8 - urls.count("/queue/")
        assert {one.get_absolute_url(): one.holder_id for one in Document.objects.all() if one.holder_id} == opened
        expire_claims()


def test_whoever_submits_after_losing_the_claim_is_told_and_the_edits_stay(make_user):
    slow, quick = make_user("slow"), make_user("quick")
    document = add_case("total-no-cuadra")
    assert queue.next_for(slow, {}) == document.pk
    editing.waive(document.pk, slow, document.sheet.open_errors[0].key, "The vendor agrees")
    assert queue.next_for(quick, {}) is None
    expire_claims()
    assert queue.next_for(quick, {}) == document.pk
    with pytest.raises(claims.Refused, match="quick is working on this document"):
        gate.approve(document.pk, slow)
    assert [waiver["reason"] for waiver in fresh(document).sheet.waivers.values()] == ["The vendor agrees"]


def test_a_queue_that_is_all_claimed_says_so(make_user, reviewer, client_for):
    for number, _ in enumerate(waiting(3)):
        queue.next_for(make_user(f"user{number}"), {})
    response = client_for(reviewer).post("/queue/next/", follow=True)
    assert "Nothing is free: 3 held by others." in response.text
    page = client_for(reviewer).get("/queue/").text
    assert "3 held by others" in page and "Held by user0" in page and "Nothing to review" not in page


def test_next_returns_to_the_document_in_hand_and_holds_one_at_a_time(reviewer):
    older, newer = waiting(2)
    claims.claim(newer.pk, reviewer)
    assert queue.next_for(reviewer, {}) == newer.pk
    assert queue.next_for(reviewer, {"after": str(newer.pk)}) == older.pk
    assert fresh(newer).holder_id is None


def test_an_assignment_holds_until_its_assignee_leaves(reviewer, admin, make_user):
    (document,) = waiting(1)
    decisions.assign(document.pk, admin, colleague := make_user("colleague"))
    assert queue.next_for(reviewer, {}) is None
    assert str(queue.why_none(reviewer, {})) == "Nothing is free: 1 assigned to others."
    people.change(admin, colleague.pk, active=False)
    assert queue.next_for(reviewer, {}) == document.pk


def test_an_analyst_claims_nothing(analyst):
    waiting(1)
    assert queue.next_for(analyst, {}) is None
