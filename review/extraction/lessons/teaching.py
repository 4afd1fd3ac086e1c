"""What a document that a person has approved adds to a lesson, or takes from it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, NamedTuple

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.lessons.anchors import anchors_at, follow, places_of, same
from review.extraction.lessons.columns import headings_of
from review.extraction.lessons.issuers import issuer_of, recognised
from review.extraction.lessons.model import Anchor, Issuer, Lesson
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span
from review.extraction.results import Place, Result
from review.extraction.text.folding import tokens
from review.extraction.text.printed.dates import PrintedDate

MAX_ANCHORS = 6
MAX_PLACES_TAUGHT = 4


@dataclass(frozen=True)
class Review:
    """`entered` has the fields that the person entered or confirmed, each with the place they pointed at, if any."""

    source: Source
    doc_type: DocType
    engine_result: Result
    approved: Mapping[str, Any]
    entered: Mapping[str, Place | None]

    def concerning(self, known: Iterable[Issuer]) -> Iterator[tuple[Issuer, "Review"]]:
        """The issuers whose lessons this review revises, each with the review as it applies to them.

        The document's own issuer learns from it. If it had been taken for another's, those lessons are only tested.
        """
        issuer = issuer_of(self.source, self.doc_type, self.approved)
        if issuer:
            yield issuer, self
        assumed = recognised(known, self.source)
        if assumed and (issuer is None or issuer.mark != assumed.mark):
            yield assumed, replace(self, entered={})

    def revise(self, field: Field, known: Lesson | None, *, is_new_document: bool = True) -> Lesson | None:
        """The field's lesson after this review. None if there is nothing to know."""
        lesson = known if known and known.kind is field.kind else Lesson(field=field.name, kind=field.kind)
        if field.columns:
            lesson = self._with_headings(field, lesson)
        elif field.kind is not Kind.TEXT_LIST:
            lesson = self._with_date_order(field, lesson)
            source = self.source.assuming(lesson.date_order or self.doc_type.date_order)
            lesson, holds = _tested(field, lesson, self.approved[field.name], source, is_new_document)
            if self._teaches(field) and not holds:
                lesson = self._extended(field, lesson, source)
        return None if lesson.is_empty else lesson

    def _teaches(self, field: Field) -> bool:
        """Whether the person corrected the value, or confirmed one that the checks doubted."""
        changed = self.engine_result.values[field.name] != self.approved[field.name]
        return field.name in self.entered and (changed or self._was_doubted(field))

    def _was_doubted(self, field: Field) -> bool:
        return any(error.field == field.name for error in self.engine_result.errors)

    def _with_headings(self, table: Field, lesson: Lesson) -> Lesson:
        if not self._teaches(table):
            return lesson
        printed = headings_of(table, self.approved[table.name] or (), self.source)
        if not printed:
            return lesson
        unknown = {}
        for column in table.columns:
            heading = printed.get(column.name)
            if heading and tokens(heading) not in column.ranked_labels():
                unknown[column.name] = heading
        return lesson.model_copy(update={"headings": unknown})

    def _with_date_order(self, field: Field, lesson: Lesson) -> Lesson:
        """Where the document leaves the order of day and month open, the approved date shows it."""
        value = self.approved[field.name]
        if field.kind is not Kind.DATE or not value or self.source.conventions.date_order:
            return lesson
        if not (self._teaches(field) or lesson.date_order):
            return lesson
        orders = orders_giving(value, self.source.dates)
        if len(orders) != 1:
            return lesson
        order = orders.pop()
        if lesson.date_order not in {None, order} or lesson.uses_both_orders:
            return lesson.model_copy(update={"date_order": None, "uses_both_orders": True})
        return lesson.model_copy(update={"date_order": order})

    def _extended(self, field: Field, lesson: Lesson, source: Source) -> Lesson:
        """The lesson with anchors for the approved value or, if the person cleared it, against the engine's."""
        learned: dict[str, object] = {}
        if self.approved[field.name] is None:
            if refused := self._refused_anchors(field, source):
                learned["refused"] = (*refused, *lesson.refused)[:MAX_ANCHORS]
        elif anchors := self._anchors(field, source):
            learned["anchors"] = (*anchors, *lesson.anchors)[:MAX_ANCHORS]
            learned["misleading"] = self._misleading(field, anchors, source)
        if not learned:
            return lesson
        had_passed = self.engine_result.values[field.name] is not None and not self._was_doubted(field)
        return lesson.model_copy(update={**learned, "confirmed": 0, "on_trial": lesson.on_trial or had_passed})

    def _refused_anchors(self, field: Field, source: Source) -> list[Anchor]:
        """The labelled anchors of the places where the engine found its value."""
        refused = []
        for place in self.engine_result.entries[field.name].places:
            anchors = anchors_at(field, Span(*place.span), place.value, source)
            refused += [anchor for anchor in anchors if anchor.label]
        return refused

    def _anchors(self, field: Field, source: Source) -> list[Anchor]:
        """The different anchors of the approved value. A bare spot counts only if there is nothing better."""
        distinct = {}
        for span in self._places(field, source):
            for anchor in anchors_at(field, span, self.approved[field.name], source):
                if not self._is_borrowed(field, anchor):
                    distinct[anchor.how, anchor.label, anchor.skipped] = anchor
        anchors = list(distinct.values())
        return [anchor for anchor in anchors if anchor.how != "spot"] or anchors

    def _places(self, field: Field, source: Source) -> list[Span]:
        """The place that the person pointed at. Without one all count, and the next document shows if they agree."""
        spans = places_of(field, self.approved[field.name], source)
        if pointed := self.entered[field.name]:
            there = [span for span in spans if span.overlaps(Span(*pointed.span))]
            if there:
                return there
        return spans[:MAX_PLACES_TAUGHT]

    def _is_borrowed(self, field: Field, anchor: Anchor) -> bool:
        """Whether the anchor's label belongs to another field with the same value.

        A due date that happens to equal the issue date does not make "Issue date" its label.
        """
        label = tokens(anchor.label)
        if label in field.ranked_labels():
            return False
        for other in self.doc_type.answered_fields:
            # Some issuers print no number but the order's, and a person may say that it is the document's own.
            if other.name in {field.name, roles.PURCHASE_ORDER}:
                continue
            if self.approved[other.name] == self.approved[field.name] and label in other.ranked_labels():
                return True
        return False

    def _misleading(self, field: Field, anchors: list[Anchor], source: Source) -> tuple[str, ...]:
        """The field's labels that stand by the value which the engine gave and the person replaced."""
        replaced = self.engine_result.values[field.name]
        if same(field, replaced, self.approved[field.name]):
            return ()
        taught = {tokens(anchor.label) for anchor in anchors}
        labels = []
        for found in Labels.of(source, self.doc_type).by_field[field.name]:
            label = source[found.label]
            was_given = any(same(field, reading, replaced) for reading in found.value.readings)
            if was_given and tokens(label) not in taught:
                labels.append(label)
        return tuple(dict.fromkeys(labels))


def orders_giving(value: str, dates: Iterable[PrintedDate]) -> set[str]:
    """The orders in which an ambiguous one of the dates reads as this value: "dmy" for 2026-04-03 and 03/04/26."""
    day = date.fromisoformat(value)
    orders: set[str] = set()
    for printed in dates:
        if len(printed.readings(None)) > 1:
            orders.update(order for order, reading in printed.by_order.items() if reading == day)
    return orders


def _tested(field: Field, lesson: Lesson, value: Any, source: Source, is_new_document: bool) -> tuple[Lesson, bool]:
    """The lesson without what this document proves wrong, and whether what is left gives the approved value."""
    anchors = _follow_all(field, lesson.anchors, value, source)
    refusals = _follow_all(field, lesson.refused, value, source)
    update: dict[str, Any] = {
        "anchors": tuple(anchor for anchor in lesson.anchors if anchor not in anchors.to_another),
        # A refusal is wrong if it refuses the approved value.
        "refused": tuple(anchor for anchor in lesson.refused if anchor not in refusals.to_the_value),
    }
    refuses_rightly = value is None and bool(refusals.to_another)
    if anchors.to_the_value or refuses_rightly:
        if is_new_document:
            update["confirmed"] = lesson.confirmed + 1
    elif anchors.to_another:
        update |= {"confirmed": 0, "on_trial": True, "misleading": ()}
    return lesson.model_copy(update=update), anchors.is_clear or refuses_rightly


class _Followed(NamedTuple):
    """Some anchors, by where they lead in one document. Those that lead nowhere are left out."""

    to_the_value: list[Anchor]
    to_another: list[Anchor]
    # One of them gives a clear sighting of the value.
    is_clear: bool


def _follow_all(field: Field, anchors: Iterable[Anchor], value: Any, source: Source) -> _Followed:
    to_the_value, to_another, is_clear = [], [], False
    for anchor in anchors:
        sighting = follow(field, anchor, source)
        if sighting is None:
            continue
        if same(field, sighting.value, value):
            to_the_value.append(anchor)
            is_clear = is_clear or sighting.clear
        else:
            to_another.append(anchor)
    return _Followed(to_the_value, to_another, is_clear)
