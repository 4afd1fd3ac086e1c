"""Finds the tax breakdown by its arithmetic, so that neither its headings nor their order need be known.

In "A  19,00  4,78  25,20  29,98", 19% of 25,20 is 4,78, so that is the rate, the base and the tax. Where a line holds
only a rate and an amount, the base is looked for on the lines around it. A till may print the amount with tax in
place of the base, and OCR may have lost the rate: base, tax and their sum on one line are enough too.
"""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from itertools import permutations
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
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import TOLERANCE, ZERO
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, SourceLine, within

LOWEST_PERCENT, HIGHEST_PERCENT = Decimal("0.1"), 30
# Without a printed rate, a smaller share is too easily a coincidence.
LOWEST_UNPRINTED_PERCENT = 2
MAX_RATES, MAX_FIGURES = 20, 8
# How many lines from its tax a base or a rate may stand.
REACH = 5
NO_TAXES = frozenset({roles.WITHHOLDING, roles.DISCOUNT, roles.CHARGE, roles.RETENTION, roles.PREPAID})


class PrintedTax(NamedTuple):
    """One line of the breakdown. `percent` is 21 for 21%, and `gross` is the base with its tax."""

    tax: Figure
    percent: Figure | None
    base: Figure | None = None
    gross: Figure | None = None

    @property
    def rate(self) -> Decimal | None:
        return abs(self.percent.value) / 100 if self.percent else None

    @property
    def is_confirmed(self) -> bool:
        """Whether the rate gives this tax."""
        return bool(self.percent and (self.base or self.gross))

    @property
    def is_on_one_line(self) -> bool:
        return bool(self.base and self.base.line == self.tax.line)


@remembered
def taxes_on(labels: Labels, index: int) -> list[PrintedTax]:
    """A line may have two, as where an equivalence surcharge follows the VAT."""
    source = labels.source
    line = source.lines[index]
    figures = [figure for figure in amounts_in(line, source) if figure.value][-MAX_FIGURES:]
    if not figures:
        return []
    found = list(_within_line(figures, line, labels)) or list(_across_lines(figures, line, labels))
    by_tax = {each.tax.span: each for each in reversed(found) if not _is_no_tax(each.tax, labels)}
    return sorted(by_tax.values(), key=lambda each: each.tax.span)


def _is_no_tax(figure: Figure, labels: Labels) -> bool:
    """Whether it is a percentage of another kind, such as a discount or a withholding."""
    on_line = {found.field for found in labels.on(figure.line) if not found.below}
    near = fields_near(labels, figure.span)
    if roles.TAX in near and roles.WITHHOLDING not in on_line:
        return False
    return bool((near | on_line) & NO_TAXES)


def _within_line(figures: Sequence[Figure], line: SourceLine, labels: Labels) -> Iterator[PrintedTax]:
    """The surest kind of match that the line has."""
    source = labels.source
    pairs = [(whole, part) for whole, part in permutations(figures, 2) if _may_be_taxed(whole.value, part.value)]
    if not pairs:
        return
    own = _percents_on(source, line.index, bare=True)
    by_value = {figure.value: figure for figure in figures}
    has_own_rate = any(number.percent for number in within(source.numbers, line))
    for percents in (own, [] if has_own_rate else _percents_anywhere(source)):
        found = [
            PrintedTax(tax, percent, base, by_value.get(base.value + tax.value))
            for base, tax in pairs
            for percent in percents
            if percent.span not in (base.span, tax.span) and _fits(base.value, percent.value, tax.value)
        ]
        if found:
            # 7% of 12,85 is also 12,85% of 7, so the likelier way round comes first.
            nearby = {figure.value for other in _around(line, source) for figure in amounts_in(other, source)}
            found.sort(key=lambda each: _oddness(each, nearby))
            rates = {each.percent.span for each in found if each.percent}
            yield from [each for each in found if each.tax.span not in rates] or found[-1:]
            return
    for base, tax in pairs:
        gross = by_value.get(base.value + tax.value)
        if gross and 100 * tax.value / base.value >= LOWEST_UNPRINTED_PERCENT:
            yield PrintedTax(tax, None, base, gross)
            return
    for gross, tax in pairs:
        for percent in own:
            if percent.span not in (gross.span, tax.span) and _fits(gross.value - tax.value, percent.value, tax.value):
                near = (figure for other in _around(line, source) for figure in amounts_in(other, source))
                net = next((figure for figure in near if figure.value == gross.value - tax.value), None)
                yield PrintedTax(tax, percent, net, gross)
                return


def _oddness(found: PrintedTax, nearby: set[Decimal]) -> tuple[bool, bool, bool, int]:
    """The base with its tax is usually printed too, and a rate is usually whole and comes first."""
    assert found.base and found.percent
    is_summed_nearby = found.base.value + found.tax.value in nearby
    return not found.gross, not is_summed_nearby, bool(found.percent.value % 1), found.percent.span.start


def _across_lines(figures: Sequence[Figure], line: SourceLine, labels: Labels) -> Iterator[PrintedTax]:
    source = labels.source
    own = _percents_on(source, line.index, bare=False)
    percents = own
    if not own and line.index and not has_words(line, source):
        percents = _percents_on(source, line.index - 1, bare=False)
    for tax in figures:
        is_named = roles.TAX in fields_near(labels, tax.span) or _is_labelled_tax(tax, labels)
        if not (percents or is_named) or follows_tax_on(tax, source):
            continue
        around = _around(line, source)
        near = percents or [percent for other in around for percent in _percents_on(source, other.index, bare=False)]
        others = [figure for other in around for figure in amounts_in(other, source)]
        if matched := _with_base_among(others, tax, near):
            yield matched
        elif is_named and len(own) == len(figures) == 1:
            yield PrintedTax(tax, own[0])


def _is_labelled_tax(figure: Figure, labels: Labels) -> bool:
    return any(found.field == roles.TAX for found in labels.at(figure.span))


def _around(line: SourceLine, source: Source) -> list[SourceLine]:
    """Nearest first, and of two the one above."""
    near = source.lines[max(0, line.index - REACH) : line.index + REACH + 1]
    others = (other for other in near if other is not line and other.page is line.page)
    return sorted(others, key=lambda other: abs(other.index - line.index))


def _with_base_among(others: Sequence[Figure], tax: Figure, percents: Sequence[Figure]) -> PrintedTax | None:
    others = [other for other in others if _may_be_taxed(other.value, tax.value)]
    for percent in percents:
        base = next((other for other in others if _fits(other.value, percent.value, tax.value)), None)
        gross = next((other for other in others if _fits(other.value - tax.value, percent.value, tax.value)), None)
        if base or gross:
            return PrintedTax(tax, percent, base, gross)
    return None


def _may_be_taxed(base: Decimal, tax: Decimal) -> bool:
    return base * tax > 0 and 100 * abs(tax) < HIGHEST_PERCENT * abs(base)


def _fits(base: Decimal, percent: Decimal, tax: Decimal) -> bool:
    gap = abs(base * abs(percent) / 100 - tax)
    # A tax without cents, on a base without any, may have been rounded to a whole unit.
    is_whole = not (base % 1 or tax % 1) and abs(tax) >= 100
    return gap <= min(TOLERANCE, abs(tax) / 5) or (is_whole and gap < 1)


@remembered
def _percents_on(source: Source, index: int, *, bare: bool) -> list[Figure]:
    """With `bare`, also the numbers without a percent sign, which may be in the column's heading."""
    numbers = [n for n in within(source.numbers, source.lines[index]) if n.percent or (bare and not n.currency)]
    found = []
    for number in sorted(numbers[-MAX_FIGURES:], key=lambda number: not number.percent):
        # "7.000 %" is seven, whatever the document's decimal mark.
        value = min(map(abs, number.readings(None)))
        if LOWEST_PERCENT <= value < HIGHEST_PERCENT:
            found.append(figure_of(number, source)._replace(value=value))
    return found


@remembered
def _percents_anywhere(source: Source) -> list[Figure]:
    lines = dict.fromkeys(source.line_at(number.start).index for number in source.numbers if number.percent)
    found = {percent.value: percent for index in lines for percent in _percents_on(source, index, bare=False)}
    return list(found.values())[:MAX_RATES]


def exempt_on(line: SourceLine, source: Source) -> Figure | None:
    """The amount of a line that is called exempt, or that prints a rate or a tax of zero beside one amount."""
    figures = amounts_in(line, source)
    amounts = [figure for figure in figures if figure.value]
    if not amounts:
        return None
    has_zero_rate = any(n.percent and not figure_of(n, source).value for n in within(source.numbers, line))
    if has_zero_rate or says("exempt", line, source):
        return amounts[-1]
    has_zero_tax = len(amounts) < len(figures) and len({figure.value for figure in amounts}) == 1
    return amounts[0] if has_zero_tax else None


class Breakdown(NamedTuple):
    """One reading of the whole breakdown. `exempt` holds the untaxed bases that stand with it."""

    taxes: tuple[PrintedTax, ...]
    exempt: tuple[Figure, ...] = ()

    @property
    def total(self) -> Decimal:
        return sum((each.tax.value for each in self.taxes), ZERO)

    @property
    def bases(self) -> tuple[Figure, ...]:
        """Each once, since a surcharge shares the base of its VAT. Empty unless all are printed."""
        bases = [each.base for each in self.taxes if each.base]
        if len(bases) < len(self.taxes):
            return ()
        return tuple({base.value: base for base in reversed(bases)}.values())[::-1]


def breakdowns_of(taxes: Sequence[PrintedTax]) -> list[tuple[PrintedTax, ...]]:
    """The ways to group a page's tax lines, plainest first.

    A page may print its breakdown twice, close it with a line of sums, or have two equal taxes, such as a central
    and a state tax of 9% each.
    """
    distinct = _without_sum_line(list(_best_of_each_value(taxes)))
    groups = [distinct, _without_sum_line([each for each in taxes if each.percent])]
    groups.append([each for each in distinct if each.is_confirmed])
    groups.append([each for each in distinct if each.tax.value > 0])
    runs: list[list[PrintedTax]] = []
    for each in taxes:
        if not runs or each.tax.line - runs[-1][-1].tax.line > REACH:
            runs.append([])
        runs[-1].append(each)
    groups += (_without_sum_line(list(_best_of_each_value(run))) for run in runs[-3:])
    return list(dict.fromkeys(tuple(group) for group in groups if group))


def _best_of_each_value(taxes: Sequence[PrintedTax]) -> Iterator[PrintedTax]:
    by_value: dict[Decimal, list[PrintedTax]] = {}
    for each in taxes:
        by_value.setdefault(each.tax.value, []).append(each)
    for same in by_value.values():
        yield max(same, key=lambda each: (each.is_confirmed, bool(each.base), each.is_on_one_line))


def _without_sum_line(taxes: list[PrintedTax]) -> list[PrintedTax]:
    whole = sum((each.tax.value for each in taxes), ZERO)
    parts = [each for each in taxes if abs(whole - 2 * each.tax.value) > TOLERANCE]
    return parts if len(parts) == len(taxes) - 1 > 1 else taxes
