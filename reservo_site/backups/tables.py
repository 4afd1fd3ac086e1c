"""Rows as JSON, and back."""

import base64
import json
from collections.abc import Iterable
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
    """The models whose tables go into a backup, by their labels."""
    models = {}
    for model in apps.get_models(include_auto_created=True):
        if model._meta.app_label not in LEFT_OUT and not model._meta.proxy:
            models[model._meta.label_lower] = model
    return models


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

    def instance_of(line: bytes) -> Model:
        return model(**{name: fields[name].to_python(value) for name, value in json.loads(line).items()})

    rows = map(instance_of, lines)
    count = 0
    while chunk := list(islice(rows, CHUNK)):
        model._base_manager.bulk_create(chunk)
        count += len(chunk)
    return count
