"""The fields on the right, each with its errors, its evidence and what would settle it."""

import dataclasses
import json
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.utils.translation import gettext

from reservo_site.core.messages import Problem
from review.extraction.corrections.edits import Edit
from review.extraction.corrections.parse_input import CannotRead, from_person
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result
from review.extraction.text.conventions import MACHINE
from review.services.reviewing.editing import Where
from review.views.document.draft import Key, Texts, row_edits
from review.views.document.merging import Rows, is_spare, unused_key, without_spares
from review.views.document.wording import SEPARATOR, Wording, heading

MAX_OFFERS = 9
# For these the page's other places are the choices.
RIVALLED = frozenset({"two_values", "two_documents", "xml_disagrees", "label_says_otherwise"})


def marks(places: Iterable[Place]) -> str:
    """For the viewer."""
    return json.dumps([[place.file, place.page, place.boxes] for place in places], separators=(",", ":"))


@dataclass(frozen=True)
class Offer:
    text: str
    said: str
    place: Place | None = None

    @property
    def marks(self) -> str:
        return marks([self.place] if self.place else [])


@dataclass(frozen=True)
class Issue:
    """An error, a warning, or text that cannot be read. `key` is the input, row or table concerned."""

    key: str
    sentence: str
    state: str
    error: Error | None = None
    waiver: Mapping[str, str] | None = None
    offers: Sequence[Offer] = ()
    # Looking at the page and agreeing is enough to settle it.
    confirmable: bool = False
    clearable: bool = False
    # The keys of the errors that its reason waives.
    waives: Sequence[str] = ()

    @property
    def blocks(self) -> bool:
        return self.state in {"error", "doubt"}


def _with_one_waiver(issues: Sequence[Issue]) -> list[Issue]:
    """A wrong amount fails every sum that it is in. Those errors stand together, above one reason for them all."""
    sums = [issue for issue in issues if issue.waives and issue.error and "gap" in issue.error.params]
    if len(sums) < 2:
        return list(issues)
    *others, last = sums
    return [
        *(issue for issue in issues if issue not in sums),
        *(dataclasses.replace(issue, waives=()) for issue in others),
        dataclasses.replace(last, waives=[key for issue in sums for key in issue.waives]),
    ]


@dataclass
class Slot:
    """An input, a row of them, or a table of rows."""

    key: str
    field: Field
    label: str
    text: str = ""
    marks: str = "[]"
    typed: bool = False
    unknown: bool = False
    # How its text was read, where that is worth saying.
    reading: str = ""
    issues: list[Issue] = dataclasses.field(default_factory=list)
    parts: list["Slot"] = dataclasses.field(default_factory=list)
    spare: bool = False

    @property
    def state(self) -> str:
        states = {issue.state for issue in self.issues}
        return next((state for state in ("error", "doubt", "warning", "waived") if state in states), "")

    @property
    def wraps(self) -> bool:
        """Nobody should vouch for a text whose end is cut off."""
        is_code = self.field.shape in {Shape.IDENTIFIER, Shape.TAX_ID}
        return self.field.kind is Kind.TEXT_LIST or (self.field.kind is Kind.TEXT and not is_code)

    @property
    def row(self) -> str:
        return Key.of(self.key).row

    @property
    def all_issues(self) -> list[Issue]:
        return [*self.issues, *(issue for part in self.parts for issue in part.all_issues)]

    @property
    def columns(self) -> list[dict[str, Any]]:
        """A column that no row uses gives its room to the others."""
        used = {cell.field.name for row in self.parts for cell in row.parts if cell.text or cell.issues}
        return [{"field": c, "label": heading(c), "unused": used and c.name not in used} for c in self.field.columns]


@dataclass(frozen=True)
class Form:
    """`result` and `edits` include what can be read of the `unsaved` texts."""

    wording: Wording
    result: Result
    edits: Mapping[str, Edit]
    waivers: Mapping[str, Mapping[str, str]]
    texts: Texts
    unsaved: Texts
    causes: Mapping[Where, Problem]

    def general(self) -> list[Issue]:
        """About the whole document."""
        return [self._issue("", None, error) for error in self.result.errors if not self.wording.field(error.field)]

    def slot(self, target: Field) -> Slot:
        name, entry = target.name, self.result.entries[target.name]
        slot = Slot(name, target, heading(target), typed=entry.typed, unknown=entry.status == "unknown")
        errors = [error for error in (*self.result.errors, *self.result.warnings) if error.field == name]
        if target.columns:
            slot.parts = list(self._rows(target, entry, errors))
            errors = [error for error in errors if error.row is None or error.row >= len(entry.value or ())]
        else:
            slot.text, slot.marks = self._text(name), marks(entry.places)
            slot.reading = self._reading(target, slot.text, entry.value)
        slot.issues = self._issues(slot, errors, (name, None, None))
        return slot

    def _text(self, name: str) -> Any:
        return self.unsaved[name] if name in self.unsaved else self.texts[name]

    def _rows(self, table: Field, entry: Entry, errors: Sequence[Error]) -> Iterator[Slot]:
        rows: Rows = dict(self._text(table.name))
        if not rows or not is_spare(*next(reversed(rows.items()))):
            spare = unused_key([*rows, *self.texts[table.name]])
            rows[spare] = dict.fromkeys((column.name for column in table.columns), "")
        indexes = self._indexes(table.name, rows)
        edits = list(row_edits(table.name, self.result, self.edits).values())
        places, errors_at = defaultdict(list), defaultdict(list)
        for place in entry.places:
            places[place.row, place.column].append(place)
        for error in errors:
            errors_at[error.row, error.column].append(error)
        for position, (row, texts) in enumerate(rows.items()):
            index, label = indexes.get(row, -1), gettext("row %(number)s") % {"number": position + 1}
            line = Slot(str(Key(table.name, row)), table, label, spare=is_spare(row, texts))
            for column in table.columns:
                cell = Slot(f"{line.key}.{column.name}", column, f"{heading(column)}, {label}", texts[column.name])
                cell.marks = marks(places[index, column.name])
                if index >= 0:
                    cell.typed = bool(cell.text) and column.name in edits[index].cells
                    cell.reading = self._reading(column, cell.text, entry.value[index][column.name])
                cell.issues = self._issues(cell, errors_at[index, column.name], (table.name, position, column.name))
                line.parts.append(cell)
            line.issues = [self._issue(line.key, line, error) for error in errors_at[index, None]]
            yield line

    def _indexes(self, name: str, rows: Rows) -> dict[str, int]:
        """Where the form's rows stand in the result. With an unreadable cell, that is still the stored table."""
        applied = name in self.unsaved and all(where[0] != name for where in self.causes)
        keys = without_spares(rows if applied else self.texts[name])
        return dict(zip(keys, range(len(self.result.entries[name].value or ())), strict=False))

    def _reading(self, target: Field, text: str, value: object) -> str:
        if value is None or not text or target.kind in {Kind.TEXT, Kind.TEXT_LIST, Kind.BOOLEAN}:
            return ""
        return said if (said := self.wording.said(target, value)) != text else ""

    def _issues(self, slot: Slot, errors: Sequence[Error], where: Where) -> list[Issue]:
        if cause := self.causes.get(where):
            slot.reading, params = "", cause.message.params
            offers = self._offers_of(slot.field, [str(params[name]) for name in ("one", "other") if name in params])
            return [Issue(slot.key, cause.message.render(gettext), "error", offers=offers)]
        return _with_one_waiver([self._issue(slot.key, slot, error) for error in errors])

    def _issue(self, key: str, slot: Slot | None, error: Error) -> Issue:
        sentence = self.wording.sentence(error)
        if error in self.result.warnings:
            return Issue(key, sentence, "warning")
        if waiver := self.waivers.get(error.key):
            return Issue(key, sentence, "waived", error, waiver)
        state = "doubt" if error.type in {ErrorType.UNCERTAIN, ErrorType.MISSING_INPUT} else "error"
        if slot is None or error.waivable:
            return Issue(key, sentence, state, error, waives=[error.key])
        offers = [] if slot.field.columns else self._offers(slot, error)
        filled = bool(slot.text) or any(not part.spare for part in slot.parts)
        clearable = not filled and not slot.field.required
        return Issue(key, sentence, state, error, None, offers, filled and not offers, clearable)

    def _offers(self, slot: Slot, error: Error) -> list[Offer]:
        target = slot.field
        if error.code in RIVALLED and error.field:
            entry, named = self.result.entries[error.field], error.params.get("values", "")
            places = {place.value: place for place in reversed((*entry.places, *entry.rivals))}
            meant = [at for at in (*entry.places, *entry.rivals) if places[at.value] is at]
            meant = [at for at in meant if as_text(at.value) in named.split(SEPARATOR)] or meant
            said, typed = self.wording.said, self.wording.typed
            return [Offer(typed(target, at.value), said(target, at.value), at) for at in meant][:MAX_OFFERS]
        if error.code in {"two_readings", "reads_otherwise"}:
            return self._offers_of(target, error.params.get("readings", error.params.get("reads", "")).split(SEPARATOR))
        # Only its last part was received, if it is a sum or a list that has others.
        whole = not slot.text and not (target.takes_many and slot.marks != "[]")
        return (
            self._offers_of(target, [error.received]) if error.received and whole and "…" not in error.received else []
        )

    def _offers_of(self, target: Field, texts: Sequence[str]) -> list[Offer]:
        """A text in the stored form is taken as such, and any other as the document would mean it."""
        offers = {}
        for text in texts:
            is_stored = self.wording.said(target, text) != text
            try:
                value = from_person(target, text, MACHINE if is_stored else self.wording.conventions)
            except CannotRead:
                continue
            if value is not None:
                offers[as_text(value)] = Offer(self.wording.typed(target, value), self.wording.said(target, value))
        return list(offers.values())[:MAX_OFFERS]
