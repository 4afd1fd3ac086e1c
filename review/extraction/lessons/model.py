"""A lesson and its parts. They are stored as JSON, so a new attribute needs a default."""

from __future__ import annotations

from collections.abc import Iterator
from math import inf
from typing import Literal

from pydantic import BaseModel, ConfigDict

from reservo_site.core.messages import N_, Message
from review.extraction.doctypes.kinds import Kind
from review.extraction.page.source import Source, Span
from review.extraction.text.printed.dates import DateOrder

DATE_ORDERS = {
    "dmy": N_("Dates give the day first."),
    "mdy": N_("Dates give the month first."),
    "ymd": N_("Dates give the year first."),
}


class _Stored(BaseModel):
    model_config = ConfigDict(frozen=True)


class Spot(_Stored):
    """A place on a page, measured from the page's text, since the margins of scans vary."""

    page: int
    left: float
    right: float
    from_top: float
    from_bottom: float
    height: float
    on_last_page: bool

    @staticmethod
    def of(span: Span, source: Source) -> Spot:
        line, box = source.line_at(span.start), source.boxes(span)[0]
        lines = line.page.lines
        margin = min(other.box.x0 for other in lines)
        printed = [page for page in source.readings[line.file].pages if page.origin != "xml"]
        return Spot(
            page=line.page.number,
            left=round(box.x0 - margin, 1),
            right=round(box.x1 - margin, 1),
            from_top=round(box.top - lines[0].box.top, 1),
            from_bottom=round(max(other.box.bottom for other in lines) - box.bottom, 1),
            height=round(max(box.bottom - box.top, 1), 1),
            on_last_page=bool(printed) and line.page is printed[-1],
        )

    def lines_from(self, other: Spot) -> float:
        """How far apart they are in lines of text. Spots that are not one above the other are infinitely far apart."""
        overlap = min(self.right, other.right) - max(self.left, other.left)
        if overlap < -self.height:
            return inf
        distance = abs(self.from_top - other.from_top) if self.page == other.page else inf
        # What stands below a table moves with the foot of the last page.
        if self.on_last_page and other.on_last_page and self.from_bottom < self.from_top:
            distance = min(distance, abs(self.from_bottom - other.from_bottom))
        return distance / self.height


class Issuer(_Stored):
    """`mark` is what its documents print at `spot`, in letters and digits: its name, or else its tax id."""

    name: str
    mark: str
    spot: Spot


class Anchor(_Stored):
    """Where a value stood: beside or below a label, as the same `text` each time, or merely at a spot."""

    how: Literal["beside", "below", "same", "spot"]
    spot: Spot
    label: str = ""
    text: str = ""
    # Values that stand between the label and this one.
    skipped: int = 0
    # Which of the label's different values it was, and how many there were.
    turn: int = 0
    turns: int = 1
    # For text: how many words it has, unless it fills the rest of its cell, and a code's pattern, such as A-9/9.
    words: int = 0
    form: str = ""


class Lesson(_Stored):
    field: str
    kind: Kind
    anchors: tuple[Anchor, ...] = ()
    # Where the engine found a value that the reviewer cleared.
    refused: tuple[Anchor, ...] = ()
    # The field's usual labels that stand by something else in this issuer's documents.
    misleading: tuple[str, ...] = ()
    # For a table, each column's heading.
    headings: dict[str, str] = {}
    date_order: DateOrder | None = None
    # Later documents on which a reviewer agreed with it, counted since one last did not.
    confirmed: int = 0
    # It has been wrong, or contradicts a value that had passed every check, so a reviewer must agree with it first.
    on_trial: bool = False
    uses_both_orders: bool = False

    @property
    def is_empty(self) -> bool:
        return not any((self.anchors, self.refused, self.headings, self.date_order, self.uses_both_orders))

    def trusts(self, anchor: Anchor) -> bool:
        """A bare spot, or a lesson on trial, only suggests until a reviewer has agreed with it."""
        return self.confirmed > 0 or (anchor.how != "spot" and not self.on_trial)

    @property
    def is_trusted(self) -> bool:
        anchors = (*self.anchors, *self.refused)
        return not anchors or any(map(self.trusts, anchors))

    def sentences(self) -> Iterator[Message]:
        """The lesson in words, for admins and as hints for Claude."""
        labelled = [anchor for anchor in self.anchors if anchor.how != "spot"]
        yield from map(_sentence, labelled or self.anchors)
        for label in dict.fromkeys([*self.misleading, *(anchor.label for anchor in self.refused)]):
            yield Message(N_("It is not the value by “%(label)s”."), {"label": label})
        for column, heading in self.headings.items():
            yield Message(N_("The column %(column)s is headed “%(heading)s”."), {"column": column, "heading": heading})
        if self.date_order:
            yield Message(DATE_ORDERS[self.date_order])
        if self.uses_both_orders:
            yield Message(N_("Dates give either the day or the month first."))


def _sentence(anchor: Anchor) -> Message:
    template = {
        "beside": N_("It stands after “%(label)s” on page %(page)s."),
        "below": N_("It stands below “%(label)s” on page %(page)s."),
        "same": N_("It reads “%(text)s”, on page %(page)s."),
        "spot": N_("It stands without a label on page %(page)s, about %(lines)s lines from the top."),
    }[anchor.how]
    lines = round(anchor.spot.from_top / anchor.spot.height)
    return Message(template, {"label": anchor.label, "text": anchor.text, "page": anchor.spot.page, "lines": lines})
