"""The ways to read a run of lines with amounts, since not each of them need be a row.

A line may be a discount, a part of the row above, the sum of a section, a payment, or a note such as "You saved 0.50".
Each variant leaves out one such kind. It is `sure` only where the page shows why those lines are no rows. One that
merely makes the sums hold is offered to a person, and never approved.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import median

from review.extraction.candidates.amounts.figures import amounts_in, figure_of, has_words, says
from review.extraction.candidates.amounts.item_lines import Item
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import CENT, ZERO, Line, Lines
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span, within
from review.extraction.text.languages import pattern

# In points.
INDENT = 4
# An amount this far to the left of the others is in no column with them, in heights of the text.
OFF_COLUMN = 3
COUNT_TIMES = re.compile(r"\s*\d[\d.,]*\s*(?:[a-z]{1,4}\.?\s*)?[x×*@]")


@dataclass(frozen=True)
class Items:
    """One reading of the table. Its features say how it departs from the plainest."""

    all: tuple[Item, ...] = ()
    features: Mapping[str, float] = field(default_factory=dict)
    sure: bool = True
    # Discounts and charges among the rows count as rows.
    with_adjustments: bool = False

    def described(self, **more: float) -> Items:
        added = {f"rows:{name}": float(amount) for name, amount in more.items() if amount}
        return replace(self, features={**self.features, **added}) if added else self

    @cached_property
    def rows(self) -> list[Item]:
        return [item for item in self.all if self.with_adjustments or not item.adjusts]

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(item.line.index for item in self.rows)

    @cached_property
    def summed(self) -> Lines:
        return Lines(Line(row.amount.value, *(figure.value for figure in row.product or ())) for row in self.rows)

    def is_stray(self) -> bool:
        """Most rows have no header, no quantity and no words."""
        return 2 * sum(bool(item.header) or item.is_full or item.has_words(4) for item in self.rows) < len(self.rows)


def variants_of(items: Sequence[Item], labels: Labels) -> Iterator[Items]:
    source = labels.source
    sure = not _ends_in_a_tax(items, source)
    if any(not item.adjusts for item in items):
        yield Items(tuple(items), sure=sure)
    if any(item.adjusts for item in items) and all(_may_be_a_row(item, source) for item in items):
        adjusting = [item for item in items if item.adjusts]
        is_loose = not any(found.rank.tight for item in adjusting for found in labels.on(item.line.index))
        kind = "discounts" if any(item.adjusts == roles.DISCOUNT for item in adjusting) else "charges"
        feature = f"with_loose_{kind}" if is_loose else f"with_{kind}"
        yield Items(tuple(items), sure=sure, with_adjustments=True).described(**{feature: 1})
    for name, leave_out in LEFT_OUT.items():
        kept, is_explained = leave_out(items, source)
        if len(kept) < len(items) and any(not item.adjusts for item in kept):
            feature = f"without_{name}" if is_explained else f"without_{name}_unexplained"
            yield Items(tuple(kept), sure=sure and is_explained).described(**{feature: 1})


def _may_be_a_row(item: Item, source: Source) -> bool:
    """A discount is a row only with its minus, or where the line goes on to print what is left."""
    return item.adjusts != roles.DISCOUNT or any(figure.value < 0 for figure in amounts_in(item.line, source))


def _ends_in_a_tax(items: Sequence[Item], source: Source) -> bool:
    """A last row that is a percentage of the others may be a tax under a label that the type lacks."""
    *others, last = items
    if last.is_full or last.adjusts or not others or last.amount.value <= 0:
        return False
    base = sum(item.amount.value for item in others)
    rates = (figure_of(number, source).value for number in within(source.numbers, last.line) if number.percent)
    return any(abs(base * rate / 100 - last.amount.value) <= CENT for rate in rates)


def without_price_lines(items: Sequence[Item], source: Source) -> list[Item]:
    """A till prints "2 x 3.80", or "Price: 3.80", on a line of its own beside the row for 7.60."""
    kept = []
    for index, item in enumerate(items):
        neighbours = [other for other in items[max(0, index - 1) : index + 2] if other is not item]
        if not any(_prices(item, row, source) for row in neighbours):
            kept.append(item)
    return kept or list(items)


def _prices(item: Item, row: Item, source: Source) -> bool:
    if item.product or abs(item.line.index - row.line.index) > 1 or not has_words(row.line, source):
        return False
    before = Span(item.line.start, item.amount.span.start)
    if says("unit_prices", before, source) and len(source[before].split()) <= 2:
        counted = row.line
    elif (count := COUNT_TIMES.match(source.folded, *before)) and not has_words(Span(count.end(), before.end), source):
        counted = item.line
    else:
        return False
    counts = [figure_of(number, source).value for number in within(source.numbers, counted)[:1]]
    return any(abs(times * item.amount.value - row.amount.value) <= CENT for times in counts)


Kept = tuple[list[Item], bool]


def _without_parts(items: Sequence[Item], source: Source) -> Kept:
    """The indented lines under a row, which are explained if they add up to it or say that they are included."""
    groups: list[list[Item]] = []
    for item in items:
        is_numbered = source[item.line.cells[0]].isdigit()
        is_indented = groups and item.line.line.box.x0 > groups[-1][0].line.line.box.x0 + INDENT and not is_numbered
        if groups and not item.adjusts and (is_indented or _says_included(item, source)):
            groups[-1].append(item)
        else:
            groups.append([item])
    is_explained = True
    for row, *parts in groups:
        adds_up = abs(sum((part.amount.value for part in parts), -row.amount.value)) <= CENT
        is_explained = is_explained and (adds_up or all(_says_included(part, source) for part in parts))
    return [group[0] for group in groups], is_explained


def _says_included(item: Item, source: Source) -> bool:
    return bool(pattern("tax_included").match(source.folded, item.line.start, item.line.end))


def _without_section_sums(items: Sequence[Item], source: Source) -> Kept:
    """Lines that add up the two or more rows since the last such line. One alone may be a coincidence."""
    kept, section = [], list[Item]()
    for item in items:
        if len(section) > 1 and not item.product and item.amount.value == sum(row.amount.value for row in section):
            section = []
        else:
            kept.append(item)
            section.append(item)
    return kept, len(items) - len(kept) > 1


def _without_payments(items: Sequence[Item], source: Source) -> Kept:
    """An account lists what was paid among what was charged. Payments are explained if they settle the charges."""
    kept = [item for item in items if not says("tendered", item.line, source)]
    if len(kept) == len(items) and not sum(item.amount.value for item in items):
        kept = [item for item in items if item.amount.value >= 0]
    charged = sum((item.amount.value for item in kept), ZERO)
    paid = sum((item.amount.value for item in items), -charged)
    return kept, abs(paid) == abs(charged)


def _without_savings(items: Sequence[Item], source: Source) -> Kept:
    """A till says under a row what its price would have been, or what it saved."""
    return [item for item in items if item.product or not says("savings", item.line, source)], True


def _without_notes(items: Sequence[Item], source: Source) -> Kept:
    """Amounts in the text to the left of the column of amounts, such as a regular price."""
    if len(items) < 2 or not all(item.line.page.has_image for item in items):
        return list(items), False
    boxes = [source.boxes(item.amount.span)[0] for item in items]
    edge = max(box.x1 for box in boxes) - OFF_COLUMN * median(box.bottom - box.top for box in boxes)
    kept, is_explained = [], True
    for item, box in zip(items, boxes, strict=True):
        if box.x1 >= edge or item.product:
            kept.append(item)
        elif source.cell_at(item.amount.span.start).start != item.line.start:
            is_explained = False  # It has a cell of its own, as a row's amount does.
    return kept, is_explained


def _without_bare_amounts(items: Sequence[Item], source: Source) -> Kept:
    """Where most rows have a quantity, those without may be anything."""
    full = [item for item in items if item.is_full or item.adjusts]
    return (full if 2 * len(full) >= len(items) else list(items)), False


def _without_names(items: Sequence[Item], source: Source) -> Kept:
    """A name that ends in a figure, such as "Menu 9.90", over the wordless line with its quantity and amount."""
    kept = []
    for item, below in zip(items, [*items[1:], None], strict=True):
        is_name = len(item.line.cells) == 1 and not item.is_full
        has_figures_below = below and below.line.index == item.line.index + 1 and len(below.line.cells) > 2
        if not (is_name and below and has_figures_below and not below.has_words(4)):
            kept.append(item)
    return kept, True


LEFT_OUT = {
    "parts": _without_parts,
    "section_sums": _without_section_sums,
    "payments": _without_payments,
    "notes": _without_notes,
    "savings": _without_savings,
    "names": _without_names,
    "bare_amounts": _without_bare_amounts,
}
