import pytest

from review.extraction.detect_type import detect
from review.extraction.doctypes.schema import BUILT_IN, DocType, built_in
from tests.review.extraction.engines.local.test_contracts import CONTRACTS
from tests.support.scripted import case, source_of

CLAIM = DocType.from_json(
    {
        "name": "claim",
        "fields": [
            {"name": "policy", "kind": "text", "labels": ["Póliza"]},
            {"name": "loss_date", "kind": "date", "labels": ["Fecha del siniestro"]},
            {"name": "amount", "kind": "money", "labels": ["Importe reclamado"], "required": True},
        ],
    }
)
TYPES = [*map(built_in, BUILT_IN), CLAIM]
TILL = """CORNER LARDER PTY LTD
TAX INVOICE
Invoice No: 88123
14/03/2026 12:41
Flat white  4.50
TOTAL  4.50
CASH  5.00
CHANGE  0.50"""


def detected(text, doc_types=TYPES):
    found = detect(source_of(text), doc_types)
    return found.doc_type.name, found.sure


@pytest.mark.parametrize("language", CONTRACTS)
def test_a_contract_is_told_in_each_language(language):
    assert detected(CONTRACTS[language]) == ("contract", True)


def test_an_invoice_that_mentions_its_contract_is_an_invoice():
    text = case("factura-correcta") + "\nServicios prestados según el contrato que las partes firmaron en enero."
    assert detected(text) == ("invoice", True)


def test_a_till_receipt_may_call_itself_an_invoice():
    assert detected(TILL) == ("receipt", True)


def test_a_short_invoice_with_a_time_of_day_is_never_surely_a_receipt():
    text = "INVOICE\nInvoice number: 7\nInvoice date: 14/03/2026 12:41\nDue date: 14/04/2026\nTotal  4.50"
    assert detected(text) != ("receipt", True)


MEAL = """CASA LUMBRE S.L.
CIF: B12345674
{title}: F2-318
20/11/2025 15:52
{customer}
Menú  24,00
TOTAL  24,00
Efectivo  30,00
Entregado  30,00
Gracias por su visita"""


@pytest.mark.parametrize(
    ("title", "customer", "expected"),
    [
        ("FACTURA", "Reservo Espacios S.L. B76365782", "invoice"),
        ("FACTURA SIMPLIFICADA", "Reservo Espacios S.L. B76365782", "receipt"),
        ("FACTURA", "Cliente: Contado", "receipt"),
        ("FACTURA", "VAT ESB12345674", "receipt"),
    ],
)
def test_a_tills_invoice_that_is_made_out_to_a_company_is_an_invoice(title, customer, expected):
    assert detected(MEAL.format(title=title, customer=customer)) == (expected, True)


def test_a_full_page_that_names_its_customer_is_an_invoice_even_if_it_says_receipt():
    text = """Harbor Desks Inc.                                                          Receipt
Receipt number: 2468                                                       Date: 20 August 2026
Sold to: Fabrikam Residences

Description                                                                Amount
Training                                                                   4,500.00
Total                                                                      4,500.00
Cash                                                                       4,500.00"""
    assert detected(text) == ("invoice", True)


def test_an_admins_type_is_told_by_its_labels():
    text = "Póliza: 77-1\nFecha del siniestro: 14/03/2026\nImporte reclamado: 840,00 €"
    assert detected(text) == ("claim", True)


def test_it_is_unsure_of_a_stranger_and_between_twins():
    assert not detected("Minutes of the garden club\nWe met and talked about roses.")[1]
    twin = DocType.from_json(built_in("invoice").to_json() | {"name": "bill"})
    assert detected(case("factura-correcta"), [*TYPES, twin]) == ("invoice", False)
