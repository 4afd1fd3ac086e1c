"""The shapes that the OpenAPI page shows."""

from datetime import date
from decimal import Decimal
from typing import Annotated, Any, Literal

from ninja import Field, Schema
from pydantic import BaseModel, ConfigDict, StrictBool

from review.models import Status

TypeName = Annotated[str, Field(pattern=r"^[\w-]{0,60}$")]
Value = StrictBool | str | Decimal | None


class _Open(BaseModel):
    model_config = ConfigDict(extra="allow")


class ErrorOut(_Open):
    field: str | None
    row: int | None = Field(description="Counted from 0.")
    column: str | None
    type: str
    rule: str
    received: str | None
    message: str
    key: str = Field(description="Names the error in a waiver.")


class EvidenceOut(_Open):
    file: str
    page: int
    row: int | None
    quote: str


class AttemptOut(_Open):
    number: int
    engine: str
    step: str
    cost: str | None = Field(None, description="In US dollars. Null where it is not known.")
    errors: list[ErrorOut]


class DocumentOut(_Open):
    id: int
    file: str
    doc_type: str | None
    type_version: int | None
    revision: int | None
    status: Status
    fields: dict[str, Any] = Field(description="Numbers are decimal strings and dates are ISO.")
    absent: list[str]
    conflict_detected: bool
    errors: list[ErrorOut] = Field(description="Those still open.")
    evidence: dict[str, list[EvidenceOut]]
    waivers: list[ErrorOut]
    attempts: list[AttemptOut]
    failure: str | None
    unanswered: str | None = Field(None, description="Why Claude gave no answer, if there are values all the same.")


class DocumentsOut(BaseModel):
    count: int
    items: list[DocumentOut]


class Listing(Schema):
    status: Status | None = None
    type: TypeName = ""
    q: str = Field("", max_length=1000, description="Only documents with all these words in their text or values.")
    after: int = Field(0, ge=0, lt=2**63, description="Only ids above this one. Pass the last id to get the next page.")
    limit: int = Field(100, ge=1, le=1000)


class _Request(Schema):
    model_config = ConfigDict(extra="forbid")


class Corrections(_Request):
    fields: dict[str, Value | list[str] | list[dict[str, Value]]] = Field(
        description="Values in the form that a document gives them. Null means absent. A table is replaced whole.",
        examples=[{"stated_total": "1200.00", "issue_date": "2026-03-04", "due_date": None}],
    )


class Reason(_Request):
    reason: str


class Waiver(Reason):
    key: str


class ExportQuery(Schema):
    format: Literal["jsonl", "csv", "xlsx"] | None = Field(None, description="By default jsonl, or csv with a layout.")
    layout: str = Field("", description="The name of a saved layout, or `taxes`.")
    originals: bool = Field(False, description="Gives a ZIP that also holds the documents' files.")
    type: TypeName = ""
    since: date | None = None
