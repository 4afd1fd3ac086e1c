"""What differs between two versions of a document type."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, Literal, NamedTuple

from review.extraction.doctypes.merge import Json
from review.extraction.doctypes.schema import DocType
from review.extraction.doctypes.values import as_text

SECTIONS = ("fields", "columns", "rules")


class Piece(NamedTuple):
    mark: Literal["same", "added", "removed"]
    text: str


@dataclass(frozen=True)
class Difference:
    attribute: str
    before: Any
    after: Any

    @property
    def is_list(self) -> bool:
        return isinstance(self.before, list) or isinstance(self.after, list)

    @property
    def pieces(self) -> list[Piece]:
        """A list of texts item by item, and a text word by word."""
        old, new = (
            (side or []) if self.is_list else re.findall(r"\S+\s*", as_text(side)) for side in (self.before, self.after)
        )
        matcher = SequenceMatcher(None, [word.strip() for word in old], [word.strip() for word in new], autojunk=False)
        pieces: list[Piece] = []
        for action, old_start, old_end, start, end in matcher.get_opcodes():
            removed = [] if action == "equal" else old[old_start:old_end]
            pieces += (Piece("removed", text) for text in self._joined(removed))
            pieces += (Piece("same" if action == "equal" else "added", text) for text in self._joined(new[start:end]))
        return pieces

    def _joined(self, items: list[str]) -> list[str]:
        return items if self.is_list or not items else ["".join(items).strip()]


@dataclass(frozen=True)
class Change:
    section: str
    name: str
    action: Literal["added", "removed", "changed", "reordered"]
    differences: tuple[Difference, ...] = ()

    @property
    def loosens(self) -> bool:
        """More documents may pass because less is checked, and not because more is read right."""
        moves = {(found.attribute, found.after) for found in self.differences if isinstance(found.after, bool)}
        return self.action == "removed" or (
            self.action == "changed" and bool(moves & {("required", False), ("warning", True)})
        )


def changes(before: DocType | None, after: DocType) -> list[Change]:
    """Without `before`, everything is added."""
    old, new = before.model_dump(mode="json") if before else {}, after.model_dump(mode="json")
    settings = differences(old | {"name": after.name}, new)
    found = [Change("settings", "", "changed" if before else "added", settings)] if settings else []
    return found + [change for key in ("fields", "rules") for change in _listed(key, "", old.get(key, []), new[key])]


def differences(before: Json, after: Json) -> tuple[Difference, ...]:
    keys = (key for key in after | before if key not in SECTIONS)
    pairs = (Difference(key, before.get(key), after.get(key)) for key in keys)
    return tuple(pair for pair in pairs if (pair.before or None) != (pair.after or None))


def _listed(section: str, table: str, before: list[Json], after: list[Json]) -> Iterator[Change]:
    old, new = ({item["name"]: item for item in side} for side in (before, after))
    for name in new | old:
        one, other = old.get(name, {"name": name}), new.get(name, {"name": name})
        if found := differences(one, other):
            shown = f"{table}.{name}" if table else name
            yield Change(section, shown, "added" if name not in old else "changed" if name in new else "removed", found)
        yield from _listed("columns", name, one.get("columns", []), other.get("columns", []))
    order = Difference("order", [name for name in old if name in new], [name for name in new if name in old])
    if order.before != order.after:
        yield Change(section, table, "reordered", (order,))
