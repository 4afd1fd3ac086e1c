"""When a value counts as the right one. Evaluation, tuning and training all judge by this."""

import json
import re
from collections.abc import Mapping, Sequence
from datetime import date
from decimal import Decimal, InvalidOperation
from typing import Any

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.page.knowledge import tax_id_key
from review.extraction.text.business_names import is_named, is_same_business
from review.extraction.text.folding import bare, fold, squeeze
from review.extraction.text.printed.durations import durations_in

AMOUNT = "amount"
LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
Row = Mapping[str, Any]


def is_right(field: Field, expected: Any, value: Any, aliases: Sequence[str] = ()) -> bool:
    """`aliases` are other names that are as right as the expected one."""
    if field.name == roles.TAX_LINES and field.columns:
        return _has_same_taxes(field, expected or [], value or [])
    if comparable(field, expected) == comparable(field, value):
        return True
    if not expected or not value:
        return False
    if field.columns:
        return _has_same_rows(field, expected, value)
    if field.kind is Kind.TEXT_LIST and field.shape is Shape.NAME:
        return _are_same_names(expected, value)
    if field.kind is Kind.TEXT:
        return any(_is_another_spelling(field, str(right), value) for right in (expected, *aliases))
    return False


def _has_same_rows(table: Field, expected: Sequence[Row], rows: Sequence[Row]) -> bool:
    if len(expected) != len(rows):
        return False
    return all(_is_same_row(table, right, row) for right, row in zip(expected, rows, strict=True))


def _are_same_names(expected: Sequence[str], names: Sequence[str]) -> bool:
    """In any order."""
    if len(expected) != len(names):
        return False
    return all(is_named(name, names) for name in expected) and all(is_named(name, expected) for name in names)


def _is_another_spelling(field: Field, expected: str, value: str) -> bool:
    if field.shape is Shape.NAME:
        return is_same_business(expected, value)
    if field.shape is Shape.TAX_ID:
        return tax_id_key(expected) == tax_id_key(value)
    if field.shape is Shape.IDENTIFIER:  # A series in a cell of its own may be joined to its number in any way.
        return LETTERS_OR_DIGITS.findall(fold(expected)) == LETTERS_OR_DIGITS.findall(fold(value))
    return False


def _has_same_taxes(table: Field, expected: Sequence[Row], rows: Sequence[Row]) -> bool:
    """In any order, and with or without the rows that charge no tax."""
    expected = [row for row in expected if _charges_tax(row)]
    rows = [row for row in rows if _charges_tax(row)]
    if len(expected) != len(rows):
        return False
    matched: set[int] = set()
    for right in expected:
        same = {index for index, row in enumerate(rows) if _is_same_row(table, right, row)}
        if not same:
            return False
        matched |= same
    return len(matched) == len(rows)


def _charges_tax(row: Row) -> bool:
    return row.get(AMOUNT) is None or Decimal(str(row[AMOUNT])) != 0


def _is_same_row(table: Field, expected: Row, row: Row) -> bool:
    return all(
        comparable(column, expected[column.name]) == comparable(column, row.get(column.name))
        for column in scored_columns(table, expected)
    )


def scored_columns(table: Field, row: Row) -> list[Field]:
    """A table is judged by its amounts. The taxes, and a table without that column, are judged by all their cells."""
    if table.name == roles.TAX_LINES:
        return [column for column in table.columns if row.get(column.name) is not None]
    amount = table.column(AMOUNT)
    columns = (amount,) if amount else table.columns
    return [column for column in columns if column.name in row]


def comparable(field: Field, value: Any) -> object:
    """A value without the differences that never count. Raises ValueError if it is not of the field's kind."""
    if value is None or value == []:
        return None
    try:
        return _comparable(field, value)
    except (TypeError, ValueError, InvalidOperation):
        message = f"{json.dumps(value)[:80]} is no {field.kind} value for {field.name}."
        if field.kind is Kind.DATE:
            message += " Write it as YYYY-MM-DD."
        elif field.kind in NUMERIC:
            message += " Write it like 1250.00."
        raise ValueError(message) from None


def _comparable(field: Field, value: Any) -> object:
    match field.kind, value:
        case Kind.TABLE, list() if all(isinstance(row, dict) for row in value):
            return [_comparable_row(field, row) for row in value]
        case Kind.TEXT_LIST, list() if all(isinstance(item, str) for item in value):
            return {bare(item) for item in value}
        case Kind.BOOLEAN, bool():
            return value
        case Kind.DATE, str():
            return date.fromisoformat(value)
        case kind, str() | int() if kind in NUMERIC and Decimal(str(value)).is_finite():
            return Decimal(str(value))
        case Kind.TEXT | Kind.CHOICE | Kind.CURRENCY, str() | int():
            return _text(field, str(value))
    raise TypeError


def _comparable_row(table: Field, row: Row) -> list[object]:
    return [comparable(column, row.get(column.name)) for column in table.columns]


def _text(field: Field, text: str) -> str:
    if field.shape is Shape.DURATION and len(found := list(durations_in(fold(text)))) == 1:
        return str(found[0])
    return squeeze(text) if field.shape is Shape.IDENTIFIER else bare(text)
