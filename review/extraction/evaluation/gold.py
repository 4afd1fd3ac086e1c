"""Gold files: a line of JSON for each document, with the values that are right."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date
from decimal import Decimal, InvalidOperation
from pathlib import Path, PurePosixPath
from typing import Any

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading import Unreadable
from reservo_site.core.reading.encoding import decode
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.text.folding import bare, fold, squeeze
from review.extraction.text.printed.durations import durations_in

GOLD_FILE = "gold.jsonl"
AMOUNT = "amount"


class InvalidGold(Problem):
    pass


@dataclass(frozen=True)
class Example:
    """`fields` holds only what is to be scored. None there means that the document lacks the value."""

    path: Path
    doc_type: DocType
    fields: dict[str, Any]

    @property
    def is_held_out(self) -> bool:
        """True for a fixed third of all file names."""
        return int(hashlib.sha256(self.path.name.encode()).hexdigest(), 16) % 3 == 0


def load(path: Path, doc_types: Mapping[str, DocType]) -> list[Example]:
    """Raises InvalidGold, naming the line and the cause."""
    try:
        text = decode(path.read_bytes())
    except (OSError, Unreadable) as error:
        cause = error.strerror if isinstance(error, OSError) else str(error)
        raise InvalidGold("gold_unread", N_("%(path)s cannot be read: %(cause)s"), path=path, cause=cause) from None
    examples = []
    for number, line in enumerate(text.split("\n"), start=1):
        try:
            examples += [_example(line, path.parent, doc_types)] if line.strip() else []
        except ValueError as error:
            where = {"path": path, "line": number, "cause": error}
            raise InvalidGold("gold_line", N_("%(path)s, line %(line)s: %(cause)s"), **where) from None
    if not examples:
        raise InvalidGold("gold_empty", N_("%(path)s lists no documents."), path=path)
    return examples


def _example(line: str, folder: Path, doc_types: Mapping[str, DocType]) -> Example:
    try:
        data = json.loads(line, parse_float=str)
    except (json.JSONDecodeError, RecursionError):
        raise ValueError("this is not JSON. A gold file has one whole JSON object on each line.") from None
    match data:
        case {"file": str(file), "doc_type": str(name), "fields": dict(fields)}:
            path = folder / PurePosixPath(file.replace("\\", "/"))
        case _:
            raise ValueError('expected an object with "file", "doc_type" and "fields".')
    if not (doc_type := doc_types.get(name)):
        raise ValueError(f"there is no document type {name!r}. The types are {', '.join(doc_types)}.")
    if not path.is_file():
        raise ValueError(f"there is no file {path}.")
    if unknown := sorted(fields.keys() - doc_type.by_name.keys()):
        raise ValueError(f"the type {name} has no field {unknown[0]!r}.")
    return Example(path, doc_type, {k: v for k, v in fields.items() if _is_scored(doc_type.by_name[k], v)})


def _is_scored(field: Field, expected: Any) -> bool:
    """Raises ValueError for a value that does not fit the field."""
    comparable(field, expected)
    return not (field.columns and expected) or any(_scored_cells(field, row) for row in expected)


def is_right(field: Field, expected: Any, value: Any) -> bool:
    if not (field.columns and expected and value):
        return comparable(field, expected) == comparable(field, value)
    return len(expected) == len(value) and all(
        comparable(column, gold[column.name]) == comparable(column, row.get(column.name))
        for gold, row in zip(expected, value, strict=True)
        for column in _scored_cells(field, gold)
    )


def _scored_cells(table: Field, row: Mapping[str, Any]) -> list[Field]:
    """A table is judged by its amounts or, if it has no such column, by all its cells."""
    amount = table.column(AMOUNT)
    return [column for column in ([amount] if amount else table.columns) if column.name in row]


def comparable(field: Field, value: Any) -> object:
    """A value without the differences that do not count. Raises ValueError if it is not of the field's kind."""
    if value is None or value == []:
        return None
    try:
        return _comparable(field, value)
    except (TypeError, ValueError, InvalidOperation):
        form = (
            " Write it as YYYY-MM-DD."
            if field.kind is Kind.DATE
            else " Write it like 1250.00." * (field.kind in NUMERIC)
        )
        raise ValueError(f"{json.dumps(value)[:80]} is no {field.kind} value for {field.name}.{form}") from None


def _comparable(field: Field, value: Any) -> object:
    match field.kind, value:
        case Kind.TABLE, list() if all(isinstance(row, dict) for row in value):
            return [[comparable(column, row.get(column.name)) for column in field.columns] for row in value]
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


def _text(field: Field, text: str) -> str:
    if field.shape is Shape.DURATION and len(found := list(durations_in(fold(text)))) == 1:
        return str(found[0])
    return squeeze(text) if field.shape is Shape.IDENTIFIER else bare(text)
