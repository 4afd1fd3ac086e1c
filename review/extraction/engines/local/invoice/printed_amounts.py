"""The amounts that a page prints, each with the label that it stands by."""

import re
from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.values import stored
from review.extraction.engines.local.finds import Find, printed_under
from review.extraction.page.analysis import remembered
from review.extraction.page.labels import Labels
from review.extraction.page.rank import Rank
from review.extraction.page.source import Source, Span, Spanned, within
from review.extraction.text.printed.numbers import PrintedNumber

WHOLE_AMOUNT = re.compile(r"[1-9][\d., ]{1,8}")


class Figure(NamedTuple):
    value: Decimal
    span: Span
    line: int
    rank: Rank = Rank.NONE
    label: Span | None = None

    def find(self, source: Source) -> Find:
        return Find.at(source, self.span, stored(Kind.MONEY, self.value), self.label)


def figure_of(number: PrintedNumber, source: Source) -> Figure:
    value = number.readings(source.conventions_at(number.start).decimal)[0]
    return Figure(value, Span(number.start, number.end), source.line_at(number.start).index)


def looks_like_money(number: PrintedNumber, source: Source) -> bool:
    """Where amounts are printed with cents, a bare 3 is a count."""
    return number.is_amount and (number.has_cents or number.currency or not prints_cents(source))


@remembered
def prints_cents(source: Source) -> bool:
    return sum(each.has_cents and not each.percent for each in source.numbers) > 1


def amounts_in(span: Spanned, source: Source) -> list[Figure]:
    return [figure_of(number, source) for number in within(source.numbers, span) if looks_like_money(number, source)]


def figures_under(labels: Labels, field: str | None) -> Iterator[Figure]:
    source = labels.source
    for found in printed_under(labels, field):
        for number in (n for n in within(source.numbers, found.value.span) if n.start == found.value.span.start):
            if looks_like_money(number, source):
                yield figure_of(number, source)._replace(rank=found.rank, label=found.label)
            elif found.rank.tight and WHOLE_AMOUNT.fullmatch(number.digits) and field in {"subtotal", "stated_total"}:
                yield figure_of(number, source)._replace(rank=Rank(found.rank - 1), label=found.label)
