"""The figures that each amount under the lines could be. An amount that is plainly printed is never left out."""

import re
from collections.abc import Collection, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from itertools import combinations, product
from typing import NamedTuple

from review.extraction.checks.sums import CENT, ZERO
from review.extraction.engines.local.finds import printed_lines, says
from review.extraction.engines.local.invoice.items import Items
from review.extraction.engines.local.invoice.printed_amounts import Figure, amounts_in, figure_of, figures_under
from review.extraction.engines.local.invoice.taxes import TaxRow, tax_rows_of
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import Labels
from review.extraction.page.rank import Rank
from review.extraction.page.source import within
from review.extraction.text.folding import bare

COST = {Rank.STRONG_TIGHT: 0, Rank.WEAK_TIGHT: 0.6, Rank.STRONG: 1.0, Rank.WEAK: 1.6, Rank.NONE: 1.2}
MAX_OPTIONS = 6
# How far under a total another may follow it.
LINES_NEAR_TOTAL = 6
# Tills round to it.
SMALLEST_COIN = Decimal("0.05")


class Option(NamedTuple):
    """No figures means that the field is absent."""

    figures: tuple[Figure, ...] = ()
    cost: float = 0
    sure: bool = True

    @property
    def value(self) -> Decimal | None:
        return sum((figure.value for figure in self.figures), ZERO) if self.figures else None


def cheapest(options: Iterable[Option]) -> list[Option]:
    """One for each value. Of equals, the later wins: sums stand at the end."""
    best: dict[Decimal | None, Option] = {}
    for option in sorted(options, key=lambda o: (o.cost, -max((figure.line for figure in o.figures), default=0))):
        best.setdefault(option.value, option)
    # However many figures the page offers, the field may still be absent.
    return [option for order, option in enumerate(best.values()) if order < MAX_OPTIONS or not option.figures]


def _singles(figures: Iterable[Figure], cost: float = 0) -> Iterator[Option]:
    return (Option((figure,), COST[figure.rank] + cost) for figure in figures)


@remembered
def _labelled_figures(labels: Labels, field: str | None) -> list[Figure]:
    """In reading order, each with its clearest label."""
    ordered = sorted(figures_under(labels, field), key=lambda figure: (figure.line, figure.rank))
    return list({figure.span: figure for figure in ordered}.values())


class Options:
    def __init__(self, labels: Labels, items: Items) -> None:
        self.labels, self.source, self.items = labels, labels.source, items

    def under(self, field: str | None) -> list[Figure]:
        return [figure for figure in _labelled_figures(self.labels, field) if figure.line not in self.items.lines]

    @cached_property
    def loose(self) -> list[Figure]:
        """The amounts outside the rows that stand by no clear label."""
        lines = (line for line in printed_lines(self.source) if line.index not in self.items.lines)
        figures = (figure for line in lines for figure in amounts_in(line, self.source))
        return [
            figure
            for figure in figures
            if not any(
                f.value.span == figure.span and f.rank.tight and f.field != "vat_rate"
                for f in self.labels.at(figure.span)
            )
        ]

    @cached_property
    def payments(self) -> set[Decimal]:
        """What was handed over, less the change."""
        given, change = self._given_and_change
        return {amount - back for amount in given for back in change or [ZERO] if amount > back}

    def may_be_handed_over(self, total: Figure) -> bool:
        """Whether the change, taken from this figure, leaves another amount that the page prints above it."""
        lines = (line for line in printed_lines(self.source) if line.index < total.line)
        above = {figure.value for line in lines for figure in amounts_in(line, self.source)}
        _, change = self._given_and_change
        return total.value not in self.payments and any(back and total.value - back in above for back in change)

    @cached_property
    def _given_and_change(self) -> tuple[list[Decimal], list[Decimal]]:
        given, change = [], []
        for line in printed_lines(self.source)[max(self.items.lines, default=0) :]:
            if (figures := amounts_in(line, self.source)) and len(line.line.text) < 80:
                if says("change", line, self.source):
                    change.append(abs(figures[-1].value))
                elif says("tendered", line, self.source):
                    given.append(abs(figures[-1].value))
        return given, change

    def totals(self) -> list[Option]:
        figures = self.under("stated_total")
        rounding = {sign * figure.value for figure in self.under("rounding_amount") if figure.value for sign in (1, -1)}
        values = {figure.value for figure in figures}
        after = min((figure.line for figure in self.under("rounding_amount")), default=0)
        later = (figure for figure in self.loose if figure.line > after and not self._is_payment(figure))
        rounded = [figure for figure in later if any(figure.value - step in values for step in rounding)]
        options = [*_singles(figures), *(Option((figure,), 1.5, sure=False) for figure in rounded)]
        options += (Option((figure,), 1.5) for figure in self._with_tax(figures))
        if not any(figure.rank.tight and figure.value for figure in figures):
            largest = sorted(
                self.loose, key=lambda f: (f.value not in self.payments, self._is_payment(f), -abs(f.value))
            )
            options += [
                Option((figure,), 2.2 + 0.5 * order, sure=not order and self._is_plain(figure))
                for order, figure in enumerate(largest[:3])
            ]
        return cheapest(self._weighed(option, values, rounding) for option in options)

    def _with_tax(self, totals: Sequence[Figure]) -> Iterator[Figure]:
        """Where the amount before tax is called the total, the real one follows the tax under any words."""
        for base, tax in product(totals[-MAX_OPTIONS:], self.under("tax_amount")[-MAX_OPTIONS:]):
            if tax.value and base.line < tax.line:
                sums = (f for f in self.loose if f.value == base.value + tax.value and not self._is_payment(f))
                yield from (figure for figure in sums if 0 < figure.line - tax.line <= LINES_NEAR_TOTAL)

    def _is_plain(self, total: Figure) -> bool:
        """Where the total's label is unknown, a row without a quantity may be a tax whose label is unknown too."""
        return total.value in self.payments or all(item.is_full for item in self.items.rows)

    def _weighed(self, option: Option, values: set[Decimal], rounding: set[Decimal]) -> Option:
        (figure,) = option.figures
        is_rounded = figure.value * 20 % 1 == 0 and any(figure.value - step in values for step in rounding)
        cost = option.cost + 3 * (not figure.value) - 1.5 * (figure.value in self.payments) - 1.5 * is_rounded
        cost += 0.3 * (abs(figure.value) < max(map(abs, values), default=0))
        cost += 1.0 * any(figure.value == row.tax.value for row in self.tax_rows)
        # The label for the total stands by the figure before rounding, and only a vaguer one by this.
        return option._replace(cost=cost, sure=option.sure and not (is_rounded and figure.rank < Rank.STRONG))

    def is_outdone(self, total: Figure) -> bool:
        """Whether words that the type does not know change this figure, and print what comes of it."""
        following = [f for f in self.loose if 0 < f.line - total.line <= LINES_NEAR_TOTAL and not self._is_payment(f)]
        charged = (figure for figure in self.under("charge_amount") if figure.line > total.line)
        added = {figure.value for figure in (*following, *charged) if figure.value}
        is_summed = any(f.value > total.value > 0 and f.value - total.value in added for f in following)
        is_rounded = any(
            0 < abs(f.value - total.value) < SMALLEST_COIN and not f.value % SMALLEST_COIN for f in following
        )
        later = (*following, *(f for f in self.under("stated_total") if f.line > total.line))
        is_lowered = any(f.value in self.payments and total.value - f.value in map(abs, added) for f in later)
        paid = (f.value for f in self.loose if f.value in self.payments and not self._is_payment(f))
        is_rounded = is_rounded or any(abs(value - total.value) < SMALLEST_COIN for value in paid)
        return (is_summed or is_rounded or is_lowered) and total.value not in self.payments

    def may_be_net_of(self, withheld: Decimal, total: Figure) -> bool:
        """Whether the total before withholding is printed too, under unknown words."""
        bases = {figure.value for figure in self.under("subtotal")}
        gross = total.value + withheld
        return bool(withheld) and gross not in bases and any(figure.value == gross for figure in self.loose)

    def _is_payment(self, figure: Figure) -> bool:
        return says("tendered", self.source.lines[figure.line], self.source)

    def subtotals(self) -> list[Option]:
        figures = self.under("subtotal")
        options = list(_singles(figures))
        bases = tuple(row.base for row in self.tax_rows)
        options += _singles(bases[:1] if len(bases) == 1 else (), -0.2)
        is_printed = any(f.rank is Rank.STRONG_TIGHT or (f.rank.tight and self._is_beside(f)) for f in figures)
        return cheapest(options if is_printed else [*options, Option(cost=0.8)])

    def _is_beside(self, figure: Figure) -> bool:
        return bool(figure.label and self.source.line_at(figure.label.start).index == figure.line)

    def base_for(self, wanted: Decimal, total: Figure) -> Option | None:
        """Under another label or none, an amount is the tax base if it is just what the total and the tax leave."""
        others = (figure for figure in self._possible_bases.get(wanted, ()) if figure.span != total.span)
        return next((Option((figure._replace(label=None),), 0.7) for figure in others), None)

    @cached_property
    def _possible_bases(self) -> dict[Decimal, list[Figure]]:
        by_value: dict[Decimal, list[Figure]] = {}
        for figure in (*self.loose, *self.under("stated_total")):
            by_value.setdefault(figure.value, []).append(figure)
        return by_value

    @cached_property
    def tax_rows(self) -> list[TaxRow]:
        return tax_rows_of(self.labels, self.items)

    def taxes(self) -> list[Option]:
        bases = {row.base.span for row in self.tax_rows}
        figures = [figure for figure in self.under("tax_amount") if figure.span not in bases]
        options = [*_singles(figures), *self._groups([figure for figure in figures if figure.value])]
        if self.tax_rows:
            options.append(Option(tuple(row.tax for row in self.tax_rows), 0.1))
        whole = options[-1].value if self.tax_rows else None
        options = [o._replace(cost=o.cost + 1.5 * (not o.value) - 0.3 * (o.value == whole)) for o in options]
        return cheapest(options if self._plain_taxes else [*options, Option(cost=1.3)])

    @cached_property
    def _plain_taxes(self) -> list[Figure]:
        """Over the subtotal stand only the rows' own taxes."""
        first = self._subtotal_line
        bases = {row.base.span for row in self.tax_rows}
        tight = [figure for figure in self.under("tax_amount") if figure.rank.tight and figure.span not in bases]
        every = (*(row.tax for row in self.tax_rows), *tight)
        return [figure for figure in every if figure.line >= first or not self.labels.in_rows(figure.span.start)]

    @cached_property
    def _subtotal_line(self) -> int:
        return min((figure.line for figure in self.under("subtotal") if figure.rank is Rank.STRONG_TIGHT), default=0)

    def contradicts(self, tax: Option, sums: Collection[Decimal | None]) -> bool:
        """Whether the page prints a tax that is neither this one, nor a part of it, nor one of the other `sums`."""
        known = {ZERO, tax.value, *sums, *(figure.value for figure in tax.figures)}
        others = {figure.value for figure in self._plain_taxes} - known
        parts = others | {figure.value for figure in tax.figures if len(tax.figures) > 1}
        is_split = len(parts) > 1 and abs(sum(parts, ZERO) - (tax.value or ZERO)) <= CENT
        # A surcharge may stand under the tax with no words of its own.
        rest = (tax.value or ZERO) - sum(others, ZERO)
        return bool(others) and not is_split and not any(figure.value == rest for figure in self.loose)

    def prints_a_tax(self, total: Decimal | None) -> bool:
        """Under the rows, an amount by the tax's label, or a line with a rate and two amounts."""
        source = self.source
        first = max(self._subtotal_line, *self.items.lines, 0)
        labelled = (f for f in self.under("tax_amount") if f.line > first and f.rank >= Rank.STRONG)
        if any(0 < 2 * abs(figure.value) < abs(total or ZERO) for figure in labelled):
            return True
        for line in printed_lines(source)[first + 1 :]:
            has_rate = any(n.percent and n.digits.strip("0.,") for n in within(source.numbers, line))
            is_other = any(found.field not in {"tax_amount", "vat_rate"} for found in self.labels.on(line.index))
            if has_rate and not is_other and sum(bool(figure.value) for figure in amounts_in(line, source)) > 1:
                return True
        return False

    def _groups(self, figures: Sequence[Figure]) -> Iterator[Option]:
        """An amount in parts: all of them, or those under the same words."""
        tight = [figure for figure in figures if figure.rank.tight]
        by_words: dict[str, list[Figure]] = {}
        for figure in figures:
            by_words.setdefault(bare(self.source[figure.label or figure.span]), []).append(figure)
        for group in (tight, list({figure.value: figure for figure in tight}.values()), figures, *by_words.values()):
            if len(group) > 1:
                yield Option(tuple(group), 0.2 + max(COST[figure.rank] for figure in group))

    def adjustments(self, field: str) -> list[Option]:
        inline = [item.amount for item in self.items.all if item.adjusts == field and not self.items.with_adjustments]
        in_table = {item.line.index for item in self.items.all}
        last = max(self.items.lines, default=0)
        figures = [figure for figure in self.under(field) if figure.line not in in_table]
        if field in {"discount_amount", "withholding_amount"}:
            inline, figures = ([f._replace(value=abs(f.value)) for f in part] for part in (inline, figures))
        charged = [figure for figure in figures if figure.value]
        options = [
            *_singles(charged),
            *self._groups(charged),
            *_singles((f for f in figures if not f.value), 0.5 + 2 * bool(charged)),
        ]
        options += (Option((figure, *more), 0.3) for figure in charged[-3:] if (more := self._continued(figure)))
        if inline := [figure for figure in inline if figure.value]:
            options += [Option(tuple(inline), 0.1), *(Option((*inline, figure), 0.4) for figure in charged)]
        plain = [f for f in self.under(field) if f.value and f.rank is Rank.STRONG_TIGHT and f.line > last]
        # A discount right under the last row, like those under the others, may be in its amount already.
        is_rows_own = len(inline) > 1 and all(figure.line == last + 1 for figure in plain)
        if not plain or (
            field == "discount_amount" and (is_rows_own or all(self._is_in_rows(abs(f.value)) for f in plain))
        ):
            options.append(Option(cost=1.1 if charged or inline else 0.6))
        return cheapest(options)

    def _continued(self, figure: Figure) -> list[Figure]:
        """The amounts on the lines without words under a labelled one."""
        more = []
        for line in self.source.lines[figure.line + 1 : figure.line + 5]:
            if re.search(r"[^\W\d]", line.line.text) or len(amounts := amounts_in(line, self.source)) != 1:
                break
            more.append(amounts[0]._replace(value=abs(amounts[0].value)))
        return more

    def _is_in_rows(self, discount: Decimal) -> bool:
        """Whether a discount only repeats what the rows have already taken off."""
        source, taken_off = self.source, ZERO
        for item in (item for item in self.items.rows if not item.product):
            values = [abs(figure_of(number, source).value) for number in within(source.numbers, item.line)][-6:]
            gross = {*values, *(one * other for one, other in combinations(values, 2))}
            if item.amount.value + discount in gross:
                return True
            taken_off += next((value for value in values if value and item.amount.value + value in gross), ZERO)
        return discount in {taken_off, -sum(item.amount.value for item in self.items.rows if item.amount.value < 0)}
