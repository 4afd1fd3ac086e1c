"""The definitions of the types that ship with the site.

Invoices and receipts have many fields in common, which `shared.json` defines once. A type that `extends` it gets its
`other_labels`, and may name any of its fields. `{"name": "subtotal", "labels": ["Net total"]}` is the shared subtotal
with one more label: lists are joined, and any other attribute replaces the shared one.
"""

import json
from importlib.resources import files
from typing import Any

Json = dict[str, Any]


def definition_of(name: str) -> Json:
    """A built-in type as one JSON object, in the form that admins export and import."""
    own = _read(name)
    if "extends" not in own:
        return own
    shared = _read(own.pop("extends"))
    shared_fields = {field["name"]: field for field in shared.pop("fields")}
    own["fields"] = [_joined(shared_fields.get(field["name"], {}), field) for field in own["fields"]]
    return _joined(shared, own)


def _read(name: str) -> Json:
    definition: Json = json.loads(files(__package__).joinpath(f"{name}.json").read_text("utf-8"))
    return definition


def _joined(shared: Json, own: Json) -> Json:
    joined = shared | own
    for key, value in own.items():
        if isinstance(value, list):
            joined[key] = [*shared.get(key, ()), *value]
    return joined
