"""The amounts that stand outside a document's rows. The search and the guards both start from these."""

from __future__ import annotations

from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

from review.extraction.candidates.amounts.figures import (
    WORD,
    Figure,
    amounts_in,
    figures_under,
    follows_tax_on,
    printed_lines,
    prints_cents,
    says,
)
from review.extraction.candidates.amounts.tax_lines import (
    REACH,
    Breakdown,
    PrintedTax,
    breakdowns_of,
    exempt_on,
    taxes_on,
)
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import ZERO
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import SourceLine, Span

# A longer line is a sentence, and no payment.
LONGEST_PAYMENT_LINE = 80
# The sums stand near the end, so of a page full of stray figures only the last lines count.
MAX_LINES = 400
MAX_REMARKS = 20
WORDS_IN_A_SENTENCE = 9


@remembered
def outside(labels: Labels, rows: frozenset[int]) -> Outside:
    """`rows` holds the indexes of the rows' lines."""
    return Outside(labels, rows)


class Outside:
    def __init__(self, labels: Labels, rows: frozenset[int]) -> None:
        self.labels, self.source, self.rows = labels, labels.source, rows
        self.last_row = max(rows, default=0)

    def under(self, field: str | None) -> list[Figure]:
        """The amounts that stand by this field's labels."""
        return [figure for figure in figures_under(self.labels, field) if figure.line not in self.rows]

    @cached_property
    def lines(self) -> list[SourceLine]:
        """Those that have an amount."""
        free = (line for line in printed_lines(self.source) if line.index not in self.rows)
        return [line for line in free if amounts_in(line, self.source)][-MAX_LINES:]

    @cached_property
    def figures(self) -> list[Figure]:
        return [figure for line in self.lines for figure in amounts_in(line, self.source)]

    @cached_property
    def by_value(self) -> dict[Decimal, list[Figure]]:
        by_value: dict[Decimal, list[Figure]] = {}
        for figure in self.figures:
            by_value.setdefault(figure.value, []).append(figure)
        return by_value

    @cached_property
    def loose(self) -> list[Figure]:
        """The amounts that stand by no clear label."""
        return [figure for figure in self.figures if not self.owners(figure, tight=True)]

    def owners(self, figure: Figure, *, tight: bool = False) -> set[str | None]:
        """The fields whose labels the figure stands by. None stands for a label of no field."""
        found = (each for each in self.labels.on(figure.line) if each.value.span == figure.span)
        return {each.field for each in found if each.rank.tight or not tight} - {roles.VAT_RATE}

    def is_payment(self, figure: Figure) -> bool:
        return says("tendered", self.source.lines[figure.line], self.source)

    @cached_property
    def given_and_change(self) -> tuple[list[Decimal], list[Decimal]]:
        given, change = [], []
        for line in self.lines:
            if line.index >= self.last_row and len(line.line.text) < LONGEST_PAYMENT_LINE:
                amount = abs(amounts_in(line, self.source)[-1].value)
                if says("change", line, self.source):
                    change.append(amount)
                elif says("tendered", line, self.source):
                    given.append(amount)
        return given, change

    @cached_property
    def payments(self) -> set[Decimal]:
        """What was handed over, less the change."""
        given, change = self.given_and_change
        return {amount - back for amount in given for back in change or [ZERO] if amount > back}

    @cached_property
    def taxes(self) -> list[PrintedTax]:
        """The lines of the tax breakdown, in reading order."""
        found = [self._without_rows(each) for line in self.lines for each in taxes_on(self.labels, line.index)]
        # "20% VAT Net  32.50" has a rate and the tax's label too, but is the base of the next line.
        others = {figure.value for each in found for figure in (each.base, each.gross) if figure}
        return [each for each in found if each.base or each.gross or each.tax.value not in others]

    def _without_rows(self, found: PrintedTax) -> PrintedTax:
        """A row that happens to be the whole base confirms the rate, but is not where the base is printed."""
        if found.base and found.base.line in self.rows:
            printed_again = self.by_value.get(found.base.value)
            return found._replace(base=printed_again[0] if printed_again else None)
        return found

    @cached_property
    def breakdowns(self) -> list[Breakdown]:
        return [Breakdown(taxes, self._exempt_near(taxes)) for taxes in breakdowns_of(self.taxes)]

    def _exempt_near(self, taxes: tuple[PrintedTax, ...]) -> tuple[Figure, ...]:
        first, last = taxes[0].tax.line, taxes[-1].tax.line
        taken = {each.tax.line for each in self.taxes}
        found: dict[Decimal, Figure] = {}
        for line in self.lines:
            if first - REACH // 2 <= line.index <= last + REACH and line.index not in taken:
                figure = exempt_on(line, self.source)
                if figure and self.owners(figure, tight=True) <= {roles.SUBTOTAL, roles.TAX}:
                    found.setdefault(figure.value, figure)
        return tuple(found.values())

    @cached_property
    def labelled_taxes(self) -> list[Figure]:
        """Without the bases that stand by the tax's label, as in "VAT 20% on  32.50"."""
        others = {figure.value for each in self.taxes for figure in (each.base, each.gross) if figure}
        others |= {figure.value for breakdown in self.breakdowns for figure in breakdown.exempt}
        others -= {each.tax.value for each in self.taxes}
        labelled = (figure for figure in self.under(roles.TAX) if figure.value not in others)
        return [figure for figure in labelled if not (self.is_rate(figure) or follows_tax_on(figure, self.source))]

    def is_rate(self, figure: Figure) -> bool:
        """Whether it is the rate of a tax line, printed like an amount."""
        return any(each.percent and each.percent.span == figure.span and each.is_confirmed for each in self.taxes)

    @cached_property
    def plain_taxes(self) -> list[Figure]:
        """The taxes that no reading may leave out. Over the subtotal stand only the rows' own."""
        shown = [each.tax for each in self.taxes if each.is_confirmed and each.is_on_one_line]
        shown += [figure for figure in self.labelled_taxes if figure.rank.tight]
        shown = [figure for figure in shown if not self._is_in_a_sentence(figure)]
        return [f for f in shown if f.line >= self.subtotal_line or not self.labels.in_rows(f.span.start)]

    def _is_in_a_sentence(self, figure: Figure) -> bool:
        cell = self.source.cell_at(figure.span.start)
        return len(WORD.findall(self.source[cell])) >= WORDS_IN_A_SENTENCE

    @cached_property
    def subtotal_line(self) -> int:
        clearest = (figure for figure in self.under(roles.SUBTOTAL) if figure.rank is Rank.STRONG_TIGHT)
        return min((figure.line for figure in clearest), default=0)


class PageRemarks(NamedTuple):
    """The `Remarks` of the arithmetic, as `Facts` stores them."""

    says_tax_included: bool
    printed_rates: tuple[str, ...]
    taxed_amounts: tuple[str, ...]
    exempt_amounts: tuple[str, ...]
    may_round_to_units: bool


@remembered
def remarks_of(labels: Labels) -> PageRemarks:
    source = labels.source
    percents = (value for number in source.numbers if number.percent for value in number.readings(None))
    rates = dict.fromkeys(str(value / 100) for value in percents if 0 < value < 100)
    priced = (line for line in printed_lines(source) if amounts_in(line, source))
    rows = frozenset(line.index for line in priced if labels.in_rows(line.start))
    # In a short table, the rows' own taxes show which part is taxed.
    taxes = outside(labels, rows if len(rows) > MAX_REMARKS else frozenset()).taxes
    has_xml = any(page.origin == "xml" for _, page in source.pages())
    return PageRemarks(
        says_tax_included=says("tax_included", Span(0, len(source.text)), source),
        printed_rates=tuple(rates)[:MAX_REMARKS],
        taxed_amounts=_as_texts([each.base.value for each in taxes if each.base and each.is_confirmed]),
        exempt_amounts=_as_texts(_exempt_amounts(labels, rows)),
        may_round_to_units=has_xml or not prints_cents(source),
    )


def _exempt_amounts(labels: Labels, rows: frozenset[int]) -> list[Decimal]:
    """The sum of the exempt rows, and each exempt amount under them."""
    found = [figure for line in printed_lines(labels.source) if (figure := exempt_on(line, labels.source))]
    in_rows = sum((figure.value for figure in found if figure.line in rows), ZERO)
    return [amount for amount in (in_rows, *(figure.value for figure in found if figure.line not in rows)) if amount]


def _as_texts(amounts: list[Decimal]) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(str, amounts)))[:MAX_REMARKS]
