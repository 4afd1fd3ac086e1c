"""The inputs on the right, each with its errors, its evidence and its grounds."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.html import escape
from django.utils.safestring import SafeString
from django.utils.translation import gettext

from reservo_site.core.messages import Problem
from review.extraction.corrections.edits import Edit
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.errors import Error
from review.extraction.results import Result
from review.services.reviewing.editing import Where
from review.views.document.draft import Texts
from review.views.document.grounds import Grounds, grounds_of
from review.views.document.inputs.issues import Issue, Issues, Offer, gravest, marks
from review.views.document.wording import Wording, heading

CODES = frozenset({Shape.IDENTIFIER, Shape.TAX_ID, Shape.IBAN})
NO_MARKS = marks([])
# Their text cannot be read in another way than it is typed.
READ_AS_TYPED = frozenset({Kind.TEXT, Kind.TEXT_LIST, Kind.BOOLEAN})


def _as_html(attributes: Mapping[str, str]) -> SafeString:
    return SafeString("".join(f' {name}="{escape(value)}"' for name, value in attributes.items()))


@dataclass
class Input:
    """A field's or a cell's input. `stored` is its saved text, which differs from `text` while an edit is unsaved."""

    key: str
    field: Field
    label: str
    text: str
    stored: str
    editable: bool
    marks: str = NO_MARKS
    typed: bool = False
    placeholder: str = ""
    # How its text was read, where that is worth saying.
    reading: str = ""
    issues: list[Issue] = dataclasses.field(default_factory=list)
    # For a list to pick from: each value, and what it is called.
    options: Sequence[tuple[str, str]] = ()

    @cached_property
    def state(self) -> str:
        return gravest(self.issues) if self.issues else ""

    @property
    def wraps(self) -> bool:
        """Nobody should vouch for a text whose end is cut off."""
        return self.field.kind is Kind.TEXT_LIST or (self.field.kind is Kind.TEXT and self.field.shape not in CODES)

    @property
    def suggestions(self) -> Sequence[str]:
        if self.field.kind is Kind.BOOLEAN:
            return gettext("Yes"), gettext("No")
        return () if self.options else self.field.choices

    @property
    def attributes(self) -> SafeString:
        return _as_html(self._attributes())

    def _attributes(self) -> dict[str, str]:
        found = {"id": f"f.{self.key}", "name": f"f.{self.key}", "class": "entry", "data-was": self.stored}
        if self.marks != NO_MARKS:
            found["data-marks"] = self.marks
        if self.state:
            found["data-state"] = self.state
        if self.placeholder:
            found["placeholder"] = self.placeholder
        if self.suggestions:
            found["list"] = f"choices.{self.key}"
        if self.issues:
            found["aria-describedby"] = f"about.{self.key}"
        if self.state == "error":
            found["aria-invalid"] = "true"
        if not self.editable:
            found["readonly"] = "readonly"
        if self.wraps:
            found["rows"] = str(self.text.count("\n") + 1)
        return found


@dataclass
class Cell(Input):
    @property
    def cell_attributes(self) -> SafeString:
        found = {"class": f"kind-{self.field.kind}" + (" typed" if self.typed else "")}
        if self.typed and self.reading:
            found["data-reading"] = self.reading
        return _as_html(found)

    def _attributes(self) -> dict[str, str]:
        found = super()._attributes() | {"aria-label": self.label}
        if self.reading:
            found["title"] = self.reading
        return found


@dataclass
class Slot(Input):
    """A field that is no table."""

    grounds: Grounds | None = None
    # A person's word for the value: entered, or confirmed as the engine read it.
    badge: str = ""
    runners_up: Sequence[Offer] = ()

    @property
    def is_unconfirmed(self) -> bool:
        """Whether it has no ground, although no error says so."""
        return bool(self.grounds and self.grounds.missing)

    @property
    def needs_runners_up(self) -> bool:
        """Whether its value needs a look, and no issue offers another."""
        if any(issue.offers for issue in self.issues):
            return False
        return self.is_unconfirmed or any(issue.blocks for issue in self.issues)

    @property
    def classes(self) -> str:
        classes = ["slot", self.state]
        if self.typed:
            classes.append("typed")
        if self.is_unconfirmed:
            classes.append("unconfirmed")
        return " ".join(filter(None, classes))


@dataclass(frozen=True)
class Form:
    """What the inputs are made from. `result` and `edits` include what can be read of the `unsaved` texts."""

    wording: Wording
    engine_result: Result
    result: Result
    edits: Mapping[str, Edit]
    issues: Issues
    stored: Texts
    unsaved: Texts
    causes: Mapping[Where, Problem]
    editable: bool

    def slot(self, target: Field) -> Slot:
        name, entry = target.name, self.result.entries[target.name]
        text = str(self.unsaved.get(name, self.stored[name]))
        slot = Slot(name, target, heading(target), text, self.stored[name], self.editable, marks(entry.places))
        self.describe(slot, entry.value, self.issues.errors_of(name), (name, None, None))
        is_missing = entry.status == "unknown" or slot.state == "error"
        slot.placeholder = gettext("No value") if is_missing else gettext("Absent")
        slot.options = self.wording.options(target)
        slot.grounds = self._grounds(slot)
        if entry.typed:
            is_confirmed = entry.value == self.engine_result.entries[name].value
            slot.typed = True
            slot.badge = gettext("Confirmed") if is_confirmed else gettext("Entered")
        if self.editable and slot.needs_runners_up:
            slot.runners_up = self.issues.runners_up(target)
        return slot

    def _grounds(self, slot: Slot) -> Grounds | None:
        if (slot.key, None, None) in self.causes:  # Unreadable text is not the value that has the grounds.
            return None
        grounds = grounds_of(slot.key, self.result)
        if grounds and grounds.missing and slot.issues:  # An issue says more than "Unconfirmed" does.
            return None
        return grounds

    def describe(self, entry: Input, value: object, errors: Sequence[Error], where: Where) -> None:
        """Gives an input its issues, and says how its text was read."""
        if cause := self.causes.get(where):
            entry.issues = [self.issues.unreadable(entry.key, entry.field, cause)]
            return
        if errors:
            entry.issues = self.issues.at(entry.key, entry.field, errors, filled=bool(entry.text))
        if value is None or not entry.text or entry.field.kind in READ_AS_TYPED:
            return
        said = self.wording.said(entry.field, value)
        if said != entry.text and not self.wording.options(entry.field):
            entry.reading = said
