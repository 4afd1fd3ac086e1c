"""Merges a form's table into the stored one, by row and cell.

Three tables meet: `base` is what the form was sent with, `mine` is what it holds now, and `stored` may have been
changed by someone else since. Only the differences between `base` and `mine` are applied to `stored`. So `base` and
`mine` need to hold only the rows that were touched.

For example, Ana changes the amount in row 1 while Berta changes its description and adds a row. Ana's save changes one
cell, and Berta's description and row stay.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from itertools import count

Cells = dict[str, str]
# By the rows' keys. `o3` continues the engine's row 3, and `n0` was added by a person.
Rows = dict[str, Cells]


@dataclass(frozen=True)
class Merged:
    """`keys` says which row each of the form's rows has become."""

    rows: Rows
    keys: dict[str, str]


def is_added(row: str) -> bool:
    return row.startswith("n")


def origin_of(row: str) -> int | None:
    """The number of the engine's row that it continues."""
    return None if is_added(row) else _number(row)


def _number(row: str) -> int:
    return int(row[1:])


def is_spare(row: str, cells: Mapping[str, str]) -> bool:
    """A new row with nothing in it. The form always ends with one, and none is stored."""
    return is_added(row) and not any(text.strip() for text in cells.values())


def without_spares(rows: Rows) -> Rows:
    return {row: cells for row, cells in rows.items() if not is_spare(row, cells)}


def unused_key(taken: Collection[str]) -> str:
    """For a row after all the added ones."""
    numbers = [_number(row) for row in taken if is_added(row)]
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

    free_numbers = count(_number(unused_key([*stored, *added])))
    for row, cells in added.items():
        is_of_another_run = not (is_added(row) or same_run)
        keys[row] = f"n{next(free_numbers)}" if row in stored or is_of_another_run else row
        rows[keys[row]] = blank | cells
    return Merged(_in_order(rows, stored), keys)


def _locate(base: Rows, stored: Rows, same_run: bool) -> dict[str, str]:
    """The stored row for each of the form's: by its key where that can be trusted, and otherwise by its cells."""
    keys = {}
    for row, cells in base.items():
        is_key_trusted = same_run and not is_added(row)
        if row in stored and (is_key_trusted or stored[row] == cells):
            keys[row] = row
    free = {row: cells for row, cells in stored.items() if row not in keys}
    for row, cells in base.items():
        if row not in keys and (found := _most_alike(row, cells, free, same_run)):
            keys[row] = found
            del free[found]
    return keys


def _most_alike(row: str, cells: Cells, free: Rows, same_run: bool) -> str | None:
    """Within a run, only the row with the same key will do. After a rerun, any that shares most of the cells."""
    if same_run:
        # The key may have been given to another row after this one was deleted, so they must share a cell.
        return row if row in free and _shared(cells, free[row]) else None
    half = _filled(cells) / 2
    candidates = [other for other in free if _shared(cells, free[other]) > half]
    return max(candidates, key=lambda other: (_shared(cells, free[other]), other == row), default=None)


def _filled(cells: Cells) -> int:
    return len([text for text in cells.values() if text])


def _shared(one: Cells, other: Cells) -> int:
    return len([column for column, text in one.items() if text and other.get(column) == text])


def _in_order(rows: Rows, stored: Rows) -> Rows:
    """Stored rows keep their order. Each other row goes before the first stored one whose key is later."""

    def rank(row: str) -> tuple[bool, int]:
        return is_added(row), _number(row)

    waiting = sorted((row for row in rows if row not in stored), key=rank, reverse=True)
    order = []
    for row in stored:
        while waiting and rank(waiting[-1]) < rank(row):
            order.append(waiting.pop())
        if row in rows:
            order.append(row)
    return {row: rows[row] for row in (*order, *reversed(waiting))}
