"""Each doubt about an amount holds for the local engine, and for another engine that gives the same values."""

import pytest

from tests.support.local import extract, faults
from tests.support.scripted import answers, codes, row, run

HEAD = "Kestrel Tools Ltd\nInvoice number: 900\nInvoice date: 14 March 2026\n\n"
TABLE = "Description      Qty    Price    Amount\nClamps             4    25.00    100.00\n\n"
FIELDS = {
    "invoice_number": ("Invoice number: 900", "900"),
    "issue_date": ("14 March 2026", "2026-03-14"),
    "vendor_name": ("Kestrel Tools Ltd", "Kestrel Tools Ltd"),
    "rows": [row("Clamps 4 25.00 100.00", "Clamps", "4", "25.00", "100.00")],
}


def scripted(sums, **amounts):
    """Each amount is the start of its line."""
    given = {}
    for name, start in amounts.items():
        line = next(line for line in sums.splitlines() if line.startswith(start))
        given[name] = (line, line.split()[-1].lstrip("-"))
    return run(HEAD + TABLE + sums, answers(**FIELDS | given))


TOTAL = {"stated_total": "Total"}


@pytest.mark.parametrize(
    ("sums", "amounts", "error"),
    [
        ("Total    100.00\nLevy    1.50\nAltogether    101.50", TOTAL, ("stated_total", "other_total")),
        (
            "Total    100.00\nLevy    1.50\n" + "Our bank\n" * 7 + "In all    101.50",
            TOTAL,
            ("stated_total", "other_total"),
        ),
        ("Total    100.00\nMember    -10.00\nLeaves    90.00", TOTAL, ("stated_total", "other_total")),
        ("Total    100.00\nSet off    30.00\nAmount due    70.00", TOTAL, ("stated_total", "other_total")),
        ("Total    100.00\nChange    75.00", TOTAL, ("stated_total", "other_total")),
        ("Total    ######\nAmount due    100.00", {"stated_total": "Amount due"}, ("stated_total", "unconfirmed")),
        ("VAT 20%\nTotal    100.00", TOTAL, ("tax_amount", "tax_printed")),
        ("Total    100.00\nA    20%    83.33    26.67", TOTAL, ("tax_amount", "tax_printed")),
        (
            "VAT 20%    20.00\nTotal VAT    25.00\nTotal    120.00",
            {"stated_total": "Total  ", "tax_amount": "VAT"},
            ("tax_amount", "other_tax"),
        ),
        (
            "Total    100.00\nVAT included 20%    16.67\nA    20%    93.33    16.67",
            TOTAL | {"tax_amount": "VAT"},
            ("tax_amount", "tax_line_differs"),
        ),
        ("Extra 10%    10.00\nTotal    110.00", TOTAL | {"tax_amount": "Extra"}, ("tax_amount", "unconfirmed")),
    ],
)
def test_a_doubt_holds_for_every_engine(sums, amounts, error):
    assert error in codes(scripted(sums, **amounts).result)
    assert extract(HEAD + TABLE + sums).outcome == "needs_review"


def test_the_total_before_withholding_is_not_passed_over():
    sums = "Subtotal    100.00\nVAT 20%    20.00\nAltogether    120.00\nWithholding    15.00\nAmount due    105.00"
    amounts = {"subtotal": "Sub", "tax_amount": "VAT", "withholding_amount": "With", "stated_total": "Amount due"}
    assert codes(scripted(sums, **amounts).result) == {("stated_total", "other_total")}
    values = extract(HEAD + TABLE + sums).result.values
    assert (values["stated_total"], values["payable_total"]) == ("120.00", "105.00")


@pytest.mark.parametrize(
    "more",
    [
        "Handed over    200.00\nBack    80.00",
        "Add 15%    18.00    138.00\nAdd 25%    30.00    150.00",
        "Previous unpaid balance    50.00\nAmount due    170.00",
    ],
)
def test_what_follows_a_right_total_raises_no_doubt(more):
    sums = f"Subtotal    100.00\nVAT 20%    20.00\nTotal    120.00\n{more}"
    assert codes(scripted(sums, subtotal="Sub", tax_amount="VAT", **TOTAL).result) == set()
    done = extract(HEAD + TABLE + sums)
    assert (faults(done), done.result.values["stated_total"]) == (set(), "120.00")


def test_the_grounds_and_the_runners_up_are_the_same_for_every_engine():
    sums = "Total    100.00\nVAT 20%    20.00\nAmount due    120.00"
    other = scripted(sums, subtotal="Total", tax_amount="VAT", stated_total="Amount due")
    for result in (other.result, extract(HEAD + TABLE + sums).result):
        assert {"sum", "label"} <= set(result.grounds["stated_total"])
        assert "sum" in result.grounds["tax_amount"]
    wrong = scripted(sums, tax_amount="VAT", **TOTAL).result
    assert "sum" not in wrong.grounds["stated_total"]
    assert wrong.entries["stated_total"].runners_up[0].value == "120.00"


def test_a_prepayment_that_the_amount_due_proves_is_filled_in_for_an_engine_that_missed_it():
    result = scripted("Total    100.00\nDeposit    -30.00\nAmount due    70.00", **TOTAL).result
    assert (codes(result), result.values["prepaid_amount"], result.values["payable_total"]) == (set(), "30.00", "70.00")


def test_an_amount_due_that_the_deductions_do_not_leave_fails():
    sums = "Total    100.00\nPrepaid    30.00\nAmount due    60.00"
    result = scripted(sums, prepaid_amount="Prepaid", amount_due="Amount due", **TOTAL).result
    assert ("amount_due", "amount_due") in codes(result)
    assert extract(HEAD + TABLE + sums).outcome == "needs_review"


def test_a_deposit_that_the_terms_ask_for_has_not_been_paid():
    done = extract(HEAD + "Deposit    30.00    on order\n\n" + TABLE + "Total    100.00")
    assert (done.result.values["prepaid_amount"], done.result.values["payable_total"]) == (None, "100.00")


def test_a_second_total_in_the_same_currency_is_no_conversion_whatever_the_currency_field_says():
    sums = "Currency    RON\nTotal    $110.00\nTotal gross    $100.00"
    total = {"stated_total": ("Total gross $100.00", "100.00"), "currency": ("Currency RON", "RON")}
    assert ("stated_total", "two_values") in codes(run(HEAD + TABLE + sums, answers(**FIELDS | total)).result)
