"""What the form holds, and how that differs from what is stored.

A form posts texts, and in `was` the texts that it was sent with. Only where the two differ has this person changed
something. A plain form posts every input, and the script posts only those that were touched.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from django.http import QueryDict
from pydantic import TypeAdapter, ValidationError

from review.extraction.corrections.edits import Edit, RowEdit
from review.extraction.doctypes.schema import Field
from review.extraction.results import Place, Result
from review.models import Sheet
from review.services.reviewing.editing import Typed, TypedRow
from review.views.document.merging import Cells, Rows, is_added, merge, origin_of, without_spares
from review.views.document.wording import Wording

ROW_KEY = re.compile(r"[on](?:0|[1-9][0-9]{0,7})")
# A field's text, or a table's texts by row and column.
Texts = dict[str, Any]
TEXTS = TypeAdapter(dict[str, str | Rows])


class Key(NamedTuple):
    """An input, a row or a table."""

    field: str
    row: str = ""
    column: str = ""

    @classmethod
    def of(cls, text: str) -> "Key":
        return cls(*text.split(".")[:3])

    def __str__(self) -> str:
        return ".".join(filter(None, self))


def row_edits(name: str, result: Result, edits: Mapping[str, Edit]) -> dict[str, RowEdit]:
    """A table's rows by their keys, whether or not it has been edited."""
    if name in edits:
        return edits[name].keyed_rows()
    entry = result.entries[name]
    if entry.worked_out:  # No engine read these rows. Whoever changes them has entered them.
        return {f"n{index}": RowEdit(key=f"n{index}", cells=row) for index, row in enumerate(entry.value)}
    return {f"o{index}": _unedited(index) for index in range(len(entry.value or ()))}


@cache
def _unedited(index: int) -> RowEdit:
    return RowEdit(origin=index)


def texts_of(result: Result, edits: Mapping[str, Edit], wording: Wording) -> Texts:
    texts: Texts = {}
    for target in wording.answered_fields:
        value = result.entries[target.name].value
        if target.columns:
            rows = zip(row_edits(target.name, result, edits), value or (), strict=True)
            texts[target.name] = {key: _cells(target, row, wording) for key, row in rows}
        else:
            texts[target.name] = wording.typed(target, value)
    return texts


def texts_in(carried: str) -> Texts:
    """Reads the JSON of a hidden input, such as `was`. What cannot be read gives no texts."""
    try:
        return TEXTS.validate_json(carried)
    except ValidationError:
        return {}


def as_stored(was: Texts, form: QueryDict, stored: Texts) -> Texts:
    """The stored texts of the inputs and rows that a form has posted, or has in its `was`."""
    texts = dict(stored)
    for name, rows in stored.items():
        if isinstance(rows, dict):
            named = {*form.getlist(f"rows.{name}"), *was.get(name, ())}
            texts[name] = {row: cells for row, cells in rows.items() if row in named}
    return texts


def _cells(table: Field, row: Mapping[str, object], wording: Wording) -> Cells:
    return {column.name: wording.typed(column, row.get(column.name)) for column in table.columns}


@dataclass
class Draft:
    """`shown` is the stored texts with this person's changes laid over them.

    `changes` holds the fields that they have touched. None gives one back to the engine. `strays` is what they typed
    into inputs that the document's type no longer has.
    """

    wording: Wording
    stored: Texts = field(default_factory=dict)
    shown: Texts = field(default_factory=dict)
    changes: Texts = field(default_factory=dict)
    strays: dict[str, str] = field(default_factory=dict)
    confirmed: set[Key] = field(default_factory=set)
    restored: set[Key] = field(default_factory=set)
    places: dict[Key, Place] = field(default_factory=dict)
    # For each table, the row that each of the form's rows has become.
    row_keys: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def posted(cls, form: QueryDict, wording: Wording, stored: Texts, was: Texts, *, same_run: bool) -> "Draft":
        draft = cls(wording, stored, dict(stored))
        for target in wording.answered_fields:
            if target.columns:
                draft._take_table(target, form, was.get(target.name), same_run)
            elif (text := form.get(f"f.{target.name}")) is not None:
                draft._take_text(target.name, text.replace("\r\n", "\n"), was.get(target.name, stored[target.name]))
        if not same_run:
            draft._take_strays(form, was)
        return draft

    def _take_text(self, name: str, text: str, before: object) -> None:
        if text != before:
            self.shown[name] = self.changes[name] = text

    def _take_table(self, table: Field, form: QueryDict, before: object, same_run: bool) -> None:
        name, stored = table.name, self.stored[table.name]
        mine = _posted_rows(table, form)
        if f"rows.{name}" not in form:  # It did not post the table, and so has deleted none of its rows.
            base = {}
        elif isinstance(before, dict):
            base = {row: cells for row, cells in before.items() if ROW_KEY.fullmatch(row)}
        elif "was" in form:  # It was sent with none of these rows.
            base = {}
        else:  # A form that does not say what it was sent with means the stored rows.
            base = {row: stored[row] for row in mine if row in stored}
        merged = merge(base, mine, stored, _cells(table, {}, self.wording), same_run=same_run)
        self.shown[name], self.row_keys[name] = merged.rows, merged.keys
        if without_spares(merged.rows) != stored:
            self.changes[name] = merged.rows

    def _take_strays(self, form: QueryDict, was: Texts) -> None:
        for name in form:
            if not name.startswith("f."):
                continue
            key, text = Key.of(name.removeprefix("f.")), str(form[name]).replace("\r\n", "\n")
            target = self.wording.field(key.field, key.column)
            has_input = target is not None and not target.columns
            if not has_input and text != text_at(was, key):
                self.strays[str(key)] = text

    def key_of(self, text: str) -> Key:
        """The key that a button names, with its row as it is called after merging."""
        key = Key.of(text)
        return key._replace(row=self.row_keys.get(key.field, {}).get(key.row, key.row))

    @property
    def renamed_rows(self) -> dict[str, str]:
        """Those of the form's rows that merging has given another key."""
        return {
            str(Key(table, old)): str(Key(table, new))
            for table, keys in self.row_keys.items()
            for old, new in keys.items()
            if old != new
        }

    def text(self, key: Key) -> str:
        return text_at(self.shown, key)

    def target(self, key: Key) -> Field | None:
        """The field or column, if the form has this input, row or table."""
        shown = self.shown.get(key.field)
        if shown is None or (key.column and not key.row):
            return None
        has_row = isinstance(shown, dict) and key.row in shown
        if key.row and not has_row:
            return None
        return self.wording.field(key.field, key.column)

    def put(self, key: Key, text: str) -> None:
        shown = self.shown[key.field]
        if key.column:
            shown[key.row] = shown[key.row] | {key.column: text}
        else:
            self.shown[key.field] = {} if isinstance(shown, dict) else text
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
            if text is None:
                typed[name] = None
            elif isinstance(text, dict):
                typed[name] = Typed(rows=self._rows(name, text, sheet))
            else:
                typed[name] = Typed(text, place=self.places.get(Key(name)))
        return typed

    def _rows(self, name: str, rows: Rows, sheet: Sheet) -> list[TypedRow | RowEdit]:
        """A row that this request does not touch is passed on as it is stored."""
        assert sheet.engine_result and sheet.result
        engine_rows = sheet.engine_result.entries[name].value or ()
        earlier = row_edits(name, sheet.result, sheet.edits)
        # An empty name stands for the whole table.
        acted_on = {key.row for key in self.confirmed | self.restored if key.field == name}
        typed: list[TypedRow | RowEdit] = []
        for row, cells in rows.items():
            is_untouched = cells == self.stored[name].get(row) and acted_on.isdisjoint({row, ""})
            if is_untouched and row in earlier:
                typed.append(earlier[row])
            else:
                typed.append(self._typed_row(Key(name, row), cells, engine_rows, earlier.get(row)))
        return typed

    def _typed_row(
        self, key: Key, cells: Cells, engine_rows: Sequence[Mapping[str, object]], earlier: RowEdit | None
    ) -> TypedRow:
        table = self.wording.field(key.field)
        assert table
        origin = origin_of(key.row)
        if origin is None or origin >= len(engine_rows):
            origin, engine_cells = None, {}
        else:
            engine_cells = _cells(table, engine_rows[origin], self.wording)
        entered = self._entered(key, cells, engine_cells, earlier)
        places = {cell.column: place for cell, place in self.places.items() if cell._replace(column="") == key}
        return TypedRow(origin, entered, places, key=key.row if is_added(key.row) else "")

    def _entered(self, row: Key, cells: Cells, engine_cells: Cells, earlier: RowEdit | None) -> Cells:
        """A cell is a person's if it differs from the engine's, is confirmed now, or had been entered before."""
        is_row_confirmed = row in self.confirmed or Key(row.field) in self.confirmed
        entered = {}
        for column, text in cells.items():
            cell = row._replace(column=column)
            if cell in self.restored:
                continue
            is_confirmed = cell in self.confirmed or (is_row_confirmed and text)
            was_entered = earlier is not None and column in earlier.cells
            if is_confirmed or was_entered or text != engine_cells.get(column, ""):
                entered[column] = text
        return entered


def text_at(texts: Texts, key: Key) -> str:
    """An input's text, or nothing if the texts do not have that input."""
    found = texts.get(key.field, "")
    if isinstance(found, dict):
        found = found.get(key.row, {}).get(key.column, "")
    return str(found)


def _posted_rows(table: Field, form: QueryDict) -> Rows:
    rows: Rows = {}
    for row in form.getlist(f"rows.{table.name}"):
        if ROW_KEY.fullmatch(row):
            names = {column.name: f"f.{table.name}.{row}.{column.name}" for column in table.columns}
            rows[row] = {column: str(form[name]) for column, name in names.items() if name in form}
    return rows
