"""The JSON Lines format: one finding a line."""

from collections.abc import Iterable
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError

from reservo_site.core.messages import N_, Message
from reservo_site.core.storable import storable_output
from review.findings.core.reported import (
    NAME_LENGTH,
    Batch,
    Malformed,
    Moment,
    Name,
    Origin,
    Path,
    Position,
    Reported,
    Status,
    Text,
    relative,
    repository_name,
)

KEYS_NAMED = 10


def _filled(text: str) -> str:
    if not text.strip():
        raise ValueError("Input should hold text")
    return text.strip()


def _lower(value: object) -> object:
    if not isinstance(value, str):
        return value
    return value.strip().lower() or None


class Line(BaseModel):
    model_config = ConfigDict(strict=True)

    repository: Name | None = None
    path: Annotated[Path, AfterValidator(_filled)]
    line: Position | None = None
    category: Name | None = None
    detected_pattern: Name | None = None
    message: Annotated[Text, AfterValidator(_filled)]
    snippet: Text | None = None
    status: Annotated[Status | None, BeforeValidator(_lower)] = None
    reason: Text | None = None
    date: Moment | None = None


def read_lines(values: Iterable[tuple[str, Any]], origin: Origin) -> Batch:
    """Each value comes with its place in the file. A finding that is given twice counts once, as it is given last."""
    findings: dict[object, Reported] = {}
    keys: set[str] = set()
    count = 0
    for place, value in values:
        try:
            finding = _reported(Line.model_validate(value), origin)
        except ValidationError as error:
            raise Malformed.invalid(error, place) from None
        keys.update(value)
        count += 1
        where = (finding.repository, finding.path, finding.line)
        findings[where, finding.category, finding.pattern, finding.message, finding.snippet] = finding
    batch = Batch(list(findings.values()))
    if repeats := count - len(findings):
        batch.notes.append(Message(N_("Repeats of an earlier line, counted once: %(count)s."), {"count": repeats}))
    if unknown := sorted(keys - Line.model_fields.keys()):
        names = storable_output(", ".join(unknown[:KEYS_NAMED]))[:NAME_LENGTH]
        batch.notes.append(Message(N_("Keys that are not in the format were ignored: %(keys)s."), {"keys": names}))
    return batch


def _reported(line: Line, origin: Origin) -> Reported:
    return Reported(
        repository=repository_name(origin.repository or line.repository or ""),
        path=relative(line.path, [origin.root]),
        line=line.line or None,
        category=line.category or "",
        pattern=line.detected_pattern or "",
        message=line.message,
        snippet=line.snippet or "",
        status=line.status,
        reason=(line.reason or "").strip(),
        date=line.date,
        own_repository=repository_name(line.repository or ""),
        own_path=relative(line.path, []),
    )
