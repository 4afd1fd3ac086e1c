"""The language of rules."""

import operator
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from review.extraction.doctypes.expressions import BUILT_IN_CHECKS, FUNCTIONS, MAX_DEPTH, MAX_LENGTH, ExpressionError
from review.extraction.doctypes.schema import DocType, InvalidDocType

KINDS = {"a": "money", "b": "money", "c": "number", "rate": "rate", "start": "date", "date": "date"}
KINDS |= {"currency": "currency", "note": "text", "parties": "text_list", "paid": "boolean"}
LINES = {
    "name": "lines",
    "kind": "table",
    "columns": [{"name": "amount", "kind": "money"}, {"name": "what", "kind": "text"}],
}
TYPE = {"name": "t", "fields": [*({"name": name, "kind": kind} for name, kind in KINDS.items()), LINES]}
DOC_TYPE = DocType.from_json(TYPE)
VALUES = {
    "a": Decimal("0.10"),
    "b": Decimal("0.20"),
    "c": Decimal(0),
    "rate": Decimal("0.21"),
    "start": date(2026, 1, 31),
    "date": date(2026, 3, 2),
    "currency": "EUR",
    "note": "Nº 5 = 21% # año",
    "parties": ["Olmo", "Turia"],
    "paid": False,
    "lines": [
        {"amount": Decimal(700), "what": "x"},
        {"amount": None, "what": "y"},
        {"amount": Decimal(-5), "what": "z"},
    ],
}


def holds(check, **values):
    return DOC_TYPE.expression(check).holds(VALUES | values)


def refusal(check):
    with pytest.raises(ExpressionError) as raised:
        DOC_TYPE.expression(check)
    return raised.value


@pytest.mark.parametrize(
    "check",
    [
        "a + b == 0.3",
        "a == 0.1",
        "a - b == -0.1",
        "a + b * 2 == .5",
        "(a + b) * 2 == 0.6",
        "b / a == 2",
        "0 < a < b <= 0.2",
        "abs(a - b) == a",
        "round(a + 0.025, 2) == 0.13",
        "round(c - 2.5) == -3",
        "min(a, b, 5) == a",
        "max(a, b) == b",
        "sum(a, b, c) == 0.3",
        'sum(lines, "amount") == 695',
        'min(lines, "amount") == -5',
        'max(lines, "amount") == 700',
        "len(lines) == 3",
        "len(parties) == 2",
        "len(currency) == 3",
        "days(start, date) == 30",
        "days(date, start) == -30",
        'date > date("2026-03-01")',
        "max(start, date) == date",
        'currency in ["EUR", "USD"]',
        'currency not in ("USD", "GBP")',
        "rate in [0.04, 0.10, 0.210]",
        '"Olmo" in parties',
        '"= 21% # año" in note',
        '"año" in note and a < 0.11',
        "paid == false",
        "paid != True",
        "not paid",
        "paid or a < b",
        "(a if paid else b) == 0.2",
        "a < b\r\nand b < 1",
    ],
)
def test_a_check_and_its_opposite(check):
    assert holds(f"  {check} ")
    assert not holds(f"not ({check})")


@pytest.mark.parametrize(
    ("check", "code", "says"),
    [
        ("", "syntax", "amount <= limit"),
        ("a <", "syntax", "cannot be read"),
        ("a < \0", "syntax", "cannot be read"),
        ("a = b", "syntax", "=="),
        ("a => b", "syntax", ">="),
        ("a <> b", "syntax", "!="),
        ("rate == 21%", "syntax", "0.21 for 21%."),
        ("a <= 1,50", "syntax", "decimal point"),
        ("a < b AND paid", "syntax", "lower case"),
        ("currency == “EUR”", "syntax", "straight quotes"),
        ("a < b # first\nand a > 5", "syntax", "comment"),
        ("a ** 2 > b", "not_allowed", "a ** 2"),
        ("a % 2 == 0", "not_allowed", "a % 2"),
        ("a < 1e3", "not_allowed", "1e3"),
        ("a < 0x10", "not_allowed", "0x10"),
        ("a == None", "not_allowed", "None"),
        ("start.year == 2026", "not_allowed", "start.year"),
        ('parties[0] == "x"', "not_allowed", "parties[0]"),
        ('note == f"{a}"', "not_allowed", "f"),
        ("len([x for x in parties]) > 0", "not_allowed", "for x in"),
        ("(lambda: a)() > 0", "not_allowed", "lambda"),
        ("round(a, places=2) > 0", "syntax", "=="),
        ("sqrt(a) > 0", "unknown_function", "sum, min, max"),
        ("limit > 0", "unknown_field", "limit"),
        ('sum(lines, "price") > 0', "unknown_column", "price"),
        ("1 < 2", "no_field", "no field"),
        ("a + b", "no_comparison", "true or false"),
        ("a / (a - b)", "no_comparison", "true or false"),
        ("a < start", "mixed_kinds", "a < start"),
        ('a == "1"', "mixed_kinds", "a == '1'"),
        ('a not in ["0"]', "mixed_kinds", "a not in"),
        ("a < b < start", "mixed_kinds", "b < start"),
        ("a == b or note > 1.5", "mixed_kinds", "note > 1.5"),
        ("a / (a - b) > start", "mixed_kinds", "start"),
        ("a and b > 0", "mixed_kinds", "a and"),
        ("not a", "mixed_kinds", "not a"),
        ("(a if paid else start) > 0", "mixed_kinds", "if paid"),
        ('note * 9 == "x"', "mixed_kinds", "note * 9"),
        ("date - start < 30", "mixed_kinds", "date - start"),
        ("sum(lines) > 0", "mixed_kinds", "sum(lines)"),
        ('sum(lines, "what") > 0', "mixed_kinds", "what"),
        ("round(a, 0.5) > 0", "mixed_kinds", "round"),
        ('start > date("04/03/26")', "no_date", "2026-03-04"),
        ("tax_matches_rate()", "missing_field", "vat_rate"),
    ],
)
def test_a_faulty_check_is_refused_with_its_cause(check, code, says):
    error = refusal(check)
    assert error.code == code
    assert says in str(error)


@pytest.mark.parametrize("check", ["a / c > 0", "a / c <= 0", "not (c / c > 0)", 'min(lines, "amount") > 0'])
def test_what_cannot_be_worked_out_does_not_hold(check):
    assert not holds(check, lines=[{"amount": None, "what": "x"}])


def test_dividing_by_a_difference_is_allowed():
    assert holds("a / (b - a) == 1")


def test_operands_are_the_fields_named_once_each():
    assert DOC_TYPE.expression('date > date("2026-01-01") and a + a > b').operands == ("date", "a", "b")
    assert DOC_TYPE.expression('start > date("2026-01-01") or start == start').operands == ("start",)


def test_the_length_limit():
    padded = 'note != "{}"'
    assert holds(padded.format("x" * (MAX_LENGTH - 10)))
    assert refusal(padded.format("x" * (MAX_LENGTH - 9))).code == "too_long"


def test_the_depth_limit():
    # The comparison, the name and its context are three levels.
    assert holds("abs(" * (MAX_DEPTH - 3) + "a" + ")" * (MAX_DEPTH - 3) + " > 0")
    assert refusal("abs(" * (MAX_DEPTH - 2) + "a" + ")" * (MAX_DEPTH - 2) + " > 0").code == "too_deep"


@pytest.mark.parametrize("check", ["(" * 490 + "a" + ")" * 490, "-" * 990 + "a > 0", "+".join("a" * 490), "[" * 999])
def test_extreme_nesting_is_refused(check):
    assert refusal(check).code in {"too_deep", "syntax"}


def test_a_type_names_the_rule_that_is_faulty():
    with pytest.raises(InvalidDocType, match="rule within: The type has no field limit"):
        DocType.from_json(TYPE | {"rules": [{"name": "within", "field": "a", "check": "a <= limit"}]})


AMOUNTS = st.decimals(min_value=-(10**17), max_value=10**17, places=8)
SMALL = st.decimals(min_value=-9999, max_value=9999, places=2)
ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">": operator.gt}
TERMS = st.recursive(
    st.sampled_from("abc") | SMALL.map(str),
    lambda inner: st.tuples(inner, st.sampled_from(list(ARITHMETIC)), inner),
    max_leaves=6,
)


def written(term):
    return term if isinstance(term, str) else f"({written(term[0])} {term[1]} {written(term[2])})"


def exactly(term, values):
    if isinstance(term, str):
        return Fraction(values.get(term, term))
    return ARITHMETIC[term[1]](exactly(term[0], values), exactly(term[2], values))


@given(TERMS, st.sampled_from(list(COMPARISONS)), TERMS, st.fixed_dictionaries(dict.fromkeys("abc", SMALL)))
def test_arithmetic_agrees_with_exact_fractions(left, how, right, values):
    expected = COMPARISONS[how](exactly(left, values) + Fraction(values["a"]), exactly(right, values))
    assert holds(f"{written(left)} + a {how} {written(right)}", **values) == expected


@given(AMOUNTS, AMOUNTS)
def test_the_longest_values_lose_no_digit(a, b):
    assert holds("a * b + 0.00000001 > a * b and (a + b) * (a - b) == a * a - b * b", a=a, b=b)


@given(st.lists(st.none() | SMALL, min_size=1))
def test_a_column_sum_leaves_out_empty_cells(amounts):
    lines = [{"amount": amount, "what": None} for amount in amounts]
    total = sum((amount for amount in amounts if amount is not None), Decimal(0))
    assert holds('sum(lines, "amount") == a', lines=lines, a=total)
    assert not holds('sum(lines, "amount") == a', lines=lines, a=total + Decimal("0.01"))


@given(st.dates(date(1900, 1, 1), date(2100, 1, 1)), st.integers(-5000, 5000))
def test_days_counts_days(start, days):
    assert holds(f"days(start, date) == {days}", start=start, date=start + timedelta(days))


WORDS = [*VALUES, *FUNCTIONS, *BUILT_IN_CHECKS, "true", "0", "1.5", '"amount"', '"2026-01-01"', "[]"]
SIGNS = ["+", "-", "*", "/", "<", "==", "in", "not in", "and", "or", ","]
SOUP = st.recursive(
    st.sampled_from(WORDS),
    lambda inner: st.one_of(
        st.builds("({} {} {})".format, inner, st.sampled_from(SIGNS), inner),
        st.builds("{}({})".format, st.sampled_from(list(FUNCTIONS)), st.lists(inner, max_size=3).map(", ".join)),
        st.builds("({} if {} else {})".format, inner, inner, inner),
        st.builds("(not {})".format, inner),
    ),
    max_leaves=6,
)


@hypothesis_settings(max_examples=600)
@given(st.text(max_size=40) | SOUP | st.builds("{} == {}".format, SOUP, SOUP) | st.builds("a < {}".format, SOUP))
def test_any_text_is_refused_with_a_message_or_gives_true_or_false(check):
    try:
        expression = DOC_TYPE.expression(check)
    except ExpressionError as error:
        assert str(error)
    else:
        assert expression.holds({name: VALUES[name] for name in expression.operands}) in (True, False)
