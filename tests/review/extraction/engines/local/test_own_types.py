"""Types that admins define are read by their labels and descriptions alone."""

import pytest

from review.extraction.doctypes.schema import built_in
from tests.support.local import extract, faults, rows
from tests.support.scripted import case

both_forms = pytest.mark.parametrize("form", ["txt", "pdf"])


def value_of(text, kind, form="txt", **options):
    done = extract(text, [{"name": "it", "kind": kind, "labels": ["Dato"]} | options], form)
    assert faults(done) == set()
    return done.result.values["it"]


@both_forms
@pytest.mark.parametrize("layout", ["Dato: {}", "Dato      {}", "Otro        Dato\nnada        {}"])
@pytest.mark.parametrize(
    ("kind", "printed", "value", "options"),
    [
        ("text", "Rotura de cristal", "Rotura de cristal", {}),
        ("text", "AB-123/4", "AB-123/4", {"shape": "identifier"}),
        ("text_list", "Ana Ruiz, Olmo, S.L. y Luis Gil", ["Ana Ruiz", "Olmo, S.L.", "Luis Gil"], {}),
        ("date", "14 de mayo de 2026", "2026-05-14", {}),
        ("money", "1.250,00 €", "1250.00", {}),
        ("number", "42", "42", {}),
        ("rate", "7,5 %", "0.075", {}),
        ("currency", "CHF", "CHF", {}),
        ("choice", "Premium", "premium", {"choices": ["basic", "premium"]}),
        ("boolean", "Sí", True, {}),
    ],
)
def test_every_kind_beside_or_under_its_label(kind, printed, value, options, layout, form):
    assert value_of(layout.format(printed), kind, form, **options) == value


@pytest.mark.parametrize(
    ("text", "kind", "value", "options"),
    [
        ("Dato:\n- Ana Ruiz\n- Gil y Soto\n\nFin", "text_list", ["Ana Ruiz", "Gil y Soto"], {}),
        ("Dato:\n1.  Ana Ruiz\n2.  Luis Gil\nOtro: 5", "text_list", ["Ana Ruiz", "Luis Gil"], {}),
        ("Dato: Rotura del cristal de la\nsala grande\nOtro: 5", "text", "Rotura del cristal de la sala grande", {}),
        ("Dato: Calle Luna 2\n46001 Valencia\n\nFin", "text", "Calle Luna 2 46001 Valencia", {"shape": "address"}),
        ("Dato AB-123", "text", "AB-123", {}),
        ("[x] Dato", "boolean", True, {}),
        ("Dato  10,00\nDato  5,00", "money", "15.00", {"additive": True}),
        ("Dato  10,00\nDato  5,00\nDato  15,00", "money", "15.00", {"additive": True}),
        ("Dato  -10,00", "money", "10.00", {"deducted": True}),
    ],
)
def test_lists_wrapped_text_boxes_and_parts(text, kind, value, options):
    assert value_of(text, kind, **options) == value


def test_a_field_is_missed_until_its_label_is_added():
    limit = {"name": "limit", "kind": "money", "description": "The most that the policy pays for one claim"}
    assert extract("Tope: 900,00 €", [limit]).result.absent == ["limit"]
    for taught in (
        {"labels": ["Tope"]},
        {"description": "Tope"},
        {"description": 'What is printed after "Tope", in euros'},
    ):
        assert extract("Tope: 900,00 €", [limit | taught]).result.values == {"limit": "900.00"}


def test_a_built_in_field_too():
    text, invoice = case("factura-correcta").replace("Número de factura: F-2026-031", "Asiento: 7"), built_in("invoice")
    assert {name for name, _ in faults(extract(text))} == {"invoice_number"}
    number, *others = invoice.to_json()["fields"]
    taught = invoice.from_json(invoice.to_json() | {"fields": [number | {"labels": ["Asiento"]}, *others]})
    assert extract(text, taught).outcome == "approved"


def test_two_values_under_vague_labels_are_a_close_call():
    amount = {"name": "it", "kind": "money", "labels": ["Importe"]}
    assert extract("Importe previsto: 10,00\nImporte final: 12,00", [amount]).outcome == "needs_review"
    assert faults(extract("Importe  5,00\nImporte  5,00", [amount | {"additive": True}])) == {("it", "close_call")}


def test_a_name_under_another_fields_label_is_not_the_vendor():
    vendor = {"name": "vendor_name", "kind": "text", "required": True, "shape": "name"}
    carrier = {"name": "carrier", "kind": "text", "labels": ["Transporte"]}
    done = extract("Transporte\nRápidos Ebro S.A.\nCalle Luna 2\n\n\n\n\nBrezo S.L.", [vendor, carrier])
    assert done.result.values == {"vendor_name": "Brezo S.L.", "carrier": "Rápidos Ebro S.A."}


def table(*columns):
    listed = [{"name": name.lower(), "kind": kind, "labels": [name]} for name, kind in columns]
    return [{"name": "log", "kind": "table", "columns": listed}]


@both_forms
def test_a_table_over_two_pages_with_a_wrapped_cell_and_a_sum(form):
    header = "Day           Task                  Hours    Billable\n"
    first = "2026-03-02    Survey of the           3.5    yes\n              north wing\n"
    first += "2026-03-03    Report                    2    no\n"
    second = (
        "2026-03-04    Travel                    1    yes\nTotal                                 6.5\n\nSigned: A. Ruiz"
    )
    columns = table(("Day", "date"), ("Task", "text"), ("Hours", "number"), ("Billable", "boolean"))
    done = extract(f"Timesheet\n\n{header}{first}\nPage 1\fTimesheet\n{header}{second}", columns, form)
    assert rows(done, "log") == [
        ["2026-03-02", "Survey of the north wing", "3.5", True],
        ["2026-03-03", "Report", "2", False],
        ["2026-03-04", "Travel", "1", True],
    ]
    assert done.outcome == "approved"


@both_forms
def test_a_table_of_text_alone(form):
    text = (
        "Guest          Room\nAna Ruiz       Garden\nLuis Gil       Terrace with\n               sea view\n\nThank you"
    )
    done = extract(text, table(("Guest", "text"), ("Room", "text")), form)
    assert rows(done, "log") == [["Ana Ruiz", "Garden"], ["Luis Gil", "Terrace with sea view"]]


def test_a_row_with_an_unreadable_cell_is_not_passed_over():
    text = "Task          Hours\nSurvey            3\nReport          two\nTravel            1\n"
    assert faults(extract(text, table(("Task", "text"), ("Hours", "number")))) == {("log", "close_call")}


@pytest.mark.parametrize("doc_type", ["invoice", "receipt"])
@pytest.mark.parametrize("text", ["x", "Total", ":", "1", "Cliente:\nProveedor:", "Concepto  Importe", "€ - (", "S.L."])
def test_next_to_nothing_goes_to_review(text, doc_type):
    assert extract(text, doc_type).outcome == "needs_review"
