"""Rows as JSON, and back."""

import base64
import json
from collections.abc import Iterable, Iterator
from datetime import date, time
from itertools import islice
from typing import IO, Any

from django.apps.registry import Apps
from django.db.models import Model

FORMAT = 1
# Django makes these anew, and they hold nothing of the product's.
LEFT_OUT = {"auth", "axes", "contenttypes", "sessions"}
CHUNK = 200


def models_in(apps: Apps) -> dict[str, type[Model]]:
    found = apps.get_models(include_auto_created=True)
    return {m._meta.label_lower: m for m in found if m._meta.app_label not in LEFT_OUT and not m._meta.proxy}


def _as_json(value: object) -> str:
    if isinstance(value, bytes | memoryview):
        return base64.b64encode(value).decode()
    return value.isoformat() if isinstance(value, date | time) else str(value)


def dump(model: type[Model], output: IO[bytes]) -> int:
    count = 0
    for row in model._base_manager.order_by("pk").values().iterator(CHUNK):
        output.write(json.dumps(row, default=_as_json).encode() + b"\n")
        count += 1
    return count


def load(model: type[Model], lines: Iterable[bytes]) -> int:
    fields: dict[str, Any] = {field.attname: field for field in model._meta.concrete_fields}
    rows: Iterator[dict[str, Any]] = map(json.loads, lines)
    count = 0
    while chunk := list(islice(rows, CHUNK)):
        model._base_manager.bulk_create(model(**{n: fields[n].to_python(v) for n, v in row.items()}) for row in chunk)
        count += len(chunk)
    return count
