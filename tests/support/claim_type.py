"""A small type, and documents that print its amount under a label that it knows, or under one that it lacks."""

from review.extraction.doctypes.merge import Part
from review.extraction.doctypes.schema import DocType
from review.services import gate
from review.services.reviewing import editing
from review.services.tuning import drafts
from tests.support.documents import add, fresh

CLAIM = {
    "name": "claim",
    "date_order": "dmy",
    "titles": ["Insurance claim"],
    "fields": [
        {"name": "amount", "kind": "money", "description": "What is asked.", "labels": ["Claimed"], "required": True},
        {"name": "limit", "kind": "money", "description": "The most that the policy pays.", "labels": ["Ceiling"]},
        {"name": "filed", "kind": "date", "labels": ["Filed on"]},
    ],
    "rules": [{"name": "within_limit", "field": "amount", "check": "amount <= limit", "message": "Over the limit"}],
}
DOC_TYPE = DocType.from_json(CLAIM)


def text(amount, label="Claimed", more=""):
    return f"Insurance claim\nFiled on: 14/03/2026\n\n{label}: {amount}.00 EUR\nCeiling: 900.00 EUR\n{more}"


def claim(amount, label="Claimed", more="", **options):
    return add(text(amount, label, more), f"claim-{amount}.txt", **{"doc_type": "claim"} | options)


def correct(document, user, approve=True, **typed):
    editing.enter(document.pk, user, {name: editing.Typed(value) for name, value in typed.items()})
    if approve:
        gate.approve(document.pk, user)
    return fresh(document)


def working(name="claim"):
    return drafts.find(name)


def edit(user, name, section="fields", **changes):
    part, doc_type = Part(section, name), working().doc_type
    drafts.change("claim", user, part, (part.of(doc_type) or {"name": name}) | changes, part.stamp(doc_type))


def publish(user, note="A change"):
    return drafts.publish("claim", user, note, working().stamp)


def form_data(response, **changes):
    """What a browser would send for the page's editor."""
    values = {field.name: field.value() for field in response.context["form"]} | changes
    return {name: value for name, value in values.items() if value not in (None, False)}
