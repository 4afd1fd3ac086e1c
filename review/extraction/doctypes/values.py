"""Values in their one stored form: decimal strings, ISO dates, text and booleans. An engine must give that form."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.errors import Error
from review.extraction.text.printed.currencies import iso_codes

Scalar = str | bool
PLAIN_NUMBER = re.compile(r"-?[0-9]{1,18}(\.[0-9]{1,12})?")


def stored(kind: Kind, value: Decimal | date) -> str:
    """The stored form of a number or a date. Trailing zeros go, but money keeps at least two decimals."""
    if isinstance(value, date):
        return value.isoformat()
    if value.is_zero():
        value = abs(value)  # Decimal has a negative zero.
    whole, _, fraction = f"{value:f}".partition(".")
    fraction = fraction.rstrip("0")
    if kind is Kind.MONEY:
        fraction = fraction.ljust(2, "0")
    return f"{whole}.{fraction}" if fraction else whole


def from_engine(field: Field, text: str) -> Scalar | Error:
    """An engine's text in the stored form, or its format error.

    Nothing is coerced: a format error is what tells an admin which description to fix.
    """
    text = " ".join(text.split())
    if error := _format_error(field, text):
        return error
    if field.kind is Kind.BOOLEAN:
        return text == "true"
    if field.kind in NUMERIC:
        return stored(field.kind, Decimal(text))
    return text


def _format_error(field: Field, text: str) -> Error | None:
    if not text:
        return Error.of("empty", field.name, "")
    match field.kind:
        case Kind.DATE if not _is_iso_date(text):
            return Error.of("date_format", field.name, text)
        case Kind.RATE if not (PLAIN_NUMBER.fullmatch(text) and 0 <= Decimal(text) <= 1):
            return Error.of("rate_format", field.name, text)
        case Kind.MONEY | Kind.NUMBER if not PLAIN_NUMBER.fullmatch(text):
            return Error.of("number_format", field.name, text)
        case Kind.CURRENCY if text not in iso_codes():
            return Error.of("currency_format", field.name, text)
        case Kind.CHOICE if text not in field.choices:
            return Error.of("choice_format", field.name, text, choices=", ".join(field.choices))
        case Kind.BOOLEAN if text not in {"true", "false"}:
            return Error.of("boolean_format", field.name, text)
    return None


def _is_iso_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False


def for_rules(field: Field, value: Any) -> Any:
    """A stored value as a Decimal, a date or itself."""
    if value is None:
        return None
    if field.kind is Kind.TABLE:
        return [{column.name: for_rules(column, row.get(column.name)) for column in field.columns} for row in value]
    if field.kind is Kind.DATE:
        return date.fromisoformat(value)
    return Decimal(value) if field.kind in NUMERIC else value


def as_text(value: object) -> str:
    if isinstance(value, list):
        return "; ".join(map(as_text, value))
    if isinstance(value, bool):
        return str(value).lower()
    return "" if value is None else str(value)


def is_table(value: object) -> bool:
    return isinstance(value, list) and bool(value) and isinstance(value[0], dict)
