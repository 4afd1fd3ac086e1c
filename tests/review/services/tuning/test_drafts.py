import json
import threading

import pytest
from django.db import connection

from reservo_site.core.messages import Problem
from review.extraction.doctypes import diff
from review.extraction.doctypes.merge import Part
from review.extraction.doctypes.schema import DocType
from review.models import DocumentType, Draft
from review.services.reviewing import claims
from review.services.tuning import doctypes, drafts, upkeep
from tests.support.claim_type import CLAIM, DOC_TYPE, claim, correct, edit, publish, working
from tests.support.claude_server import message
from tests.support.documents import fresh
from tests.support.scripted import answers

pytestmark = pytest.mark.usefixtures("live")


def changed(name, **changes):
    part = Part("fields", name)
    return part.replaced(DOC_TYPE, part.of(DOC_TYPE) | changes)


def test_a_draft_reads_no_document_until_it_is_published(admin):
    edit(admin, "amount", labels=["Claimed", "Sum sought"])
    assert claim(100, "Sum sought").status == "needs_review"
    assert publish(admin).number == 2
    assert claim(200, "Sum sought").status == "approved"
    assert not Draft.objects.exists()


def test_an_edited_description_of_an_optional_field_is_in_the_next_request(admin, claude_on):
    claude_on.script(message(answers(DOC_TYPE).model_dump()))
    claim(100)
    edit(admin, "limit", description="The cover per claim, not per year.")
    publish(admin)
    claim(200)
    before, after = (request["system"][0]["text"] for request in claude_on.requests)
    assert "The most that the policy pays." in before
    assert "The cover per claim, not per year." in after
    assert "The most that the policy pays." not in after


def test_undoing_every_edit_leaves_no_draft(admin):
    edit(admin, "limit", required=True)
    edit(admin, "limit", required=False)
    assert working().draft is None


@pytest.mark.django_db(transaction=True)
def test_of_two_admins_saving_one_field_at_once_one_is_told(admin, colleague):
    part, barrier, outcomes = Part("fields", "limit"), threading.Barrier(2), {}

    def save(user):
        barrier.wait()
        try:
            drafts.change("claim", user, part, part.of(DOC_TYPE) | {"title": user.username}, part.stamp(DOC_TYPE))
            outcomes["saved"] = user.username
        except drafts.Stale:
            outcomes["told"] = user.username
        finally:
            connection.close()

    threads = [threading.Thread(target=save, args=(user,)) for user in (admin, colleague)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes.keys() == {"saved", "told"}
    assert working().doc_type.by_name["limit"].title == outcomes["saved"]


def test_nobody_publishes_or_discards_an_edit_that_they_have_not_seen(admin, colleague):
    edit(admin, "limit", title="Cover")
    seen = working().stamp
    edit(colleague, "amount", required=False)
    with pytest.raises(drafts.Stale):
        drafts.publish("claim", admin, "Mine", seen)
    with pytest.raises(drafts.Stale):
        drafts.discard("claim", admin, seen)
    assert len(working().changes) == 2


def test_a_draft_takes_in_a_version_that_was_published_meanwhile(admin):
    edit(admin, "amount", labels=["Claimed", "Mine"], title="My title")
    doctypes.publish(changed("amount", labels=["Theirs"], title="Their title", description="Theirs too"), None)
    with pytest.raises(drafts.Stale, match="newer version"):
        publish(admin)
    assert drafts.catch_up("claim", admin, working().stamp) == ["fields.amount.title"]
    amount = publish(admin).doc_type.by_name["amount"]
    assert (amount.labels, amount.title, amount.description) == (("Theirs", "Mine"), "My title", "Theirs too")


def test_publishing_needs_a_note(admin):
    edit(admin, "limit", title="Cover")
    with pytest.raises(Problem, match="Say what changes"):
        publish(admin, " ")
    assert working().live.number == 1


def test_a_rollback_is_a_new_version(admin, live):
    edit(admin, "limit", title="Cover")
    publish(admin)
    back = drafts.roll_back("claim", 1, admin, "Back", working().stamp)
    assert (back.number, back.definition, working().live) == (3, live.definition, back)
    with pytest.raises(Problem, match="already the same"):
        drafts.roll_back("claim", 1, admin, "Again", working().stamp)


def test_an_upgrade_leaves_an_edited_built_in_type_alone(admin):
    invoice = working("invoice").doc_type
    drafts.change("invoice", admin, Part("settings"), {"max_attempts": 5}, Part("settings").stamp(invoice))
    drafts.publish("invoice", admin, "More tries", working("invoice").stamp)
    doctypes.install_built_in()
    assert working("invoice").doc_type.max_attempts == 5


def test_documents_under_an_older_version_still_open_and_export(admin, web):
    approved, waiting = claim(100), claim(200, "Sum sought")
    other = {"name": "claim", "fields": [{"name": "amount", "kind": "text"}, {"name": "policy", "kind": "text"}]}
    doctypes.publish(DocType.from_json(other), admin)
    assert correct(waiting, admin, amount="200").status == "approved"
    for document in (approved, waiting):
        page = web.get(document.get_absolute_url())
        assert page.status_code == 200
        assert "Limit" in page.text
    exported = [json.loads(line) for line in b"".join(web.get("/export/", {"format": "jsonl"})).splitlines()]
    assert [(record["type_version"], record["fields"]) for record in exported] == [
        (1, {"amount": amount, "limit": "900.00", "filed": "2026-03-14"}) for amount in ("100.00", "200.00")
    ]


def test_a_rerun_of_the_queue_keeps_typed_values_and_leaves_claimed_documents(admin, reviewer, at_once):
    plain, typed, held = (claim(amount, "Sum sought") for amount in (100, 200, 300))
    correct(typed, reviewer, approve=False, limit="950")
    claims.release(typed.pk, reviewer)
    claims.claim(held.pk, reviewer)
    edit(admin, "amount", labels=["Sum sought"])
    with at_once():
        assert upkeep.rerun_open(publish(admin), admin) == (2, 1)
    assert fresh(plain).status == "approved"
    assert fresh(typed).sheet.result.values | {"filed": None} == {"amount": "200.00", "limit": "950.00", "filed": None}
    assert fresh(held).type_version.number == 1


def test_only_an_unused_type_can_be_deleted(admin):
    doctypes.publish(DocType.from_json(CLAIM | {"name": "spare"}), admin)
    upkeep.delete("spare", admin, working("spare").stamp)
    claim(100)
    for name in ("claim", "invoice"):
        with pytest.raises(Problem):
            upkeep.delete(name, admin, working(name).stamp)
    assert {found.name for found in DocumentType.objects.all()} == {"invoice", "receipt", "contract", "claim"}


def test_the_diff_names_each_change():
    after = changed("amount", description="What is sought.", labels=["Claimed", "Sum"], required=False)
    after = Part("fields", "filed").moved(Part("rules", "within_limit").replaced(after, None), -1)
    field, order, rule = diff.changes(DOC_TYPE, after)
    assert {found.attribute: found.pieces for found in field.differences} == {
        "description": [("same", "What is"), ("removed", "asked."), ("added", "sought.")],
        "labels": [("same", "Claimed"), ("added", "Sum")],
        "required": [("removed", "true"), ("added", "false")],
    }
    assert [(c.action, c.loosens) for c in (field, order, rule)] == [
        ("changed", True),
        ("reordered", False),
        ("removed", True),
    ]
