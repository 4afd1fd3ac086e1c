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
        """This part of the type, with every attribute. A table comes without its columns, which are parts too."""
        data = doc_type.model_dump(mode="json")
        found = data if self.section == "settings" else self._among(self._siblings(data) or [])
        if found is None:
            return None
        return {key: value for key, value in found.items() if key not in {*LISTS, "columns"}}

    def stamp(self, doc_type: DocType) -> str:
        return digest(self.of(doc_type))

    def replaced(self, doc_type: DocType, value: Json | None) -> DocType:
        """The type with `value` in place of this part. None removes the part. Raises InvalidDocType."""
        data = doc_type.model_dump(mode="json")
        if self.section == "settings":
            return DocType.from_json(data | (value or {}) | {"name": doc_type.name}, may_be_empty=True)
        siblings = self._siblings(data)
        if siblings is None:
            raise InvalidDocType("no_table", N_("The type no longer has the table %(name)s."), name=self.table)

        old = self._among(siblings)
        if old and value:
            siblings[siblings.index(old)] = _inheriting(value, old)
        elif old:
            siblings.remove(old)
        elif value:
            siblings.append(value)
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
        """The list that this part belongs in. None for a column whose table is gone."""
        if self.section != "columns":
            return list_in(data, self.section)
        for field in data["fields"]:
            if field["name"] == self.table and field["columns"]:
                return list_in(field, "columns")
        return None

    def _among(self, siblings: list[Json]) -> Json | None:
        return next((item for item in siblings if item["name"] == self.name), None)


def _inheriting(new: Json, old: Json) -> Json:
    """A changed part, with what its form does not hold: a table's columns, and whether code works a field out."""
    if new.get("kind") == old.get("kind") == "table":
        new = new | {"columns": old["columns"]}
    if old.get("worked_out") and (new.get("name"), new.get("kind")) == (old["name"], old["kind"]):
        new = {"worked_out": True} | new
    return new


def list_in(data: Json, key: str) -> list[Json]:
    items: list[Json] = data[key]
    return items


def merged(base: DocType, mine: DocType, theirs: DocType) -> tuple[DocType, list[str]]:
    """A three-way merge: the type with both sides' changes, and the paths at which they clash. Raises InvalidDocType.

    Objects are merged key by key, and lists item by item. If I add a label to `total` and they make it required, it
    gets both. If we both rewrite its description, mine stands, and `fields.total.description` is a clash.
    """
    clashes: list[str] = []
    old, own, other = (doc_type.model_dump(mode="json") for doc_type in (base, mine, theirs))
    data = _merged(old, own, other, (), clashes)
    return DocType.from_json(data), clashes


def _merged(base: Any, mine: Any, theirs: Any, path: tuple[str, ...], clashes: list[str]) -> Any:
    if mine == base:
        return theirs
    if theirs in (base, mine):
        return mine
    match base, mine, theirs:
        case dict(), dict(), dict():
            return {key: _merged(base[key], mine[key], theirs[key], (*path, key), clashes) for key in mine}
        case list(), list(), list():
            return _merged_list(_by_key(base), _by_key(mine), _by_key(theirs), path, clashes)
    clashes.append(".".join(path))
    return mine


def _merged_list(base: Json, mine: Json, theirs: Json, path: tuple[str, ...], clashes: list[str]) -> list[Any]:
    """Takes each list's items by their keys. The order is theirs, unless I have changed it."""
    my_order = [key for key in mine if key in base]
    base_order = [key for key in base if key in mine]
    keys = theirs | mine if my_order == base_order else mine | theirs
    items = []
    for key in keys:
        item = _merged(base.get(key), mine.get(key), theirs.get(key), (*path, key), clashes)
        if item is not None:
            items.append(item)
    return items


def _by_key(items: list[Any]) -> Json:
    return {_key(item): item for item in items}


def _key(item: Json | str) -> str:
    """What identifies a list's item: a text is its own key, and a cue, which has no name, goes by its digest."""
    if isinstance(item, str):
        return item
    return str(item.get("name") or digest(item))
