"""A person's changes to a document's values. Each is checked by the loop's own code, stored and audited."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from django.db import transaction
from django.utils import timezone

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.extraction.corrections.edits import Edit, RowEdit
from review.extraction.corrections.parse_input import CannotRead, from_person
from review.extraction.doctypes.schema import Field
from review.extraction.errors import Error
from review.extraction.results import Place
from review.extraction.text.conventions import Conventions
from review.models import Document
from review.services.reviewing import claims, sheets
from review.services.reviewing.claims import Refused

MAX_REASON = 2000
MAX_AUDITED_ROWS = 20
# A field and, in a table, the row and column.
Where = tuple[str, int | None, str | None]
# By a row's origin, a column and its value.
_CellPlaces = dict[tuple[int | None, str, object], Place]


@dataclass(frozen=True)
class TypedRow:
    """`origin` is the engine's row that it continues. `cells` are those that the person entered."""

    origin: int | None = None
    cells: Mapping[str, str] = field(default_factory=dict)
    places: Mapping[str, Place] = field(default_factory=dict)
    key: str = ""


@dataclass(frozen=True)
class Typed:
    """A field's text, or all of a table's rows. Neither means that it is absent. A `RowEdit` stays as it is."""

    text: str = ""
    rows: Sequence[TypedRow | RowEdit] = ()
    place: Place | None = None


class Unreadable(Problem):
    """`causes` has the reason for each field, row and column that could not be read."""

    def __init__(self, causes: Mapping[Where, Problem]) -> None:
        self.causes = causes
        first = next(iter(causes.values()))
        super().__init__("unreadable_value", first.message.template, **first.message.params)


@transaction.atomic
def enter(
    document_id: int,
    user: User,
    typed: Mapping[str, Typed | None],
    seen: int | None = None,
    conventions: Conventions | None = None,
) -> Document:
    """All or nothing. None gives a field back to the engine's value. Text is read by the document's conventions."""
    document = _editable(document_id, user, seen)
    sheet = document.sheet
    assert sheet.result
    edits, causes = read(document, typed, conventions)
    if causes:
        raise Unreadable(causes)
    before, earlier = sheet.result.values, sheet.edits
    result = sheets.save(document, edits).result
    assert result
    for name in typed:
        if edits.get(name) == earlier.get(name):
            continue
        after = result.entries[name].value
        if before[name] != after:
            action = "edited"
        elif name in edits:
            action = "confirmed"
        else:
            action = "restored"
        old, new = _differing_rows(before[name], after)
        audit.record(user, action, document, field=name, before=old, after=new)
    return document


def _differing_rows(before: Any, after: Any) -> tuple[Any, Any]:
    """Of a long table, the audit trail gets only the rows from the first change to the last."""
    if not (isinstance(before, list) and isinstance(after, list)) or len(before) <= MAX_AUDITED_ROWS:
        return before, after
    shorter = min(len(before), len(after))
    start = end = 0
    while start < shorter and before[start] == after[start]:
        start += 1
    while start + end < shorter and before[-1 - end] == after[-1 - end]:
        end += 1
    return before[start : len(before) - end], after[start : len(after) - end]


def read(
    document: Document, typed: Mapping[str, Typed | None], conventions: Conventions | None = None
) -> tuple[dict[str, Edit], dict[Where, Problem]]:
    """The edits that the sheet would have, without storing them. A field with unreadable text stays as it is."""
    sheet = document.sheet
    assert sheet.result and sheet.engine_result and document.type_version
    fields = {found.name: found for found in document.type_version.doc_type.answered_fields}
    if unknown := typed.keys() - fields.keys():
        raise Refused("unknown_field", N_("This document has no field “%(name)s” to enter."), name=min(unknown))
    reader, edits = _Reader(conventions or sheet.result.facts.conventions), sheet.edits
    for name, entered in typed.items():
        if entered is None:
            edits.pop(name, None)
            continue
        edit = reader.edit(fields[name], entered, sheet.engine_result.values[name])
        if not reader.has_failed_on(name):
            edits[name] = _with_places_of(edits.get(name), edit)
    return edits, reader.causes


def _with_places_of(before: Edit | None, edit: Edit) -> Edit:
    """A value that is entered again unchanged is still where it was taken from."""
    if before is None:
        return edit
    earlier: _CellPlaces = {}
    for row in before.rows:
        for column, cell_place in row.places.items():
            earlier[row.origin, column, cell_place.value] = cell_place
    rows = tuple(_row_with_places(row, earlier) for row in edit.rows)
    place = edit.place
    if place is None and before.value == edit.value:
        place = before.place
    return edit.model_copy(update={"rows": rows, "place": place})


def _row_with_places(row: RowEdit, earlier: _CellPlaces) -> RowEdit:
    kept = {}
    for column, cell in row.cells.items():
        if cell is not None and (row.origin, column, cell) in earlier:
            kept[column] = earlier[row.origin, column, cell]
    return row.model_copy(update={"places": kept | row.places}) if kept else row


class _Reader:
    """Turns typed text into edits, and collects the cause for each text that cannot be read."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.causes: dict[Where, Problem] = {}

    def has_failed_on(self, name: str) -> bool:
        return any(field_name == name for field_name, _row, _column in self.causes)

    def edit(self, target: Field, typed: Typed, engine_value: object) -> Edit:
        if target.columns:
            engine_rows = len(engine_value) if isinstance(engine_value, list) else 0
            return self._table(target, typed, engine_rows)
        value = self._value(target, typed.text, (target.name, None, None))
        if typed.place and isinstance(value, str | bool):
            return Edit(value=value, place=typed.place.model_copy(update={"value": value}))
        return Edit(value=value)

    def _table(self, table: Field, typed: Typed, engine_rows: int) -> Edit:
        free = set(range(engine_rows))
        rows = []
        for index, row in enumerate(typed.rows):
            is_origin_free = row.origin is None or row.origin in free
            if not is_origin_free or not all(map(table.column, row.cells)):
                raise Refused("unknown_cell", N_("Row %(row)s does not fit this table."), row=index + 1)
            free.discard(row.origin)
            edit = row if isinstance(row, RowEdit) else self._row(table, row, index)
            is_new_and_empty = edit.origin is None and all(cell is None for cell in edit.cells.values())
            if not is_new_and_empty:
                rows.append(edit)
        return Edit(rows=tuple(rows))

    def _row(self, table: Field, row: TypedRow, index: int) -> RowEdit:
        cells, places = {}, {}
        for column in table.columns:
            name = column.name
            if name not in row.cells:
                continue
            cells[name] = self._value(column, row.cells[name], (table.name, index, name))
            if cells[name] and name in row.places:
                places[name] = row.places[name].model_copy(update={"value": cells[name]})
        return RowEdit.model_validate({"origin": row.origin, "key": row.key, "cells": cells, "places": places})

    def _value(self, target: Field, text: str, where: Where) -> object:
        try:
            return from_person(target, text, self.conventions)
        except CannotRead as cause:
            self.causes[where] = cause
            return None


@transaction.atomic
def waive(document_id: int, user: User, key: str, reason: str, seen: int | None = None) -> Document:
    """For a fault of the source itself. The waiver lapses when the values concerned change."""
    document = _editable(document_id, user, seen)
    error = _open_error(document, key)
    if not error.waivable:
        raise Refused("not_waivable", N_("This error cannot be waived. Enter the value, or mark it absent."))
    at = timezone.localtime(clock.now()).isoformat(timespec="seconds")
    reason = required_reason(reason)
    document.sheet.waivers[key] = {"reason": reason, "by": user.username, "at": at}
    sheets.save(document, document.sheet.edits)
    audit.record(user, "waived", document, field=error.field or "", before=error.render(), note=reason)
    return document


def _open_error(document: Document, key: str) -> Error:
    for error in document.sheet.open_errors:
        if error.key == key:
            return error
    raise Refused("no_such_error", N_("That error is no longer open."))


@transaction.atomic
def withdraw_waiver(document_id: int, user: User, key: str, seen: int | None = None) -> Document:
    document = _editable(document_id, user, seen)
    if waiver := document.sheet.waivers.pop(key, None):
        sheets.save(document, document.sheet.edits)
        audit.record(user, "waiver_withdrawn", document, note=waiver["reason"])
    return document


def required_reason(reason: str) -> str:
    if not reason.strip():
        raise Refused("no_reason", N_("Give a reason."))
    if len(reason) > MAX_REASON:
        raise Refused("long_reason", N_("A reason may have %(limit)s characters at most."), limit=MAX_REASON)
    return storable(reason.strip())


def _editable(document_id: int, user: User, seen: int | None) -> Document:
    document = claims.lock(document_id, user, seen)
    if not document.is_editable:
        raise claims.not_open()
    document.claimed_by, document.claimed_until = user, claims.expiry()
    return document
