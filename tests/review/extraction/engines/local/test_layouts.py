"""Documents in the layouts and languages that the engine should read without having seen them."""

from pathlib import Path

import pytest

from review.extraction.doctypes import roles
from tests.support.local import extract, faults, rows

LAYOUTS = Path(__file__).parent / "layouts"
INVOICE = "invoice_number issue_date due_date vendor_name vendor_tax_id currency subtotal vat_rate tax_amount"
RECEIPT = "vendor_name vendor_address issue_date currency subtotal tax_amount"
# The values of the fields above, the other amounts, and the rows.
INVOICES = {
    "us-subscription": (
        "7F3A91C2-0042|2026-03-04|2026-04-03|Harbor Desks, Inc.|12-3456789|USD|1240.00|0.08|99.20",
        {"stated_total": "1339.20"},
        ["Team plan|8|150.00|1200.00", "Extra storage|2|20.00|40.00"],
    ),
    "uk-part-paid": (
        "INV-0318|2026-02-12|2026-03-14|Fenwick Joinery Ltd|GB 123 4567 82|GBP|445.00|0.2|89.00",
        {"stated_total": "534.00"},
        ["Oak shelving, cut to size, oiled and fitted|3|120.00|360.00", "Delivery and fitting|1|85.00|85.00"],
    ),
    "de-letter": (
        "RE-2026-0457|2026-03-04|2026-03-18|Lindner Bürobedarf GmbH|DE136695976|EUR|105.00||12.75",
        {"stated_total": "117.75"},
        ["Kopierpapier A4|10|4.50|45.00", "Fachbuch Buchhaltung|2|30.00|60.00"],
    ),
    "fr-discount": (
        "FA2026-118|2026-04-09|2026-05-09|Ateliers Morel SARL|FR 40 303 265 045|EUR|1260.00|0.2|252.00",
        {"discount_amount": "140.00", "stated_total": "1512.00"},
        ["Enseigne peinte|1|1200.00|1200.00", "Pose|4|50.00|200.00"],
    ),
    "es-totals-in-a-row": (
        "A/2026/77|2026-05-06|2026-06-05|Imprenta Sauce S.L.|B12345674|EUR|185.00|0.21|38.85",
        {"stated_total": "223.85"},
        ["Carteles A2|100|1.50|135.00", "Tarjetas|500|0.10|50.00"],
    ),
    "it-withholding": (
        "54/2026|2026-06-17||Studio Bellini S.r.l.|00743110157|EUR|1000.00|0.22|220.00",
        {"withholding_amount": "200.00", "stated_total": "1220.00"},
        ["Consulenza fiscale|10|100.00|1000.00"],
    ),
    "nl-shipping": (
        "2026-0912|2026-07-03|2026-07-17|Fietsen De Wit B.V.|NL004495445B01|EUR|65.00|0.21|13.65",
        {"charge_amount": "5.00", "stated_total": "78.65"},
        ["Binnenband|2|7.50|15.00", "Zadel|1|45.00|45.00"],
    ),
    "pt-tax-included": (
        "FT 2026/231|2026-08-11||Livraria Figueira, Lda|501964843|EUR||0.23|4.60",
        {"stated_total": "24.60"},
        ["Caderno|2|6.15|12.30", "Caneta|1|12.30|12.30"],
    ),
}
RECEIPTS = {
    "es-till": (
        "SUPERMERCADO LA NORIA S.A.|AVDA. DEL PUERTO 112 46023 VALENCIA|2026-09-14|EUR|4.81|0.19",
        {"stated_total": "5.00"},
        ["LECHE ENTERA|2|0.95|1.90", "PAN DE MOLDE|1|1.45", "YOGUR NATURAL|3|0.55|1.65"],
    ),
    "en-till-rounded": (
        "LANTERN KITCHEN SDN BHD|NO. 8, JALAN MAWAR 2, TAMAN MAWAR, 47100 PUCHONG, SELANGOR|2026-03-04|MYR|22.33|1.34",
        {"charge_amount": "2.03", "rounding_amount": "-0.02", "stated_total": "23.65"},
        ["FRIED RICE|2|8.90|17.80", "ICED TEA|1|2.50|2.50"],
    ),
    "us-till": (
        "CORNER PANTRY|410 Maple Ave Dayton, OH 45402|2026-03-04|USD|6.34|0.38",
        {"discount_amount": "0.50", "stated_total": "6.72"},
        ["BIRTHDAY CARD|3.49", "COFFEE 12OZ|2.25", "BANANAS|1.10"],
    ),
    "de-till": (
        "Bäckerei Vogt|Marktplatz 4 72070 Tübingen|2026-10-21|EUR|4.67|0.33",
        {"stated_total": "5.00"},
        ["Brezel|1.10", "Roggenbrot|3.90"],
    ),
}


@pytest.mark.parametrize("form", ["txt", "pdf"])
@pytest.mark.parametrize("name", [*INVOICES, *RECEIPTS])
def test_every_value_is_read_and_the_document_approved_at_once(name, form):
    doc_type, names = ("invoice", INVOICE) if name in INVOICES else ("receipt", RECEIPT)
    values, amounts, lines = (INVOICES | RECEIPTS)[name]
    done = extract((LAYOUTS / f"{name}.txt").read_text("utf-8"), doc_type, form)
    expected = {name: value for name, value in zip(names.split(), values.split("|"), strict=True) if value} | amounts
    found = {name: value for name, value in done.result.values.items() if isinstance(value, str)}
    found = {name: value for name, value in found.items() if name not in roles.added_fields(doc_type)}
    assert found == expected | {"calculated_total": amounts["stated_total"]}
    assert ["|".join(row) for row in rows(done)] == lines
    assert (faults(done), len(done.attempts)) == (set(), 1)
