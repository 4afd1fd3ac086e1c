"""The values under a label that fills its cell. `labels` are all those on the pages."""

import re
from collections.abc import Sequence

from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.page.labels.stretches import (
    fills_its_cell,
    leading_values,
    other_words,
    run_of,
    takes_text,
    text_in,
    values_in,
)
from review.extraction.page.labels.values import Found, Label
from review.extraction.page.printed_values import Printed
from review.extraction.page.source import COLUMN_REACH, Source, Span, within

MOST_STACKED_DATES = 2
# How far under its label a figure may stand, in heights of the text.
FIGURE_REACH = 4.5
# In characters: a label that ends this near before a cell stands at its side.
SIDE_GAP = 4
WORD_FOLLOWS = re.compile(r",? [^\W\d]{3}")


def values_below(label: Span, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    cell = source.cell_at(label.start)
    if not fills_its_cell(label, cell, source) or within(source.numbers, cell):
        return None
    under = source.cell_below(cell, COLUMN_REACH if owner.kind in TEXTUAL else FIGURE_REACH)
    if not under:
        return None
    if takes_text(owner):
        return _text(under, owner, source, labels)
    return _figures(cell, under, owner, source, labels)


def _text(under: Span, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    text = text_in(under, owner, source, labels)
    if not text:
        return None
    # Under the title "Invoice", the 12 of "12 Pier Street" is no number. The 12 of "12 vom 03.04.2026" is one.
    starts_a_phrase = owner.shape is Shape.IDENTIFIER and WORD_FOLLOWS.match(source.text[text.span.end : under.end])
    if starts_a_phrase and not within(source.dates, under):
        return None
    return Found([text], is_below=True)


def _figures(heading: Span, under: Span, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    values = leading_values(under, owner, source)
    if not values or _has_label_at_its_side(under, owner, source, labels):
        return None
    if owner.kind is Kind.DATE and owner.required:
        dates = _column_from(under, owner, source, labels)
        if len(dates) > MOST_STACKED_DATES:
            return None  # It heads the dates of a list's rows.
    if owner.kind is Kind.MONEY:
        amounts = _column_from(under, owner, source, labels)
        if len(amounts) > 1:
            return _last_of_a_stack(heading, under, amounts, source)
    return Found(run_of(values, source), is_below=True)


def _last_of_a_stack(heading: Span, under: Span, amounts: list[Printed], source: Source) -> Found | None:
    """A label over several amounts heads a column or, where text boxes were saved in turn, ends a stack of labels."""
    is_stack = len(source.line_at(heading.start).cells) == len(source.line_at(under.start).cells) == 1
    return Found([amounts[-1]], is_tight=False, is_below=True) if is_stack else None


def _has_label_at_its_side(cell: Span, owner: Field, source: Source, labels: Sequence[Label]) -> bool:
    """With "Total" over "Tax  21,00", the amount belongs to "Tax". A date does not belong to a title at its side."""
    if owner.kind is Kind.RATE:
        return False
    cells = source.line_at(cell.start).cells
    left = cells[max(0, cells.index(cell) - 1)]
    return any(_may_take(label, owner.kind) for label in _ending_before(cell, left.start, labels))


def _ending_before(cell: Span, start: int, labels: Sequence[Label]) -> list[Label]:
    """The labels from the offset `start` on that end right before the cell."""
    return [label for label in within(labels, Span(start, cell.start)) if label.end >= cell.start - SIDE_GAP]


def _may_take(label: Label, kind: Kind) -> bool:
    owners = label.meaning.fields
    return kind is not Kind.DATE or not owners or any(owner.kind is kind for owner, _ in owners)


def _column_from(cell: Span, owner: Field, source: Source, labels: Sequence[Label]) -> list[Printed]:
    """The values that stand alone in this cell and in those right under it, down to one with a label at its side."""
    column: list[Printed] = []
    under: Span | None = cell
    while under and not other_words(source.folded[under.start : under.end]):
        values = values_in(under, owner, source)
        if len(values) != 1:
            break
        if column and _ending_before(under, source.line_at(under.start).start, labels):
            break
        column += values
        under = source.cell_below(under)
    return column
