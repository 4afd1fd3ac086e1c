"""A document type is data: fields, rules and a cap."""

from __future__ import annotations

import keyword
import re
from collections import Counter
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, Self

import pydantic
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes import roles
from review.extraction.doctypes.builtin import definition_of
from review.extraction.doctypes.expressions import Expression, ExpressionError
from review.extraction.doctypes.kinds import Kind
from review.extraction.text.folding import tokens
from review.extraction.text.printed.dates import DateOrder

BUILT_IN = ("invoice", "receipt", "contract")
CALCULATED_TOTAL = roles.CALCULATED_TOTAL
# The fields that may be marked `worked_out`, and their kinds.
CAN_BE_WORKED_OUT = {roles.PAYABLE_TOTAL: Kind.MONEY, roles.DOCUMENT_KIND: Kind.CHOICE}
MAX_DESCRIPTION_WORDS_AS_LABEL = 5


def _identifier(name: str) -> str:
    if not re.fullmatch(r"[a-z][a-z0-9_]{0,59}", name) or keyword.iskeyword(name):
        raise ValueError(f"{name!r} is no name: use up to 60 lower-case letters, digits and _, starting with a letter")
    return name


Name = Annotated[str, AfterValidator(_identifier)]
Phrase = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=200, pattern=r"^[^\x00]*$")]
Prose = Annotated[str, StringConstraints(strip_whitespace=True, max_length=4000, pattern=r"^[^\x00]*$")]


class InvalidDocType(Problem):
    pass


class Shape(StrEnum):
    """What a text field holds, which tells where its value ends and what counts as the same value."""

    IDENTIFIER = "identifier"
    TAX_ID = "tax_id"
    IBAN = "iban"
    NAME = "name"
    ADDRESS = "address"
    PLACE = "place"
    DURATION = "duration"


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Field(_Data):
    """A field of a type, or a column of a table."""

    name: Name
    kind: Kind
    title: Prose = ""
    description: Prose = ""
    labels: tuple[Phrase, ...] = ()
    # Vaguer ones, such as "Date": they count only where none of `labels` is printed.
    weak_labels: tuple[Phrase, ...] = ()
    required: bool = False
    additive: bool = False
    # Documents print it with or without a minus, and it is positive when it lowers the total.
    deducted: bool = False
    # Code works it out, so no engine is asked for it.
    worked_out: bool = False
    shape: Shape | None = None
    choices: tuple[Phrase, ...] = ()
    columns: tuple[Field, ...] = ()

    @model_validator(mode="after")
    def _fits_its_kind(self) -> Self:
        if (self.kind is Kind.TABLE) != bool(self.columns):
            raise ValueError("a table needs columns, and only a table has them")
        if (self.kind is Kind.CHOICE) != bool(self.choices):
            raise ValueError("a choice needs choices, and only a choice has them")
        if (self.additive or self.deducted) and self.kind is not Kind.MONEY:
            raise ValueError("only a money field can be additive or deducted")
        if self.worked_out and (CAN_BE_WORKED_OUT.get(self.name) is not self.kind or self.required):
            raise ValueError("code works out only the money payable_total and the choice document_kind, both optional")
        if self.shape and self.kind not in {Kind.TEXT, Kind.TEXT_LIST}:
            raise ValueError("only a text field has a shape")
        if any(column.kind in {Kind.TABLE, Kind.TEXT_LIST} or column.additive for column in self.columns):
            raise ValueError("a column holds one value: it cannot be a table, a list or additive")
        _require_unique("column", [column.name for column in self.columns])
        return self

    @property
    def heading(self) -> str:
        return self.title or self.name.replace("_", " ").capitalize()

    @property
    def is_calculated(self) -> bool:
        """Whether it follows from the other values, so that not even a person can enter it."""
        return self.name == CALCULATED_TOTAL or (self.worked_out and self.name == roles.PAYABLE_TOTAL)

    @property
    def takes_many(self) -> bool:
        return self.additive or self.kind is Kind.TEXT_LIST

    def column(self, name: str) -> Field | None:
        return next((column for column in self.columns if column.name == name), None)

    def ranked_labels(self) -> dict[tuple[str, ...], bool]:
        """Each label's tokens, and whether it is a strong one. The name and the description add to them."""
        short = [self.description] if len(self.description.split()) <= MAX_DESCRIPTION_WORDS_AS_LABEL else []
        quoted = re.findall(r'["“«]([^\W\d][^"”»\d]{1,60})["”»]', self.description)
        weak = {tokens(label): False for label in (self.name, self.title, *short, *self.weak_labels)}
        ranked = weak | {tokens(label): True for label in (*quoted, *self.labels)}
        return {label: strong for label, strong in ranked.items() if label}


class Rule(_Data):
    name: Name
    field: Name
    check: str
    message: Prose = ""
    # It must run: an absent operand is then an error.
    required: bool = False
    # Failing it is shown, but holds nothing up.
    warning: bool = False


class DocType(_Data):
    name: Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_-]{0,59}$")]
    description: Prose = ""
    max_attempts: int = pydantic.Field(default=3, ge=1, le=10, strict=True)
    date_order: DateOrder | None = None
    # Words that mark a document as one of this type.
    titles: tuple[Phrase, ...] = ()
    # Labels of values that belong to no field, such as "Order date".
    other_labels: tuple[Phrase, ...] = ()
    fields: tuple[Field, ...] = pydantic.Field(min_length=1, max_length=200)
    rules: tuple[Rule, ...] = pydantic.Field(default=(), max_length=200)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name == "auto":
            raise ValueError("the name 'auto' stands for detecting the type")
        _require_unique("field", [field.name for field in self.fields])
        _require_unique("rule", [rule.name for rule in self.rules])
        if any(field.is_calculated and (field.kind is not Kind.MONEY or field.required) for field in self.fields):
            raise ValueError("calculated_total is worked out by code: it must be optional money")
        for rule in self.rules:
            if rule.field not in self.by_name:
                raise ValueError(f"rule {rule.name}: the type has no field {rule.field}")
            try:
                self.expression(rule.check)
            except ExpressionError as error:
                raise ValueError(f"rule {rule.name}: {error}") from None
        return self

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @property
    def answered_fields(self) -> list[Field]:
        """Those that hold what the document says, and that a person can correct."""
        return [field for field in self.fields if not field.is_calculated]

    @property
    def asked_fields(self) -> list[Field]:
        """Those that an engine reads."""
        return [field for field in self.answered_fields if not field.worked_out]

    def expression(self, check: str) -> Expression:
        """Raises ExpressionError, saying what is wrong with the check."""
        kinds = tuple((f.name, f.kind, tuple((c.name, c.kind) for c in f.columns)) for f in self.fields)
        return Expression.of(check, kinds)

    def to_json(self) -> dict[str, Any]:
        stored = self.model_dump(mode="json", exclude_defaults=True)
        always = {"name": self.name, "max_attempts": self.max_attempts, "date_order": self.date_order}
        return always | stored | {"rules": stored.get("rules", [])}

    @classmethod
    def from_json(cls, data: object) -> DocType:
        """Raises InvalidDocType, naming the place."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            faults = "; ".join(_fault(data, fault["loc"], fault["msg"]) for fault in error.errors()[:5])
            raise InvalidDocType("invalid_type", N_("This is no document type: %(faults)s"), faults=faults) from None


def _fault(data: Any, path: tuple[Any, ...], message: str) -> str:
    steps = []
    for step in path:
        data = data[step] if isinstance(data, list) else data.get(step) if isinstance(data, dict) else None
        steps.append(str(data.get("name", step) if isinstance(step, int) and isinstance(data, dict) else step))
    return ": ".join(filter(None, [".".join(steps), message.removeprefix("Value error, ")]))


def _require_unique(what: str, names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise ValueError(f"the {what} {name} appears {count} times")


@lru_cache(maxsize=256)
def parsed(definition: str) -> DocType:
    """From JSON text. Equal text gives the same object, and with it all that has been worked out about the type."""
    return DocType.model_validate_json(definition)


@cache
def built_in(name: str) -> DocType:
    return DocType.from_json(definition_of(name))
