"""An error as the screen shows it: a sentence, and the ways to settle it."""

import dataclasses
import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from django.utils.translation import gettext

from reservo_site.core.messages import Problem
from review.extraction.corrections.carry import NOT_KEPT
from review.extraction.corrections.parse_input import CannotRead, from_person
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text, from_engine
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result
from review.views.document.wording import READY_WAIVERS, SEPARATOR, Wording

MAX_OFFERS = 9
MAX_RUNNERS_UP = 3
# For these the page's other places are the choices.
RIVALLED = frozenset({"two_values", "two_documents", "xml_disagrees", "label_says_otherwise"})
# These name two readings of one value.
TWO_READERS = frozenset({"readers_disagree", "image_differs"})
DOUBTS = frozenset({ErrorType.UNCERTAIN, ErrorType.MISSING_INPUT})
# An error cuts a long value short with this. Such a value must not be offered.
SHORTENED = "…"
# Gravest first.
STATES = ("error", "doubt", "warning", "waived")


def marks(places: Iterable[Place]) -> str:
    """The boxes that the viewer highlights."""
    return json.dumps([[place.file, place.page, place.boxes] for place in places], separators=(",", ":"))


@dataclass(frozen=True)
class Offer:
    """A value that one key takes. `text` goes into the input, and `said` is on the button."""

    text: str
    said: str
    place: Place | None = None

    @property
    def marks(self) -> str:
        return marks([self.place] if self.place else [])

    @property
    def quote(self) -> str:
        """The printed words, with their label."""
        if self.place is None:
            return ""
        if self.place.label in self.place.quote:
            return self.place.quote
        return f"{self.place.label} … {self.place.quote}"

    @property
    def page(self) -> str:
        if self.place is None:
            return ""
        page = gettext("p. %(number)s") % {"number": self.place.page}
        return f"{self.place.file_name}, {page}" if self.place.file else page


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

    @property
    def is_waivable_sum(self) -> bool:
        return bool(self.waives and self.error and "gap" in self.error.params)

    @property
    def has_one_offer(self) -> bool:
        return len(self.offers) == 1

    @property
    def waiver_key(self) -> str:
        return "-".join(self.waives)

    @property
    def ready_waiver(self) -> str:
        """The text of the button that waives it with a set reason, if it has one."""
        if self.error and self.error.waivable and self.error.code in READY_WAIVERS:
            return gettext(READY_WAIVERS[self.error.code].button)
        return ""


def gravest(issues: Iterable[Issue]) -> str:
    return min((issue.state for issue in issues), key=STATES.index, default="")


def count_blocking(issues: Iterable[Issue]) -> int:
    return len([issue for issue in issues if issue.blocks])


@dataclass(frozen=True)
class Issues:
    """Makes the issues of one result."""

    wording: Wording
    result: Result
    waivers: Mapping[str, Mapping[str, str]]

    def general(self) -> list[Issue]:
        """Those that no input has: about the whole document, or about a calculated field."""
        found = []
        for error in self.result.errors:
            target = self.wording.field(error.field)
            if target is None or target.is_calculated:
                found.append(self._issue("", None, error, filled=False))
        return found

    def errors_of(self, name: str) -> list[Error]:
        return [error for error in (*self.result.errors, *self.result.warnings) if error.field == name]

    def at(self, key: str, target: Field, errors: Sequence[Error], *, filled: bool) -> list[Issue]:
        """For an input, a row or a table. `filled` says whether it holds anything."""
        return _with_one_waiver([self._issue(key, target, error, filled) for error in errors])

    def unreadable(self, key: str, target: Field, cause: Problem) -> Issue:
        params = cause.message.params
        readings = [str(params[name]) for name in ("one", "other") if name in params]
        return Issue(key, cause.message.render(gettext), "error", offers=self._offers_of(target, readings))

    def runners_up(self, target: Field) -> list[Offer]:
        entry = self.result.entries[target.name]
        if target.takes_many:  # Taking one would replace the others.
            return []
        others = [place for place in entry.runners_up if place.value != entry.value]
        return self._offers_at(target, others)[:MAX_RUNNERS_UP]

    @cached_property
    def _warnings(self) -> set[int]:
        return set(map(id, self.result.warnings))

    def _issue(self, key: str, target: Field | None, error: Error, filled: bool) -> Issue:
        sentence = self.wording.sentence(error)
        if id(error) in self._warnings:
            return Issue(key, sentence, "warning")
        if waiver := self.waivers.get(error.key):
            return Issue(key, sentence, "waived", error, {**waiver, "reason": self.wording.reason(waiver["reason"])})
        state = "doubt" if error.type in DOUBTS else "error"
        if target is None or error.waivable:
            return Issue(key, sentence, state, error, waives=[error.key])
        offers = [] if target.columns else self._offers(target, error, filled)
        confirmable = filled and not offers
        clearable = not filled and not target.required
        return Issue(key, sentence, state, error, offers=offers, confirmable=confirmable, clearable=clearable)

    def _offers(self, target: Field, error: Error, filled: bool) -> list[Offer]:
        entry = self.result.entries[error.field or ""]
        if error.code in RIVALLED:
            return self._rivals(target, error, entry)
        if error.code in TWO_READERS:
            return self._both_readings(target, error, entry)
        if error.code in {"two_readings", "reads_otherwise"}:
            readings = error.params.get("readings") or error.params.get("reads", "")
            return self._offers_of(target, readings.split(SEPARATOR))
        if not error.received or SHORTENED in error.received:
            return []
        # Of a sum or a list that has other parts, only the last part was received.
        is_one_part = target.takes_many and bool(entry.places)
        if error.code in NOT_KEPT or not (filled or is_one_part):
            return self._offers_of(target, [error.received])
        return []

    def _rivals(self, target: Field, error: Error, entry: Entry) -> list[Offer]:
        """The places of the values that the error names, or else all of the field's places and rivals."""
        places = [*entry.places, *entry.rivals]
        values = error.params.get("values", "").split(SEPARATOR)
        named = [place for place in places if as_text(place.value) in values]
        return self._offers_at(target, named or places)

    def _both_readings(self, target: Field, error: Error, entry: Entry) -> list[Offer]:
        if target.takes_many and not target.additive:  # A list is corrected in its input.
            return []
        printed = {}
        for place in (*entry.runners_up, *entry.places):
            if (place.row, place.column) == (error.row, error.column):
                printed[as_text(place.value)] = place
        readings = [error.params["other"], error.received or ""]
        return self._offers_of(target, [reading for reading in readings if SHORTENED not in reading], printed)

    def _offers_at(self, target: Field, places: Iterable[Place]) -> list[Offer]:
        """One for each value, at the first place that prints it."""
        offers: dict[str | bool, Offer] = {}
        for place in places:
            offers.setdefault(place.value, self._offer(target, place.value, place))
        return list(offers.values())[:MAX_OFFERS]

    def _offers_of(
        self, target: Field, texts: Sequence[str], printed: Mapping[str, Place] | None = None
    ) -> list[Offer]:
        """`printed` has the places that are known for some of the values."""
        printed = printed or {}
        offers = {}
        for text in texts:
            value = self._value_of(target, text)
            if value is not None:
                offers[as_text(value)] = self._offer(target, value, printed.get(as_text(value)))
        return list(offers.values())[:MAX_OFFERS]

    def _offer(self, target: Field, value: object, place: Place | None = None) -> Offer:
        return Offer(self.wording.typed(target, value), self.wording.said(target, value), place)

    def _value_of(self, target: Field, text: str) -> object:
        """A number or date in the stored form is taken as such, and any other text as the document would mean it."""
        if target.kind in NUMERIC or target.kind is Kind.DATE:
            stored = from_engine(target, text)
            if not isinstance(stored, Error):
                return stored
        try:
            return from_person(target, text, self.wording.conventions)
        except CannotRead:
            return None


def _with_one_waiver(issues: list[Issue]) -> list[Issue]:
    """A wrong amount fails every sum that it is in. Those errors stand together, above one reason for them all."""
    sums = [issue for issue in issues if issue.is_waivable_sum]
    if len(sums) < 2:
        return issues
    *earlier, last = sums
    all_keys = [key for issue in sums for key in issue.waives]
    ordered = [issue for issue in issues if not issue.is_waivable_sum]
    ordered += [dataclasses.replace(issue, waives=()) for issue in earlier]
    ordered.append(dataclasses.replace(last, waives=all_keys))
    return ordered
