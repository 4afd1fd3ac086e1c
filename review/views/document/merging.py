"""Merges a form's table into the stored one, by row and cell.

Three tables meet: `base` is what the form was sent with, `mine` is what it holds now, and `stored` may have been
changed by someone else since. Only the differences between `base` and `mine` are applied to `stored`. So `base` and
`mine` need to hold only the rows that were touched.

For example, Ana changes the amount in row 1 while Berta changes its description and adds a row. Ana's save changes one
cell, and Berta's description and row stay.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass

Cells = dict[str, str]
# By the rows' keys. `o3` continues the engine's row 3, and `n0` was added by a person.
Rows = dict[str, Cells]


@dataclass(frozen=True)
class Merged:
    """`keys` says which row each of the form's rows has become."""

    rows: Rows
    keys: dict[str, str]


def origin_of(row: str) -> int | None:
    return int(row[1:]) if row[0] == "o" else None


def is_spare(row: str, cells: Mapping[str, str]) -> bool:
    """A new row with nothing in it. The form always ends with one, and none is stored."""
    return row[0] == "n" and not any(text.strip() for text in cells.values())


def without_spares(rows: Rows) -> Rows:
    return {row: cells for row, cells in rows.items() if not is_spare(row, cells)}


def unused_key(taken: Collection[str]) -> str:
    """For a row after all the added ones."""
    numbers = [int(row[1:]) for row in taken if row[0] == "n"]
    return f"n{max(numbers, default=-1) + 1}"


def merge(base: Rows, mine: Rows, stored: Rows, blank: Cells, *, same_run: bool) -> Merged:
    """`blank` is an empty row of the table. Without `same_run`, the engine's rows may have other numbers by now."""
    rows, keys = dict(stored), _locate(base, stored, same_run)
    added = {row: cells for row, cells in mine.items() if row not in base}
    for row, before in base.items():
        if row not in mine:
            rows.pop(keys.pop(row, ""), None)
            continue
        changed = {column: text for column, text in mine[row].items() if text != before.get(column, "")}
        if row in keys:
            rows[keys[row]] = rows[keys[row]] | changed
        elif changed:  # Someone else deleted it. It comes back, so that the edit is not lost.
            added[row] = mine[row]

    next_number = int(unused_key([*stored, *added])[1:])
    for row, cells in added.items():
        keys[row] = row
        if row in stored or (row[0] == "o" and not same_run):
            keys[row], next_number = f"n{next_number}", next_number + 1
        rows[keys[row]] = blank | cells
    return Merged(_in_order(rows, stored), keys)


def _locate(base: Rows, stored: Rows, same_run: bool) -> dict[str, str]:
    """The stored row for each of the form's: by its key where that can be trusted, and otherwise by its cells."""
    keys = {}
    for row, cells in base.items():
        if row in stored and ((same_run and row[0] == "o") or stored[row] == cells):
            keys[row] = row
    free = {row: cells for row, cells in stored.items() if row not in keys}
    for row, cells in base.items():
        if row in keys:
            continue
        if same_run:  # Its key may have been given to another row, after it was deleted.
            candidates = [row] if row in free and _shared(cells, free[row]) else []
        else:
            candidates = [other for other in free if _shared(cells, free[other]) > _filled(cells) / 2]
        if candidates:
            keys[row] = max(candidates, key=lambda other: (_shared(cells, free[other]), other == row))
            del free[keys[row]]
    return keys


def _filled(cells: Cells) -> int:
    return sum(bool(text) for text in cells.values())


def _shared(one: Cells, other: Cells) -> int:
    return sum(bool(text) and other.get(column) == text for column, text in one.items())


def _in_order(rows: Rows, stored: Rows) -> Rows:
    """Stored rows keep their order. Each other row goes before the first stored one whose key is later."""

    def rank(row: str) -> tuple[bool, int]:
        return row[0] == "n", int(row[1:])

    waiting = sorted((row for row in rows if row not in stored), key=rank, reverse=True)
    order = []
    for row in stored:
        while waiting and rank(waiting[-1]) < rank(row):
            order.append(waiting.pop())
        if row in rows:
            order.append(row)
    return {row: rows[row] for row in (*order, *reversed(waiting))}
