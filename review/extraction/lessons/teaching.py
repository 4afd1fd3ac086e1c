"""What a document that a person has approved adds to a lesson, or takes from it."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import date
from typing import Any, cast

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
from review.extraction.text.printed.dates import DateOrder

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
        """The issuer that learns from it. If it had been taken for another's, those lessons are tested by it too."""
        issuer = issuer_of(self.source, self.doc_type, self.approved)
        if issuer:
            yield issuer, self
        if (assumed := recognised(known, self.source)) and not (issuer and issuer.mark == assumed.mark):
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
        """A value was corrected, or one that the checks doubted was confirmed."""
        changed = self.engine_result.values[field.name] != self.approved[field.name]
        return field.name in self.entered and (changed or self._was_doubted(field))

    def _was_doubted(self, field: Field) -> bool:
        return any(error.field == field.name for error in self.engine_result.errors)

    def _with_headings(self, table: Field, lesson: Lesson) -> Lesson:
        if not self._teaches(table):
            return lesson
        found = headings_of(table, self.approved[table.name] or (), self.source)
        columns = [column for column in table.columns if column.name in found]
        new = {c.name: found[c.name] for c in columns if tokens(found[c.name]) not in c.ranked_labels()}
        return lesson.model_copy(update={"headings": new}) if found else lesson

    def _with_date_order(self, field: Field, lesson: Lesson) -> Lesson:
        """Where the document leaves the order open, the approved date shows it."""
        value = self.approved[field.name]
        if field.kind is not Kind.DATE or not value or self.source.conventions.date_order:
            return lesson
        day = date.fromisoformat(value)
        open_dates = (printed.by_order for printed in self.source.dates if len(printed.readings(None)) > 1)
        orders = {order for by_order in open_dates for order, read in by_order.items() if read == day}
        if len(orders) != 1 or not (self._teaches(field) or lesson.date_order):
            return lesson
        order = cast(DateOrder, orders.pop())
        if lesson.date_order not in {None, order} or lesson.uses_both_orders:
            return lesson.model_copy(update={"date_order": None, "uses_both_orders": True})
        return lesson.model_copy(update={"date_order": order})

    def _extended(self, field: Field, lesson: Lesson, source: Source) -> Lesson:
        value = self.approved[field.name]
        had_passed = self.engine_result.values[field.name] is not None and not self._was_doubted(field)
        fresh = {"confirmed": 0, "on_trial": lesson.on_trial or had_passed}
        if value is None:
            places = self.engine_result.entries[field.name].places
            anchors = (a for place in places for a in anchors_at(field, Span(*place.span), place.value, source))
            refused = [anchor for anchor in anchors if anchor.label]
            update = fresh | {"refused": (*refused, *lesson.refused)[:MAX_ANCHORS]}
            return lesson.model_copy(update=update) if refused else lesson
        found = (a for span in self._places(field, source) for a in anchors_at(field, span, value, source))
        own = {(a.how, a.label, a.skipped): a for a in found if not self._is_borrowed(field, a)}.values()
        anchors_taught = [anchor for anchor in own if anchor.how != "spot"] or list(own)
        if not anchors_taught:
            return lesson
        misleading = tuple(dict.fromkeys(self._misleading(field, anchors_taught, source)))
        merged = (*anchors_taught, *lesson.anchors)[:MAX_ANCHORS]
        return lesson.model_copy(update=fresh | {"anchors": merged, "misleading": misleading})

    def _places(self, field: Field, source: Source) -> list[Span]:
        """Without a pointer every place counts, and the next document shows whether they agree."""
        spans = places_of(field, self.approved[field.name], source)
        pointed = self.entered[field.name]
        return [span for span in spans if pointed and span.overlaps(Span(*pointed.span))] or spans[:MAX_PLACES_TAUGHT]

    def _is_borrowed(self, field: Field, anchor: Anchor) -> bool:
        """A due date that happens to equal the issue date does not make "Issue date" its label."""
        label, value = tokens(anchor.label), self.approved[field.name]
        twins = (f for f in self.doc_type.answered_fields if f.name != field.name and self.approved[f.name] == value)
        # Some issuers print no number but the order's, and a person may say that it is the document's own.
        twins = (twin for twin in twins if twin.name != roles.PURCHASE_ORDER)
        return label not in field.ranked_labels() and any(label in twin.ranked_labels() for twin in twins)

    def _misleading(self, field: Field, anchors: list[Anchor], source: Source) -> Iterator[str]:
        """Only a label whose value the engine gave and the person replaced."""
        taught = {tokens(anchor.label) for anchor in anchors}
        replaced = self.engine_result.values[field.name]
        for found in Labels.of(source, self.doc_type).by_field[field.name]:
            was_given = any(same(field, reading, replaced) for reading in found.value.readings)
            if was_given and not same(field, replaced, self.approved[field.name]):
                yield from {source[found.label]} if tokens(source[found.label]) not in taught else ()


def _tested(field: Field, lesson: Lesson, value: Any, source: Source, counts: bool) -> tuple[Lesson, bool]:
    """Drops what this document proves wrong, and says whether what is left gives its value."""
    sighted = [(anchor, follow(field, anchor, source)) for anchor in lesson.anchors]
    right = [anchor for anchor, found in sighted if found and same(field, found.value, value)]
    wrong = [anchor for anchor, found in sighted if found and anchor not in right]
    refusals = [(anchor, follow(field, anchor, source)) for anchor in lesson.refused]
    update: dict[str, Any] = {
        "anchors": tuple(anchor for anchor in lesson.anchors if anchor not in wrong),
        "refused": tuple(anchor for anchor, found in refusals if not (found and same(field, found.value, value))),
    }
    stays_out = value is None and any(found for _, found in refusals)
    if right or stays_out:
        update["confirmed"] = lesson.confirmed + counts
    elif wrong:
        update |= {"confirmed": 0, "on_trial": True, "misleading": ()}
    is_clear = any(found and found.clear and anchor in right for anchor, found in sighted)
    return lesson.model_copy(update=update), is_clear or stays_out
