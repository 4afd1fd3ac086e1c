"""Logos, legal names and captions, placed on a PDF as invoicing programs place them."""

import pytest

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.files import drawn

FACTS = [(380, 150, "Número de factura: F-2026-031"), (380, 164, "Fecha de emisión: 24/03/2026")]
SUMS = [
    *((380, 400, "Base imponible"), (500, 400, "100,00 €")),
    *((380, 414, "IVA 21%"), (500, 414, "21,00 €")),
    *((380, 428, "Total"), (500, 428, "121,00 €")),
]
ADDRESS = ["Calle Mayor 12", "46001 Valencia"]


def block(x, top, *lines):
    return [(x, top + 13 * index, line) for index, line in enumerate(lines)]


CUSTOMER = block(50, 220, "Cliente:", "Estudio Almendro S.L.", "Calle Nueva 3", "28001 Madrid")


def result_of(*texts):
    """Each is its distance from the left and from the top, its words, and perhaps their size."""

    def draw(canvas):
        for x, top, text, *size in texts:
            canvas.setFont("Helvetica", size[0] if size else 10)
            canvas.drawString(x, 842 - top, text)

    return loop.run(Source([read(drawn(draw), "invoice.pdf")]), built_in("invoice"), LocalEngine()).result


def test_a_logo_is_no_part_of_the_legal_name_under_it():
    vendor = block(50, 78, "Química Ribera Sur, S.A.", *ADDRESS)
    result = result_of((50, 60, "QUIRSUR", 22), *vendor, *FACTS, *CUSTOMER, *SUMS)
    assert (result.values["vendor_name"], result.errors) == ("Química Ribera Sur, S.A.", ())


def test_a_brand_stands_for_the_one_company_besides_the_customer():
    footer = (50, 800, "Comercio Olmo Digital, S.L. - CIF B12345674 - Calle Mayor 12, 46001 Valencia", 7)
    result = result_of((50, 60, "tintafolio", 24), *FACTS, *CUSTOMER, *SUMS, footer)
    assert (result.values["vendor_name"], result.errors) == ("Comercio Olmo Digital, S.L.", ())


def test_an_addressee_is_not_approved_as_the_vendor_whom_only_the_small_print_names():
    addressee = block(50, 110, "CEDAR ENGINEERING LTD.", "20 Lake Avenue", "Leeds LS1 4AB")
    small_print = (50, 800, "Skylink services are provided by Northern Cable Inc.", 7)
    result = result_of((50, 60, "skylink", 24), *addressee, *FACTS, *SUMS, small_print)
    assert result.errors or result.values["vendor_name"] != "CEDAR ENGINEERING LTD."


def test_a_third_company_at_the_foot_is_not_approved_over_the_two_in_the_head():
    parties = block(50, 90, "Mensajeros del Olmo, S.L.", *ADDRESS, "CIF: B12345674")
    parties += block(330, 90, "Estudio Almendro S.L.", *ADDRESS, "CIF: A50123454")
    foot = (50, 800, "Franquicia de Envialo Urgente, S.A. (CIF A08420689), inscrita en el Registro Mercantil", 7)
    result = result_of((50, 60, "ENVIALO", 24), *parties, *FACTS, *SUMS, foot)
    assert result.errors or result.values["vendor_name"] == "Mensajeros del Olmo, S.L."


def test_a_trade_name_is_not_approved_joined_to_the_whole_legal_name_under_it():
    result = result_of(*block(50, 60, "taller amapola", "Ruiz Vasco, S.L.", *ADDRESS), *FACTS, *CUSTOMER, *SUMS)
    assert result.errors or result.values["vendor_name"] == "Ruiz Vasco, S.L."


@pytest.mark.parametrize(
    ("own", "other"), [("Cedente/prestatore (fornitore)", "Cessionario (cliente)"), ("Arrendador/a", "Arrendatario/a")]
)
def test_headings_in_two_words_tell_the_parties_apart(own, other):
    parties = block(50, 60, other, "Estudio Almendro S.L.", *ADDRESS) + block(330, 60, own, "Olmo S.A.", *ADDRESS)
    result = result_of(*parties, *FACTS, *SUMS)
    assert (result.values["vendor_name"], result.grounds["vendor_name"]) == ("Olmo S.A.", ("party",))


def test_a_date_under_its_label_does_not_belong_to_the_title_beside_it():
    facts = [(50, 163, "TAX INVOICE", 14), *block(300, 150, "Invoice Date", "1 Aug 2026", "", "Invoice Number", "A-17")]
    result = result_of(*block(50, 60, "Olmo S.A.", *ADDRESS), *facts, *CUSTOMER, *SUMS)
    assert (result.values["issue_date"], "label" in result.grounds["issue_date"]) == ("2026-08-01", True)


def test_a_period_may_name_its_two_ends():
    period = (50, 300, "Período Desde: 01/02/2026    Hasta: 28/02/2026")
    values = result_of(*FACTS, period, *SUMS).values
    assert (values["period_start"], values["period_end"]) == ("2026-02-01", "2026-02-28")


def test_an_accent_that_is_drawn_apart_joins_its_letter():
    def draw(canvas):
        canvas.drawString(50, 800, "Societe Olmo")
        for before in ("Soci", "Societ"):
            canvas.drawString(51 + canvas.stringWidth(before), 800, "´")

    assert read(drawn(draw), "a.pdf").text.strip() == "Société Olmo"
