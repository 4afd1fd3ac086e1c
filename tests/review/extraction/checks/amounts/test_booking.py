"""The amounts that an accountant books."""

from decimal import Decimal

import pytest

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.answers import Answers
from review.extraction.corrections.edits import Edit, RowEdit, apply
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.local import extract, faults
from tests.support.national import facturae
from tests.support.scripted import CASES, CORRECT, answers, case, codes, row, run

INVOICE = built_in("invoice")
AMOUNTS = {field.name for field in INVOICE.fields if field.kind in {"money", "rate", "table"}}


def read_case(name):
    (path,) = CASES.glob(f"{name}*")
    return loop.run(Source([read(path.read_bytes(), path.name)]), INVOICE, LocalEngine()).result


def tax_lines(result):
    return [" ".join(cell or "-" for cell in line.values()) for line in result.values["tax_lines"]]


def amount_errors(result):
    return {(field, code) for field, code in codes(result) if field in AMOUNTS}


@pytest.mark.parametrize(
    ("name", "lines", "values"),
    [
        ("08", ["0.04 60.00 2.40", "0.1 174.00 17.40", "0.21 85.00 17.85"], "subtotal 319.00 tax_amount 37.65"),
        ("09", ["0.1 810.00 81.00", "0.21 120.00 25.20"], "subtotal 930.00 payable_total 1036.20"),
        ("12", ["0.21 1000.00 210.00", "0.052 1000.00 52.00"], "subtotal 1000.00 tax_amount 262.00"),
        ("14", ["0.21 350.00 73.50"], "subtotal 350.00 untaxed_amount 154.07 calculated_total 577.57"),
        ("15", ["0.21 156.26 32.81"], "untaxed_amount 4.50 withholding_amount 23.44 payable_total 170.13"),
        ("18", ["0.21 2355.10 494.57"], "discount_amount 47.15 charge_amount 45.00"),
        ("21", ["0.21 3468.89 728.47"], "calculated_total 4197.36 currency EUR"),
        ("23", ["0.07 200.00 14.00"], "prepaid_amount 214.00 amount_due 0.00 payable_total 0.00"),
        ("25", ["0.21 6000.00 1260.00"], "stated_total 7260.00 prepaid_amount 2000.00 payable_total 5260.00"),
        ("27", ["0.21 110.50 23.21"], "stated_total 133.71"),
        ("29", ["0.21 389.00 81.69", "0 61.00 0.00"], "subtotal 450.00"),
    ],
)
def test_a_spanish_invoice_can_be_booked(name, lines, values):
    result, words = read_case(f"spanish/{name}"), values.split()
    assert [result.values[field] for field in words[::2]] == words[1::2]
    assert (tax_lines(result), amount_errors(result)) == (lines, set())


def test_a_works_retention_is_no_withholding():
    values = read_case("spanish/19").values
    names = ("stated_total", "retention_amount", "withholding_amount", "amount_due", "payable_total")
    assert [values[name] for name in names] == ["18000.00", "900.00", None, "17100.00", "17100.00"]


def test_a_tax_in_whole_yen_passes():
    result = read_case("other/whole-unit-tax")
    assert (amount_errors(result), result.values["payable_total"]) == (set(), "1357.00")


def test_an_einvoice_with_surcharge_withholding_disbursement_and_prepayment_passes():
    result = extract(facturae(), form="xml").result
    assert (amount_errors(result), result.values["payable_total"]) == (set(), "1042.00")


def test_a_reply_without_the_later_fields_passes():
    whole = answers(**CORRECT)
    older = [answer for answer in whole.answers if answer.field not in roles.added_fields("invoice")]
    done = run(case("factura-correcta"), Answers(answers=older, rows=whole.rows))
    assert (done.outcome, tax_lines(done.result)) == ("approved", ["0.21 1200.00 252.00"])


def test_what_code_worked_out_follows_the_edits():
    result = run(case("factura-correcta"), answers(**CORRECT)).result
    edits = {"tax_amount": Edit(value="120.00"), "vat_rate": Edit(value="0.1"), "stated_total": Edit(value="1320.00")}
    edited = apply(result, edits | {"document_kind": Edit(value="credit_note")}, INVOICE)
    assert (tax_lines(edited), edited.values["payable_total"]) == (["0.1 1200.00 120.00"], "-1320.00")
    rows = (RowEdit(origin=0, cells={"base": "70.00"}), RowEdit(origin=1), RowEdit(origin=2))
    edited = apply(read_case("spanish/08"), {"tax_lines": Edit(rows=rows)}, INVOICE)
    assert ("tax_lines", "tax_rate") in codes(edited)


HEAD = "Salas del Turia S.L.\nNúmero de factura: F-2026-031\nFecha de emisión: 04/03/26\n\n"
NAMED = {name: CORRECT[name] for name in ("invoice_number", "issue_date", "vendor_name")}
TWO_RATES = "Base 10%   800,00\nIVA 10%   80,00\nBase 21%   100,00\nIVA 21%   21,00\nTotal   1.001,00"


def tax_row(quote, rate, base, amount):
    return row(quote, table="tax_lines", rate=rate, base=base, amount=amount)


@pytest.mark.parametrize(
    "subtotal", [None, ("Base 10% 800,00", "900.00"), [("800,00", "800.00"), ("Base 21% 100,00", "100.00")]]
)
def test_any_engine_may_leave_the_sums_to_the_tax_lines(subtotal):
    rows = [tax_row("IVA 10% 80,00", "0.1", "800.00", "80.00"), tax_row("IVA 21% 21,00", "0.21", "100.00", "21.00")]
    done = run(HEAD + TWO_RATES, answers(**NAMED, rows=rows, subtotal=subtotal, stated_total=("1.001,00", "1001.00")))
    assert (codes(done.result), done.result.values["subtotal"]) == (set(), "900.00")
    assert done.result.values["tax_amount"] == "101.00"


@pytest.mark.parametrize(
    ("second", "code"),
    [
        (("IVA 21% 21,00", "0.21", "210.00", "21.00"), "not_in_quote"),
        (("IVA 21% 21,00", "0.1", "100.00", "21.00"), "tax_rate"),
        (("IVA 10% 80,00", "0.1", "800.00", "80.00"), "used_twice"),
    ],
)
def test_a_wrong_tax_line_is_refused(second, code):
    rows = [tax_row("IVA 10% 80,00", "0.1", "800.00", "80.00"), tax_row(*second)]
    done = run(HEAD + TWO_RATES, answers(**NAMED, rows=rows, stated_total=("1.001,00", "1001.00")))
    assert ("tax_lines", code) in codes(done.result)


@pytest.mark.parametrize(("note", "errors"), [("Base exenta   61,00", set()), ("", {("tax_amount", "tax_rate")})])
def test_one_rate_may_apply_to_the_part_of_the_base_that_the_page_shows(note, errors):
    text = f"{HEAD}{note}\nSubtotal   450,00\nIVA 21%   81,69\nTotal   531,69"
    given = {"subtotal": ("450,00", "450.00"), "vat_rate": ("21%", "0.21"), "tax_amount": ("81,69", "81.69")}
    assert codes(run(text, answers(**NAMED, **given, stated_total=("531,69", "531.69"))).result) == errors


@pytest.mark.parametrize(("note", "outcome"), [("Inversión del sujeto pasivo", "approved"), ("", "needs_review")])
def test_a_rate_may_stand_by_no_tax_where_the_customer_accounts_for_it(note, outcome):
    text = f"{HEAD}Subtotal   100,00\nIVA 21%   0,00\nTotal   100,00\n\n{note}"
    given = {"subtotal": ("Subtotal 100,00", "100.00"), "vat_rate": ("21%", "0.21"), "tax_amount": ("21% 0,00", "0.00")}
    assert run(text, answers(**NAMED, **given, stated_total=("Total 100,00", "100.00"))).outcome == outcome


@pytest.mark.parametrize(("heading", "errors"), [("IVA", set()), ("Dto", {("vat_rate", "not_in_quote")})])
def test_a_rate_needs_no_percent_sign_in_a_column_that_its_label_heads(heading, errors):
    table = f"Concepto      {heading}    Importe\nSala Norte  21,00     100,00\n"
    text = f"{HEAD}{table}\nSubtotal   100,00\nCuota   21,00\nTotal   121,00"
    given = {"subtotal": ("Subtotal 100,00", "100.00"), "tax_amount": ("Cuota 21,00", "21.00")}
    given |= {"vat_rate": ("Sala Norte 21,00 100,00", "0.21"), "stated_total": ("121,00", "121.00")}
    assert codes(run(text, answers(**NAMED, **given)).result) == errors


def test_a_subtotal_may_stand_under_the_word_discount():
    text = HEAD + "Less discount   100.00\nVAT   20.00\nTotal   120.00"
    given = {"subtotal": ("Less discount 100.00", "100.00"), "tax_amount": ("VAT 20.00", "20.00")}
    assert run(text, answers(**NAMED, **given, stated_total=("120.00", "120.00"))).outcome == "approved"


def test_a_subtotal_may_be_called_charges():
    given = {"subtotal": ("Charges 100.00", "100.00"), "tax_amount": ("VAT 20.00", "20.00")}
    text = HEAD + "Charges   100.00\nVAT   20.00\nTotal   120.00"
    assert run(text, answers(**NAMED, **given, stated_total=("120.00", "120.00"))).outcome == "approved"


def test_subtotals_for_each_tax_category_are_no_conflict():
    sums = "Subtotal 15%   100.00\nSubtotal 5%   0.00\nSubtotal 0%   20.00\nSubtotal exento   0.00\n"
    done = extract(HEAD + sums + "Subtotal   120.00\nIVA 15%   15.00\nTotal   135.00")
    assert (faults(done), done.result.values["subtotal"]) == (set(), "120.00")


TILL = (
    "Bäckerei Vogt GmbH\nMarktplatz 4\n72070 Tübingen\n21.10.2026 08:15\n\nBrezel   3,21\nKaffee   5,95\nSumme   9,16\n"
)


@pytest.mark.parametrize(
    "breakdown",
    [
        "Satz   Netto   MwSt   Brutto\nA 7%   3,00   0,21   3,21\n"
        "B 19%   5,00   0,95   5,95\nGesamt   8,00   1,16   9,16",
        "7,00   0,21   3,00\n19,00   0,95   5,00",
        "Netto 7%   3,00\nMwSt 7%   0,21\nNetto 19%   5,00\nMwSt 19%   0,95",
    ],
)
def test_a_tills_breakdown_is_read_in_any_order(breakdown):
    result = extract(TILL + breakdown, "receipt").result
    assert (tax_lines(result), amount_errors(result)) == (["0.07 3.00 0.21", "0.19 5.00 0.95"], set())
    assert (result.values["subtotal"], result.values["tax_amount"]) == ("8.00", "1.16")


@pytest.mark.parametrize("tax", ["1,46", "1,06", "0,46"])
def test_a_receipts_included_tax_is_checked_against_its_rate(tax):
    result = extract(f"{TILL}inkl. MwSt 19%   {tax}", "receipt").result
    assert bool(amount_errors(result)) == (Decimal(tax.replace(",", ".")) != Decimal("1.46"))


def test_a_rate_may_have_as_many_decimals_as_the_tax_on_electricity():
    text = f"{HEAD}Subtotal   194,41\nImpuesto 5,11269632 %   9,94\nTotal   204,35"
    given = {"subtotal": ("194,41", "194.41"), "tax_amount": ("9,94", "9.94"), "stated_total": ("204,35", "204.35")}
    result = run(text, answers(**NAMED, **given, vat_rate=("5,11269632 %", "0.0511269632"))).result
    assert result.values["vat_rate"] == "0.0511269632"
