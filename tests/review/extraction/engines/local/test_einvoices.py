from dataclasses import replace

import pytest

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.files import cii_of, pdf_of
from tests.support.local import extract, faults, rows
from tests.support.national import cfdi, fatturapa, nfe, sunat
from tests.support.scripted import CASES


@pytest.mark.parametrize(
    ("content", "payable"),
    [
        ("other/credit-note.xml", "-242.00"),
        ("reported/credit-positive.xml", "-1512.50"),
        ("other/prepaid.xml", "0.00"),
        ("other/many-decimals.xml", "242.00"),
        ("other/base-quantity.xml", "242.00"),
        ("intake/48_facturae.xsig", "484.00"),
        (fatturapa, "1130.00"),
        (cfdi, "1060.00"),
        (nfe, "540.00"),
        (sunat, "236.00"),
    ],
)
def test_a_sound_e_invoice_passes_with_what_is_left_to_pay(content, payable):
    done = extract(content() if callable(content) else (CASES / content).read_bytes())
    assert (faults(done), done.result.warnings, done.result.values["payable_total"]) == (set(), (), payable)


def test_a_price_for_a_thousand_becomes_the_price_of_one():
    assert rows(extract((CASES / "other/base-quantity.xml").read_bytes())) == [["Screws", "2000", "0.10", "200.00"]]


def test_the_booking_fields_come_from_the_xml():
    done = extract(fatturapa())
    assert rows(done, "tax_lines") == [["0.22", "1000.00", "220.00"], ["0.1", "100.00", "10.00"]]
    assert [done.result.values[name] for name in ("customer_name", "customer_tax_id", "iban", "amount_due")] == [
        "Sale Po S.r.l.",
        "IT12345678903",
        "IT60X0542811101000000123456",
        "1130.00",
    ]


def test_another_account_on_the_printed_page_is_a_conflict():
    means = "SpecifiedTradeSettlementPaymentMeans", "PayeePartyCreditorFinancialAccount", "IBANID"
    account = "<{0}><{1}><{2}>ES9121000418450200051332</{2}></{1}></{0}>".format(*means)
    xml = cii_of().replace(b"<InvoiceCurrencyCode>", account.encode() + b"<InvoiceCurrencyCode>")
    for printed, disagrees in (("ES9121000418450200051332", False), ("ES7921000813610123456789", True)):
        done = extract(pdf_of(f"IBAN: {printed}", attachments={"factur-x.xml": xml}))
        assert (("iban", "xml_disagrees") in faults(done)) == disagrees


def test_a_page_stored_without_the_newer_values_still_passes():
    reading = read((CASES / "intake/48_facturae.xsig").read_bytes(), "a")
    (page,) = reading.pages
    older = replace(page, lines=tuple(line for line in page.lines if not line.text.startswith("Buyer")))
    done = loop.run(Source([replace(reading, pages=(older,))]), built_in("invoice"), LocalEngine())
    assert (faults(done), done.result.values["customer_name"]) == (set(), None)


@pytest.mark.parametrize(("printed", "disagrees"), [("ESB12345674", False), ("B12345674", False), ("A12345674", True)])
def test_a_printed_tax_id_is_the_xmls_only_if_all_but_its_country_is_equal(printed, disagrees):
    xml = cii_of(tax_id="B12345674")
    done = extract(pdf_of(f"Seller tax ID: {printed}", attachments={"factur-x.xml": xml}))
    assert (("vendor_tax_id", "xml_disagrees") in faults(done)) == disagrees
