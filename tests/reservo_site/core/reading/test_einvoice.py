from functools import partial

import pytest

from reservo_site.core.reading import Limits, read
from reservo_site.core.reading.einvoice import parse_invoice_xml
from tests.support.files import cii_of, pdf_of, ubl_of

VALUES = {
    "invoice_number": "F-2026-17",
    "issue_date": "2026-03-04",
    "due_date": "2026-04-03",
    "vendor_name": "Salas Río S.L.",
    "vendor_tax_id": "ESB12345674",
    "currency": "EUR",
    "subtotal": "1250.00",
    "vat_rate": "0.21",
    "tax_amount": "262.50",
    "stated_total": "1512.50",
}
PAGE = """Invoice
Invoice number: F-2026-17
Invoice date: 2026-03-04
Due date: 2026-04-03
Seller: Salas Río S.L.
Seller tax ID: ESB12345674
Currency: EUR
Description  Quantity  Unit price  Amount
Sala Norte  2  600.00  1200.00
Proyector  1  50.00  50.00
Tax base: 1250.00
VAT rate: 21%
Tax amount: 262.50
Total with tax: 1512.50"""
syntaxes = pytest.mark.parametrize("xml_of", [cii_of, partial(cii_of, zugferd_1=True), ubl_of])


def parsed(xml, before="", addition=""):
    assert before in xml.decode()
    return parse_invoice_xml(xml.decode().replace(before, addition + before, 1))


@syntaxes
def test_every_syntax_gives_the_same_values_and_page(xml_of):
    reading = read(xml_of(), "a.xml")
    invoice = parse_invoice_xml(reading.invoice_xml)
    assert (invoice.values, invoice.is_credit_note) == (VALUES, False)
    assert invoice.rows[0].cells == {
        "description": "Sala Norte",
        "quantity": "2",
        "unit_price": "600.00",
        "amount": "1200.00",
    }
    assert [(page.origin, page.has_image, page.text) for page in reading.pages] == [("xml", False, PAGE)]


@syntaxes
def test_a_credit_note_says_so_and_keeps_its_signs(xml_of):
    invoice = parsed(xml_of(credit_note=True, lines=[("Refund", "-1", "80", "-80")]))
    assert (invoice.is_credit_note, invoice.values) == (True, VALUES)
    assert invoice.page(1).lines[0].text == "Credit note"
    assert invoice.rows[0].quote == "Refund  -1  80.00  -80.00"


@pytest.mark.parametrize("name", ["factur-x.xml", "ZUGFeRD-invoice.xml", "F-17.XML"])
def test_attached_xml_becomes_the_last_page(name):
    reading = read(pdf_of("One\fTwo", attachments={"a.xml": b"<order/>", name: cii_of()}), "a.pdf")
    assert [(page.number, page.text) for page in reading.pages] == [(1, "One"), (2, "Two"), (3, PAGE)]
    assert parse_invoice_xml(reading.invoice_xml).values == VALUES


@pytest.mark.parametrize(
    ("name", "content", "damaged"),
    [
        ("factur-x.xml", cii_of()[:400], True),
        ("factur-x.xml", b"", True),
        ("factur-x.xml", b"<order/>", True),
        ("17.xml", ubl_of()[:400], True),
        ("timesheet.xml", b"<hours><Invoice>17</Invoice></hours>", False),
    ],
)
def test_with_damaged_xml_the_printed_pages_stand_alone_and_the_reading_says_so(name, content, damaged):
    reading = read(pdf_of("One", attachments={name: content}), "a.pdf")
    assert (reading.text, reading.invoice_xml, reading.damaged_xml) == ("One", None, damaged)
    assert type(reading).from_json("a.pdf", reading.to_json()) == reading


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_xml_saved_again_in_another_encoding(encoding):
    assert read(ubl_of().decode().replace("\n", "\r\n").encode(encoding), "a.txt").text == PAGE


def test_an_envelope_is_opened():
    xml = b"<Envelope xmlns='urn:e'><Header/>" + ubl_of().partition(b"\n")[2] + b"</Envelope>"
    assert read(xml, "a.xml").text == PAGE


def test_the_further_amounts_and_the_period():
    totals = "<AllowanceTotalAmount>10</AllowanceTotalAmount><ChargeTotalAmount>0</ChargeTotalAmount>"
    more = """<InvoicePeriod><StartDate>2026-02-01</StartDate><EndDate>2026-02-28+01:00</EndDate></InvoicePeriod>
        <WithholdingTaxTotal><TaxAmount>187.5</TaxAmount></WithholdingTaxTotal>"""
    xml = ubl_of().replace(b"<TaxTotal>", f"{more}<TaxTotal>".encode())
    assert parsed(xml, "<TaxExclusiveAmount>", totals).values == VALUES | {
        "period_start": "2026-02-01",
        "period_end": "2026-02-28",
        "discount_amount": "10.00",
        "withholding_amount": "187.50",
    }


@pytest.mark.parametrize(("total", "rounding"), [("1513.00", "0.50"), ("1512.50", None)])
def test_rounding_counts_only_where_the_total_includes_it(total, rounding):
    invoice = parsed(cii_of(total=total), "<GrandTotalAmount>", "<RoundingAmount>0.50</RoundingAmount>")
    assert invoice.values.get("rounding_amount") == rounding


def test_two_rates_or_a_partial_one_give_no_rate():
    second = "<ApplicableTradeTax><RateApplicablePercent>10</RateApplicablePercent></ApplicableTradeTax>"
    assert "vat_rate" not in parsed(cii_of(), "<ApplicableTradeTax>", second).values
    assert "vat_rate" not in parsed(cii_of().replace(b"<BasisAmount>1250", b"<BasisAmount>1200")).values


@pytest.mark.parametrize(
    ("xml", "before", "decoy"),
    [
        (cii_of(), "<TaxTotalAmount", "<TaxTotalAmount currencyID='GBP'>9</TaxTotalAmount>"),
        (
            cii_of(),
            "<SpecifiedTaxRegistration>",
            "<SpecifiedTaxRegistration><ID schemeID='FC'>9</ID></SpecifiedTaxRegistration>",
        ),
        (
            cii_of(),
            "<SpecifiedTradePaymentTerms>",
            """<SpecifiedTradePaymentTerms><DueDateDateTime><DateTimeString>20260310</DateTimeString></DueDateDateTime>
            <ApplicableTradePaymentDiscountTerms/></SpecifiedTradePaymentTerms>""",
        ),
        (ubl_of(), "<PartyTaxScheme>", "<PartyTaxScheme><CompanyID>Register</CompanyID></PartyTaxScheme>"),
    ],
    ids=["tax in another currency", "local tax number", "early-payment date", "other tax scheme"],
)
def test_look_alikes_are_passed_over(xml, before, decoy):
    assert parsed(xml, before, decoy).values == VALUES


def test_headings_among_the_lines_are_no_rows():
    assert len(parsed(cii_of(lines=[("Rooms", "0", "0", "0.00"), ("Free coffee", "1", "0", "0")])).rows) == 1


def test_a_malformed_value_is_not_mended_or_dropped():
    values = parsed(ubl_of(total="1.512,50", date="4/3/26", tax="NaN")).values
    assert (values["stated_total"], values["issue_date"], values["tax_amount"]) == ("1.512,50", "4/3/26", "NaN")


def test_three_decimals_never_look_like_thousands():
    (row,) = parsed(ubl_of(lines=[("Oil", "1.125", "2.000", "2.25")])).rows
    assert (row.cells["quantity"], row.quote) == ("1.125", "Oil  1.1250  2.00  2.25")


def test_a_file_inside_the_xml_does_not_count_as_text():
    carried = b"<EmbeddedDocumentBinaryObject mimeCode='a'>" + b"QUJD" * 5000 + b"</EmbeddedDocumentBinaryObject>"
    assert read(ubl_of().replace(b"<ID>", carried + b"<ID>", 1), "a.xml", Limits(text_characters=5000)).text == PAGE


def test_other_xml_damaged_xml_and_entities_are_refused(refusal):
    assert refusal(b"<?xml version='1.0'?><order/>").code == "unsupported"
    assert refusal(ubl_of()[:300]).code == "damaged"
    assert "DTD" in str(refusal(ubl_of().replace(b"\n", b"<!DOCTYPE a [<!ENTITY b 'c'>]>", 1)))
