"""A person's edits, laid over an engine's result and judged by the same code."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict

from review.extraction.checks.verdict import judge
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result


class RowEdit(BaseModel):
    """`origin` is the engine's row that it continues, and `cells` are those that a person entered."""

    model_config = ConfigDict(frozen=True)

    origin: int | None = None
    # What forms call a row that a person added, such as `n2`. It stays when other rows come and go.
    key: str = ""
    cells: dict[str, str | bool | None] = {}
    # For the cells that were taken from the page.
    places: dict[str, Place] = {}


class Edit(BaseModel):
    """A value in its stored form, or a table's rows. Neither means that the field is absent."""

    model_config = ConfigDict(frozen=True)

    value: Any = None
    rows: tuple[RowEdit, ...] = ()
    # Where on the page the person took it from, if anywhere.
    place: Place | None = None

    def keyed_rows(self) -> dict[str, RowEdit]:
        """By what forms call them: `o3` continues the engine's row 3, and `n0` was added by a person."""
        number = max((int(row.key[1:]) for row in self.rows if row.key), default=-1)
        keyed = {}
        for row in self.rows:
            if row.origin is not None:
                keyed[f"o{row.origin}"] = row
            elif row.key:
                keyed[row.key] = row
            else:
                number += 1
                keyed[f"n{number}"] = row.model_copy(update={"key": f"n{number}"})
        return keyed

    def without_places_from(self, file: int) -> "Edit":
        """The values stay when a file goes, but cannot point into it, or into those that move up."""
        rows = tuple(
            row.model_copy(update={"places": {name: at for name, at in row.places.items() if at.file < file}})
            for row in self.rows
        )
        place = self.place if self.place and self.place.file < file else None
        return self.model_copy(update={"rows": rows, "place": place})


def apply(result: Result, edits: Mapping[str, Edit], doc_type: DocType) -> Result:
    fields = [field for field in doc_type.answered_fields if field.name in edits]
    if not fields:
        return result
    entries = result.entries | {f.name: _edited(f, result.entries[f.name], edits[f.name]) for f in fields}
    standing = list(_standing(result, entries, edits))
    standing += _cleared(result, entries, edits, doc_type)
    return judge(doc_type, entries, result.facts, standing)


def _edited(field: Field, entry: Entry, edit: Edit) -> Entry:
    if field.columns and edit.rows:
        return _edited_table(field, entry, edit)
    if edit.value is None or field.columns:
        # Calling it absent does not bring the annex.
        waiting = tuple(error for error in entry.errors if error.type is ErrorType.MISSING_INPUT)
        return Entry(status="absent", typed=True, errors=waiting)
    if edit.value == entry.value:  # Confirmed, so what the pages say for it still holds.
        places = (edit.place,) if edit.place else entry.places
        return Entry(status="found", value=edit.value, places=places, typed=True, grounds=entry.grounds)
    items = edit.value if isinstance(edit.value, list) else [edit.value]
    printed = {place.span: place for place in (*entry.runners_up, *entry.places, *entry.rivals) if place.value in items}
    places = (edit.place,) if edit.place else tuple(printed.values())
    return Entry(status="found", value=edit.value, places=places, typed=True)


def _edited_table(table: Field, entry: Entry, edit: Edit) -> Entry:
    """The engine's rows with the entered cells laid over them. Places and errors follow their rows."""
    places_of: dict[int | None, list[Place]] = defaultdict(list)
    for place in entry.places:
        places_of[place.row].append(place)
    errors_of: dict[int | None, list[Error]] = defaultdict(list)
    for error in entry.errors:
        errors_of[error.row].append(error)

    rows, places, errors = [], [], []
    is_all_entered = True
    for index, row in enumerate(edit.rows):
        before = {} if row.origin is None else entry.value[row.origin]
        cells = {column.name: row.cells.get(column.name, before.get(column.name)) for column in table.columns}
        rows.append(cells)
        if is_all_entered:
            is_all_entered = all(cell is None or name in row.cells for name, cell in cells.items())
        if row.origin is None:
            places += _row_places(index, row, cells, [])
            continue
        places += _row_places(index, row, cells, places_of[row.origin])
        for error in errors_of[row.origin]:
            is_settled = error.column in row.cells if error.column else bool(row.cells)
            if not is_settled:
                errors.append(error.at(index, error.column))
    # Correcting one cell says nothing about the others, so a doubt about the whole table stays until all are entered.
    if not is_all_entered:
        errors += errors_of[None]
    return Entry(status="found", value=rows, places=tuple(places), errors=tuple(errors), typed=True)


def _row_places(index: int, row: RowEdit, cells: Mapping[str, Any], engine_places: list[Place]) -> list[Place]:
    """Those that the person pointed at, and the engine's for the cells that still have its values."""
    if not row.cells and row.origin == index:
        return engine_places
    kept = {place.column: place for place in engine_places if place.column and cells.get(place.column) == place.value}
    places = []
    for column, place in {**kept, **row.places}.items():
        doubtful = place.doubtful and column not in row.cells
        places.append(place.model_copy(update={"row": index, "column": column, "doubtful": doubtful}))
    return places


def _standing(result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit]) -> Iterator[Error]:
    """What was kept from earlier attempts goes once a person has entered the field concerned."""
    entered = {name for name in edits if name in entries and entries[name].value is not None}
    still_dropped = {error.rule for error in result.standing if error.code == "dropped" and error.field not in entered}
    for error in result.standing:
        if error.code == "dropped" or error.type is ErrorType.MISSING_INPUT:
            stays = error.field not in entered
        else:
            stays = error.rule in still_dropped if error.rule else error.field not in edits
        if stays:
            yield error


def _cleared(result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit], doc_type: DocType) -> list[Error]:
    """Clearing an operand would turn a failed rule into a skipped or passed one, so it needs a reason.

    The cleared values are put back and the rules run again. For example, lines of 700 and 500 fail against a total of
    1,250. Deleting both rows skips that rule, but it fails once they are back, so the table gets the error `cleared`.
    """
    restored = _with_cleared_values(result, entries, edits, doc_type)
    if not restored:
        return []
    outcomes = judge(doc_type, {**entries, **restored}, result.facts).rules
    failing = [outcome for outcome in outcomes if outcome.outcome == "failed" and not outcome.warning]
    errors = []
    for name, entry in restored.items():
        operands = {name, roles.CALCULATED_TOTAL} if name == roles.LINES else {name}
        rule = next((outcome.name for outcome in failing if operands.intersection(outcome.operands)), None)
        if rule:
            received = None if doc_type.by_name[name].columns else as_text(entry.value)
            kept = [row.origin for row in edits[name].rows if row.origin is not None]
            errors.append(Error.of("cleared", name, received, rows_kept=kept).model_copy(update={"rule": rule}))
    return errors


def _with_cleared_values(
    result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit], doc_type: DocType
) -> dict[str, Entry]:
    """The entries from which a person has cleared something, with that put back."""
    edited = [field for field in doc_type.answered_fields if field.name in edits]
    typed = [entries[field.name].value for field in edited if entries[field.name].value != result.values[field.name]]
    restored = {}
    for field in edited:
        before = result.entries[field.name]
        if before.value is None or before.worked_out:
            continue
        if field.columns and (whole := _with_cleared_rows(before, edits[field.name])):
            restored[field.name] = _edited_table(field, before, whole)
        elif entries[field.name].value is None and before.value not in typed:  # Otherwise it was moved.
            restored[field.name] = before
    return restored


def _with_cleared_rows(before: Entry, edit: Edit) -> Edit | None:
    """The edit with its deleted rows and emptied cells put back, if it has any."""
    deleted = [RowEdit(origin=index) for index in _deleted_rows(before, edit)]
    has_emptied_cell = any(
        cell is None and before.value[row.origin].get(name) is not None
        for row in edit.rows
        if row.origin is not None
        for name, cell in row.cells.items()
    )
    if not (deleted or has_emptied_cell):
        return None
    rows = [RowEdit(origin=row.origin, cells=_filled(row.cells)) for row in edit.rows]
    return Edit(rows=(*rows, *deleted))


def _deleted_rows(before: Entry, edit: Edit) -> list[int]:
    """The engine's rows that are gone. One that was typed in again is not, nor one whose place a new row has taken."""
    kept = {row.origin for row in edit.rows}
    added = [_filled(row.cells) for row in edit.rows if row.origin is None]
    deleted = {}
    for index, row in enumerate(before.value):
        if index in kept or not (cells := _filled(row)):
            continue
        same = next((other for other in added if cells.items() <= other.items()), None)
        if same is None:
            deleted[index] = cells
        else:
            added.remove(same)
    # A new row with the same columns filled takes a deleted one's place, as a typed value takes another's.
    for other in added:
        replaced = next((index for index, cells in deleted.items() if cells.keys() <= other.keys()), None)
        if replaced is not None:
            del deleted[replaced]
    return list(deleted)


def _filled(cells: Mapping[str, Any]) -> dict[str, Any]:
    return {name: cell for name, cell in cells.items() if cell is not None}
