"""Changes to one part of a document type, and the merging of two people's changes."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any, Literal

from reservo_site.core.messages import N_
from review.extraction.doctypes.schema import DocType, InvalidDocType

Json = dict[str, Any]
LISTS = ("fields", "rules")


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()[:20]


@dataclass(frozen=True)
class Part:
    """The settings, a field, a rule, or a column of the field `table`. Without a name it is a new one."""

    section: Literal["settings", "fields", "columns", "rules"]
    name: str = ""
    table: str = ""

    def of(self, doc_type: DocType) -> Json | None:
        """With every attribute, but without a table's columns, which are parts of their own."""
        data = doc_type.model_dump(mode="json")
        found = data if self.section == "settings" else self._among(self._siblings(data) or [])
        return found and {key: value for key, value in found.items() if key not in {*LISTS, "columns"}}

    def stamp(self, doc_type: DocType) -> str:
        return digest(self.of(doc_type))

    def replaced(self, doc_type: DocType, value: Json | None) -> DocType:
        """None removes it. Raises InvalidDocType."""
        data = doc_type.model_dump(mode="json")
        if self.section == "settings":
            return DocType.from_json(data | (value or {}) | {"name": doc_type.name}, may_be_empty=True)
        if (siblings := self._siblings(data)) is None:
            raise InvalidDocType("no_table", N_("The type no longer has the table %(name)s."), name=self.table)
        old = self._among(siblings)
        if old and value and value.get("kind") == old.get("kind") == "table":
            value = value | {"columns": old["columns"]}
        if old and value and old.get("worked_out") and all(value.get(key) == old[key] for key in ("name", "kind")):
            value = {"worked_out": True} | value
        at = siblings.index(old) if old else len(siblings)
        siblings[at : at + 1] = [value] if value else []
        if not siblings and self.section != "rules":
            raise InvalidDocType("last_part", N_("A type needs a field, and a table needs a column."))
        return DocType.from_json(data)

    def moved(self, doc_type: DocType, step: int) -> DocType:
        data = doc_type.model_dump(mode="json")
        siblings = self._siblings(data) or []
        if found := self._among(siblings):
            at = siblings.index(found)
            siblings.insert(max(0, at + step), siblings.pop(at))
        return DocType.from_json(data, may_be_empty=True)

    def _siblings(self, data: Json) -> list[Json] | None:
        if self.section != "columns":
            return list_in(data, self.section)
        tables = (field for field in data["fields"] if field["name"] == self.table and field["columns"])
        return next((list_in(table, "columns") for table in tables), None)

    def _among(self, siblings: list[Json]) -> Json | None:
        return next((item for item in siblings if item["name"] == self.name), None)


def list_in(data: Json, key: str) -> list[Json]:
    items: list[Json] = data[key]
    return items


def merged(base: DocType, mine: DocType, theirs: DocType) -> tuple[DocType, list[str]]:
    """Both sides' changes to the base, and the places that both changed, where mine stand. Raises InvalidDocType."""
    clashes: list[str] = []
    old, own, other = (doc_type.model_dump(mode="json") for doc_type in (base, mine, theirs))
    data = _merged(old, own, other, (), clashes)
    return DocType.from_json(data), clashes


def _merged(base: Any, mine: Any, theirs: Any, path: tuple[str, ...], clashes: list[str]) -> Any:
    if mine == base or theirs in (base, mine):
        return theirs if mine == base else mine
    if all(isinstance(side, dict) for side in (base, mine, theirs)):
        return {key: _merged(base[key], mine[key], theirs[key], (*path, key), clashes) for key in mine}
    if all(isinstance(side, list) for side in (base, mine, theirs)):
        old, own, other = ({_key(item): item for item in side} for side in (base, mine, theirs))
        reordered = [key for key in own if key in old] != [key for key in old if key in own]
        order = own | other if reordered else other | own
        items = (_merged(old.get(key), own.get(key), other.get(key), (*path, key), clashes) for key in order)
        return [item for item in items if item is not None]
    clashes.append(".".join(path))
    return mine


def _key(item: Json | str) -> str:
    """A cue has no name."""
    return item if isinstance(item, str) else str(item.get("name") or digest(item))
