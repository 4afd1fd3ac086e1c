"""Carries people's edits over to a new run, whose document type may have changed.

Each edit goes to its field's successor: the field of the same name, or the one that it was renamed to. Its value is
read again as that field reads typed text. An edit that has no successor, or whose value no longer fits, becomes an open
error that names the value, so a person decides.

For example, a reviewer chose "Storm" for `cause`. If an admin adds the choice "Hail", or renames the field to `peril`,
"Storm" stays. If the admin removes "Storm", the field shows the engine's value and the error `edit_not_kept`.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

from review.extraction.corrections.edits import Edit, RowEdit
from review.extraction.corrections.parse_input import CannotRead, from_person, to_person
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.results import Entry, Place, Result
from review.extraction.text.conventions import Conventions

NOT_KEPT = frozenset({"edit_not_kept", "absence_not_kept"})
# Pairs of a column's name in the old type and its name in the new one.
ColumnPairs = Sequence[tuple[str, str]]


@dataclass(frozen=True)
class Extracted:
    """An engine's result, and the type that it was read with."""

    doc_type: DocType
    result: Result


def carry_over(
    edits: Mapping[str, Edit], open_errors: Iterable[Error], old: Extracted, new: Extracted
) -> tuple[dict[str, Edit], Result]:
    """The edits for the new run, and its result with an error for each edit that could not be kept.

    `open_errors` are the document's before this run. Those about edits that an earlier run lost stay open.
    """
    successors = _field_successors(old, new)
    carrier = _Carrier(old.result.facts.conventions)
    kept = {}
    for field in old.doc_type.answered_fields:
        if field.name not in edits:
            continue
        edit = edits[field.name]
        successor = successors.get(field.name)
        if successor is None:
            carrier.report_field(field, edit, None)
            continue
        old_entry, new_entry = old.result.entries[field.name], new.result.entries[successor.name]
        if carried := carrier.carry(edit, field, old_entry, successor, new_entry):
            kept[successor.name] = carried

    undecided = [_moved(error, successors, new.doc_type, kept) for error in open_errors if error.code in NOT_KEPT]
    distinct = {error.key: error for error in (*undecided, *carrier.errors)}
    errors = tuple(distinct.values())
    result = new.result
    return kept, result.model_copy(update={"standing": result.standing + errors, "errors": errors + result.errors})


def _moved(error: Error, successors: Mapping[str, Field], doc_type: DocType, kept: Mapping[str, Edit]) -> Error:
    """An earlier run's error, moved to its field in the new type, or else to the whole document.

    It never goes to a field whose edit is kept, since that edit would settle it before anyone saw it.
    """
    field = successors.get(error.field or "") or doc_type.by_name.get(error.params["name"])
    if field is None or field.name in kept or field not in doc_type.answered_fields:
        return error.model_copy(update={"field": None})
    return error.model_copy(update={"field": field.name})


def _field_successors(old: Extracted, new: Extracted) -> dict[str, Field]:
    if old.doc_type.name != new.doc_type.name:  # Another type's fields are no renamed ones.
        return {field.name: field for field in new.doc_type.answered_fields}
    return _successors(old.doc_type.answered_fields, new.doc_type.answered_fields, old.result.values, new.result.values)


def _successors(
    old: Sequence[Field], new: Sequence[Field], old_values: Mapping[str, Any], new_values: Mapping[str, Any]
) -> dict[str, Field]:
    """For each old field or column, the new one. A rename counts only where neither side has another match."""
    successors = {field.name: field for field in new}
    old_names = {field.name for field in old}
    removed = [field for field in old if field.name not in successors]
    added = [field for field in new if field.name not in old_names]

    renames = []
    matches: Counter[str] = Counter()
    for before, after in product(removed, added):
        if _looks_renamed(before, after, old_values[before.name], new_values[after.name]):
            renames.append((before, after))
            matches.update([before.name, after.name])
    for before, after in renames:
        if matches[before.name] == matches[after.name] == 1:
            successors[before.name] = after
    return successors


def _looks_renamed(before: Field, after: Field, value_before: Any, value_after: Any) -> bool:
    """The kind alone is not enough: a due date must not move into a delivery date that was added at the same time."""
    if before.kind is not after.kind:
        return False
    traits = [
        (before.title, after.title),
        (before.description, after.description),
        (set(before.labels), set(after.labels)),
        (before.choices, after.choices),
        (before.columns, after.columns),
        (value_before, value_after),
    ]
    return any(one and one == other for one, other in traits)


class _Carrier:
    """Converts edits to their successors, and collects an error for each that does not fit."""

    def __init__(self, conventions: Conventions) -> None:
        self.conventions = conventions
        self.errors: list[Error] = []

    def carry(self, edit: Edit, old: Field, old_entry: Entry, new: Field, new_entry: Entry) -> Edit | None:
        if edit.value is None and not edit.rows:
            return edit
        if old.columns and new.columns:
            return self._table(edit, old, old_entry, new, new_entry)
        value = None if old.columns or new.columns else self._converted(edit.value, old, new)
        if value is None:
            self.report_field(old, edit, new.name)
            return None
        return Edit(value=value, place=_placed(edit.place, value))

    def report_field(self, field: Field, edit: Edit, at: str | None) -> None:
        """Notes that the edit is lost. `at` is the new type's field that gets the error, if any."""
        text = _rows_as_text(edit.rows) if edit.rows else to_person(field, edit.value, self.conventions)
        self._report(field.name, field.heading, text, at)

    def _report(self, name: str, title: str, text: str, at: str | None) -> None:
        code = "edit_not_kept" if text else "absence_not_kept"
        self.errors.append(Error.of(code, at, text or None, name=name, title=title))

    def _converted(self, value: Any, old: Field, new: Field) -> Any:
        """The value as the new field stores it, or None if it does not fit."""
        if old.kind is new.kind and new.kind is not Kind.CHOICE:
            return value
        if isinstance(value, list) and len(value) > 1:
            return None
        try:
            return from_person(new, to_person(old, value, self.conventions), self.conventions)
        except CannotRead:
            return None

    def _table(self, edit: Edit, old: Field, old_entry: Entry, new: Field, new_entry: Entry) -> Edit | None:
        """The person's rows stay. Cells that nobody entered, those of a new column too, follow the new reading."""
        columns = _successors(old.columns, new.columns, _by_column(old, old_entry), _by_column(new, new_entry))
        pairs = [(column.name, columns[column.name].name) for column in old.columns if column.name in columns]
        origins = _matching_rows(old_entry, new_entry, pairs)
        lost: dict[str, list[str]] = defaultdict(list)
        rows = []
        for row in edit.rows:
            if row.origin is None:
                origin, key, cells = None, row.key, row.cells
            elif row.origin in origins:
                origin, key, cells = origins[row.origin], "", row.cells
            else:  # The engine no longer reads this row, so it becomes an added one.
                origin, key, cells = None, "", old_entry.value[row.origin] | row.cells
            carried, unfit = self._cells(cells, old, columns)
            for column in unfit:
                if _was_entered(column.name, row):
                    lost[column.name].append(to_person(column, row.cells[column.name], self.conventions) or "–")
            if origin is not None or _has_values(carried):
                rows.append(RowEdit(origin=origin, key=key, cells=carried, places=_places(row, pairs, carried)))
        self._report_cells(old, lost)
        return Edit(rows=tuple(rows)) if rows else None

    def _report_cells(self, table: Field, lost: Mapping[str, list[str]]) -> None:
        for column in table.columns:
            if column.name in lost:
                self._report(f"{table.name}.{column.name}", column.heading, "; ".join(lost[column.name]), None)

    def _cells(
        self, cells: Mapping[str, Any], table: Field, columns: Mapping[str, Field]
    ) -> tuple[dict[str, Any], list[Field]]:
        """The cells by their new columns' names, and the old columns whose cells do not fit."""
        carried: dict[str, Any] = {}
        unfit = []
        for column in table.columns:
            if column.name not in cells:
                continue
            cell, successor = cells[column.name], columns.get(column.name)
            if successor is None:
                unfit.append(column)
            elif cell is None:
                carried[successor.name] = None
            elif (value := self._converted(cell, column, successor)) is not None:
                carried[successor.name] = value
            else:
                unfit.append(column)
        return carried, unfit


def _was_entered(column: str, row: RowEdit) -> bool:
    """Emptying a cell of the engine's is an entry. Leaving a cell of an added row empty is none."""
    if row.origin is None:
        return row.cells.get(column) is not None
    return column in row.cells


def _has_values(cells: Mapping[str, Any]) -> bool:
    return any(cell is not None for cell in cells.values())


def _rows_as_text(rows: Iterable[RowEdit]) -> str:
    texts = []
    for row in rows:
        text = " · ".join(as_text(cell) for cell in row.cells.values() if cell is not None)
        if text:
            texts.append(text)
    return "; ".join(texts) or "–"


def _placed(place: Place | None, value: object) -> Place | None:
    if place is None or not isinstance(value, str | bool):
        return None
    return place.model_copy(update={"value": value})


def _places(row: RowEdit, columns: ColumnPairs, cells: Mapping[str, Any]) -> dict[str, Place]:
    places = {}
    for old_name, new_name in columns:
        if place := _placed(row.places.get(old_name), cells.get(new_name)):
            places[new_name] = place
    return places


def _by_column(table: Field, entry: Entry) -> dict[str, list[Any]]:
    """The filled cells of each column."""
    rows = entry.value or ()
    cells = {}
    for column in table.columns:
        cells[column.name] = [row[column.name] for row in rows if row[column.name] is not None]
    return cells


def _matching_rows(old: Entry, new: Entry, columns: ColumnPairs) -> dict[int, int]:
    """For each row of the old reading, the new row with the same cells or, failing that, from the same place."""
    matches = _equal_rows(old, new, columns)
    taken = set(matches.values())
    new_row_at = {place.span: place.row for place in new.places}
    for place in old.places:
        if place.row is None or place.row in matches:
            continue
        new_row = new_row_at.get(place.span)
        if new_row is not None and new_row not in taken:
            matches[place.row] = new_row
            taken.add(new_row)
    return matches


def _equal_rows(old: Entry, new: Entry, columns: ColumnPairs) -> dict[int, int]:
    """Pairs the indexes of rows with the same cells. Rows that repeat are paired in their order."""
    by_cells: dict[tuple[Any, ...], deque[int]] = defaultdict(deque)
    for index, row in enumerate(new.value or ()):
        cells = tuple(row[new_name] for _, new_name in columns)
        by_cells[cells].append(index)
    matches = {}
    for index, row in enumerate(old.value or ()):
        cells = tuple(row[old_name] for old_name, _ in columns)
        if by_cells[cells]:
            matches[index] = by_cells[cells].popleft()
    return matches
