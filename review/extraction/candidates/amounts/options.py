"""The values that each amount under the lines could have, each with named features.

An amount that is plainly printed is never left out: "absent" is an option only where the page leaves room for it.
So no weights can make the search overlook a figure in order to get a wrong total to add up.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import combinations
from typing import NamedTuple

from review.extraction.candidates.amounts.figures import (
    Figure,
    amounts_in,
    fields_near,
    figure_of,
    follows_tax_on,
    has_words,
    says,
)
from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.candidates.amounts.outside import outside
from review.extraction.candidates.amounts.tax_lines import Breakdown
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import SMALLEST_COIN, ZERO
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import within
from review.extraction.text.folding import bare

# Of figures without a label, only so many of the largest are tried as the total.
MAX_UNLABELLED = 3
MAX_PARTS_WITHOUT_WORDS = 4
DEDUCTIONS = (roles.DISCOUNT, roles.WITHHOLDING)


class Option(NamedTuple):
    """Without figures the field is absent. Several figures are its parts."""

    figures: tuple[Figure, ...]
    value: Decimal | None
    features: Mapping[str, float]
    breakdown: Breakdown | None = None


def option(field: str, figures: Iterable[Figure], *marks: str, **amounts: float) -> Option:
    """`marks` are features that it has, and `amounts` those that it has to a degree."""
    parts = tuple(figures)
    named = dict.fromkeys(marks, 1.0) | {name: float(amount) for name, amount in amounts.items() if amount}
    value = sum((figure.value for figure in parts), ZERO) if parts else None
    return Option(parts, value, {f"{field}:{name}": amount for name, amount in named.items()})


ABSENT = Option((), None, {})


def _rank_of(figures: Sequence[Figure]) -> str:
    return min(figure.rank for figure in figures).name.lower()


class Options:
    """For one reading of the rows."""

    def __init__(self, labels: Labels, items: Items) -> None:
        self.labels, self.source, self.items = labels, labels.source, items
        self.page = outside(labels, items.lines)

    def _hinted(self, field: str) -> list[Figure]:
        """The figures without a clear label that the words around them give to this field."""
        own = {figure.span for figure in self.page.under(field)}
        under_rows = (f for f in self.page.loose if f.line >= self.page.last_row and not self.page.is_rate(f))
        return [f for f in under_rows if f.span not in own and field in fields_near(self.labels, f.span)]

    def _printings(self, value: Decimal) -> float:
        """How often the page prints the value again, on a logarithmic scale."""
        return math.log(max(1, len({figure.line for figure in self.page.by_value.get(value, ())})))

    # The total

    def totals(self) -> list[Option]:
        page = self.page
        labelled, hinted = page.under(roles.TOTAL), self._hinted(roles.TOTAL)
        options = [self._total(figure, _rank_of([figure])) for figure in labelled]
        options += (self._total(figure, "hinted") for figure in hinted)
        known = {figure.span for figure in (*labelled, *hinted)}
        others = [figure for figure in page.loose if figure.span not in known and figure.value]
        others = [figure for figure in others if page.owners(figure) <= roles.MAY_LABEL[roles.TOTAL]]
        worked_out = self._worked_out_totals()
        chosen = [figure for figure in others if figure.value in worked_out]
        if not any(figure.rank.tight and figure.value for figure in labelled):
            chosen += sorted(others, key=lambda figure: -abs(figure.value))[:MAX_UNLABELLED]
            chosen += (figure for figure in others if figure.value in (*page.payments, self.items.summed.total))
        has_label = "beside_labelled" if any(figure.value for figure in labelled) else "alone"
        return options + [self._total(figure, "unlabelled", has_label) for figure in dict.fromkeys(chosen)]

    def _worked_out_totals(self) -> set[Decimal]:
        """What a labelled total comes to with a rounding or with the tax, and what a breakdown adds up to."""
        page = self.page
        steps = {sign * figure.value for figure in page.under(roles.ROUNDING) for sign in (1, -1)}
        steps |= {figure.value for figure in page.labelled_taxes[-MAX_UNLABELLED:]}
        values = {figure.value + step for figure in page.under(roles.TOTAL)[-MAX_UNLABELLED:] for step in steps if step}
        return values | self._gross_amounts

    @cached_property
    def _gross_amounts(self) -> set[Decimal]:
        amounts = set()
        for breakdown in self.page.breakdowns:
            if breakdown.bases:
                taxed = breakdown.total + sum(base.value for base in breakdown.bases)
                amounts |= {taxed, taxed + sum(base.value for base in breakdown.exempt)}
        return amounts

    def _total(self, figure: Figure, *marks: str) -> Option:
        page, value = self.page, figure.value
        labelled = page.under(roles.TOTAL)
        values = {other.value for other in labelled}
        steps = {sign * other.value for other in page.under(roles.ROUNDING) if other.value for sign in (1, -1)}
        line = self.source.lines[figure.line]
        return option(
            roles.TOTAL,
            [figure],
            *marks,
            zero=not value,
            paid=value in page.payments,
            rounded=not value % SMALLEST_COIN and any(value - step in values for step in steps),
            smaller_than_another=any(abs(value) < abs(other) for other in values),
            largest_on_page=abs(value) >= self._largest,
            is_a_tax=any(value == each.tax.value for each in page.taxes),
            is_a_base=any(each.base and value == each.base.value for each in page.taxes),
            is_base_and_tax=value in self._gross_amounts,
            printed_again=self._printings(value),
            on_payment_line=page.is_payment(figure),
            on_change_line=says("change", line, self.source),
            over_the_rows=figure.line < page.last_row,
            by_another_label=bool(page.owners(figure) - {roles.TOTAL, roles.AMOUNT_DUE}),
            amount_due=roles.AMOUNT_DUE in page.owners(figure),
            without_cents=not any(n.has_cents or n.currency for n in within(self.source.numbers, figure.span)),
            after_a_percent=any(n.percent and n.start < figure.span.start for n in within(self.source.numbers, line)),
            hard_to_read=self.source.is_doubtful(figure.span),
        )

    @cached_property
    def _largest(self) -> Decimal:
        return max((abs(figure.value) for figure in self.page.figures), default=ZERO)

    # The subtotal

    def subtotals(self) -> list[Option]:
        labelled = self.page.under(roles.SUBTOTAL)
        options = [self._subtotal(figure, _rank_of([figure])) for figure in labelled]
        options += (self._subtotal(figure, "hinted") for figure in self._hinted(roles.SUBTOTAL))
        if not any(self._is_plainly_the_subtotal(figure) for figure in labelled):
            options.append(option(roles.SUBTOTAL, [], "absent"))
        return options

    def _subtotal(self, figure: Figure, *marks: str) -> Option:
        return option(
            roles.SUBTOTAL,
            [figure],
            *marks,
            zero=not figure.value,
            is_a_base=any(each.base and figure.value == each.base.value for each in self.page.taxes),
            over_the_rows=figure.line < self.page.last_row,
        )

    def _is_plainly_the_subtotal(self, figure: Figure) -> bool:
        is_beside = figure.label and self.source.line_at(figure.label.start).index == figure.line
        return figure.rank is Rank.STRONG_TIGHT or (figure.rank.tight and bool(is_beside))

    def bases_for(self, wanted: Decimal, total: Option, tax: Option) -> Iterator[Option]:
        """The subtotals that only this total and this tax suggest. `wanted` is what the two leave."""
        used = {figure.span for figure in (*total.figures, *tax.figures)}
        breakdown = tax.breakdown
        bases = breakdown.bases if breakdown else ()
        for figure in self.page.by_value.get(wanted, ()) if tax.value or tax.figures else ():
            owners = self.page.owners(figure)
            if figure.span not in used and owners <= roles.MAY_LABEL[roles.SUBTOTAL]:
                is_a_base = any(base.value == wanted for base in bases)
                yield option(roles.SUBTOTAL, [figure], "is_what_is_left", is_a_base=is_a_base, no_tax=not tax.value)
        if breakdown and bases:
            if len(bases) == 1:
                yield option(roles.SUBTOTAL, bases, "one_base")
            else:
                yield option(roles.SUBTOTAL, bases, "sum_of_bases")
            if breakdown.exempt:
                yield option(roles.SUBTOTAL, (*bases, *breakdown.exempt), "sum_of_bases", "with_exempt")

    # The tax

    def taxes(self) -> list[Option]:
        page = self.page
        labelled = page.labelled_taxes
        groups: list[tuple[tuple[Figure, ...], str]] = [((figure,), _rank_of([figure])) for figure in labelled]
        groups += (((figure,), "hinted") for figure in self._hinted(roles.TAX) if self._may_be_a_tax(figure))
        groups += ((group, f"parts_{_rank_of(group)}") for group in self._groups([f for f in labelled if f.value]))
        groups += ((tuple(each.tax for each in found.taxes), "breakdown") for found in page.breakdowns)
        options = [self._tax(figures, mark) for figures, mark in groups]
        return options if page.plain_taxes else [*options, option(roles.TAX, [], "absent")]

    def _may_be_a_tax(self, figure: Figure) -> bool:
        others = (other for each in self.page.taxes for other in (each.base, each.gross, each.percent) if other)
        return all(other.span != figure.span for other in others) and not follows_tax_on(figure, self.source)

    def _tax(self, figures: tuple[Figure, ...], mark: str) -> Option:
        value = sum(figure.value for figure in figures)
        breakdown = next((found for found in self.page.breakdowns if found.total == value), None)
        taxes = breakdown.taxes if breakdown else ()
        described = option(
            roles.TAX,
            figures,
            mark,
            zero=not value,
            zero_beside_another=not value and any(figure.value for figure in self.page.plain_taxes),
            fits_its_rates=bool(taxes) and all(each.is_confirmed for each in taxes),
            has_no_rate=bool(taxes) and not any(each.percent for each in taxes),
            is_the_whole_breakdown=bool(breakdown) and breakdown is self.page.breakdowns[0],
            is_a_printed_sum=len(figures) == 1 and len(taxes) > 1,
            over_the_rows=figures[0].line < self.page.last_row,
        )
        return described._replace(breakdown=breakdown)

    def _groups(self, figures: Sequence[Figure]) -> Iterator[tuple[Figure, ...]]:
        """An amount in parts: all of them, the clearly labelled ones, or those under the same words."""
        tight = [figure for figure in figures if figure.rank.tight]
        by_words: dict[str, list[Figure]] = {}
        for figure in figures:
            by_words.setdefault(bare(self.source[figure.label or figure.span]), []).append(figure)
        distinct = list({figure.value: figure for figure in tight}.values())
        for group in (tight, distinct, figures, *by_words.values()):
            if len(group) > 1:
                yield tuple(group)

    # Discounts, charges, disbursements, withholding and rounding. They share their features' weights.

    def adjustments(self, field: str) -> list[Option]:
        in_table = {item.line.index for item in self.items.all}
        labelled = [figure for figure in self.page.under(field) if figure.line not in in_table]
        hinted = [figure for figure in self._hinted(field) if figure.value and figure.line not in in_table]
        inline = (
            [] if self.items.with_adjustments else [item.amount for item in self.items.all if item.adjusts == field]
        )
        if field in DEDUCTIONS:
            labelled, hinted, inline = ([figure.unsigned for figure in part] for part in (labelled, hinted, inline))
        charged, inline = ([figure for figure in part if figure.value] for part in (labelled, inline))
        name = "adjustment"
        options = [option(name, [figure], _rank_of([figure])) for figure in charged]
        options += (option(name, [figure], "hinted") for figure in hinted)
        options += (option(name, group, "parts", _rank_of(group)) for group in self._groups(charged))
        options += (option(name, [f], "zero", zero_beside_another=bool(charged)) for f in labelled if not f.value)
        for figure in charged[-MAX_UNLABELLED:]:
            if more := self._wordless_under(figure):
                options.append(option(name, [figure, *more], "parts", "wordless"))
        if inline:
            options.append(option(name, inline, "among_rows"))
            options += (option(name, [*inline, figure], "among_rows", "and_under_them") for figure in charged)
        if self._may_be_absent(field, inline):
            options.append(option(name, [], "absent", absent_but_printed=bool(charged or inline)))
        return options

    def _wordless_under(self, figure: Figure) -> list[Figure]:
        """A label may be printed only once for a column of amounts."""
        more = []
        for line in self.source.lines[figure.line + 1 : figure.line + 1 + MAX_PARTS_WITHOUT_WORDS]:
            amounts = amounts_in(line, self.source)
            if len(amounts) != 1 or has_words(line, self.source):
                break
            more.append(amounts[0].unsigned)
        return more

    def _may_be_absent(self, field: str, inline: Sequence[Figure]) -> bool:
        last = self.page.last_row
        plain = [f for f in self.page.under(field) if f.value and f.rank is Rank.STRONG_TIGHT and f.line > last]
        if not plain or field != roles.DISCOUNT:
            return not plain
        # A discount right under the last row, like those under the others, may be in its amount already.
        if len(inline) > 1 and all(figure.line == last + 1 for figure in plain):
            return True
        return all(self._is_in_rows(abs(figure.value)) for figure in plain)

    def _is_in_rows(self, discount: Decimal) -> bool:
        """Whether a discount only repeats what the rows have already taken off."""
        source, taken_off = self.source, ZERO
        for item in self.items.rows:
            if item.product:
                continue
            values = [abs(figure_of(number, source).value) for number in within(source.numbers, item.line)][-6:]
            gross = {*values, *(one * other for one, other in combinations(values, 2))}
            if item.amount.value + discount in gross:
                return True
            taken_off += next((value for value in values if value and item.amount.value + value in gross), ZERO)
        negative_rows = sum(item.amount.value for item in self.items.rows if item.amount.value < 0)
        return discount in {taken_off, -negative_rows}
