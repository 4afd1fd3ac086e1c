"""What the form holds, and how that differs from what the page was sent with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from review.extraction.corrections.edits import Edit, RowEdit
from review.extraction.doctypes.schema import Field
from review.extraction.results import Place, Result
from review.models import Sheet
from review.services.reviewing.editing import Typed, TypedRow
from review.views.document.wording import Wording


class Key(NamedTuple):
    """An input. A row is `o3` where it continues the engine's row 3, and `n0` where it is the first new one."""

    field: str
    row: str = ""
    column: str = ""

    @classmethod
    def of(cls, text: str) -> "Key":
        return cls(*text.split(".")[:3])

    def __str__(self) -> str:
        return ".".join(filter(None, self))


# A field's text, or a table's texts by row and column.
Rows = dict[str, dict[str, str]]
Texts = dict[str, Any]
TEXTS = TypeAdapter(dict[str, str | Rows])


def origin_of(row: str) -> int | None:
    return int(row[1:]) if row[0] == "o" and row[1:].isdecimal() and len(row) < 10 else None


def row_edits(name: str, result: Result, edits: Mapping[str, Edit]) -> dict[str, RowEdit]:
    """By the rows' keys."""
    own = [RowEdit(origin=index) for index in range(len(result.values[name] or ()))]
    keyed, new = {}, 0
    for row in edits[name].rows if name in edits else own:
        keyed[f"n{new}" if row.origin is None else f"o{row.origin}"] = row
        new += row.origin is None
    return keyed


def texts_of(result: Result, edits: Mapping[str, Edit], wording: Wording) -> Texts:
    texts: Texts = {}
    values = result.values
    for target in wording.doc_type.answered_fields if wording.doc_type else ():
        value = values[target.name]
        if target.columns:
            rows = zip(row_edits(target.name, result, edits), value or (), strict=True)
            texts[target.name] = {key: _cells(target, row, wording) for key, row in rows}
        else:
            texts[target.name] = wording.typed(target, value)
    return texts


def texts_in(carried: str) -> Texts:
    """From a hidden input."""
    try:
        return TEXTS.validate_json(carried)
    except ValidationError:
        return {}


def _cells(table: Field, row: Mapping[str, object], wording: Wording) -> dict[str, str]:
    return {column.name: wording.typed(column, row.get(column.name)) for column in table.columns}


@dataclass
class Draft:
    """`changes` holds the fields that this person has touched. None gives one back to the engine."""

    wording: Wording
    shown: Texts = field(default_factory=dict)
    changes: Texts = field(default_factory=dict)
    confirmed: set[Key] = field(default_factory=set)
    restored: set[Key] = field(default_factory=set)
    places: dict[Key, Place] = field(default_factory=dict)

    @classmethod
    def posted(cls, form: QueryDict, wording: Wording, stored: Texts) -> "Draft":
        """`was` is what the page was sent with. Without it, someone else's newer values would look like edits."""
        was = stored | texts_in(form.get("was", ""))
        draft = cls(wording, dict(stored))
        for target in wording.doc_type.answered_fields if wording.doc_type else ():
            if (text := _posted(target, form)) is not None:
                draft.shown[target.name] = text
                if without_spares(text) != was[target.name]:
                    draft.changes[target.name] = text
        return draft

    def keeping_rows(self, stored: Texts) -> Texts:
        """The stored texts under the form's own row keys. Renumbering would move rows under someone who is typing."""
        texts = dict(stored)
        for name, rows in self.shown.items():
            if isinstance(rows, dict) and isinstance(stored.get(name), dict):
                filled = without_spares(rows)
                if list(map(origin_of, filled)) == list(map(origin_of, stored[name])):
                    texts[name] = rows | dict(zip(filled, stored[name].values(), strict=True))
        return texts

    def text(self, key: Key) -> str:
        shown = self.shown[key.field]
        return str(shown[key.row][key.column] if key.column else shown)

    def target(self, key: Key) -> Field | None:
        """The field or column, if the form has this input, row or table."""
        shown = self.shown.get(key.field)
        if shown is None or (key.row and not (isinstance(shown, dict) and key.row in shown)):
            return None
        return self.wording.field(key.field, key.column) if key.row or not key.column else None

    def put(self, key: Key, text: str) -> None:
        if key.column:
            self.shown[key.field][key.row][key.column] = text
        else:
            self.shown[key.field] = {} if isinstance(self.shown[key.field], dict) else text
        self.confirm(key)

    def confirm(self, key: Key) -> None:
        """A person vouches for the text as it stands."""
        self.changes[key.field] = self.shown[key.field]
        self.confirmed.add(key)

    def restore(self, key: Key) -> None:
        self.changes[key.field] = self.shown[key.field] if key.column else None
        self.restored.add(key)

    def remove_row(self, key: Key) -> None:
        self.shown[key.field].pop(key.row, None)
        self.changes[key.field] = self.shown[key.field]

    def typed(self, sheet: Sheet) -> dict[str, Typed | None]:
        typed: dict[str, Typed | None] = {}
        for name, text in self.changes.items():
            if isinstance(text, dict):
                typed[name] = Typed(rows=self._rows(name, text, sheet))
            else:
                typed[name] = None if text is None else Typed(text, place=self.places.get(Key(name)))
        return typed

    def _rows(self, name: str, rows: Rows, sheet: Sheet) -> list[TypedRow]:
        """A cell is this person's if it differs from the engine's, was confirmed, or had been entered before."""
        table = self.wording.field(name)
        assert table and sheet.engine_result and sheet.result
        engine = {f"o{index}": row for index, row in enumerate(sheet.engine_result.values[name] or ())}
        earlier = row_edits(name, sheet.result, sheet.edits)
        typed = []
        for row, cells in rows.items():
            own = _cells(table, engine[row], self.wording) if row in engine else {}
            whole = bool({Key(name), Key(name, row)} & self.confirmed)
            entered = {
                column: text
                for column, text in cells.items()
                if Key(name, row, column) not in self.restored
                if text != own.get(column)
                or (whole and text)
                or Key(name, row, column) in self.confirmed
                or (row in earlier and column in earlier[row].cells)
            }
            places = {key.column: at for key, at in self.places.items() if key[:2] == (name, row)}
            typed.append(TypedRow(origin_of(row) if row in engine else None, entered, places))
        return typed


def _posted(target: Field, form: QueryDict) -> str | Rows | None:
    if not target.columns:
        text = form.get(f"f.{target.name}")
        return None if text is None else text.replace("\r\n", "\n")
    if f"rows.{target.name}" not in form:
        return None
    rows = (row for row in form.getlist(f"rows.{target.name}") if row.isascii() and row.isalnum())
    return {row: {c.name: form.get(f"f.{target.name}.{row}.{c.name}", "") for c in target.columns} for row in rows}


def is_spare(row: str, cells: Mapping[str, str]) -> bool:
    return origin_of(row) is None and not any(text.strip() for text in cells.values())


def without_spares(text: Any) -> Any:
    """A field's text as it is, or a table's without its empty new rows."""
    return {row: cells for row, cells in text.items() if not is_spare(row, cells)} if isinstance(text, dict) else text
