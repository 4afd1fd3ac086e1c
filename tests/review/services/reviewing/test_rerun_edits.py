"""A rerun after a change of type keeps corrections, or tells a person."""

import copy

import pytest

from review.extraction.doctypes.schema import DocType
from review.services import gate
from review.services.pipeline import processing
from review.services.reviewing import decisions, editing
from review.services.reviewing.claims import Refused
from review.services.reviewing.editing import Typed, TypedRow
from review.services.tuning import doctypes
from tests.support.documents import add, fresh

TEXT = """Damage report
Cause: Fire
Claimed: 300.00 EUR
Filed on: 14/03/2026

Item           Room        Cost
Sofa           Lounge      200.00
Lamp           Hall        100.00
"""
FIELDS = {
    "cause": {"name": "cause", "kind": "choice", "choices": ["Fire", "Storm"], "labels": ["Cause"]},
    "amount": {"name": "amount", "kind": "money", "labels": ["Claimed"]},
    "filed": {"name": "filed", "kind": "date", "labels": ["Filed on"]},
    "policy": {"name": "policy", "kind": "text", "labels": ["Policy"], "required": True},
    "items": {
        "name": "items",
        "kind": "table",
        "columns": [
            {"name": "item", "kind": "text", "labels": ["Item"]},
            {"name": "cost", "kind": "money", "labels": ["Cost"]},
        ],
    },
}
ITEM, COST = FIELDS["items"]["columns"]
ROOM = {"name": "room", "kind": "text", "labels": ["Room"]}


def publish(**changes):
    """A field's changes, or None to remove it. Without `policy` the checks alone would approve the document."""
    fields = copy.deepcopy(FIELDS)
    for name, change in changes.items():
        fields[name] = change and fields.get(name, {"name": name}) | change
    definition = {"name": "damage", "date_order": "dmy", "fields": [field for field in fields.values() if field]}
    doctypes.publish(DocType.from_json(definition), None)


@pytest.fixture
def rerun(reviewer):
    """Enters values once, then publishes a change and runs the document again."""
    publish()
    document = add(TEXT, doc_type="damage")

    def rerun(typed, **changes):
        if typed:
            editing.enter(document.pk, reviewer, typed)
        publish(policy=None, **changes)
        decisions.rerun(document.pk, reviewer)
        processing.process(document.pk)
        return fresh(document)

    return rerun


def lost(document):
    return [(error.field, error.received) for error in document.sheet.open_errors if "not_kept" in error.code]


CELL = {"items": Typed(rows=[TypedRow(0, {"cost": "250"}), TypedRow(1)])}


@pytest.mark.parametrize(
    ("typed", "changes", "name", "value"),
    [
        ({"cause": Typed("Storm")}, {"cause": {"choices": ["Fire", "Storm", "Hail"]}}, "cause", "Storm"),
        ({"cause": Typed("Storm")}, {"cause": {"choices": ["FIRE", "STORM"]}}, "cause", "STORM"),
        ({"cause": Typed("Storm")}, {"cause": {"name": "peril"}}, "peril", "Storm"),
        ({"cause": Typed("Storm")}, {"cause": {"kind": "text", "choices": []}}, "cause", "Storm"),
        ({"amount": Typed("350")}, {"amount": {"name": "asked", "labels": ["Claimed", "Asked"]}}, "asked", "350.00"),
        ({"amount": Typed("")}, {"amount": {"name": "asked"}}, "asked", None),
        (
            CELL,
            {"items": {"columns": [ITEM, ROOM, COST]}},
            "items",
            [{"item": "Sofa", "room": "Lounge", "cost": "250.00"}, {"item": "Lamp", "room": "Hall", "cost": "100.00"}],
        ),
        (
            {"items": Typed(rows=[TypedRow(1, {"item": "Lamp", "cost": "5"}), TypedRow(None, {"item": "Rug"})])},
            {"items": {"columns": [ITEM, COST | {"name": "price"}]}},
            "items",
            [{"item": "Lamp", "price": "5.00"}, {"item": "Rug", "price": None}],
        ),
    ],
)
def test_a_correction_outlives_a_change_of_its_field(rerun, typed, changes, name, value):
    document = rerun(typed, **changes)

    assert (document.status, document.sheet.result.values[name]) == ("needs_review", value)
    assert (list(document.sheet.edits), lost(document)) == ([name], [])


@pytest.mark.parametrize(
    ("typed", "changes", "error"),
    [
        ({"cause": Typed("Storm")}, {"cause": {"choices": ["Fire", "Hail"]}}, ("cause", "Storm")),
        ({"cause": Typed("Storm")}, {"cause": None}, (None, "Storm")),
        ({"amount": Typed("")}, {"amount": None}, (None, None)),
        ({"amount": Typed("350")}, {"amount": {"kind": "date"}}, ("amount", "350.00")),
        ({"filed": Typed("1/4/26")}, {"filed": None, "paid": {"kind": "date"}}, (None, "01/04/2026")),
        (CELL, {"items": {"columns": [ITEM, ROOM]}}, (None, "250.00")),
        (CELL, {"items": None}, (None, "250.00")),
    ],
)
def test_a_correction_that_no_longer_fits_waits_for_a_person(rerun, reviewer, typed, changes, error):
    assert lost(rerun(typed, **changes)) == [error]

    document = rerun({}, **changes)
    assert (document.status, lost(document)) == ("needs_review", [error])
    with pytest.raises(Refused, match="errors are open"):
        gate.approve(document.pk, reviewer)


def test_entering_the_field_again_settles_it_for_good(rerun):
    without_storm = {"cause": {"choices": ["Fire", "Hail"]}}
    rerun({"cause": Typed("Storm")}, **without_storm)
    document = rerun({"cause": Typed("Hail")}, **without_storm)
    assert (document.sheet.result.values["cause"], lost(document)) == ("Hail", [])


def test_a_lost_correction_returns_to_its_field_as_a_question(rerun):
    rerun({"cause": Typed("Storm")}, cause=None)
    assert lost(rerun({})) == [("cause", "Storm")]
