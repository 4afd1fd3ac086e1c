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
    """Money keeps at least two decimals."""
    if isinstance(value, date):
        return value.isoformat()
    whole, _, fraction = f"{value if value else abs(value):f}".partition(".")
    fraction = fraction.rstrip("0").ljust(2 if kind is Kind.MONEY else 0, "0")
    return f"{whole}.{fraction}" if fraction else whole


def from_engine(field: Field, text: str) -> Scalar | Error:
    """Nothing is coerced: a format error is what tells an admin which description to fix."""
    text = " ".join(text.split())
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
        case Kind.BOOLEAN:
            return text == "true" if text in {"true", "false"} else Error.of("boolean_format", field.name, text)
    return stored(field.kind, Decimal(text)) if field.kind in NUMERIC else text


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
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)
