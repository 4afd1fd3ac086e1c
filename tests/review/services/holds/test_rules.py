import json
from decimal import Decimal

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from review.extraction.doctypes.schema import DocType, built_in
from review.models import DocumentType, Supplier
from review.queries.records import record_of
from review.services import gate
from review.services.holds import policies
from review.services.pipeline import processing
from review.services.reviewing import annexes, decisions, editing
from review.services.reviewing.editing import Typed
from review.services.suppliers import companies, importing
from review.services.tuning import doctypes
from tests.support.bills import US, add_bill, bill_text, holds, pass_with_waivers
from tests.support.claude_server import message
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import CASES, CORRECT, answers, case

OTHER_CUSTOMER = ("Talleres Gállego, S.L.", "B22334452")


@pytest.fixture
def us(admin):
    return companies.add(*US, admin)


def choose(admin, **chosen):
    policies.choose(DocumentType.objects.get(name="invoice"), admin, **chosen)


def test_the_month_ends_as_its_story_says(us):
    story = [json.loads(line) for line in (CASES / "month/story.jsonl").read_text().splitlines()]
    documents = [add((CASES / "month" / step["file"]).read_bytes(), step["file"], doc_type=None) for step in story]
    assert [document.status == "approved" for document in documents] == [s["expect"] == "approved" for s in story]
    rules = ["account_changed", "duplicate", "not_payable", "other_customer", "bad_check_digits", "duplicate"]
    assert list(map(holds, documents[2:])) == [[rule] for rule in rules]
    assert [supplier.name for supplier in Supplier.objects.all()] == ["Papelería Moncayo, S.L."]


@pytest.mark.parametrize(
    ("name", "kind"),
    [
        ("proforma.pdf", "pro_forma"),
        ("proforma-ubl.xml", "pro_forma"),
        ("reminder.pdf", "reminder"),
        ("statement.pdf", "statement"),
        ("void.pdf", "void"),
    ],
)
def test_what_is_not_to_be_paid_is_held_by_its_name(prepared, name, kind):
    record = record_of(add((CASES / "reported" / name).read_bytes(), name, doc_type=None).pk)
    held = [(error["rule"], error["received"]) for error in record["errors"] if error["type"] == "hold"]
    assert (record["fields"]["document_kind"], held[0]) == (kind, ("not_payable", kind))


def test_a_person_can_change_the_kind_but_not_clear_it(reviewer):
    document = add_bill(title="PRESUPUESTO")
    editing.enter(document.pk, reviewer, {"document_kind": Typed()})
    assert holds(document) == ["not_payable"]
    editing.enter(document.pk, reviewer, {"document_kind": Typed("credit_note")})
    gate.approve(document.pk, reviewer)
    assert record_of(document.pk)["fields"]["payable_total"] == "-121.00"


def test_an_older_version_of_the_invoice_is_held_too_but_a_type_for_quotes_is_not(admin):
    fields = [field for field in built_in("invoice").to_json()["fields"] if not field.get("worked_out")]
    for name in ("invoice", "quote"):
        doctypes.publish(DocType.from_json({"name": name, "fields": fields}), admin)
    assert holds(add_bill(title="PRESUPUESTO")) == ["not_payable"]
    assert holds(add(bill_text("Q-2", title="PRESUPUESTO"), doc_type="quote")) == []


def test_claude_is_told_who_we_are_and_its_documents_are_held_without_a_retry(us, claude_on):
    claude_on.script(message(answers(**CORRECT).model_dump_json()))
    document = add(case("factura-correcta").replace("FACTURA\n", "FACTURA PROFORMA\n"))
    (request,) = claude_on.requests
    assert "Industrias Albarracín, S.A.; tax ID A50123454" in json.dumps(request, ensure_ascii=False, default=str)
    assert "not_payable" in holds(document)


@pytest.mark.parametrize(
    ("customer", "is_held"),
    [
        (US, False),
        (("INDUSTRIAS ALBARRACIN SA", ""), False),
        (("Albarracín Taller", "ES-A50123454"), False),
        (OTHER_CUSTOMER, True),
        ((OTHER_CUSTOMER[0], ""), True),
        ((US[0], OTHER_CUSTOMER[1]), True),
    ],
    ids=str,
)
def test_an_invoice_to_another_company_is_held(us, customer, is_held):
    assert holds(add_bill(customer=customer)) == ["other_customer"] * is_held


def test_adding_the_other_company_releases_its_invoice(us, admin):
    document = add_bill(customer=OTHER_CUSTOMER)
    companies.add(*OTHER_CUSTOMER, admin)
    assert fresh(document).open_errors == 0


def test_our_own_sales_invoice_passes_and_makes_no_supplier(us):
    document = add_bill(vendor=US[0], tax_id=US[1], customer=OTHER_CUSTOMER)
    assert (document.status, document.issuer, Supplier.objects.count()) == ("approved", US[0], 0)


def test_wrong_check_digits_are_held_until_a_person_lets_them_through(reviewer):
    document = add_bill(tax_id="B12345678")
    assert holds(document) == ["bad_check_digits"]
    pass_with_waivers(document, reviewer)
    assert holds(add_bill("F-2026-032", tax_id="B12345678")) == []
    assert "bad_check_digits" in holds(add_bill("F-2026-033", tax_id="B12345678", account="ES9121000418450200051333"))


def test_a_new_suppliers_first_document_is_held_and_its_next_is_not(admin):
    choose(admin, new_supplier=True)
    first, second = add_bill(), add_bill("F-2026-032")
    assert holds(first) == holds(second) == ["new_supplier"]
    pass_with_waivers(first, admin)
    assert (holds(second), add_bill("F-2026-033").status) == ([], "approved")


def test_a_total_over_the_limit_is_held_whatever_its_sign(admin):
    choose(admin, limit=Decimal("242"))
    documents = add_bill(hundreds=2), add_bill("F-2", hundreds=3), add_bill("A-3", hundreds=3, title="NOTA DE ABONO")
    assert list(map(holds, documents)) == [[], ["over_limit"], ["over_limit"]]


def test_everything_of_one_type_is_held_until_the_admin_turns_that_off(admin):
    choose(admin, review_all=True)
    invoice, contract = add_bill(), add_case("contrato-sin-vencimiento")
    assert (holds(invoice), contract.status) == (["review_all"], "approved")
    choose(admin)
    assert (holds(invoice), fresh(invoice).status) == ([], "needs_review")


@pytest.mark.parametrize(("typed", "codes"), [("1.452,00", []), ("1.200,00", []), ("1.451,00", ["overtyped"])])
def test_a_total_that_is_printed_nowhere_needs_a_reason(reviewer, typed, codes):
    document = add_case("factura-correcta")
    decisions.reopen(document.pk, reviewer)
    editing.enter(document.pk, reviewer, {"stated_total": Typed(typed)})
    assert [error.code for error in fresh(document).sheet.open_errors if error.code == "overtyped"] == codes


@pytest.mark.parametrize(
    ("parties", "codes"),
    [
        ("al contrato entre Salas del Turia S.L. y Taller Junco S.A.", []),
        ("", []),
        ("al contrato entre Salas del Turia S.L. y Viveros Ribera S.A.", ["annex_parties"]),
        ("al contrato entre Hostal Mirador S.L. y Viveros Ribera S.A.", ["annex_parties"]),
    ],
)
def test_an_annex_that_names_other_parties_goes_to_a_person(reviewer, parties, codes):
    contract = add_case("contrato-con-anexo")
    annex = f"ANEXO II\n{parties}\n\nFecha de vencimiento: 28 de febrero de 2028\n"
    annexes.attach_upload(contract.pk, reviewer, [(annex.encode(), "anexo.txt")])
    processing.process(contract.pk)
    assert [error.code for error in fresh(contract).sheet.open_errors] == codes
    if codes:
        assert pass_with_waivers(contract, reviewer).status == "approved"


def test_the_number_of_queries_does_not_grow_with_documents_or_suppliers(us):
    def queries(number):
        document = add_bill(number, process=False)
        with CaptureQueriesContext(connection) as captured:
            processing.process(document.pk)
        assert fresh(document).status == "approved"
        return len(captured)

    add_bill("F-2026-001")
    few = queries("F-2026-002")
    importing.import_list("".join(["name\n", *(f"Salas del Río {n}\n" for n in range(300))]).encode(), None)
    for number in range(10, 16):
        add_bill(f"F-2026-0{number}")
    assert queries("F-2026-003") == few
