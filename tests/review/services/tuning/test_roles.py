"""A field with a role is read, checked and held like the field of that name, and keeps its own name throughout."""

import pytest

from review.extraction.doctypes.schema import DocType, InvalidDocType
from review.models import Supplier
from review.services import gate
from review.services.export import batches, layouts
from review.services.reviewing import editing
from review.services.tuning import doctypes
from tests.support.bills import NEW_ACCOUNT, bill_text, holds
from tests.support.documents import add, fresh
from tests.support.local import extract, faults

FIELDS = [
    {"name": "emisor", "kind": "text", "role": "vendor_name", "required": True},
    {"name": "nif", "kind": "text", "role": "vendor_tax_id", "labels": ["CIF"]},
    {"name": "folio", "kind": "text", "role": "invoice_number", "labels": ["Número de factura"], "required": True},
    {"name": "dia", "kind": "date", "role": "issue_date", "labels": ["Fecha de emisión"]},
    {"name": "cuenta", "kind": "text", "role": "iban"},
    {"name": "base", "kind": "money", "role": "subtotal", "labels": ["Base imponible"], "required": True},
    {"name": "cuota", "kind": "money", "role": "tax_amount", "labels": ["IVA"]},
    {"name": "importe", "kind": "money", "role": "stated_total", "labels": ["Total"], "required": True},
]
RULES = [
    {"name": "adds_up", "field": "importe", "check": "subtotal_plus_tax()"},
    {"name": "small", "field": "importe", "check": 'importe < 500 and folio != "importe"'},
]
GASTO = {"name": "gasto", "fields": FIELDS, "rules": RULES}


@pytest.fixture
def gasto(prepared):
    doctypes.publish(DocType.from_json(GASTO), None)
    return lambda number="F-1", **changes: add(bill_text(number, **changes), f"{number}.txt", doc_type="gasto")


def test_an_unlabelled_issuer_is_read_by_its_role_and_not_without_it():
    done = extract(bill_text(), DocType.from_json(GASTO))
    assert (done.result.values["emisor"], faults(done)) == ("Salas del Turia S.L.", set())
    assert list(done.result.values) == [field["name"] for field in FIELDS]
    assert {answer.field for answer in done.attempts[0].reply.answers.answers} == done.result.values.keys()
    assert ("party" in done.result.grounds["emisor"], "sum" in done.result.grounds["importe"]) == (True, True)
    assert extract(bill_text(), [{"name": "emisor", "kind": "text"}]).result.values == {"emisor": None}


def test_failed_rules_speak_of_the_fields_own_names():
    (error,) = extract(bill_text(hundreds=5), DocType.from_json(GASTO)).result.errors
    assert error.field == "importe"
    assert error.render() == 'importe < 500 and folio != "importe" (importe = 605.00, folio = F-2026-031)'
    wrong_sum = extract(bill_text().replace("121,00", "131,00"), DocType.from_json(GASTO))
    assert ("importe", "adds_up") in {(error.field, error.rule) for error in wrong_sum.result.errors}


def test_suppliers_holds_and_lists_go_by_the_roles(gasto, reviewer):
    first = gasto()
    assert (first.status, first.issuer, first.number, first.total) == (
        "approved",
        "Salas del Turia S.L.",
        "F-1",
        "121.00",
    )
    assert (str(first.issue_date), Supplier.objects.get().name) == ("2026-03-14", "Salas del Turia S.L.")
    assert holds(gasto(note="Copia")) == ["duplicate"]
    changed = gasto("F-2", account=NEW_ACCOUNT, hundreds=2)
    assert [(error.field, error.rule) for error in changed.sheet.open_errors] == [("cuenta", "account_changed")]

    editing.enter(changed.pk, reviewer, {"importe": editing.Typed("240,00")})
    assert ("importe", "overtyped") in {(error.field, error.code) for error in fresh(changed).sheet.open_errors}
    editing.enter(changed.pk, reviewer, {"importe": editing.Typed("242,00")})
    editing.waive(changed.pk, reviewer, fresh(changed).sheet.open_errors[0].key, "Confirmed by phone")
    gate.approve(changed.pk, reviewer)
    assert gasto("F-3", account=NEW_ACCOUNT, hundreds=3).status == "approved"


@pytest.mark.parametrize(
    ("fields", "says"),
    [
        ([{"name": "a", "kind": "text", "role": "boss"}], "“boss” is no role"),
        ([{"name": "a", "kind": "text", "role": "issue_date"}], "needs a field of the kind date"),
        ([{"name": "a", "kind": "text", "role": "iban"}, {"name": "iban", "kind": "text"}], "Two fields have the role"),
        ([{"name": "t", "kind": "table", "columns": [{"name": "a", "kind": "text", "role": "iban"}]}], "A column has"),
    ],
)
def test_a_role_that_cannot_hold_is_refused(fields, says):
    with pytest.raises(InvalidDocType, match=says):
        DocType.from_json({"name": "own", "fields": fields})


def test_a_layout_finds_the_fields_by_their_roles(gasto):
    assert gasto().status == "approved"
    headings, row = layouts.rows(layouts.taxes(), batches.Export(batches.approved()))
    cells = dict(zip(headings, row, strict=True))
    assert [cells[name] for name in ("invoice_number", "base", "amount", "stated_total")] == ["F-1", 100, 21, 121]
