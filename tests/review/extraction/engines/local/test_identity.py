"""Who issued a document, under which number and when."""

import pytest

from tests.support.files import E_INVOICE, cii_of, pdf_of
from tests.support.local import extract, faults
from tests.support.scripted import case

GOOD = case("factura-correcta")
SUMS = "\n\nTotal   100,00 €\n"


@pytest.mark.parametrize("form", ["txt", "pdf"])
@pytest.mark.parametrize(
    "title", ["Número de factura: {}", "Factura\n{}", "Schlussrechnung (380) Nr. {} vom 04.03.2026", "Factura {}"]
)
def test_two_invoices_in_one_file_go_to_review_saying_so(title, form):
    one, other = (GOOD.replace("Número de factura: F-2026-031", title.format(number)) for number in ("F-31", "F-32"))
    done = extract(f"{one}\f{other}", form=form)
    assert ("invoice_number", "two_documents") in faults(done)
    assert done.outcome == "needs_review"


def test_a_number_that_every_page_repeats_is_one_invoice():
    assert extract(GOOD + "\fNúmero de factura: F-2026-031\nCondiciones generales").outcome == "approved"


@pytest.mark.parametrize("form", ["txt", "pdf"])
@pytest.mark.parametrize(
    "parties",
    [
        "Cliente\nAlmendro S.L.\nCIF: B58378431\n\nProveedor\nBrezo S.L.\nCIF: B12345674",
        "Cliente              Proveedor\nAlmendro S.L.        Brezo S.L.\nCIF: B58378431       CIF: B12345674",
        "Facturar a:\nAlmendro S.L.\nCIF: B58378431\n\n\n\n\nBrezo S.L. Inscrita en el Registro, CIF B12345674",
    ],
)
def test_the_vendor_is_not_the_customer_even_where_that_comes_first(parties, form):
    values = extract(parties + SUMS, form=form).result.values
    assert (values["vendor_name"], values["vendor_tax_id"]) == ("Brezo S.L.", "B12345674")


def test_two_companies_with_nothing_to_tell_them_apart_are_doubted():
    done = extract("Almendro S.L.              Brezo S.L.\nCalle Mayor 1              Calle Luna 2" + SUMS)
    assert ("vendor_name", "no_ground") in faults(done)


def test_only_the_customers_tax_id_leaves_the_vendors_absent():
    assert "vendor_tax_id" in extract("Brezo S.L.\n\nCliente: Almendro S.L.\nCIF: B58378431" + SUMS).result.absent


@pytest.mark.parametrize(("code", "value"), [("DE136695976", "DE136695976"), ("DE136695977", None)])
def test_a_tax_id_without_a_label_needs_its_checksum(code, value):
    assert extract(f"Lindner GmbH\n{code}" + SUMS).result.values["vendor_tax_id"] == value


@pytest.mark.parametrize(
    ("dates", "value", "sure"),
    [
        ("Fecha de pedido: 01/05/2026\nFecha: 14/05/2026", "2026-05-14", True),
        ("Valencia, 14 de mayo de 2026", "2026-05-14", True),
        ("Pedido 4711   14/05/2026 10:30", "2026-05-14", True),
        ("Alta del servicio: 14/05/2026", "2026-05-14", False),
        ("Fecha de alta: 14/05/2026", "2026-05-14", False),
        ("14/05/2026\n20/05/2026", "2026-05-14", False),
    ],
)
def test_the_issue_date(dates, value, sure):
    done = extract(f"Brezo S.L.\nNúmero de factura: 7\n{dates}" + SUMS)
    assert done.result.values["issue_date"] == value
    assert (("issue_date", "no_ground") not in faults(done)) == sure


def test_a_due_date_does_not_pass_for_the_issue_date():
    assert (
        extract("Brezo S.L.\nNúmero de factura: 7\nFecha de vencimiento: 14/05/2026" + SUMS).outcome == "needs_review"
    )


def test_a_period_with_one_date_is_doubted():
    assert ("period_end", "no_ground") in faults(extract(GOOD + "Período: desde el 01/03/2026\n"))


@pytest.mark.parametrize(("place", "currency"), [("Dayton, OH 45402", "USD"), ("Selangor, Malaysia", None)])
def test_a_bare_dollar_sign_abroad_names_no_currency(place, currency):
    assert extract(f"Corner Pantry\n{place}\nTotal  $5.00", "receipt").result.values["currency"] == currency


def e_invoice(**printed):
    shown = E_INVOICE | printed
    text = f"{shown['seller']}\nRechnung Nr. {shown['number']} vom {shown['date']}\n\nZahlbetrag   {shown['total']} EUR"
    return extract(pdf_of(text, attachments={"factur-x.xml": cii_of()}), form="pdf")


def test_a_pdf_with_damaged_xml_goes_to_a_person_who_may_waive_that():
    done = extract(pdf_of(GOOD, size=8, attachments={"factur-x.xml": cii_of()[:400]}), form="pdf")
    assert [(error.code, error.waivable) for error in done.result.errors] == [("damaged_xml", True)]
    assert done.result.values["stated_total"] == "1452.00"


def test_an_e_invoice_is_read_from_its_xml():
    for done in (e_invoice(), extract(cii_of(), form="xml")):
        assert (done.outcome, done.result.values["tax_amount"]) == ("approved", E_INVOICE["tax"])
        assert len(done.result.values["line_items"]) == len(E_INVOICE["lines"])


@pytest.mark.parametrize(
    ("field", "printed"),
    [
        ("stated_total", {"total": "9999.00"}),
        ("invoice_number", {"number": "X-9"}),
        ("issue_date", {"date": "2020-01-15"}),
    ],
)
def test_a_print_that_disagrees_with_the_xml_is_a_conflict(field, printed):
    assert faults(e_invoice(**printed)) == {(field, "xml_disagrees")}


@pytest.mark.parametrize(
    ("printed", "value"),
    [
        ("Invoice no: FA 2026-17", "FA 2026-17"),
        ("Invoice no: 17 of 14 May 2026", "17"),
        ("Invoice no: 17 14/05/2026", "17"),
        ("Invoice no: 2026 0017", "2026 0017"),
        ("Invoice no: 17 / B", "17 / B"),
        ("Nº factura: A - 0017", "A - 0017"),
        ("Serie   Folio\nB       17", "B 17"),
        ("Serie: B   Número: 17", "B 17"),
        ("Serie: B\nFolio: 17", "B 17"),
        ("INVOICE\n# 1047", "1047"),
    ],
)
def test_a_number_is_read_whole_with_its_series(printed, value):
    done = extract(f"Harbor Desks Inc.\n{printed}" + SUMS)
    assert done.result.values["invoice_number"] == value
    assert done.result.grounds["invoice_number"]


@pytest.mark.parametrize(
    ("printed", "right"),
    [
        ("Invoice no: A1B2C3D4E5F6A7B8C9D0E1\n            F2A3", "A1B2C3D4E5F6A7B8C9D0E1F2A3"),
        ("INVOICE\n12 Pier Street", None),
        ("Inscrita en el Registro Mercantil, Tomo 12, Folio 48", None),
    ],
)
def test_a_piece_of_a_number_or_of_other_text_is_not_approved_as_the_number(printed, right):
    done = extract(f"Harbor Desks Inc.\nDate: 24/05/2026\n{printed}" + SUMS)
    assert done.result.values["invoice_number"] == right or done.outcome == "needs_review"


def test_a_bare_date_label_against_another_day_on_the_tills_stamp_is_doubted():
    assert ("issue_date", "no_ground") in faults(
        extract("Bar Sol\nFecha: 14/05/2026\n20/05/2026 10:30" + SUMS, "receipt")
    )


@pytest.mark.parametrize("more", ["Invoice number: 900", "Invoice number: 900\nDesk 555"])
def test_a_number_is_no_row(more):
    done = extract(f"Kestrel Tools Ltd\nINVOICE\nInvoice date: 14 March 2026\n{more}\nTotal  £50.00")
    assert (done.outcome, done.result.values["line_items"]) == ("approved", None)
