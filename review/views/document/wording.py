"""Values and errors as a bookkeeper would say them: amounts as the document writes them, and dates spelled out."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from functools import cache
from typing import Any, NamedTuple

from django.utils.formats import date_format
from django.utils.translation import gettext

from reservo_site.core.messages import N_
from review.extraction.corrections.carry import NOT_KEPT
from review.extraction.corrections.parse_input import amount_shown, to_person
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import PLAIN_NUMBER, as_text
from review.extraction.errors import TEMPLATES, Error, ErrorType
from review.extraction.text.conventions import Conventions

SEPARATOR = " / "
PARAMETER = re.compile(r"%\((\w+)\)s")
OPERAND = re.compile(r"(?:^|, )([a-z][a-z0-9_]*) = ")
VALUE_PARAMS = frozenset({"values", "readings", "reads", "start", "end", "other"})


class ReadyWaiver(NamedTuple):
    """A waiver that one button gives. Its reason is stored in English, and shown in the reader's language."""

    button: str
    reason: str


TYPE_IS_RIGHT = N_("The type is right.")
NOT_NEEDED = ReadyWaiver(N_("Go on without it"), N_("The value is no longer needed."))
CHECKED = ReadyWaiver(N_("I have checked it"), N_("Checked against the page."))
READY_WAIVERS = {"review_all": CHECKED, "new_supplier": CHECKED, "over_limit": CHECKED}
READY_WAIVERS |= dict.fromkeys(NOT_KEPT, NOT_NEEDED)
DOCUMENT_KINDS = {
    "invoice": N_("Invoice"),
    "credit_note": N_("Credit note"),
    "pro_forma": N_("Pro forma invoice"),
    "quote": N_("Quotation"),
    "order": N_("Purchase order"),
    "delivery_note": N_("Delivery note"),
    "reminder": N_("Payment reminder"),
    "statement": N_("Statement of account"),
    "void": N_("Cancelled invoice"),
}


def heading(field: Field) -> str:
    return gettext(field.heading)


@dataclass(frozen=True)
class Wording:
    doc_type: DocType | None
    conventions: Conventions

    @property
    def answered_fields(self) -> Sequence[Field]:
        return self.doc_type.answered_fields if self.doc_type else ()

    def field(self, name: str | None, column: str | None = None) -> Field | None:
        if not (self.doc_type and name):
            return None
        field = self.doc_type.by_name.get(name)
        return field.column(column) if field and column else field

    def name(self, name: str | None) -> str:
        """A field's title, or its bare name if the type does not have it."""
        if field := self.field(name):
            return heading(field)
        return name or ""

    def typed(self, field: Field, value: object) -> str:
        """For an input."""
        return self.said(field, value) if isinstance(value, bool) else to_person(field, value, self.conventions)

    def options(self, field: Field) -> list[tuple[str, str]]:
        """For a choice whose values are codes: each code, and what it is called."""
        if field.name != roles.DOCUMENT_KIND:
            return []
        return [(code, gettext(DOCUMENT_KINDS[code]) if code in DOCUMENT_KINDS else code) for code in field.choices]

    def reason(self, reason: str) -> str:
        """A waiver's reason. One that a button gave is translated."""
        return gettext(reason) if reason in {TYPE_IS_RIGHT, NOT_NEEDED.reason, CHECKED.reason} else reason

    def recorded(self, sentence: str, field: str) -> str:
        """An error's English sentence from the audit trail, said again in the reader's language."""
        for code, pattern in _sentence_patterns():
            if found := pattern.fullmatch(sentence):
                params = found.groupdict()
                received = params.pop("received", None)
                return self.sentence(Error(code=code, field=field or None, received=received, params=params))
        return sentence

    def amount(self, amount: str) -> str:
        return amount_shown(amount, self.conventions)

    def said(self, field: Field | None, value: Any) -> str:
        """For a sentence. What is not in the field's stored form stays as it is."""
        if isinstance(value, dict):
            return self._row_said(field, value)
        if isinstance(value, list):
            return "; ".join(self.said(field, item) for item in value)
        if isinstance(value, bool):
            return gettext("Yes") if value else gettext("No")
        text = as_text(value)
        if field is None:
            return text
        if field.kind in NUMERIC and PLAIN_NUMBER.fullmatch(text):
            return self.typed(field, text)
        if field.kind is Kind.CHOICE:
            return dict(self.options(field)).get(text, text)
        if field.kind is Kind.DATE:
            return _day(text)
        return text

    def _row_said(self, table: Field | None, row: dict[str, Any]) -> str:
        if table and table.columns:
            cells = [self.said(column, row.get(column.name)) for column in table.columns]
        else:
            cells = [as_text(cell) for cell in row.values()]
        return " · ".join(filter(None, cells))

    def sentence(self, error: Error) -> str:
        field = self.field(error.field, error.column)
        if error.code == "hard_to_read" and field and field.kind not in NUMERIC:
            return gettext("The scan is hard to read here. Check the value against the page.")
        params, received = dict(error.params), error.received
        for name in params.keys() & VALUE_PARAMS:
            params[name] = SEPARATOR.join(self.said(field, value) for value in params[name].split(SEPARATOR))
        if error.code == "rule":
            params["values"] = self._operands(error.params["values"])
        if error.code == "label_says_otherwise":
            params["printed"] = self.said(field, params["printed"])
        if error.code in NOT_KEPT:
            params["title"] = gettext(params["title"])
        elif received and error.type is not ErrorType.FORMAT:
            received = self.said(field, received)
        return error.model_copy(update={"params": params, "received": received}).render(gettext, self.amount)

    def where(self, error: Error) -> str:
        """Such as "Lines, row 2, Amount"."""
        parts = [self.name(error.field)]
        if error.row is not None:
            parts.append(gettext("row %(number)s") % {"number": error.row + 1})
        if error.column and (column := self.field(error.field, error.column)):
            parts.append(heading(column))
        return ", ".join(filter(None, parts))

    def _operands(self, values: str) -> str:
        """Turns a rule's `due_date = 2026-03-04, …` into "Due date: 4 Mar 2026, …"."""
        _, *parts = OPERAND.split(values)
        pairs = zip(parts[::2], parts[1::2], strict=True)
        return ", ".join(f"{self.name(name)}: {self.said(self.field(name), value)}" for name, value in pairs) or values


@cache
def _sentence_patterns() -> list[tuple[str, re.Pattern[str]]]:
    """For each error's code, what its English sentences look like. The one with the most fixed words comes first."""
    by_fixed_length = sorted(TEMPLATES.items(), key=lambda item: -len(PARAMETER.sub("", item[1])))
    return [(code, _pattern_of(template)) for code, template in by_fixed_length]


def _pattern_of(template: str) -> re.Pattern[str]:
    """Each parameter becomes a named group. One that comes again must have the same text."""
    pattern = ""
    for index, piece in enumerate(PARAMETER.split(template)):
        is_fixed_text = index % 2 == 0
        if is_fixed_text:
            pattern += re.escape(piece.replace("%%", "%"))
        elif f"<{piece}>" in pattern:
            pattern += f"(?P={piece})"
        else:
            pattern += f"(?P<{piece}>.+?)"
    return re.compile(pattern)


def _day(text: str) -> str:
    try:
        day = date.fromisoformat(text)
    except ValueError:
        return text
    return date_format(day, "j\N{NO-BREAK SPACE}M\N{NO-BREAK SPACE}Y") if day.isoformat() == text else text
