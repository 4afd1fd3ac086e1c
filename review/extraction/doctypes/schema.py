"""The definition of a document type: its fields, its rules and its limit of attempts."""

from __future__ import annotations

import keyword
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from enum import StrEnum
from functools import cache, cached_property, lru_cache
from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, BaseModel, ConfigDict, StringConstraints, ValidationError, model_validator

from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes import roles
from review.extraction.doctypes.builtin import definition_of
from review.extraction.doctypes.expressions import Expression, ExpressionError, Kinds, is_built_in, with_fields_renamed
from review.extraction.doctypes.faults import Refusal, described
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.text.folding import tokens
from review.extraction.text.printed.dates import DateOrder

BUILT_IN = ("invoice", "receipt", "contract")
CALCULATED_TOTAL = roles.CALCULATED_TOTAL
# The fields that may be marked `worked_out`, and their kinds.
CAN_BE_WORKED_OUT = {roles.PAYABLE_TOTAL: Kind.MONEY, roles.DOCUMENT_KIND: Kind.CHOICE}
MAX_DESCRIPTION_WORDS_AS_LABEL = 5
MAX_CUES = 10
MAX_FIELDS = 200
NAME = re.compile(r"[a-z][a-z0-9_]{0,59}")
# Words in quotes in a description, as in: printed after "Net total".
QUOTED_LABEL = re.compile(r'["“«]([^\W\d][^"”»\d]{1,60})["”»]')


def _identifier(name: str) -> str:
    if not NAME.fullmatch(name) or keyword.iskeyword(name):
        template = N_("“%(name)s” is no name. Use up to 60 lower-case letters, digits and _, starting with a letter.")
        raise Refusal(template, name=name[:80])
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


# Texts that are one word with a digit in it.
CODE_SHAPES = frozenset({Shape.IDENTIFIER, Shape.TAX_ID})


class _Data(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class Cue(_Data):
    """Where a value stands among a document's own words, for one that no label leads to. Examples teach cues.

    In "runs until 23:59 on 2 June 2025", the date is the first one `after` the `phrase` "runs until".
    """

    phrase: Phrase
    side: Literal["after", "before", "below", "above"] = "after"
    # For anything but text: how many values of its kind come first, and how many words may stand in between.
    skip: int = pydantic.Field(default=0, ge=0, le=5, strict=True)
    reach: int = pydantic.Field(default=0, ge=0, le=40, strict=True)
    # A text ends at the words `until`, within so many `words`. Without `until` it has that many, or ends with its cell.
    until: Prose = ""
    words: int = pydantic.Field(default=0, ge=0, le=40, strict=True)
    # Where only a count of words ends a text, these texts are known to be whole.
    known: tuple[Phrase, ...] = pydantic.Field(default=(), max_length=50)
    # It has been right on two examples.
    confirmed: bool = False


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
    # The special name that it stands for, such as "vendor_name".
    role: str | None = None
    cues: tuple[Cue, ...] = pydantic.Field(default=(), max_length=MAX_CUES)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        self._check_kind()
        self._check_columns()
        self._check_role()
        self._check_cues()
        return self

    def _check_kind(self) -> None:
        if (self.kind is Kind.TABLE) != bool(self.columns):
            raise Refusal(N_("A table needs columns, and only a table has them."))
        if (self.kind is Kind.CHOICE) != bool(self.choices):
            raise Refusal(N_("A choice needs choices, and only a choice has them."))
        if (self.additive or self.deducted) and self.kind is not Kind.MONEY:
            raise Refusal(N_("Only a money field can be additive or deducted."))
        can_be_worked_out = CAN_BE_WORKED_OUT.get(self.name) is self.kind and not self.required
        if self.worked_out and not can_be_worked_out:
            raise Refusal(
                N_("Code works out only the money payable_total and the choice document_kind, both optional.")
            )
        if self.shape and self.kind not in TEXTUAL:
            raise Refusal(N_("Only a text field has a shape."))

    def _check_columns(self) -> None:
        for column in self.columns:
            if column.kind is Kind.TABLE or column.takes_many:
                raise Refusal(N_("A column holds one value: it cannot be a table, a list or additive."))
        _require_unique([column.name for column in self.columns])

    def _check_role(self) -> None:
        if self.role is None:
            return
        if self.role not in roles.ASSIGNABLE:
            template = N_("“%(given)s” is no role. Use one of these: %(choices)s.")
            raise Refusal(template, given=self.role[:80], choices=", ".join(roles.ASSIGNABLE))
        needed, _ = roles.ASSIGNABLE[self.role]
        if needed is not self.kind:
            raise Refusal(N_("The role %(role)s needs a field of the kind %(kind)s."), role=self.role, kind=needed)
        if self.worked_out or self.is_calculated:
            raise Refusal(N_("A field that code works out cannot have a role."))

    def _check_cues(self) -> None:
        if any(column.role or column.cues for column in self.columns):
            raise Refusal(N_("A column has no role and no cues."))
        if self.cues and (self.columns or self.takes_many):
            raise Refusal(N_("Only a field with one value has cues."))

    @property
    def acts_as(self) -> str:
        """The name by which readers and checks know it."""
        return self.role or self.name

    def in_role(self) -> Field:
        """The field under its role's name. It keeps its title, and its own name remains a label."""
        if not self.role:
            return self
        _, shape = roles.ASSIGNABLE[self.role]
        changes = {
            "name": self.role,
            "role": None,
            "shape": Shape(shape) if shape else None,
            "title": self.heading,
            "weak_labels": (*self.weak_labels, self.name),
        }
        return self.model_copy(update=changes)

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
        for column in self.columns:
            if column.name == name:
                return column
        return None

    def ranked_labels(self) -> dict[tuple[str, ...], bool]:
        """Each label's tokens, and whether it is a strong one.

        The name, the title and a short description count as weak labels, and what the description quotes as strong.
        """
        weak = [self.name, self.title]
        if len(self.description.split()) <= MAX_DESCRIPTION_WORDS_AS_LABEL:
            weak.append(self.description)
        weak += self.weak_labels
        strong = [*QUOTED_LABEL.findall(self.description), *self.labels]
        ranked = dict.fromkeys(map(tokens, weak), False) | dict.fromkeys(map(tokens, strong), True)
        ranked.pop((), None)
        return ranked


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
    # In an admin's own words, such as "Albarán".
    title: Annotated[str, StringConstraints(strip_whitespace=True, max_length=200, pattern=r"^[^\x00]*$")] = ""
    description: Prose = ""
    max_attempts: int = pydantic.Field(default=3, ge=1, le=10, strict=True)
    date_order: DateOrder | None = None
    # Words that mark a document as one of this type.
    titles: tuple[Phrase, ...] = ()
    # Labels of values that belong to no field, such as "Order date".
    other_labels: tuple[Phrase, ...] = ()
    # Only a draft that waits for its examples has none.
    fields: tuple[Field, ...] = pydantic.Field(max_length=MAX_FIELDS)
    rules: tuple[Rule, ...] = pydantic.Field(default=(), max_length=200)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.name == "auto":
            raise Refusal(N_("The name “auto” stands for detecting the type."))
        _require_unique([field.name for field in self.fields])
        _require_unique([rule.name for rule in self.rules])
        self._check_fields()
        for rule in self.rules:
            self._check_rule(rule)
        return self

    def _check_fields(self) -> None:
        for role, count in Counter(field.acts_as for field in self.fields).items():
            if count > 1:
                raise Refusal(N_("Two fields have the role %(role)s, by their name or as their role."), role=role)
        for field in self.fields:
            is_optional_money = field.kind is Kind.MONEY and not field.required
            if field.is_calculated and not is_optional_money:
                raise Refusal(N_("calculated_total is worked out by code: it must be optional money."))

    def _check_rule(self, rule: Rule) -> None:
        if rule.field not in self.by_name:
            raise Refusal(N_("The type has no field %(name)s."), place=f"rule {rule.name}", name=rule.field)
        try:
            self.expression(rule.check)
        except ExpressionError as error:
            raise Refusal(error.message.template, place=f"rule {rule.name}", **error.message.params) from None

    @cached_property
    def by_name(self) -> dict[str, Field]:
        return {field.name: field for field in self.fields}

    @property
    def heading(self) -> str:
        return self.title or self.name

    @cached_property
    def roles_by_name(self) -> dict[str, str]:
        """The role of each field that has been given one."""
        return {field.name: field.role for field in self.fields if field.role}

    @property
    def in_roles(self) -> DocType:
        """The type as readers and checks know it: each field that has a role bears that role's name."""
        return self._renamed if self.roles_by_name else self

    @cached_property
    def _renamed(self) -> DocType:
        rules = []
        for rule in self.rules:
            check = with_fields_renamed(rule.check, self.roles_by_name)
            message = rule.message
            if not message and not is_built_in(rule.check):
                # Without a message, a reviewer is shown the check, and knows only the fields' own names.
                message = rule.check
            field = self.by_name[rule.field].acts_as
            rules.append(rule.model_copy(update={"field": field, "check": check, "message": message}))
        return self.revised(fields=[field.in_role() for field in self.fields], rules=rules)

    def revised(self, **attributes: object) -> DocType:
        """A checked copy. Raises InvalidDocType."""
        own = {name: getattr(self, name) for name in DocType.model_fields}
        return DocType.from_json(own | attributes, may_be_empty=True)

    @cached_property
    def answered_fields(self) -> list[Field]:
        """The fields that hold what the document says, and that a person can correct."""
        return [field for field in self.fields if not field.is_calculated]

    @cached_property
    def asked_fields(self) -> list[Field]:
        """The fields that an engine reads."""
        return [field for field in self.answered_fields if not field.worked_out]

    @cached_property
    def _kinds(self) -> Kinds:
        return _kinds_of(self.by_name)

    def expression(self, check: str) -> Expression:
        """A rule's check, parsed against this type's fields. Raises ExpressionError, saying what is wrong with it."""
        if not (self.roles_by_name and is_built_in(check)):
            return Expression.of(check, self._kinds)
        # A built-in check knows the fields by their roles, but its operands must have the fields' own names.
        by_role = {field.acts_as: field for field in self.fields}
        expression = Expression.of(check, _kinds_of(by_role))
        return replace(expression, operands=tuple(by_role[operand].name for operand in expression.operands))

    def to_json(self) -> dict[str, Any]:
        stored = self.model_dump(mode="json", exclude_defaults=True)
        always = {"name": self.name, "max_attempts": self.max_attempts, "date_order": self.date_order}
        return always | stored | {"rules": stored.get("rules", [])}

    @classmethod
    def from_json(cls, data: object, *, may_be_empty: bool = False) -> DocType:
        """Raises InvalidDocType, naming the place."""
        try:
            doc_type = cls.model_validate(data)
        except ValidationError as error:
            message = described(error, data)
            raise InvalidDocType("invalid_type", message.template, **message.params) from None
        if not (doc_type.fields or may_be_empty):
            raise InvalidDocType("invalid_type", N_("A type needs a field."))
        return doc_type


def _kinds_of(fields: Mapping[str, Field]) -> Kinds:
    kinds = []
    for name, field in fields.items():
        columns = tuple((column.name, column.kind) for column in field.columns)
        kinds.append((name, field.kind, columns))
    return tuple(kinds)


def _require_unique(names: list[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise Refusal(N_("The name %(name)s appears %(count)s times."), name=name, count=count)


@lru_cache(maxsize=256)
def parsed(definition: str) -> DocType:
    """From JSON text. Equal text gives the same object, and with it all that has been worked out about the type."""
    return DocType.model_validate_json(definition)


@cache
def built_in(name: str) -> DocType:
    return DocType.from_json(definition_of(name))
