"""Ways in which invoicing programs, web shops and browsers print an invoice."""

import pytest

from tests.support.files import drawn
from tests.support.local import extract, faults, rows

VENDOR = "Proveedor: Brezo S.L.\nCIF: B12345674\n"
HEAD = VENDOR + "Número de factura: F-17\nFecha de emisión: 14/03/2026\n\n"
TOTAL = "\n\nTotal   100,00 €\n"


def values_of(content, form="pdf"):
    return extract(content, form=form).result.values


def placed(*texts):
    """A PDF with each text at its x and y, counted from the top left."""

    def draw(canvas):
        canvas.setFont("Helvetica", 10)
        for x, y, text in texts:
            canvas.drawString(x, 842 - y, text)

    return drawn(draw)


def test_labels_that_wrap_in_their_boxes_are_read_whole():
    boxes = (
        "Base          Cuota         Total\nimponible     IVA           factura\n700,00        147,00        847,00\n"
    )
    done = extract(HEAD + boxes, form="pdf")
    total = done.result.entries["stated_total"]
    assert (total.value, total.places[0].label) == ("847.00", "factura")
    assert (done.result.values["subtotal"], done.outcome) == ("700.00", "approved")


def test_a_title_does_not_take_the_number_sign_of_the_label_under_it():
    values = values_of(VENDOR + "FACTURA\nNº de pedido: 4711\nNúmero de factura: F-17" + TOTAL)
    assert (values["invoice_number"], values["purchase_order"]) == ("F-17", "4711")


def test_a_value_that_stands_half_a_line_off_belongs_to_its_label():
    page = placed(
        (50, 60, "Harbor Desks Inc."), (300, 100, "Invoice date:"), (400, 94, "14 March 2026"),
        (50, 140, "Ship date: 2 March 2026"), (300, 200, "Total 100.00"),
    )  # fmt: skip
    date = extract(page).result.entries["issue_date"]
    assert (date.value, date.places[0].label) == ("2026-03-14", "Invoice date")


def test_a_value_beside_the_second_line_of_its_label_belongs_to_it():
    done = extract(
        VENDOR + "Fecha de la factura/Fecha\nde la entrega                  23 octubre 2024" + TOTAL, form="pdf"
    )
    assert done.result.values["issue_date"] == "2024-10-23"
    assert "label" in done.result.grounds["issue_date"]


def test_the_day_on_which_a_browser_printed_the_page_is_not_its_date():
    page = placed(
        (25, 22, "23/06/26, 11:09"), (50, 80, "Harbor Desks Inc."), (50, 100, "11 May 2026"), (50, 200, "Total 48.00"),
        (25, 826, "https://desks.example/invoices/17"),
    )  # fmt: skip
    assert extract(page).result.values["issue_date"] == "2026-05-11"


def test_the_dates_of_a_list_under_a_bare_heading_contradict_nothing():
    shipments = "\fFecha        Destino\n02/03/2026   Madrid\n03/03/2026   Bilbao\n04/03/2026   Sevilla\n"
    done = extract(HEAD.replace("Fecha de emisión", "Fecha") + TOTAL + shipments, form="pdf")
    assert [place.value for place in done.result.entries["issue_date"].rivals] == []
    assert done.outcome == "approved"


@pytest.mark.parametrize(
    ("printed", "number"),
    [
        ("Faktura nr 2/11/2023", "2/11/2023"),
        ("Faktura VAT 1482/MAG/2025", "1482/MAG/2025"),
        ("Factura   0/0(007)0012/(2025)031846", "0/0(007)0012/(2025)031846"),
        ("Facture\nRéf. : FA2301-0001", "FA2301-0001"),
    ],
)
def test_odd_numbers_are_read_whole(printed, number):
    assert values_of(f"Harbor Desks Inc.\n{printed}" + TOTAL)["invoice_number"] == number


def test_a_number_that_looks_like_a_date_is_not_approved_as_the_date():
    done = extract(VENDOR + "Numer faktury\n2/11/2025" + TOTAL, form="pdf")
    assert not done.result.grounds.get("issue_date")


@pytest.mark.parametrize(
    "head",
    [
        "Credit Note\n# CN-418\n\nCredit Date :   12 Nov 2025\nInvoice# :   INV-9377\nInvoice Date :   30 Oct 2025",
        "Credit note\n\nRaised against\nInvoice No. INV-9377\nInvoice date: 30 Oct 2025\n\n"
        "Credit note no. CN-418\nDate: 12 Nov 2025",
    ],
)
def test_a_credit_note_takes_neither_the_number_nor_the_date_of_the_invoice_that_it_cites(head):
    values = values_of(f"Harbor Desks Inc.\n\n{head}\n\nTotal   -160.08\n")
    assert (values["invoice_number"], values["issue_date"]) == ("CN-418", "2025-11-12")


@pytest.mark.parametrize("total", ["£30.00 (includes £5.00 VAT)", "£30.00 (incl. £5.00 20% VAT)"])
def test_a_web_shop_prints_the_tax_before_its_name(total):
    values = values_of(f"Harbor Desks Ltd\n\nProduct      Price\nLamp         £30.00\n\nTotal   {total}\n")
    assert (values["stated_total"], values["tax_amount"]) == ("30.00", "5.00")


def test_a_discount_without_cents_counts_where_the_sums_need_it():
    table = "Description   Qty   Unit price   Amount\nSink          4     62.00        248.00\n\n"
    sums = "Subtotal   248.00\nDiscount   8\nTax 10%    24.00\nTotal      264.00\n"
    done = extract(HEAD + table + sums, form="pdf")
    assert (done.result.values["discount_amount"], done.outcome) == ("8.00", "approved")


def test_a_tax_id_in_groups_is_no_amount():
    done = extract(
        "Kino am Ring\nTel. 341 336 630 012\nUSt-IdNr. DE 288 270 772\nGesamtbetrag   32,00 EUR\n", "receipt"
    )
    assert not done.result.values["line_items"]


def test_the_second_line_of_a_header_does_not_cost_the_first_row():
    table = """Descripción     Cantidad    Precio     Tasa       Importe
                            unidad     IVA        (EUR)
Pintura         2           35,00      21,00      70,00
Rodillo         3           10,00      21,00      30,00

Base imponible   100,00
IVA 21%          21,00
Total            121,00
"""
    done = extract(HEAD + table, form="pdf")
    assert [row["amount"] for row in done.result.values["line_items"]] == ["70.00", "30.00"]


def test_the_tax_under_each_row_is_no_row():
    table = """Descripción     Cantidad     Valor unitario     Importe
Aceite          6            1385.00            8310.00
IVA             8310.00      16.00%             1329.60
Grasa           2            2140.50            4281.00
IVA             4281.00      16.00%             684.96

Subtotal        12591.00
IVA 16%         2014.56
Total           14605.56
"""
    done = extract(HEAD + table, form="pdf")
    assert len(rows(done)) == 2


ENERGY = """Concepto                                    Importe
Energía                                     300,00

Base imponible                              300,00
IVA 21% s/ 300,00                           63,00
Total                                       363,00
\fImpuesto 5% s/ {base}                     {tax}
"""


def test_a_duty_inside_the_base_is_no_rival_of_the_tax():
    assert faults(extract(HEAD + ENERGY.format(base="280,00", tax="14,00"))) == set()


def test_a_second_tax_that_the_base_cannot_hold_still_goes_to_a_person():
    assert extract(HEAD + ENERGY.format(base="300,00", tax="15,00")).outcome == "needs_review"


@pytest.mark.parametrize(
    ("page", "vendor"),
    [
        (
            "EMPAQUES DEL OTÚN S.A.S.\nCra 16 # 38-52\n\nSeñores: TOSTADORA APÍA S.A.S." + TOTAL
            + "\nProveedor tecnológico: Contanube S.A.S. NIT 830.520.404-4",
            "EMPAQUES DEL OTÚN S.A.S.",
        ),
        (
            "Quinta do Penedo - Vinhos, S.A.\nRua da Estação, 410\nFatura nº FT 1/17, com preço e quantidade"
            + TOTAL,
            "Quinta do Penedo - Vinhos, S.A.",
        ),
        ("Welcome to Maple Diner\n12 Pier Street\nPortland, ME 04101" + TOTAL, "Maple Diner"),
        ("Software Solutions Leeds Ltd\n12 Pier Street\nLeeds LS1 5AB" + TOTAL, "Software Solutions Leeds Ltd"),
    ],
)  # fmt: skip
def test_the_vendor_is_named_whole_and_is_no_third_party(page, vendor):
    assert values_of(page)["vendor_name"] == vendor


def test_of_two_identified_businesses_beside_the_customer_neither_is_approved_by_its_place():
    parties = """Anticipa Bidasoa, S.A.
NIF A58818501

Laminados Urdiaga, S.L.                Cliente
NIF B12345674                          Calderería Cinca, S.L.
Barrio Olaberri 3, 20200 Beasain       NIF B58378431
"""
    assert ("vendor_name", "no_ground") in faults(extract(parties + TOTAL, form="pdf"))


def test_a_polish_invoice_is_approved():
    page = """Faktura VAT nr FV/17/2026
Data wystawienia: 2026-03-14

Sprzedawca:                            Nabywca:
Elmark Sp. z o.o.                      Instal-Warta Sp. z o.o.
ul. Obornicka 229                      ul. Gnieźnieńska 14
60-650 Poznań                          62-020 Swarzędz

Nazwa            Ilość      Cena netto      Wartość netto
Przewód          4          100,00          400,00

Razem netto      400,00
Kwota VAT 23%    92,00
Do zapłaty       492,00 PLN
"""
    done = extract(page)
    read = [done.result.values[name] for name in ("vendor_name", "invoice_number", "subtotal", "stated_total")]
    assert (read, done.outcome) == (["Elmark Sp. z o.o.", "FV/17/2026", "400.00", "492.00"], "approved")


FACTS = "\nInvoice number: 1006\nInvoice date: 14 March 2026\n\nTotal   $100.00\n"


@pytest.mark.parametrize("street", ["6 Mill Row", "18 Linden Close", "2210 Fox Hollow Trail, Suite 4"])
def test_the_only_name_over_a_street_is_the_vendor_where_the_customer_has_a_heading(street):
    done = extract(f"Harbor Totes\n{street}\n\nBill to:\nAlma Reyes\n10 Lovely Street\n" + FACTS, form="pdf")
    assert (done.result.values["vendor_name"], done.outcome) == ("Harbor Totes", "approved")


def test_a_name_under_the_vendors_heading_needs_no_address_where_the_customer_has_its_heading_too():
    parties = "Biller                         Buyer\nRoswell Lloyd                  Ashlyn Medrano\n"
    done = extract(parties + FACTS, form="pdf")
    assert (done.result.values["vendor_name"], done.outcome) == ("Roswell Lloyd", "approved")


def test_a_name_in_plain_type_with_nothing_under_it_goes_to_a_person():
    done = extract("Project Tern\n\nBill to:\nAlma Reyes\n10 Lovely Street\n" + FACTS, form="pdf")
    assert ("vendor_name", "no_ground") in faults(done)


def test_the_raised_dot_of_a_catalan_name_does_not_part_it():
    assert values_of("Instal·lacions Ferré, S.L.\nNIF B12345674\n\nFactura nº 17" + TOTAL)["vendor_name"] == (
        "Instal·lacions Ferré, S.L."
    )


def test_the_numero_sign_is_a_word_for_a_number():
    done = extract(VENDOR + "Factura № 2291840573\nFecha de emisión: 14/03/2026" + TOTAL, form="txt")
    assert (done.result.values["invoice_number"], done.outcome) == ("2291840573", "approved")


def test_a_number_with_a_percent_sign_in_the_next_cell_is_a_rate():
    values = values_of(HEAD + "Base imponible     100,00     €\nIVA                21         %\nTotal      121,00 €\n")
    assert values["vat_rate"] == "0.21"


def test_a_discount_for_prompt_payment_in_its_short_form_is_a_discount():
    boxes = (
        "Concepto          Cantidad      Precio             Importe\n"
        "Chapa             2             500,00             1.000,00\n\n"
        "Importe bruto     Dto. P.P.     Base imponible     IVA 21%     Total factura\n"
        "1.000,00          20,00         980,00             205,80      1.185,80\n"
    )
    values = values_of(HEAD + boxes)
    assert (values["discount_amount"], values.get("charge_amount")) == ("20.00", None)


def test_a_tills_sign_does_not_belong_to_a_guests_company_that_is_printed_under_its_address():
    def draw(canvas):
        canvas.setPageSize((300, 420))
        canvas.setFont("Helvetica", 36)
        canvas.drawCentredString(150, 390, "GRILLSTUBE")
        canvas.setFont("Helvetica", 10)
        canvas.drawCentredString(150, 372, "Kreuzstr. 3")
        canvas.drawCentredString(150, 360, "44787 Bochum")
        lines = ("TISCH 2", "Kesselbau Ahrens und Partner GmbH", "Friedrichstr. 14", "10117 Berlin", "04.09.2024 21:23")
        for index, line in enumerate((*lines, "SUMME      27,30", "BAR      27,30")):
            canvas.drawString(35, 344 - 13 * index, line)

    result = extract(drawn(draw), "receipt").result
    assert result.values["vendor_name"] == "GRILLSTUBE"
