"""A person's edits, laid over an engine's result and judged by the same code."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, TypeVar

from pydantic import BaseModel, ConfigDict

from review.extraction.checks.verdict import judge
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result, RuleOutcome

Cells = dict[str, Any]
InRow = TypeVar("InRow", Place, Error)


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
        """The rows by their keys in forms: `o3` continues the engine's row 3, and `n0` was added by a person."""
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
        """A copy for when a file is removed. Values stay, but places in it and in the later files are dropped."""
        rows = []
        for row in self.rows:
            places = {name: place for name, place in row.places.items() if place.file < file}
            rows.append(row.model_copy(update={"places": places}))
        place = self.place if self.place and self.place.file < file else None
        return self.model_copy(update={"rows": tuple(rows), "place": place})


def apply(result: Result, edits: Mapping[str, Edit], doc_type: DocType) -> Result:
    """The engine's result with the edits laid over it, judged again."""
    edited_fields = [field for field in doc_type.answered_fields if field.name in edits]
    if not edited_fields:
        return result
    entries = dict(result.entries)
    for field in edited_fields:
        entries[field.name] = _edited(field, result.entries[field.name], edits[field.name])
    standing = list(_still_standing(result, entries, edits))
    standing += _errors_for_clearing(result, entries, edits, doc_type)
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
    places = (edit.place,) if edit.place else _known_places(edit.value, entry)
    return Entry(status="found", value=edit.value, places=places, typed=True)


def _known_places(value: Any, entry: Entry) -> tuple[Place, ...]:
    """The places at which the engine or the checks saw a value that a person then typed."""
    items = value if isinstance(value, list) else [value]
    by_span = {}
    for place in (*entry.runners_up, *entry.places, *entry.rivals):
        if place.value in items:
            by_span[place.span] = place
    return tuple(by_span.values())


def _edited_table(table: Field, entry: Entry, edit: Edit) -> Entry:
    """The engine's rows with the entered cells laid over them. Places and errors follow their rows."""
    places_of, errors_of = _by_row(entry.places), _by_row(entry.errors)
    rows, places, errors = [], [], []
    is_all_entered = True
    for index, row in enumerate(edit.rows):
        before = {} if row.origin is None else entry.value[row.origin]
        cells = {column.name: row.cells.get(column.name, before.get(column.name)) for column in table.columns}
        rows.append(cells)
        if is_all_entered:
            is_all_entered = _filled(cells).keys() <= row.cells.keys()
        if row.origin is None:
            places += _row_places(index, row, cells, [])
            continue
        places += _row_places(index, row, cells, places_of[row.origin])
        for error in errors_of[row.origin]:
            if not _settles(row, error):
                errors.append(error.at(index, error.column))
    # Correcting one cell says nothing about the others, so a doubt about the whole table stays until all are entered.
    if not is_all_entered:
        errors += errors_of[None]
    return Entry(status="found", value=rows, places=tuple(places), errors=tuple(errors), typed=True)


def _by_row(items: Iterable[InRow]) -> defaultdict[int | None, list[InRow]]:
    by_row = defaultdict(list)
    for item in items:
        by_row[item.row].append(item)
    return by_row


def _settles(row: RowEdit, error: Error) -> bool:
    """Entering a cell settles that cell's errors, and those about its row as a whole."""
    if error.column:
        return error.column in row.cells
    return bool(row.cells)


def _row_places(index: int, row: RowEdit, cells: Mapping[str, Any], engine_places: list[Place]) -> list[Place]:
    """The places that the person pointed at, and the engine's for the cells that still have its values."""
    if not row.cells and row.origin == index:
        return engine_places
    by_column = {}
    for place in engine_places:
        if place.column and cells.get(place.column) == place.value:
            by_column[place.column] = place
    by_column.update(row.places)
    places = []
    for column, place in by_column.items():
        doubtful = place.doubtful and column not in row.cells
        places.append(place.model_copy(update={"row": index, "column": column, "doubtful": doubtful}))
    return places


def _still_standing(result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit]) -> Iterator[Error]:
    """The standing errors that the edits leave open.

    An error about a value that a retry dropped, or that is in an annex, ends when a person enters that value. A rule's
    error ends when none of its dropped values is missing. Any other error ends with any edit of its field.
    """
    entered = {name for name in edits if name in entries and entries[name].value is not None}
    rules_lacking_values = set()
    for error in result.standing:
        if error.code == "dropped" and error.field not in entered:
            rules_lacking_values.add(error.rule)

    for error in result.standing:
        if error.code == "dropped" or error.type is ErrorType.MISSING_INPUT:
            stays = error.field not in entered
        elif error.rule:
            stays = error.rule in rules_lacking_values
        else:
            stays = error.field not in edits
        if stays:
            yield error


def _errors_for_clearing(
    result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit], doc_type: DocType
) -> list[Error]:
    """Clearing an operand would turn a failed rule into a skipped or passed one, so it needs a reason.

    The cleared values are put back and the rules run again. For example, lines of 700 and 500 fail against a total of
    1,250. Deleting both rows skips that rule, but it fails once they are back, so the table gets the error `cleared`.
    """
    restored = _with_cleared_values(result, entries, edits, doc_type)
    if not restored:
        return []
    outcomes = judge(doc_type, {**entries, **restored}, result.facts).rules
    errors = []
    for name, entry in restored.items():
        rule = _failed_rule_using(name, outcomes)
        if not rule:
            continue
        received = None if doc_type.by_name[name].columns else as_text(entry.value)
        rows_kept = [row.origin for row in edits[name].rows if row.origin is not None]
        error = Error.of("cleared", name, received, rows_kept=rows_kept)
        errors.append(error.model_copy(update={"rule": rule}))
    return errors


def _failed_rule_using(name: str, outcomes: Iterable[RuleOutcome]) -> str | None:
    """The name of the first failed rule that depends on this field. The calculated total depends on the lines."""
    operands = {name, roles.CALCULATED_TOTAL} if name == roles.LINES else {name}
    for outcome in outcomes:
        if outcome.is_blocking and operands.intersection(outcome.operands):
            return outcome.name
    return None


def _with_cleared_values(
    result: Result, entries: Mapping[str, Entry], edits: Mapping[str, Edit], doc_type: DocType
) -> dict[str, Entry]:
    """The entries from which a person has cleared something, with that put back."""
    edited = [field for field in doc_type.answered_fields if field.name in edits]
    typed_values = []
    for field in edited:
        value = entries[field.name].value
        if value != result.entries[field.name].value:
            typed_values.append(value)

    restored = {}
    for field in edited:
        before = result.entries[field.name]
        if before.value is None or before.worked_out:
            continue
        if field.columns and (whole := _with_cleared_rows(before, edits[field.name])):
            restored[field.name] = _edited_table(field, before, whole)
        elif entries[field.name].value is None and before.value not in typed_values:  # Otherwise it was moved.
            restored[field.name] = before
    return restored


def _with_cleared_rows(before: Entry, edit: Edit) -> Edit | None:
    """The edit with its deleted rows and emptied cells put back, if it has any."""
    deleted = [RowEdit(origin=index) for index in _deleted_rows(before, edit)]
    if not deleted and not any(_has_emptied_cell(row, before) for row in edit.rows):
        return None
    rows = [RowEdit(origin=row.origin, cells=_filled(row.cells)) for row in edit.rows]
    return Edit(rows=(*rows, *deleted))


def _has_emptied_cell(row: RowEdit, before: Entry) -> bool:
    if row.origin is None:
        return False
    engine_cells = before.value[row.origin]
    return any(cell is None and engine_cells.get(name) is not None for name, cell in row.cells.items())


def _deleted_rows(before: Entry, edit: Edit) -> list[int]:
    """The indexes of the engine's rows that are gone, and that no added row makes up for.

    An added row makes up for one deleted row: for one whose cells it repeats or, failing that, for one whose columns
    it fills. That is a correction, like typing one value over another.
    """
    kept = {row.origin for row in edit.rows}
    added = [_filled(row.cells) for row in edit.rows if row.origin is None]
    deleted = {}
    for index, row in enumerate(before.value):
        if index not in kept and (cells := _filled(row)):
            deleted[index] = cells

    _strike_retyped(deleted, added)
    _strike_replaced(deleted, added)
    return list(deleted)


def _strike_retyped(deleted: dict[int, Cells], added: list[Cells]) -> None:
    """Removes each deleted row that was typed in again, and the added row that repeats it."""
    for index, cells in list(deleted.items()):
        for added_cells in added:
            if cells.items() <= added_cells.items():
                added.remove(added_cells)
                del deleted[index]
                break


def _strike_replaced(deleted: dict[int, Cells], added: list[Cells]) -> None:
    """For each added row, removes the first deleted one whose columns it fills."""
    for added_cells in added:
        for index, cells in deleted.items():
            if cells.keys() <= added_cells.keys():
                del deleted[index]
                break


def _filled(cells: Mapping[str, Any]) -> Cells:
    return {name: cell for name, cell in cells.items() if cell is not None}
