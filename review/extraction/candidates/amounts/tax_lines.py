"""Finds the lines of a tax breakdown by their arithmetic, so that neither the headings nor their order need be known.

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
    has_percent,
    has_words,
    says,
)
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import TOLERANCE, ZERO
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, SourceLine, Span, within

LOWEST_PERCENT, HIGHEST_PERCENT = Decimal("0.1"), 30
# Without a printed rate, a smaller share is too easily a coincidence.
LOWEST_UNPRINTED_PERCENT = 2
MAX_RATES, MAX_FIGURES = 20, 8
# How many lines from its tax a base or a rate may stand.
REACH = 5
NO_TAXES = frozenset({roles.WITHHOLDING, roles.DISCOUNT, roles.CHARGE, roles.RETENTION, roles.PREPAID})
# An amount, and a smaller one that may be its tax.
Pair = tuple[Figure, Figure]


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
    def has_base(self) -> bool:
        """Whether its base is printed, alone or with the tax."""
        return self.base is not None or self.gross is not None

    @property
    def is_confirmed(self) -> bool:
        """Whether the rate gives this tax."""
        return self.percent is not None and self.has_base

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
    found = _within_line(figures, line, source) or _across_lines(figures, line, labels)
    if not found:
        return []
    by_tax = {each.tax.span: each for each in reversed(found) if not _is_no_tax(each.tax, labels)}
    return sorted(by_tax.values(), key=lambda each: each.tax.span)


def _is_no_tax(figure: Figure, labels: Labels) -> bool:
    """Whether it is a percentage of another kind, such as a discount or a withholding."""
    on_line = {found.field for found in labels.on(figure.line) if not found.below}
    near = fields_near(labels, figure.span)
    if roles.TAX in near and roles.WITHHOLDING not in on_line:
        return False
    return bool((near | on_line) & NO_TAXES)


def _within_line(figures: Sequence[Figure], line: SourceLine, source: Source) -> list[PrintedTax]:
    """The surest kind of match among the line's own figures.

    That is a base and its tax at a rate that the line prints, or else the document. Next come a base, a tax and their
    sum without a rate, and last a gross amount and the tax in it.
    """
    pairs = [(whole, part) for whole, part in permutations(figures, 2) if _may_be_taxed(whole.value, part.value)]
    if not pairs:
        return []
    own_percents = _percents_on(source, line.index, bare=True)
    by_value = {figure.value: figure for figure in figures}
    found = _at_rates(pairs, own_percents, by_value)
    if not found and not has_percent(line, source):
        found = _at_rates(pairs, _percents_anywhere(source), by_value)
    if found:
        return _the_right_way_round(found, line, source)
    match = _without_rate(pairs, by_value) or _in_gross_amount(pairs, own_percents, line, source)
    return [match] if match else []


def _at_rates(pairs: Sequence[Pair], percents: Sequence[Figure], by_value: dict[Decimal, Figure]) -> list[PrintedTax]:
    found = []
    for base, tax in pairs:
        for percent in percents:
            if percent.span not in (base.span, tax.span) and _fits(base.value, percent.value, tax.value):
                found.append(PrintedTax(tax, percent, base, by_value.get(base.value + tax.value)))
    return found


def _the_right_way_round(found: list[PrintedTax], line: SourceLine, source: Source) -> list[PrintedTax]:
    """7% of 12,85 is also 12,85% of 7, so the likelier match comes first. A rate of one match is no tax of another."""
    if len(found) == 1:
        return found
    nearby = {figure.value for figure in _amounts_around(source, line.index)}
    found = sorted(found, key=lambda each: _oddness(each, nearby))
    rates = {each.percent.span for each in found if each.percent}
    return [each for each in found if each.tax.span not in rates] or [found[-1]]


def _without_rate(pairs: Sequence[Pair], by_value: dict[Decimal, Figure]) -> PrintedTax | None:
    for base, tax in pairs:
        gross = by_value.get(base.value + tax.value)
        if gross and 100 * tax.value / base.value >= LOWEST_UNPRINTED_PERCENT:
            return PrintedTax(tax, None, base, gross)
    return None


def _in_gross_amount(
    pairs: Sequence[Pair], percents: Sequence[Figure], line: SourceLine, source: Source
) -> PrintedTax | None:
    """The base may then be printed on a line nearby."""
    for gross, tax in pairs:
        net = gross.value - tax.value
        for percent in percents:
            if percent.span not in (gross.span, tax.span) and _fits(net, percent.value, tax.value):
                return PrintedTax(tax, percent, _printed_near(net, line, source), gross)
    return None


def _printed_near(value: Decimal, line: SourceLine, source: Source) -> Figure | None:
    for figure in _amounts_around(source, line.index):
        if figure.value == value:
            return figure
    return None


def _oddness(found: PrintedTax, nearby: set[Decimal]) -> tuple[bool, bool, bool, int]:
    """The base with its tax is usually printed too, and a rate is usually whole and comes first."""
    assert found.base and found.percent
    is_summed_nearby = found.base.value + found.tax.value in nearby
    return not found.gross, not is_summed_nearby, bool(found.percent.value % 1), found.percent.span.start


def _across_lines(figures: Sequence[Figure], line: SourceLine, labels: Labels) -> list[PrintedTax]:
    """The taxes whose base stands on another line. One that is called a tax may also have its rate there."""
    source = labels.source
    percents = _percents_for(line, source)
    is_lone_tax = len(figures) == 1 and len(_percents_on(source, line.index, bare=False)) == 1
    found = []
    for tax in figures:
        is_named = _is_called_a_tax(tax, labels)
        if not (percents or is_named) or follows_tax_on(tax, source):
            continue
        rates = percents or _percents_around(source, line.index)
        if match := _with_base_among(_amounts_around(source, line.index), tax, rates):
            found.append(match)
        elif is_named and is_lone_tax:
            found.append(PrintedTax(tax, percents[0]))
    return found


def _percents_for(line: SourceLine, source: Source) -> list[Figure]:
    """The line's own or, if it has no words either, those of the line above."""
    own = _percents_on(source, line.index, bare=False)
    if own or line.index == 0:
        return own
    above = _percents_on(source, line.index - 1, bare=False)
    return above if above and not has_words(line, source) else []


def _is_called_a_tax(figure: Figure, labels: Labels) -> bool:
    if roles.TAX in fields_near(labels, figure.span):
        return True
    return any(found.field == roles.TAX for found in labels.at(figure.span))


def _around(source: Source, index: int) -> Iterator[SourceLine]:
    """The other lines within reach on the same page. Nearest first, and of two the one above."""
    lines = source.lines
    count, page = len(lines), lines[index].page
    for distance in range(1, REACH + 1):
        for other in (index - distance, index + distance):
            if 0 <= other < count and lines[other].page is page:
                yield lines[other]


@remembered
def _amounts_around(source: Source, index: int) -> list[Figure]:
    return [figure for line in _around(source, index) for figure in amounts_in(line, source)]


def _percents_around(source: Source, index: int) -> list[Figure]:
    return [percent for line in _around(source, index) for percent in _percents_on(source, line.index, bare=False)]


def _with_base_among(others: Sequence[Figure], tax: Figure, percents: Sequence[Figure]) -> PrintedTax | None:
    """At the first rate at which one of the other amounts is the tax's base, or its base and the tax together."""
    larger = [other for other in others if _may_be_taxed(other.value, tax.value)]
    for percent in percents:
        base = _first_that_fits(larger, ZERO, percent, tax)
        gross = _first_that_fits(larger, tax.value, percent, tax)
        if base or gross:
            return PrintedTax(tax, percent, base, gross)
    return None


def _first_that_fits(amounts: Sequence[Figure], included: Decimal, percent: Figure, tax: Figure) -> Figure | None:
    """The first amount that is the base, once the tax that is `included` in it is taken off."""
    for amount in amounts:
        if _fits(amount.value - included, percent.value, tax.value):
            return amount
    return None


def _may_be_taxed(base: Decimal, tax: Decimal) -> bool:
    return base * tax > 0 and 100 * abs(tax) < HIGHEST_PERCENT * abs(base)


def _fits(base: Decimal, percent: Decimal, tax: Decimal) -> bool:
    """Whether the tax is this percentage of the base, within rounding."""
    gap = abs(base * abs(percent) / 100 - tax)
    if gap >= 1:
        return False
    if gap <= TOLERANCE and gap <= abs(tax) / 5:
        return True
    # A tax without cents, on a base without any, may have been rounded to a whole unit.
    return abs(tax) >= 100 and not (base % 1 or tax % 1)


@remembered
def _percents_on(source: Source, index: int, *, bare: bool) -> list[Figure]:
    """With `bare`, also the numbers without a percent sign, which may be in the column's heading."""
    numbers = []
    for number in within(source.numbers, source.lines[index]):
        if number.percent or (bare and not number.currency):
            numbers.append(number)
    found = []
    for number in sorted(numbers[-MAX_FIGURES:], key=lambda number: not number.percent):
        # "7.000 %" is seven, whatever the document's decimal mark.
        value = min(map(abs, number.readings(None)))
        if LOWEST_PERCENT <= value < HIGHEST_PERCENT:
            found.append(Figure(value, Span(number.start, number.end), index))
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
    if _has_zero_rate(line, source) or says("exempt", line, source):
        return amounts[-1]
    has_a_zero = len(amounts) < len(figures)
    if has_a_zero and len({figure.value for figure in amounts}) == 1:
        return amounts[0]
    return None


def _has_zero_rate(line: SourceLine, source: Source) -> bool:
    return any(number.percent and not figure_of(number, source).value for number in within(source.numbers, line))
