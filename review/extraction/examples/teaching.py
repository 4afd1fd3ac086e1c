"""Revises a field so that it reads what is marked in the examples: by labels where they do, and else by cues."""

from collections.abc import Sequence
from datetime import date
from typing import NamedTuple, cast

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import MAX_CUES, DocType, Field
from review.extraction.examples import inducing, proposing
from review.extraction.examples.marks import Example, first_reading
from review.extraction.page.labels import cues
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import within
from review.extraction.text.folding import tokens
from review.extraction.text.printed.dates import DateOrder


class Taught(NamedTuple):
    doc_type: DocType
    # By the example's index, the label that its mark has added to the field.
    labels: dict[int, str]


def taught(doc_type: DocType, name: str, examples: Sequence[Example], withdrawn: Sequence[str] = ()) -> Taught:
    """`withdrawn` are the labels that earlier marks added. They come back if the marks still bear them out."""
    field = doc_type.by_name[name]
    doc_type = _with_date_order(doc_type, field, examples)
    examples = [example._replace(source=example.source.assuming(doc_type.date_order)) for example in examples]
    if any((mark := example.mark_of(field)) and mark.value is None for example in examples):
        field = field.model_copy(update={"required": False})
    if field.columns or field.takes_many or field.worked_out:
        return Taught(_with(doc_type, field), {})

    # Cues that lead nowhere here were learned from other documents, and the examples cannot judge them.
    foreign = [cue for cue in field.cues if not any(any(cues.follow(cue, field, e.source)) for e in examples)]
    labels = tuple(label for label in field.labels if label not in withdrawn)
    field, added = _labelled(doc_type, field.model_copy(update={"labels": labels, "cues": ()}), examples)
    by_labels = _with(doc_type, field)
    unsettled = [index for index, example in enumerate(examples) if _is_unsettled(by_labels, field, example)]
    own = inducing.cues_for(field.in_role().model_copy(update={"name": name}), examples, unsettled)
    return Taught(_with(doc_type, field.model_copy(update={"cues": (*own, *foreign)[:MAX_CUES]})), added)


def _with(doc_type: DocType, field: Field) -> DocType:
    return doc_type.revised(fields=[field if other.name == field.name else other for other in doc_type.fields])


def _with_date_order(doc_type: DocType, field: Field, examples: Sequence[Example]) -> DocType:
    """Where a document leaves the order open, the marked date shows it."""
    if field.kind is not Kind.DATE or doc_type.date_order:
        return doc_type
    orders = set()
    for example in examples:
        mark = example.mark_of(field)
        if not mark or not mark.spans or example.source.conventions.date_order:
            continue
        for printed in within(example.source.dates, mark.spans[0]):
            fitting = {order for order, day in printed.by_order.items() if day == date.fromisoformat(mark.value)}
            orders |= fitting if len(printed.readings(None)) > 1 else set()
    return doc_type.revised(date_order=cast(DateOrder, orders.pop())) if len(orders) == 1 else doc_type


def _labelled(doc_type: DocType, field: Field, examples: Sequence[Example]) -> tuple[Field, dict[int, str]]:
    """Each mark adds the first of its captions that leads to it, and to no wrong value in any example."""
    added = {}
    taken = {tokens(label) for other in doc_type.fields if other.name != field.name for label in other.labels}
    # Two signatures side by side look like a label and its value.
    taken |= {tokens(str(mark.value)) for example in examples for mark in example.marks.values()}
    for index, example in enumerate(examples):
        mark = example.mark_of(field)
        if not mark or not mark.spans or _verdicts(doc_type, field, [example]) == [{True}]:
            continue
        for caption in proposing.captions_of(field, mark.spans, example.source):
            if tokens(caption) in taken:
                continue
            trial = field.model_copy(update={"labels": (*field.labels, caption)})
            before, after = (_verdicts(doc_type, each, examples) for each in (field, trial))
            misleads = any(False in now - then for then, now in zip(before, after, strict=True))
            if True in after[index] and not misleads:
                field, added[index] = trial, caption
                break
    return field, added


def _verdicts(doc_type: DocType, field: Field, examples: Sequence[Example]) -> list[set[bool]]:
    """For each example, whether the values by the field's clear labels are the marked one."""
    revised = _with(doc_type, field).in_roles
    verdicts = []
    for example in examples:
        mark, source = example.mark_of(field), example.source
        found = Labels.of(source, revised).by_field[field.acts_as] if mark else []
        clear = [each.value.readings for each in found if each.rank is Rank.STRONG_TIGHT]
        verdicts.append({inducing.is_marked(field, mark, readings, source) for readings in clear} if mark else set())
    return verdicts


def _is_unsettled(doc_type: DocType, field: Field, example: Example) -> bool:
    """Whether the engine misses the marked value, doubts it, or finds it only by a vague label."""
    mark = example.mark_of(field)
    if not mark or mark.value is None:
        return False
    result = first_reading(example.source, doc_type)
    entry = result.entries[field.name]
    if not mark.agrees_with(field, entry.value) or not result.grounds.get(field.name):
        return True
    return any(error.field == field.name and not error.rule for error in result.errors)
