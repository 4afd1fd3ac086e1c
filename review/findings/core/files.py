"""From a file's bytes to its findings. The content decides the format, whatever the file is called."""

import json
import re
from collections.abc import Iterator
from typing import Any

import json5

from reservo_site.core.messages import N_, Message
from reservo_site.core.reading.encoding import characters
from review.findings.core.lines import read_lines
from review.findings.core.reported import ABSOLUTE, Batch, Malformed, Origin
from review.findings.core.sarif import read_sarif

# Files that were joined together bring their byte order marks along, and models put their answer in a code fence.
BETWEEN_VALUES = re.compile(r"(?:[\s\ufeff\x1a]|```\w*)*")
OTHER_LINE_END = re.compile("\r+\n|\r")
DECODER = json.JSONDecoder()
# JSON5 is read several hundred times as slowly as JSON. What a person or a model writes is shorter than this.
MAX_LENIENT_CHARACTERS = 200_000


def read_findings(data: bytes, origin: Origin) -> Batch:
    """Raises Malformed, naming the place, unless the whole file is sound."""
    text = OTHER_LINE_END.sub("\n", characters(data))
    batch = _read_values(list(_values(text)), origin)
    batch.notes.extend(_hints(batch))
    return batch


def _read_values(values: list[tuple[str, Any]], origin: Origin) -> Batch:
    """A file's only value may be a SARIF log or a list of findings. Otherwise each value is one finding."""
    whole = values[0][1] if len(values) == 1 else None
    if isinstance(whole, list):
        return read_lines(_with_places(whole, ""), origin)
    if isinstance(whole, dict):
        is_sarif = "message" not in whole and ("runs" in whole or "version" in whole)
        if is_sarif:
            return read_sarif(whole, origin)
        if isinstance(whole.get("findings"), list):
            return read_lines(_with_places(whole["findings"], "findings"), origin)
    return read_lines(values, origin)


def _with_places(items: list[Any], name: str) -> Iterator[tuple[str, Any]]:
    for index, item in enumerate(items):
        yield f"{name}[{index}]", item


def _values(text: str) -> Iterator[tuple[str, Any]]:
    """Each JSON value in the text, with the line that it starts on."""
    line, start, end = 1, 0, 0
    while (gap := BETWEEN_VALUES.match(text, end)) and gap.end() < len(text):
        line += text.count("\n", start, gap.end())
        start = gap.end()
        try:
            value, end = _value_at(text, start)
        except json.JSONDecodeError as error:
            raise _not_json(text, start, line, error) from None
        except (RecursionError, ValueError):
            raise Malformed(f"line {line}", "The JSON is nested too deeply or has too long a number") from None
        yield f"line {line}", value


def _value_at(text: str, start: int) -> tuple[Any, int]:
    """The value and its end. In a short file it may be JSON5, with comments and trailing commas."""
    try:
        return DECODER.raw_decode(text, start)
    except json.JSONDecodeError:
        if len(text) > MAX_LENIENT_CHARACTERS:
            raise
        value, failure, length = json5.parse(text[start:], consume_trailing=False)
        if failure:
            raise
        return value, start + length


def _not_json(text: str, start: int, line: int, error: json.JSONDecodeError) -> Malformed:
    read = text[start : error.pos].rstrip()
    # The parser notices that a line was cut short only on the line after it.
    if error.lineno > line and "\n" not in read and len(read) > 1:
        return Malformed(f"line {line}", "The JSON on this line is not complete")
    cause = error.msg.removesuffix(" at").removesuffix(" starting")
    return Malformed(f"line {error.lineno}, column {error.colno}", f"This is not valid JSON ({cause})")


def _hints(batch: Batch) -> Iterator[Message]:
    if not batch.findings:
        yield Message(N_("The file holds no findings."))
    if count := sum(not finding.pattern for finding in batch.findings):
        hint = N_("Findings without a pattern: %(count)s. Have the reviewer give each one a detected_pattern.")
        yield Message(hint, {"count": count})
    if count := sum(bool(ABSOLUTE.match(finding.path)) for finding in batch.findings):
        hint = N_(
            "Findings with an absolute path: %(count)s. Give the checkout's folder as the root, "
            "or a run from another folder will count them again."
        )
        yield Message(hint, {"count": count})
