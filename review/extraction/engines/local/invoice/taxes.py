"""The table of taxes that many documents print, and the one rate that accounts for the tax."""

from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, combinations
from typing import NamedTuple

from review.extraction.checks.sums import CENT, Sums, to_cents
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import Find, printed_lines, printed_under, says
from review.extraction.engines.local.invoice.items import Items
from review.extraction.engines.local.invoice.printed_amounts import Figure, amounts_in, figure_of
from review.extraction.page.label_search import is_prose
from review.extraction.page.labels import Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, SourceLine, Span, within

HIGHEST_PERCENT = 30
MAX_RATES, MAX_FIGURES = 20, 5
NO_TAXES = {"withholding_amount", "discount_amount", "charge_amount"}


class TaxRow(NamedTuple):
    base: Figure
    tax: Figure
    rate: Decimal


def tax_rows_of(labels: Labels, items: Items) -> list[TaxRow]:
    """The lines that print a tax beside its base, each pair once."""
    source = labels.source
    printed = list({abs(figure_of(number, source).value) for number in source.numbers if number.percent})[:MAX_RATES]
    rows: dict[tuple[Decimal, Decimal], TaxRow] = {}
    for line in printed_lines(source):
        if line.index not in items.lines and (row := next(_pairs(line, printed, labels), None)):
            rows.setdefault((row.base.value, row.tax.value), row)
    return list(rows.values())


def _pairs(line: SourceLine, printed: Sequence[Decimal], labels: Labels) -> Iterator[TaxRow]:
    source = labels.source
    for base, tax in combinations(amounts_in(line, source)[:MAX_FIGURES], 2):
        before = (found for found in labels.on(line.index) if found.label.start < base.span.start and not found.below)
        if not tax.value or any(found.field in NO_TAXES for found in before):
            continue
        own = (figure_of(number, source).value for number in within(source.numbers, line) if not number.currency)
        for percent in (p for p in chain(own, printed) if 0 < p < HIGHEST_PERCENT and p != tax.value):
            if abs(base.value * percent / 100 - tax.value) <= min(2 * CENT, abs(tax.value) / 5):
                yield TaxRow(base, tax, percent / 100)


def single_rate(field: Field, labels: Labels, items: Items, rows: Sequence[TaxRow], sums: Sums) -> list[Find]:
    """A lone printed rate is given even if it does not fit the tax, so that the rule can say so."""
    source = labels.source
    bases = sums.tax_bases()[: 1 if len({row.rate for row in rows}) > 1 else None]
    near = [*(source.lines[row.base.line] for row in rows), *_around_first_row(items, source)]
    fitting = (rate for rate in _rates(field, labels, near, sums) if _fits(rate, bases, sums))
    labelled = (found.value for found in printed_under(labels, field.name) if found.rank.tight)
    lone = list({rate.readings: rate for rate in labelled if _is_percent(rate, source)}.values())
    is_lone = len(lone) == 1 and not rows and len(sums.facts.printed_rates) <= 1
    rate = next(fitting, lone[0] if is_lone else None)
    return [Find.at(source, rate.span, str(rate.readings[0]))] if rate else []


def _around_first_row(items: Items, source: Source) -> list[SourceLine]:
    """Its rate may stand on the line over its amount."""
    return [line for item in items.rows[:1] for line in (item.line, source.lines[item.line.index - 1])]


def _rates(field: Field, labels: Labels, near: Iterable[SourceLine], sums: Sums) -> Iterator[Printed]:
    """Under its label, then beside the tax or in the first row, then anywhere."""
    source = labels.source
    yield from (found.value for found in printed_under(labels, field.name))
    for line in near:
        found = printed_values(field, Span(line.start, line.end), source)
        yield from (rate for rate in found if sums["tax_amount"] or _is_percent(rate, source))
    if sums["tax_amount"]:
        percents = (Span(number.start, number.end) for number in source.numbers if number.percent)
        yield from (rate for span in percents for rate in printed_values(field, span, source))


def _is_percent(rate: Printed, source: Source) -> bool:
    return "%" in source[rate.span]


def _fits(printed: Printed, bases: Sequence[Decimal], sums: Sums) -> bool:
    rate, tax = Decimal(str(printed.readings[0])), sums.amount("tax_amount")
    return tax is not None and bool(tax) == bool(rate) and any(sums.close(to_cents(b * rate), tax) for b in bases)


def is_tax_charged(field: Field, labels: Labels) -> bool:
    """A rate that is printed, and not said to be included, has its amount somewhere."""
    source = labels.source
    for found in printed_under(labels, field.name):
        line = source.line_at(found.label.start)
        is_plain = not (
            is_prose(source, line.start) or labels.in_rows(line.start) or says("tax_included", line, source)
        )
        if is_plain and _is_percent(found.value, source) and found.value.readings[0] != "0":
            return True
    return False
