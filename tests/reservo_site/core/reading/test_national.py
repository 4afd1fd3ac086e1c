import pytest

from reservo_site.core.reading import Limits, Unreadable, read, unpack
from reservo_site.core.reading.einvoice import parse_invoice_xml, separated
from tests.support.envelopes import signed
from tests.support.files import ubl_of
from tests.support.national import cfdi, facturae, facturae_invoice, fatturapa, nfe, sunat


def parsed(data):
    return parse_invoice_xml(read(data, "a").invoice_xml)


def quotes(rows):
    return [row.quote for row in rows]


def test_facturae():
    invoice = parsed(facturae())
    assert invoice.values == {
        "invoice_number": "LC735",
        "issue_date": "2026-03-04",
        "due_date": "2026-04-03",
        "vendor_name": "Ana Muñoz Gil",
        "vendor_tax_id": "12345678Z",
        "customer_name": "Salas Río S.L.",
        "customer_tax_id": "B12345674",
        "purchase_order": "P-77",
        "iban": "ES9121000418450200051332",
        "currency": "EUR",
        "subtotal": "1000.00",
        "tax_amount": "262.00",
        "untaxed_amount": "30.00",
        "withholding_amount": "150.00",
        "stated_total": "1142.00",
        "prepaid_amount": "100.00",
        "amount_due": "1042.00",
    }
    assert quotes(invoice.rows) == ["Sillas  8  125.00  1000.00"]
    assert quotes(invoice.tax_rows) == ["21%  1000.00  210.00", "5.2%  1000.00  52.00"]


def test_fatturapa_without_its_optional_total():
    invoice = parsed(fatturapa())
    assert invoice.values == {
        "invoice_number": "12/A",
        "issue_date": "2026-03-04",
        "due_date": "2026-04-03",
        "vendor_name": "Lucia Ferri",
        "vendor_tax_id": "IT00743110157",
        "customer_name": "Sale Po S.r.l.",
        "customer_tax_id": "IT12345678903",
        "iban": "IT60X0542811101000000123456",
        "currency": "EUR",
        "subtotal": "1100.00",
        "tax_amount": "230.00",
        "withholding_amount": "200.00",
        "stated_total": "1330.00",
        "amount_due": "1130.00",
    }
    assert quotes(invoice.tax_rows) == ["22%  1000.00  220.00", "10%  100.00  10.00"]


def test_cfdi():
    invoice = parsed(cfdi())
    assert invoice.values == {
        "invoice_number": "B88",
        "issue_date": "2026-03-04",
        "vendor_name": "SALAS LAGO",
        "vendor_tax_id": "SLA010101AB1",
        "customer_name": "TALLER SUR",
        "customer_tax_id": "XAXX010101000",
        "currency": "MXN",
        "discount_amount": "100.00",
        "subtotal": "1100.00",
        "tax_amount": "160.00",
        "withholding_amount": "100.00",
        "stated_total": "1060.00",
    }
    assert quotes(invoice.rows + invoice.tax_rows) == ["Renta  2  550.00  1100.00", "16%  1000.00  160.00"]
    assert parsed(cfdi(folio="")).values["invoice_number"] == "0F8FAD5B-D9CB-469F-A165-70867728950E"


def test_nfe_counts_only_the_tax_on_top_of_its_prices():
    invoice = parsed(nfe())
    assert invoice.values == {
        "invoice_number": "4711",
        "issue_date": "2026-03-04",
        "due_date": "2026-04-03",
        "vendor_name": "Móveis Ipê Ltda",
        "vendor_tax_id": "11222333000181",
        "currency": "BRL",
        "discount_amount": "10.00",
        "charge_amount": "25.00",
        "subtotal": "500.00",
        "tax_amount": "25.00",
        "stated_total": "540.00",
    }
    assert quotes(invoice.rows) == ["Mesa  2  250.00  500.00"]


@pytest.mark.parametrize("data", [sunat(), sunat("DebitNote", "RequestedMonetaryTotal")])
def test_peru(data):
    assert parsed(data).values == {
        "invoice_number": "F001-55",
        "issue_date": "2026-03-04",
        "vendor_name": "SALAS RIMAC S.A.C.",
        "vendor_tax_id": "20100070970",
        "currency": "PEN",
        "subtotal": "200.00",
        "tax_amount": "36.00",
        "stated_total": "236.00",
    }


def with_code(code, **changes):
    return ubl_of(**changes).replace(b"<IssueDate>", f"<InvoiceTypeCode>{code}</InvoiceTypeCode><IssueDate>".encode())


@pytest.mark.parametrize(
    ("data", "title"),
    [
        (facturae(facturae_invoice(kind="OR", sign="-")), "Credit note"),
        (facturae(facturae_invoice(kind="OR")), "Invoice"),
        (fatturapa(kind="TD04"), "Credit note"),
        (cfdi("E"), "Credit note"),
        (cfdi("T"), "Delivery note"),
        (cfdi("P"), "Statement of account"),
        (nfe("4"), "Credit note"),
        (sunat("CreditNote"), "Credit note"),
        (with_code(502), "Credit note"),
        (with_code(503), "Credit note"),
        (with_code(384, total="-5"), "Credit note"),
        (with_code(384), "Invoice"),
        (with_code(325), "Pro forma invoice"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_type_code_gives_the_title(data, title):
    assert read(data, "a").pages[0].lines[0].text == title


def test_the_account_of_a_direct_debit_is_not_the_vendors():
    assert "iban" not in parsed(fatturapa().replace(b"MP05", b"MP19")).values
    assert "iban" not in parsed(facturae().replace(b"Credited", b"Debited")).values


def test_a_signed_invoice_is_kept_and_read_in_its_envelope():
    (upload,) = unpack(data := signed(fatturapa()), "IT01_1.xml.p7m")
    assert upload.data == data
    assert read(data, upload.name).text == read(fatturapa(), "a").text


@pytest.mark.parametrize(
    ("data", "numbers"),
    [(fatturapa("1", "2"), ["1", "2"]), (facturae(facturae_invoice("1"), facturae_invoice("2")), ["LC1", "LC2"])],
    ids=["fatturapa", "facturae"],
)
def test_several_invoices_in_a_file_are_a_page_each_and_never_pass_for_one(data, numbers, refusal):
    reading = read(data, "a")
    assert [page.lines[1].text for page in reading.pages] == [f"Invoice number: {number}" for number in numbers]
    parts = list(separated(reading.invoice_xml))
    assert [read(part, "a").text for part in parts] == [page.text for page in reading.pages]
    assert not any(b"Signature" in part or b"Batch" in part for part in parts)
    with pytest.raises(Unreadable, match="several invoices"):
        parse_invoice_xml(reading.invoice_xml)
    assert refusal(data, "a", Limits(pages=1)).code == "too_many_pages"
