from datetime import date
from decimal import Decimal

from babel.dates import format_date
from hypothesis import given, settings
from hypothesis import strategies as st

from review.extraction.answers import Reply
from review.extraction.corrections.parse_input import CannotRead, from_person, to_person
from review.extraction.doctypes.schema import Field, built_in
from review.extraction.doctypes.values import stored
from review.extraction.text.conventions import Conventions
from review.extraction.text.folding import fold
from review.extraction.text.printed.dates import dates_in
from review.extraction.text.printed.numbers import numbers_in
from tests.support.scripted import CORRECT, MISMATCHED, NORTE, SUR, answers, case, row, run

GOOD, BAD_TOTAL = case("factura-correcta"), case("total-no-cuadra")
AMOUNTS = ["1452.00", "1200.00", "1250.00", "252.00", "700.00", "500.00", "350.00", "50.00", "200.00", "2", "21", "0"]
OTHERS = ["2026-03-04", "2026-04-03", "0.21", "21%", "NaN", "", "F-2026-031", "F-2026", "B12345674", "EUR", "USD"]
OTHERS += ["Salas del Turia S.L.", "Estudio Almendro S.L."]
SCALARS = [field.name for field in built_in("invoice").answered_fields if not field.columns]


def replies(text, right):
    """Mostly right answers, with some swapped for others that are also made of what the page prints."""
    quotes = st.sampled_from([*text.splitlines(), *text.split(), text])
    answer = st.tuples(quotes, st.sampled_from(AMOUNTS + OTHERS), st.sampled_from(["found", "found", "elsewhere"]))
    rows = st.sampled_from([NORTE, SUR]) | st.builds(lambda q, a: row(q, amount=a), quotes, st.sampled_from(AMOUNTS))
    changes = st.dictionaries(st.sampled_from(SCALARS), st.none() | answer | st.lists(answer, max_size=2), max_size=3)
    changed = st.builds(
        lambda fields, lines: answers(**right | fields | {"rows": lines}),
        changes,
        st.just((NORTE, SUR)) | st.lists(rows, max_size=3),
    )
    return st.one_of(changed, changed, changed, st.sampled_from([Reply(None, "cut_off"), Reply(None, "malformed")]))


@settings(max_examples=150)
@given(st.lists(replies(GOOD, CORRECT), min_size=1, max_size=6), st.integers(1, 5))
def test_the_loop_ends_within_the_cap(script, cap):
    done = run(GOOD, *script, doc_type=built_in("invoice").model_copy(update={"max_attempts": cap}))
    assert 1 <= len(done.attempts) <= cap
    assert (done.outcome == "approved") == (not done.attempts[-1].errors)


TRUTH = run(GOOD, answers(**CORRECT)).result.values
CHECKED = ["invoice_number", "issue_date", "due_date", "vendor_name", "currency", "subtotal", "vat_rate", "tax_amount"]


@settings(max_examples=500)
@given(st.lists(replies(GOOD, CORRECT), min_size=1, max_size=3))
def test_whatever_is_approved_is_what_the_page_says(script):
    done = run(GOOD, *script)
    if done.outcome == "approved":
        values = done.result.values
        assert values["stated_total"] == TRUTH["stated_total"]
        assert {name: values[name] for name in CHECKED if values[name] not in (None, TRUTH[name])} == {}
        assert sorted(line["amount"] for line in values["line_items"] or ()) in ([], ["500.00", "700.00"])
        unquoted = {name for name, value in values.items() if value} - done.result.evidence().keys()
        assert unquoted <= {"calculated_total", "payable_total", "tax_lines", "document_kind"}


@settings(max_examples=300)
@given(st.lists(replies(BAD_TOTAL, MISMATCHED), min_size=1, max_size=2))
def test_no_retry_gets_a_failed_sum_approved(retries):
    assert run(BAD_TOTAL, answers(**MISMATCHED), *retries).outcome != "approved"


MARKS = st.sampled_from([(".", ","), (",", "."), ("'", "."), (" ", ","), ("\u202f", ","), ("", ","), ("", ".")])
SIGNS = st.sampled_from(["-{}", "{}-", "({})", "-€{}", "€-{}", "-{} €", "−{}", "($ {})"])
MONEY, DAY = Field(name="it", kind="money"), Field(name="it", kind="date")
cents = st.integers(-(10**13), 10**13).map(lambda count: Decimal(count).scaleb(-2))


@given(cents, MARKS, SIGNS)
def test_amounts_survive_printing_and_parsing(amount, marks, negative):
    digits = f"{abs(amount):,.2f}".translate(str.maketrans({",": marks[0], ".": marks[1]}))
    printed = negative.format(digits) if amount < 0 else digits
    (number,) = numbers_in(fold(f"Total  {printed}"))
    assert number.readings(None) == (amount,)
    assert from_person(MONEY, printed, Conventions(marks[1])) == stored(MONEY.kind, amount)


@given(st.integers(1000, 999_999), st.sampled_from([(".", ","), (",", ".")]))
def test_whole_thousands_are_read_by_the_convention(amount, marks):
    assert Decimal(from_person(MONEY, f"{amount:,}".replace(",", marks[0]), Conventions(marks[1]))) == amount


days = st.dates(date(1970, 1, 1), date(2068, 12, 31))
FORMS = [("%d/%m/%Y", "dmy"), ("%d/%m/%y", "dmy"), ("%d.%m.%Y", None), ("%d-%m-%Y", "dmy"), ("%m/%d/%Y", "mdy")]
FORMS += [("%m/%d/%y", "mdy"), ("%Y-%m-%d", "dmy"), ("%Y-%m-%d", "mdy"), ("%Y/%m/%d", None), ("%y-%m-%d", "ymd")]


@given(days, st.sampled_from(FORMS))
def test_dates_in_figures_survive_printing_and_parsing(day, form):
    assert from_person(DAY, day.strftime(form[0]), Conventions(date_order=form[1])) == day.isoformat()


@settings(max_examples=300)
@given(days, st.sampled_from(["en_US", "en_GB", "es", "fr", "de", "pt", "it", "nl"]), st.sampled_from(["long", "full"]))
def test_dates_in_words_survive_printing_and_parsing(day, locale, width):
    (found,) = dates_in(fold(format_date(day, width, locale)))
    assert found.readings(None) == (day,)


@given(st.decimals(0, 1, places=4), st.decimals(-9999, 9999, places=3), st.sampled_from([",", ".", None]))
def test_what_the_form_shows_reads_back_unchanged(rate, number, decimal):
    for field, value in (
        (Field(name="it", kind="rate"), rate),
        (MONEY, number),
        (Field(name="it", kind="number"), number),
    ):
        shown = to_person(field, stored(field.kind, value), Conventions(decimal))
        assert from_person(field, shown, Conventions(decimal)) == stored(field.kind, value)


@settings(max_examples=400)
@given(
    st.text("0123456789.,-/ ()%€$'²٣abmayo\n", max_size=30) | st.text(max_size=30),
    st.sampled_from(["money", "rate", "number", "date", "currency", "boolean"]),
)
def test_any_typing_gives_a_value_or_a_cause(text, kind):
    field = Field(name="it", kind=kind)
    try:
        value = from_person(field, text, Conventions(",", "dmy"))
    except CannotRead as cause:
        assert str(cause).endswith(".")
    else:
        assert from_person(field, to_person(field, value, Conventions(",")), Conventions(",", "dmy")) == value
