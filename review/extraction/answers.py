"""What an engine gives back. Nothing in it is trusted."""

import json
from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, field_validator

from reservo_site.core.claude import Usage
from reservo_site.core.storable import storable


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @field_validator("*")
    @classmethod
    def _storable(cls, value: object) -> object:
        """No database stores a NUL or half a surrogate pair."""
        return storable(value) if isinstance(value, str) else value


class Answer(_Part):
    """`uncertain` is `found` with doubt. It sends the value to a person, whatever its grounds."""

    field: str
    status: Literal["found", "absent", "elsewhere", "uncertain"]
    quote: str = ""
    value: str = ""

    @field_validator("status", mode="before")
    @classmethod
    def _any_case(cls, status: object) -> object:
        return status.lower() if isinstance(status, str) else status


class Cell(_Part):
    column: str
    value: str


class Row(_Part):
    field: str
    quote: str
    cells: tuple[Cell, ...]


class Answers(_Part):
    answers: tuple[Answer, ...]
    rows: tuple[Row, ...] = ()
    conflict_detected: bool = False

    def about(self, name: str) -> list[Answer]:
        return [answer for answer in self.answers if answer.field == name]

    def same_as(self, other: "Answers") -> bool:
        """The order of the rows matters, and that of the answers does not."""
        if self.rows != other.rows or self.conflict_detected != other.conflict_detected:
            return False
        return set(self.answers) == set(other.answers)


@dataclass(frozen=True)
class Reply:
    """Without `answers`, `fault` says why the reply is unusable and `raw` holds it."""

    answers: Answers | None
    fault: Literal["", "cut_off", "malformed"] = ""
    detail: str = ""
    raw: str = ""
    usage: Usage = field(default_factory=Usage)
    # The pages that the engine saw as images, each as its file's place among the document's files, and its number.
    images: frozenset[tuple[int, int]] = frozenset()

    @property
    def text(self) -> str:
        return json.dumps(self.answers.model_dump(), ensure_ascii=False) if self.answers else self.raw

    def to_json(self) -> dict[str, Any]:
        return self.answers.model_dump(mode="json") if self.answers else {"fault": self.fault, "raw": self.raw}

    def repeats(self, other: "Reply") -> bool:
        """A reply that was cut off gets more room, so its retry can differ."""
        if self.answers and other.answers:
            return self.answers.same_as(other.answers)
        return self.fault == other.fault == "malformed" and self.raw == other.raw
