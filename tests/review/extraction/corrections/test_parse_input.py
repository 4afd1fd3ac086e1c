"""What people type, and what they point at."""

from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from review.extraction.corrections.parse_input import CannotRead, from_person, to_person
from review.extraction.corrections.pick import Pointed, pick
from review.extraction.doctypes.schema import Field, built_in
from review.extraction.doctypes.values import stored
from review.extraction.text.conventions import Conventions
from tests.support.scripted import source_of

SPAIN, US, OPEN = Conventions(",", "dmy", "es"), Conventions(".", "mdy", "en"), Conventions()
CONVENTIONS = st.sampled_from([SPAIN, US, OPEN, Conventions(".", "ymd", "en")])


def field(kind):
    return Field(name="value", kind=kind)


@pytest.mark.parametrize(
    ("kind", "text", "conventions", "value"),
    [
        ("money", "27,80", SPAIN, "27.80"),
        ("money", "1.250", SPAIN, "1250.00"),
        ("money", "1,250.00", SPAIN, "1250.00"),
        ("money", "1.250,00 €", US, "1250.00"),
        ("money", "1'250.00", OPEN, "1250.00"),
        ("money", "1 250,00", OPEN, "1250.00"),
        ("money", "(80,00)", SPAIN, "-80.00"),
        ("money", "80,00-", SPAIN, "-80.00"),
        ("money", "80-", SPAIN, "-80.00"),
        ("money", "- 80", SPAIN, "-80.00"),
        ("money", "−80", SPAIN, "-80.00"),
        ("money", "(80)", SPAIN, "-80.00"),
        ("money", "80,-", SPAIN, "80.00"),
        ("money", "-,5", SPAIN, "-0.50"),
        ("money", "-.5", US, "-0.50"),
        ("money", "EUR -1.250", SPAIN, "-1250.00"),
        ("money", "-$1,250", US, "-1250.00"),
        ("money", "80.00 CR", US, "-80.00"),
        ("rate", "21", SPAIN, "0.21"),
        ("rate", "1", SPAIN, "0.01"),
        ("rate", "0", SPAIN, "0"),
        ("rate", "0,5%", SPAIN, "0.005"),
        ("date", "4/3/26", SPAIN, "2026-03-04"),
        ("date", "4/3/26", US, "2026-04-03"),
        *(("date", text, SPAIN, "2026-03-04") for text in ("040326", "04032026", "20260304", "4 3 26", "4/3/26 9:30")),
        ("date", "20121999", SPAIN, "1999-12-20"),
        ("date", "2026-03-04", US, "2026-03-04"),
        ("date", "4 de marzo de 2026", US, "2026-03-04"),
        ("currency", "€", OPEN, "EUR"),
        ("boolean", "Sí", OPEN, True),
    ],
)
def test_typing_is_read_generously(kind, text, conventions, value):
    assert from_person(field(kind), text, conventions) == value


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        *(
            ("money", text)
            for text in ("1.250", "12 5", "1e5", "NaN", "5%", "12O,00", "10+5", "--5", "(-5)", "-", "9" * 20)
        ),
        *(("date", text) for text in ("4/3/26", "31/2/2026", "31/2/26", "March", "2026-03-04 2026-03-05")),
        *(("date", text) for text in ("040326", "1 5/06/2026", "14/03/202 6", "30 days after 14/3/26", "40326")),
        ("rate", "120%"),
        ("rate", "0,5"),
        ("currency", "$"),
    ],
)
def test_what_is_unclear_is_refused(kind, text):
    with pytest.raises(CannotRead):
        from_person(field(kind), text, OPEN)


@given(st.sampled_from(["money", "number"]), st.integers(-(10**12), 10**12), st.integers(0, 5), CONVENTIONS)
def test_a_number_is_read_back_as_it_was_shown(kind, digits, places, conventions):
    value = stored(field(kind).kind, Decimal(digits).scaleb(-places))
    assert from_person(field(kind), to_person(field(kind), value, conventions), conventions) == value


@given(st.integers(0, 10**5), CONVENTIONS)
def test_a_rate_is_read_back_as_it_was_shown(digits, conventions):
    value = stored(field("rate").kind, Decimal(digits).scaleb(-5))
    assert from_person(field("rate"), to_person(field("rate"), value, conventions), conventions) == value


@given(st.dates(date(1950, 1, 1), date(2099, 12, 31)), CONVENTIONS)
def test_a_date_is_read_back_as_it_was_shown(day, conventions):
    assert from_person(field("date"), to_person(field("date"), str(day), conventions), conventions) == str(day)


PAGE = "Factura de Salas del Turia S.L.   Nº #F-31,\nFecha: 4 de marzo de 2026\nBase  1 694,00 €\nDescuento  - 80,00 €"


def picked(name, *texts, file=0, cell=False):
    source = source_of(PAGE, "Annex for Austin, TX 78701\nDue: 04/03/2026 USD")
    words = [word for line in source.readings[file].pages[0].lines for word in line.words]
    boxes = [next(word.box for word in words if word.text == text) for text in texts]
    return pick(built_in("invoice").by_name[name], Pointed(file, 1, boxes, cell), source)[0]


def test_part_of_a_value_stands_for_the_whole():
    assert picked("subtotal", "694,00") == "1.694,00"
    assert picked("rounding_amount", "80,00") == "-80,00"
    assert picked("discount_amount", "80,00") == "80,00"
    assert picked("issue_date", "marzo") == "04/03/2026"


def test_text_is_taken_by_the_word_or_the_phrase():
    assert picked("vendor_name", "Salas", "del", "Turia", "S.L.") == "Salas del Turia S.L."
    assert picked("vendor_name", "Turia", cell=True) == "Factura de Salas del Turia S.L."
    assert picked("invoice_number", "#F-31,") == "F-31"


@pytest.mark.parametrize(
    ("printed", "number"), [("n°5620", "5620"), ("No.A-7", "A-7"), ("Nº:12", "12"), ("NO-12", "NO-12"), ("N12", "N12")]
)
def test_a_number_sign_is_no_part_of_a_code(printed, number):
    source = source_of(f"Facture {printed}")
    pointed = Pointed(0, 1, [source.readings[0].pages[0].lines[0].words[1].box])
    assert pick(built_in("invoice").by_name["invoice_number"], pointed, source)[0] == number


def test_an_annex_is_read_by_its_own_conventions():
    assert picked("due_date", "04/03/2026", file=1) == "03/04/2026"


def test_two_values_are_not_taken_for_one():
    with pytest.raises(CannotRead, match="more than one"):
        picked("subtotal", "694,00", "80,00")
