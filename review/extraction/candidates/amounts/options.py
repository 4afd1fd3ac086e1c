"""The values that each amount under the lines could have, each with named features.

An amount that is plainly printed is never left out: "absent" is an option only where the page leaves room for it.
So no weights can make the search overlook a figure in order to get a wrong total to add up.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from review.extraction.candidates.amounts.breakdowns import Breakdown
from review.extraction.candidates.amounts.figures import (
    Figure,
    follows_tax_on,
    has_percent,
    is_plainly_money,
    says,
    sum_of,
)
from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.candidates.amounts.outside import outside
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import SMALLEST_COIN, ZERO
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import Source, Span
from review.extraction.text.folding import bare

# Of figures without a label, only so many of the largest are tried as the total.
MAX_UNLABELLED = 3


class Option(NamedTuple):
    """Without figures the field is absent. Several figures are its parts."""

    figures: tuple[Figure, ...]
    value: Decimal | None
    features: Mapping[str, float]
    breakdown: Breakdown | None = None


def option(field: str, figures: Iterable[Figure], *marks: str, **amounts: float) -> Option:
    """`marks` are features that it has, and `amounts` those that it has to a degree."""
    features = {}
    for name in marks:
        features[f"{field}:{name}"] = 1.0
    for name, amount in amounts.items():
        if amount:
            features[f"{field}:{name}"] = float(amount)
    parts = tuple(figures)
    return Option(parts, sum_of(parts) if parts else None, features)


ABSENT = Option((), None, {})


def rank_of(*figures: Figure) -> str:
    """The feature for the least clear of their labels."""
    return min(figure.rank for figure in figures).name.lower()


def groups_of(figures: Sequence[Figure], source: Source) -> list[tuple[Figure, ...]]:
    """The ways to read an amount in parts: the clearly labelled figures, all of them, or those under the same words."""
    if len(figures) < 2:
        return []
    tight = [figure for figure in figures if figure.rank.tight]
    distinct = list({figure.value: figure for figure in tight}.values())
    by_words: dict[str, list[Figure]] = {}
    for figure in figures:
        by_words.setdefault(bare(source[figure.label or figure.span]), []).append(figure)
    return [tuple(group) for group in (tight, distinct, figures, *by_words.values()) if len(group) > 1]


class Options:
    """Those of the total, the subtotal and the tax, for one reading of the rows."""

    def __init__(self, labels: Labels, items: Items) -> None:
        self.labels, self.source, self.items = labels, labels.source, items
        self.page = outside(labels, items.lines)

    @cached_property
    def _tax_values(self) -> set[Decimal]:
        return {each.tax.value for each in self.page.taxes}

    @cached_property
    def _base_values(self) -> set[Decimal]:
        return {each.base.value for each in self.page.taxes if each.base}

    def _printings(self, value: Decimal) -> float:
        """How often the page prints the value again, on a logarithmic scale."""
        return math.log(max(1, len({figure.line for figure in self.page.by_value.get(value, ())})))

    # The total

    def totals(self) -> list[Option]:
        labelled, hinted = self.page.under(roles.TOTAL), self.page.hinted(roles.TOTAL)
        options = [self._total(figure, rank_of(figure)) for figure in labelled]
        options += [self._total(figure, "hinted") for figure in hinted]
        mark = "beside_labelled" if any(self._labelled_totals) else "alone"
        for figure in self._likely_totals(self._unlabelled(known=[*labelled, *hinted])):
            options.append(self._total(figure, "unlabelled", mark))
        return options

    def _unlabelled(self, known: Sequence[Figure]) -> list[Figure]:
        """The other figures that no label rules out as the total."""
        taken = {figure.span for figure in known}
        free = []
        for figure in self.page.loose:
            if figure.value and figure.span not in taken and self.page.owners(figure) <= roles.MAY_LABEL[roles.TOTAL]:
                free.append(figure)
        return free

    def _likely_totals(self, unlabelled: Sequence[Figure]) -> list[Figure]:
        """Those that other amounts add up to. Without a clear total, also the largest, a payment and the rows' sum."""
        worked_out = self._worked_out_totals()
        likely = [figure for figure in unlabelled if figure.value in worked_out]
        if any(figure.value and figure.rank.tight for figure in self.page.under(roles.TOTAL)):
            return likely
        likely += sorted(unlabelled, key=lambda figure: -abs(figure.value))[:MAX_UNLABELLED]
        expected = {*self.page.payments, self.items.summed.total}
        likely += [figure for figure in unlabelled if figure.value in expected]
        return list(dict.fromkeys(likely))

    @cached_property
    def _labelled_totals(self) -> set[Decimal]:
        return {figure.value for figure in self.page.under(roles.TOTAL)}

    @cached_property
    def _roundings(self) -> set[Decimal]:
        """Each with either sign, since pages often leave the minus out."""
        steps = set()
        for figure in self.page.under(roles.ROUNDING):
            if figure.value:
                steps |= {figure.value, -figure.value}
        return steps

    def _worked_out_totals(self) -> set[Decimal]:
        """What a labelled total comes to with a rounding or with the tax, and what a breakdown adds up to."""
        taxes = {figure.value for figure in self.page.labelled_taxes[-MAX_UNLABELLED:] if figure.value}
        steps = self._roundings | taxes
        values = set(self._gross_amounts)
        for total in self.page.under(roles.TOTAL)[-MAX_UNLABELLED:]:
            values |= {total.value + step for step in steps}
        return values

    @cached_property
    def _gross_amounts(self) -> set[Decimal]:
        amounts = set()
        for breakdown in self.page.breakdowns:
            if breakdown.bases:
                taxed = breakdown.total + sum_of(breakdown.bases)
                amounts |= {taxed, taxed + sum_of(breakdown.exempt)}
        return amounts

    def _total(self, figure: Figure, *marks: str) -> Option:
        page, source, value = self.page, self.source, figure.value
        line = source.lines[figure.line]
        owners = page.owners(figure)
        return option(
            roles.TOTAL,
            [figure],
            *marks,
            zero=not value,
            paid=value in page.payments,
            rounded=self._is_a_rounded_total(value),
            smaller_than_another=abs(value) < max(map(abs, self._labelled_totals), default=ZERO),
            largest_on_page=abs(value) >= self._largest,
            is_a_tax=value in self._tax_values,
            is_a_base=value in self._base_values,
            is_base_and_tax=value in self._gross_amounts,
            printed_again=self._printings(value),
            on_payment_line=page.is_payment(figure),
            on_change_line=says("change", line, source),
            over_the_rows=figure.line < page.last_row,
            by_another_label=bool(owners - {roles.TOTAL, roles.AMOUNT_DUE}),
            amount_due=roles.AMOUNT_DUE in owners,
            without_cents=not is_plainly_money(figure, source),
            after_a_percent=has_percent(Span(line.start, figure.span.start), source),
            hard_to_read=source.is_doubtful(figure.span),
        )

    def _is_a_rounded_total(self, value: Decimal) -> bool:
        """Whether a printed rounding leads to it from a labelled total."""
        if not self._roundings or value % SMALLEST_COIN:
            return False
        return any(value - step in self._labelled_totals for step in self._roundings)

    @cached_property
    def _largest(self) -> Decimal:
        return max(map(abs, self.page.by_value), default=ZERO)

    # The subtotal

    def subtotals(self) -> list[Option]:
        labelled = self.page.under(roles.SUBTOTAL)
        options = [self._subtotal(figure, rank_of(figure)) for figure in labelled]
        options += [self._subtotal(figure, "hinted") for figure in self.page.hinted(roles.SUBTOTAL)]
        if not any(map(self._is_plainly_the_subtotal, labelled)):
            options.append(option(roles.SUBTOTAL, [], "absent"))
        return options

    def _subtotal(self, figure: Figure, *marks: str) -> Option:
        return option(
            roles.SUBTOTAL,
            [figure],
            *marks,
            zero=not figure.value,
            is_a_base=figure.value in self._base_values,
            over_the_rows=figure.line < self.page.last_row,
        )

    def _is_plainly_the_subtotal(self, figure: Figure) -> bool:
        """A weak label must stand on the figure's own line."""
        if figure.rank is Rank.STRONG_TIGHT:
            return True
        if not figure.rank.tight or not figure.label:
            return False
        return self.source.line_at(figure.label.start).index == figure.line

    def bases_for(self, wanted: Decimal, total: Option, tax: Option) -> list[Option]:
        """The subtotals that only this total and this tax suggest. `wanted` is what the two leave."""
        options: list[Option] = []
        if tax.figures and wanted in self.page.by_value:
            options += self._printings_of_base(wanted, total, tax)
        breakdown = tax.breakdown
        if not breakdown or not breakdown.bases:
            return options
        mark = "one_base" if len(breakdown.bases) == 1 else "sum_of_bases"
        options.append(option(roles.SUBTOTAL, breakdown.bases, mark))
        if breakdown.exempt:
            options.append(option(roles.SUBTOTAL, breakdown.bases + breakdown.exempt, "sum_of_bases", "with_exempt"))
        return options

    def _printings_of_base(self, wanted: Decimal, total: Option, tax: Option) -> Iterator[Option]:
        used = {figure.span for figure in total.figures + tax.figures}
        bases = tax.breakdown.bases if tax.breakdown else ()
        is_a_base = any(base.value == wanted for base in bases)
        for figure in self.page.by_value[wanted]:
            if figure.span not in used and self.page.owners(figure) <= roles.MAY_LABEL[roles.SUBTOTAL]:
                yield option(roles.SUBTOTAL, [figure], "is_what_is_left", is_a_base=is_a_base, no_tax=not tax.value)

    # The tax

    def taxes(self) -> list[Option]:
        page = self.page
        options = [self._tax([figure], rank_of(figure)) for figure in page.labelled_taxes]
        for figure in page.hinted(roles.TAX):
            if self._may_be_a_tax(figure):
                options.append(self._tax([figure], "hinted"))
        charged = [figure for figure in page.labelled_taxes if figure.value]
        for group in groups_of(charged, self.source):
            options.append(self._tax(group, f"parts_{rank_of(*group)}"))
        for breakdown in page.breakdowns:
            options.append(self._tax([each.tax for each in breakdown.taxes], "breakdown"))
        if not page.plain_taxes:
            options.append(option(roles.TAX, [], "absent"))
        return options

    def _may_be_a_tax(self, figure: Figure) -> bool:
        """Not if it is a tax line's base, gross amount or rate."""
        for each in self.page.taxes:
            for other in (each.base, each.gross, each.percent):
                if other and other.span == figure.span:
                    return False
        return not follows_tax_on(figure, self.source)

    def _tax(self, figures: Sequence[Figure], mark: str) -> Option:
        value = sum_of(figures)
        breakdown = self._breakdown_of(value)
        described = option(
            roles.TAX,
            figures,
            mark,
            zero=not value,
            zero_beside_another=not value and any(figure.value for figure in self.page.plain_taxes),
            **(self._breakdown_features(breakdown, figures) if breakdown else {}),
            over_the_rows=figures[0].line < self.page.last_row,
        )
        return Option(described.figures, described.value, described.features, breakdown)

    def _breakdown_of(self, tax: Decimal) -> Breakdown | None:
        for breakdown in self.page.breakdowns:
            if breakdown.total == tax:
                return breakdown
        return None

    def _breakdown_features(self, breakdown: Breakdown, figures: Sequence[Figure]) -> dict[str, bool]:
        return {
            "fits_its_rates": all(each.is_confirmed for each in breakdown.taxes),
            "has_no_rate": not any(each.percent for each in breakdown.taxes),
            "is_the_whole_breakdown": breakdown is self.page.breakdowns[0],
            "is_a_printed_sum": len(figures) == 1 and len(breakdown.taxes) > 1,
        }
