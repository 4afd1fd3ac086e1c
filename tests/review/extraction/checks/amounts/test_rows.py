"""Rows as suppliers print them, and how exactly they must add up."""

import pytest

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.doctypes.schema import DocType, built_in
from review.extraction.page.source import Source
from tests.support.local import extract, faults, rows
from tests.support.scripted import CASES, Scripted, answers, row, source_of

HEAD = "Kestrel Tools Ltd\nInvoice number: 900\nInvoice date: 14 March 2026\n\n"
HEADER = "Description                 Qty      Price     Disc.     Amount\n"


def line(text, quantity, price, amount, discount=""):
    return f"{text:<26}{quantity:>5}{price:>11}{discount:>10}{amount:>11}\n"


def amounts(done):
    return [cells[-1] for cells in rows(done)]


@pytest.mark.parametrize(
    ("price", "amount", "total", "passes"),
    [
        ("5.00", "15.00", "1500.00", True),
        ("5.00", "15.00", "1500.05", False),
        ("0.335", "1.01", "100.50", True),
        ("0.335", "1.01", "102.00", False),
    ],
)
def test_the_tolerance_is_the_rounding_that_the_rows_can_have(price, amount, total, passes):
    table = "".join(line(f"Clamp type {chr(65 + index % 26)}", 3, price, amount) for index in range(100))
    assert (extract(f"{HEAD}{HEADER}{table}Total   {total}").outcome == "approved") == passes


@pytest.mark.parametrize(
    ("discount", "warns"), [("20%", False), ("20", False), ("10.00", False), ("15%", True), ("", True)]
)
def test_a_rows_own_discount_is_no_cause_for_a_warning(discount, warns):
    done = extract(HEAD + HEADER + line("Clamps", 10, "5.00", "40.00", discount) + "Total   40.00")
    assert [warning.code for warning in done.result.warnings] == ["row_product"] * warns


def test_swiss_amounts_without_cents():
    done = extract((CASES / "reported/swiss.pdf").read_bytes(), form="pdf")
    assert rows(done) == [["Heckenschnitt", "10", "85.00", "850.00"], ["Bepflanzung", "1", "1500.00", "1500.00"]]
    assert (done.result.values["subtotal"], done.outcome) == ("2350.00", "approved")


def test_a_description_that_starts_over_its_figures_is_whole():
    done = extract((CASES / "reported/midrow.pdf").read_bytes(), form="pdf")
    assert [cells[0] for cells in rows(done)] == [
        "Appointment cards, two colours, matt laminate, rounded corners",
        "Window lettering in gold vinyl for the front door, fitted on site",
    ]
    assert done.outcome == "approved"


def test_a_wrapped_name_may_be_quoted_with_the_column_beside_it():
    text = "Cliente:\nEstudio Almendro        Pago a 30 días\ny Asociados S.L.        Transferencia"
    given = ("Estudio Almendro  Pago a 30 días\ny Asociados S.L.", "Estudio Almendro y Asociados S.L.")
    result = loop.run(source_of(text), built_in("invoice"), Scripted(answers(customer_name=given))).result
    assert result.values["customer_name"] == given[1]


def test_the_dash_that_starts_a_listed_row_is_no_minus():
    rows = [row("- 10 panes  15,00", "panes", "10", amount="15.00")]
    result = loop.run(
        source_of("Detalle:\n- 10 panes  15,00"), built_in("invoice"), Scripted(answers(rows=rows))
    ).result
    assert result.values["line_items"][0]["quantity"] == "10"


def test_a_wrapped_row_may_be_quoted_line_by_line():
    whole = "Annual maintenance of the espresso machine and both grinders"
    quote = "Annual maintenance of the espresso  2  150.00  300.00\nmachine and both grinders"
    source = Source([read((CASES / "other/wrapped-description.pdf").read_bytes(), "invoice.pdf")])
    result = loop.run(source, built_in("invoice"), Scripted(answers(rows=[row(quote, whole, amount="300.00")]))).result
    assert (result.entries["line_items"].errors, result.values["line_items"][0]["description"]) == ((), whole)


@pytest.mark.parametrize("form", ["txt", "pdf"])
def test_delivery_notes_and_their_sums_are_no_rows(form):
    first = "Delivery note 881 of 04/03/2026\n" + line("Clamps", 2, "5.00", "10.00") + line("Bolts", 4, "1.00", "4.00")
    second = "Delivery note 902 of 11/03/2026\n" + line("Nuts", 3, "2.00", "6.00") + line("Pins", 2, "1.50", "3.00")
    body = first + line("Note 881", "", "", "14.00") + second + line("Note 902", "", "", "9.00")
    done = extract(HEAD + HEADER + body + line("Total", "", "", "23.00"), form=form)
    assert ([cells[0] for cells in rows(done)], faults(done)) == (["Clamps", "Bolts", "Nuts", "Pins"], set())


@pytest.mark.parametrize("form", ["txt", "pdf"])
def test_sums_beside_another_block_are_no_rows(form):
    sums = [
        ("Pay by transfer to", "Subtotal", "10.00"),
        ("Sort code 20.00.00", "VAT 20%", "2.00"),
        ("", "Total", "12.00"),
    ]
    box = "".join(f"{left:<35}{label:<17}{amount:>11}\n" for left, label, amount in sums)
    done = extract(HEAD + HEADER + line("Clamps", 2, "5.00", "10.00") + "\n" + box, form=form)
    assert (amounts(done), faults(done)) == (["10.00"], set())


@pytest.mark.parametrize("form", ["txt", "pdf"])
def test_a_hotels_payments_are_no_rows_but_its_tourist_tax_is(form):
    entries = [("Room", "100.00"), ("Tourist tax", "2.00"), ("Mastercard offline", "204.00")]
    entries += entries[:2]
    body = "".join(f"13/03/2026    {text:<25}{amount:>9}\n" for text, amount in entries)
    done = extract(
        f"{HEAD}Date          Description                 Amount\n{body}{'Total':<39}{'204.00':>9}", form=form
    )
    assert (amounts(done), faults(done)) == (["100.00", "2.00", "100.00", "2.00"], set())


def test_rows_may_include_the_tax_without_saying_so():
    sums = "Subtotal   100.00\nIGV 18%   18.00\nTotal   S/ 118.00"
    done = extract(HEAD + HEADER + line("Clamps", 2, "59.00", "118.00") + sums)
    assert (done.result.values["currency"], faults(done)) == ("PEN", set())


def test_a_word_that_is_also_a_currency_sign_is_no_currency():
    table = line("Room", 1, "90.00", "90.00") + line("RM occupancy fee", 1, "10.00", "10.00")
    assert extract(HEAD + HEADER + table + "Total   100.00").result.values["currency"] is None


def test_a_tills_price_lines_are_no_rows():
    till = "Corner Cafe Ltd\n14 May 2026\n\n2  x  3.80\nJuice   7.60\nYou saved   0.40\n3 Buns   4.50\nPrice:   1.50\n"
    assert amounts(extract(till + "Total   12.10", "receipt")) == ["7.60", "4.50"]


@pytest.mark.parametrize(("printed", "value"), [("49€90", "49.90"), ("1 249€90", "1249.90"), ("1.133'71 €", "1133.71")])
def test_other_decimal_marks(printed, value):
    assert extract(f"{HEAD}Total: {printed}").result.values["stated_total"] == value


def test_a_failed_sum_of_a_column_shows_that_sum():
    rule = {"name": "small", "field": "stated_total", "check": 'sum(line_items, "amount") < 10', "message": "Too much"}
    own = DocType.from_json(built_in("invoice").to_json() | {"rules": [rule]})
    table = line("Clamps", 2, "5.00", "10.00") + line("Bolts", 4, "1.00", "4.00")
    (error,) = extract(HEAD + HEADER + table + "Total   14.00", own).result.errors
    assert error.render() == "Too much (sum of line_items.amount = 14.00)"
