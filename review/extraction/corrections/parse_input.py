"""What people type, read generously: `1.250,00`, `4/3/26`, `21%`, `€`."""

import re
from datetime import date
from decimal import Decimal

from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import PLAIN_NUMBER, Scalar, stored
from review.extraction.text.conventions import Conventions
from review.extraction.text.folding import bare, fold
from review.extraction.text.languages import words
from review.extraction.text.printed.currencies import SIGN_PATTERN, currencies_in, iso_codes
from review.extraction.text.printed.dates import dates_in
from review.extraction.text.printed.numbers import numbers_in

MAX_TEXT = 2000
AMBIGUOUS = N_("“%(text)s” can mean %(one)s or %(other)s. Type it in one of these forms.")
TIME = re.compile(r"\d\d?:\d\d(?::\d\d)?")


class CannotRead(Problem):
    pass


def from_person(field: Field, text: str, conventions: Conventions) -> Scalar | list[str] | None:
    """The stored form, or None for blank text. A list has an item a line. Raises CannotRead, with the cause."""
    if len(text) > MAX_TEXT:
        raise CannotRead("too_long", N_("A value may have %(limit)s characters at most."), limit=MAX_TEXT)
    if field.kind is Kind.TEXT_LIST:
        return [" ".join(line.split()) for line in storable(text).splitlines() if line.strip()] or None
    if not (text := " ".join(storable(text).split())):
        return None
    if field.kind in NUMERIC:
        return _number(field, text, conventions)
    match field.kind:
        case Kind.DATE:
            return _date(text, conventions)
        case Kind.CURRENCY:
            return _currency(text)
        case Kind.CHOICE:
            return _choice(field, text)
        case Kind.BOOLEAN:
            return _boolean(text)
    return text


def to_person(field: Field, value: object, conventions: Conventions) -> str:
    """A stored value as text that `from_person` reads back unchanged."""
    if isinstance(value, list):
        return "\n".join(value)
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    if field.kind is Kind.DATE:
        return _date_shown(date.fromisoformat(str(value)), conventions)
    if field.kind not in NUMERIC:
        return str(value)
    text = stored(Kind.NUMBER, Decimal(str(value)) * 100) if field.kind is Kind.RATE else str(value)
    if conventions.decimal is None and re.search(r"\.\d{3}$", text):
        text += "0"  # Three decimals would look like thousands.
    if field.kind is Kind.MONEY:
        return amount_shown(text, conventions)
    return text.replace(".", conventions.decimal or ".") + ("%" if field.kind is Kind.RATE else "")


def amount_shown(amount: str, conventions: Conventions) -> str:
    """With the document's marks. Where it leaves them open, the stored form is the least misleading."""
    if not conventions.decimal:
        return amount
    whole, point, fraction = amount.partition(".")
    grouped = re.sub(r"(?<=\d)(?=(?:\d{3})+$)", "." if conventions.decimal == "," else ",", whole)
    return grouped + (conventions.decimal if point else "") + fraction


def _date_shown(day: date, conventions: Conventions) -> str:
    forms = {"dmy": "%d/%m/%Y", "mdy": "%m/%d/%Y"}
    return day.strftime(forms[conventions.date_order]) if conventions.date_order in forms else day.isoformat()


def _only(readings: tuple[Decimal, ...] | tuple[date, ...], kind: Kind, text: str) -> str:
    first, *others = (stored(kind, reading) for reading in readings)
    if others:
        other = others[0] + ("0" if re.search(r"\.\d{3}$", others[0]) else "")
        first += "0" if re.search(r"\.\d{3}$", first) else ""
        raise CannotRead("ambiguous", AMBIGUOUS, text=text, one=first, other=other)
    return first


def _number(field: Field, text: str, conventions: Conventions) -> str:
    unsigned, negative = _without_sign(SIGN_PATTERN.sub(" ", fold(text)).strip(" :"))
    unsigned = re.sub(r"^([.,]\d)", r"0\1", unsigned)
    found = list(numbers_in(unsigned))
    whole = len(found) == 1 and not found[0].start and not unsigned[found[0].end :].strip(" .,")
    if not whole or (negative and found[0].negative) or (found[0].percent and field.kind is not Kind.RATE):
        raise CannotRead("number", N_("“%(text)s” is no number."), text=text)
    readings = tuple(-value if negative else value for value in found[0].readings(conventions.decimal))
    if field.kind is Kind.RATE:
        readings = _rates(readings, found[0].percent, text)
    if not PLAIN_NUMBER.fullmatch(value := _only(readings, field.kind, text)):
        raise CannotRead("number", N_("“%(text)s” has too many digits."), text=text)
    return value


def _rates(numbers: tuple[Decimal, ...], has_percent_sign: bool, text: str) -> tuple[Decimal, ...]:
    """A number is a percentage. One below 1 may be a fraction too: people type `0,5` for 0.5% and `0,21` for 21%."""
    rates = tuple(number / 100 for number in numbers if 0 <= number <= 100)
    if not rates:
        raise CannotRead("rate", N_("“%(text)s” is no rate between 0 and 100%%."), text=text)
    if not has_percent_sign and 0 < rates[0] < Decimal("0.01"):
        mark = "," if "," in text else "."
        one, other = (stored(Kind.NUMBER, rates[0] * scale).replace(".", mark) + "%" for scale in (100, 10_000))
        raise CannotRead("ambiguous", AMBIGUOUS, text=text, one=one, other=other)
    return rates


def _without_sign(text: str) -> tuple[str, bool]:
    """On a page a dash or a bracket may be punctuation. In an input it can only be a minus, except in `80,-`."""
    text = re.sub(r"(?<=\d)[.,]--?$", "", text).removeprefix("+")
    signed = re.fullmatch(r"-(.+)|(.+)-|\((.+)\)", text)
    return (next(filter(None, signed.groups())) if signed else text).strip(), bool(signed)


def _date(text: str, conventions: Conventions) -> str:
    folded = _with_separators(fold(text))
    found = dates_in(folded)
    # In “1 5/6/26” or “30 days after 4/3/26” the date that can be read is not the one meant.
    rest = TIME.sub("", folded[: found[0].start] + " " + folded[found[0].end :]) if found else ""
    # 31/2/26 is a slip of the finger far more often than it is a day in 2031.
    year_first = found and found[0].by_order.keys() == {"ymd"} and not re.search(r"\d{4}", text)
    if len(found) != 1 or re.search(r"\d", rest) or (year_first and conventions.date_order != "ymd"):
        raise CannotRead("date", N_("“%(text)s” is no date. Give the day, month and year."), text=text)
    return _only(found[0].readings(conventions.date_order), Kind.DATE, text)


def _with_separators(text: str) -> str:
    """As typed on a keypad: `040326`, `04032026`, `20260304` or `4 3 26`."""
    for form in (r"((?:19|20)\d\d)(0\d|1[0-2])(\d\d)", r"(\d\d)(\d\d)(\d\d|\d{4})", r"(\d+) (\d+) (\d+)"):
        if parts := re.fullmatch(form, text):
            return "/".join(parts.groups())
    return text


def _currency(text: str) -> str:
    if text.upper() in iso_codes():
        return text.upper()
    codes = {code for currency in currencies_in(fold(text)) for code in currency.codes}
    if len(codes) != 1:
        raise CannotRead("currency", N_("“%(text)s” names no single currency. Type a code like EUR."), text=text)
    return codes.pop()


def _choice(field: Field, text: str) -> str:
    matching = [choice for choice in field.choices if choice == text or bare(choice) == bare(text)]
    if not matching:
        raise CannotRead("choice", N_("Choose one of these: %(choices)s."), choices=", ".join(field.choices))
    return text if text in matching else matching[0]


def _boolean(text: str) -> bool:
    if fold(text) not in words("yes") | words("no"):
        raise CannotRead("boolean", N_("Type yes or no."))
    return fold(text) in words("yes")
