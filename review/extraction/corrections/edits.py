"""A person's edits, laid over an engine's result and judged by the same code."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic import BaseModel, ConfigDict

from review.extraction.checks.verdict import judge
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
    items = edit.value if isinstance(edit.value, list) else [edit.value]
    known = (
        entry.places if edit.value == entry.value else [p for p in (*entry.places, *entry.rivals) if p.value in items]
    )
    return Entry(status="found", value=edit.value, places=(edit.place,) if edit.place else tuple(known), typed=True)


def _edited_table(table: Field, entry: Entry, edit: Edit) -> Entry:
    rows, places, errors = [], list[Place](), list[Error]()
    places_of: dict[int | None, list[Place]] = {}
    for place in entry.places:
        places_of.setdefault(place.row, []).append(place)
    for index, row in enumerate(edit.rows):
        before = entry.value[row.origin] if row.origin is not None else {}
        rows.append({column.name: row.cells.get(column.name, before.get(column.name)) for column in table.columns})
        kept = {at.column: at for at in places_of.get(row.origin, ()) if rows[-1].get(at.column or "") == at.value}
        for column, place in (*(pair for pair in kept.items() if pair[0] not in row.places), *row.places.items()):
            doubtful = place.doubtful and column not in row.cells
            places.append(place.model_copy(update={"row": index, "column": column, "doubtful": doubtful}))
        for error in entry.errors if row.origin is not None else ():
            if error.row == row.origin and not (error.column in row.cells or (error.column is None and row.cells)):
                errors.append(error.at(index, error.column))
    # Correcting one cell says nothing about the others, so a doubt about the whole table stays until all are entered.
    pairs = zip(rows, edit.rows, strict=True)
    if any(cell is not None and name not in row.cells for cells, row in pairs for name, cell in cells.items()):
        errors += (error for error in entry.errors if error.row is None)
    return Entry(status="found", value=rows, places=tuple(places), errors=tuple(errors), typed=True)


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
    """Clearing an operand would turn a failed rule into a skipped or passed one, so it needs a reason."""
    typed = [
        entries[name].value for name in edits if name in entries and entries[name].value != result.entries[name].value
    ]
    restored: dict[str, Entry] = {}
    for field in doc_type.answered_fields:
        before = result.entries[field.name]
        if field.name in edits and before.value is not None:
            if field.columns and (whole := _with_cleared_rows(before, edits[field.name])):
                restored[field.name] = _edited_table(field, before, whole)
            elif entries[field.name].value is None and before.value not in typed:  # Otherwise it was moved.
                restored[field.name] = before
    if not restored:
        return []
    failing = [
        o
        for o in judge(doc_type, {**entries, **restored}, result.facts).rules
        if o.outcome == "failed" and not o.warning
    ]
    errors = []
    for name, entry in restored.items():
        calculated = name == "line_items"
        if rule := next(
            (o.name for o in failing if name in o.operands or (calculated and "calculated_total" in o.operands)), None
        ):
            received = None if doc_type.by_name[name].columns else as_text(entry.value)
            kept = [row.origin for row in edits[name].rows if row.origin is not None]
            errors.append(Error.of("cleared", name, received, rows_kept=kept).model_copy(update={"rule": rule}))
    return errors


def _with_cleared_rows(before: Entry, edit: Edit) -> Edit | None:
    """The edit with its deleted rows and emptied cells put back, if it has any. A row typed in again is not deleted."""
    kept = {row.origin for row in edit.rows}
    retyped = [row.cells for row in edit.rows if row.origin is None]
    gone = []
    for index, row in enumerate(before.value):
        filled = {name: cell for name, cell in row.items() if cell is not None}
        twin = next((cells for cells in retyped if filled.items() <= cells.items()), None)
        if index not in kept and twin is not None:
            retyped.remove(twin)
        elif index not in kept and filled:
            gone.append(RowEdit(origin=index))
    # A new row with the same cells filled takes a deleted one's place, as a typed value takes another's.
    for cells in retyped:
        filled_in = {name for name, cell in cells.items() if cell is not None}
        replaced = (
            row for row in gone if {n for n, c in before.value[row.origin].items() if c is not None} <= filled_in
        )
        if row_replaced := next(replaced, None):
            gone.remove(row_replaced)
    rows = [RowEdit(origin=r.origin, cells={n: c for n, c in r.cells.items() if c is not None}) for r in edit.rows]
    emptied = any(
        row.origin is not None and cell is None and before.value[row.origin].get(name) is not None
        for row in edit.rows
        for name, cell in row.cells.items()
    )
    return Edit(rows=(*rows, *gone)) if gone or emptied else None
