"""The published JSON Schemas. They use only what models' structured output accepts: no limits and no unions."""

import json
from importlib.resources import files
from typing import Any

REVIEWER_KEYS = ["path", "line", "category", "detected_pattern", "message", "snippet"]


def line_schema() -> dict[str, Any]:
    schema: dict[str, Any] = json.loads((files("review.findings.core") / "finding.schema.json").read_bytes())
    return schema


def reply_schema() -> dict[str, Any]:
    """A whole review. It demands the pattern, and leaves out what is not the reviewer's to say."""
    properties = line_schema()["properties"]
    finding = _closed({key: properties[key] for key in REVIEWER_KEYS})
    return _closed({"findings": {"type": "array", "items": finding}})


def _closed(properties: dict[str, Any]) -> dict[str, Any]:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}
