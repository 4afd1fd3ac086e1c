"""Carries people's edits over to a new run, whose document type may have changed.

Each edit goes to its field's successor: the field of the same name, or the one that it was renamed to. Its value is
read again as that field reads typed text. An edit that has no successor, or whose value no longer fits, becomes an open
error that names the value, so a person decides.

For example, a reviewer chose "Storm" for `cause`. If an admin adds the choice "Hail", or renames the field to `peril`,
"Storm" stays. If the admin removes "Storm", the field shows the engine's value and the error `edit_not_kept`.
"""

from collections import defaultdict, deque
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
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
        edit, entry, successor = edits[field.name], old.result.entries[field.name], successors.get(field.name)
        if successor is None:
            carrier.report_field(field, edit, None)
        elif carried := carrier.carry(edit, field, entry, successor, new.result.entries[successor.name]):
            kept[successor.name] = carried

    undecided = [_moved(error, successors, new.doc_type, kept) for error in open_errors if error.code in NOT_KEPT]
    errors = tuple({error.key: error for error in (*undecided, *carrier.errors)}.values())
    result = new.result
    return kept, result.model_copy(update={"standing": result.standing + errors, "errors": errors + result.errors})


def _moved(error: Error, successors: Mapping[str, Field], doc_type: DocType, kept: Mapping[str, Edit]) -> Error:
    """An earlier error, at its field if the new type has it. An edit of that field would settle it unseen."""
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
    """For each old field or column, the new one. A rename counts only where neither side has another candidate."""
    successors = {field.name: field for field in new}
    old_names = {field.name for field in old}
    removed = [field for field in old if field.name not in successors]
    added = [field for field in new if field.name not in old_names]
    pairs = [
        (before, after)
        for before in removed
        for after in added
        if _looks_renamed(before, after, old_values[before.name], new_values[after.name])
    ]
    for before, after in pairs:
        if sum(before is one or after is other for one, other in pairs) == 1:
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
        if edit.rows:
            rows = (" · ".join(as_text(cell) for cell in row.cells.values() if cell is not None) for row in edit.rows)
            self._report(field.name, field.heading, "; ".join(filter(None, rows)) or "–", at)
        else:
            self._report(field.name, field.heading, to_person(field, edit.value, self.conventions), at)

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
            origin = None if row.origin is None else origins.get(row.origin)
            cells = row.cells
            if row.origin is not None and origin is None:  # The engine no longer reads this row.
                cells = old_entry.value[row.origin] | row.cells
            carried, unfit = self._cells(cells, old, columns)
            for column in unfit:
                if column.name in row.cells and (row.origin is not None or row.cells[column.name] is not None):
                    lost[column.name].append(to_person(column, row.cells[column.name], self.conventions) or "–")
            if origin is not None or any(cell is not None for cell in carried.values()):
                key = row.key if row.origin is None else ""
                rows.append(RowEdit(origin=origin, key=key, cells=carried, places=_places(row, pairs, carried)))

        for column in old.columns:
            if column.name in lost:
                self._report(f"{old.name}.{column.name}", column.heading, "; ".join(lost[column.name]), None)
        return Edit(rows=tuple(rows)) if rows else None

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
            if successor and cell is None:
                carried[successor.name] = None
            elif successor and (value := self._converted(cell, column, successor)) is not None:
                carried[successor.name] = value
            else:
                unfit.append(column)
        return carried, unfit


def _placed(place: Place | None, value: object) -> Place | None:
    if place is None or not isinstance(value, str | bool):
        return None
    return place.model_copy(update={"value": value})


def _places(row: RowEdit, columns: Sequence[tuple[str, str]], cells: Mapping[str, Any]) -> dict[str, Place]:
    places = {new: _placed(row.places.get(old), cells.get(new)) for old, new in columns}
    return {name: place for name, place in places.items() if place}


def _by_column(table: Field, entry: Entry) -> dict[str, list[Any]]:
    rows = entry.value or ()
    return {column.name: [row[column.name] for row in rows if row[column.name] is not None] for column in table.columns}


def _matching_rows(old: Entry, new: Entry, columns: Sequence[tuple[str, str]]) -> dict[int, int]:
    """For each row of the old reading, the new row with the same cells or, failing that, from the same place."""
    by_cells: dict[tuple[Any, ...], deque[int]] = defaultdict(deque)
    for index, row in enumerate(new.value or ()):
        by_cells[tuple(row[name] for _, name in columns)].append(index)
    matches = {}
    for index, row in enumerate(old.value or ()):
        if equal := by_cells[tuple(row[name] for name, _ in columns)]:
            matches[index] = equal.popleft()

    taken = set(matches.values())
    by_span = {place.span: place.row for place in new.places}
    for place in old.places:
        row_there = by_span.get(place.span)
        if place.row is not None and place.row not in matches and row_there is not None and row_there not in taken:
            matches[place.row] = row_there
            taken.add(row_there)
    return matches
