"""Checks the tax lines against the pages.

Unlike other tables, one row of this one is often printed over several lines, and several rows on one line. So only a
row's tax, or else its base, must stand in its quote. Its other cells may stand anywhere on the page, since the rule
`tax_lines_add_up` shows whether they belong together.
"""

from collections.abc import Sequence
from decimal import Decimal

from review.extraction.answers import Row
from review.extraction.candidates.amounts.tax_lines import exempt_on
from review.extraction.checks.evidence import doubt_about, not_supported, place_of
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import Scalar, as_text
from review.extraction.errors import Error
from review.extraction.page.printed_values import Printed, printed_values, says, supports
from review.extraction.page.quotes import locate
from review.extraction.page.source import Source, Span, within
from review.extraction.results import Place

Cells = dict[str, Scalar]


class TaxTable:
    def __init__(self, table: Field, source: Source) -> None:
        self.table, self.source = table, source
        self.columns = {column.name: column for column in table.columns}
        self.used: set[Span] = set()

    def read(self, row: Row, cells: Cells) -> tuple[dict[str, Place | None], dict[str | None, Error]]:
        """Each accepted cell with its place, and the errors by column. A zero that is only implied has no place."""
        anchor = self._anchor(cells)
        first = self._first_unused(self.columns[anchor], cells[anchor], row.quote)
        if isinstance(first, Error):
            return {}, {None: first}
        self.used.add(first.span)
        places: dict[str, Place | None] = {}
        errors: dict[str | None, Error] = {}
        for name, value in cells.items():
            printed = first if name == anchor else self._nearest(self.columns[name], value, first.span)
            if printed:
                line = self.source.line_at(printed.span.start)
                places[name] = place_of(value, printed.span, [Span(line.start, line.end)], self.source)
                if doubt := doubt_about(self.table, value, printed, self.source):
                    errors[name] = doubt
            elif self._is_implied_zero(name, cells, first.span):
                places[name] = None
            else:
                errors[name] = Error.of("not_in_quote", None, as_text(value), quote=row.quote)
        return places, errors

    def _anchor(self, cells: Cells) -> str:
        """The column that must stand in the quote: the tax or else the base, and one that is not zero if possible."""
        figures = [name for name in ("amount", "base") if name in cells]
        for name in figures:
            if Decimal(cells[name]):
                return name
        return figures[0] if figures else next(iter(cells))

    def _first_unused(self, column: Field, value: Scalar, quote: str) -> Printed | Error:
        located = list(locate(quote, self.source))
        is_printed = False
        for pieces in located:
            for printed in supports(column, value, pieces, self.source):
                if printed.span not in self.used:
                    return printed
                is_printed = True
        if is_printed:
            return Error.of("used_twice", None, as_text(value))
        return not_supported(column, value, quote, located, self.source)

    def _nearest(self, column: Field, value: Scalar, anchor: Span) -> Printed | None:
        whole = self._page_of(anchor)
        found: Sequence[Printed]
        if column.kind is Kind.RATE:
            found = self._rates(value, whole)
        elif column.kind is Kind.MONEY:
            found = [each for each in printed_values(column, whole, self.source) if says(column, each, value)]
        else:
            found = supports(column, value, [whole], self.source)
        here = self.source.line_at(anchor.start).index
        others = (printed for printed in found if printed.span != anchor)
        return min(others, key=lambda each: abs(self.source.line_at(each.span.start).index - here), default=None)

    def _page_of(self, span: Span) -> Span:
        lines = self.source.lines
        first = last = self.source.line_at(span.start).index
        while first and lines[first - 1].page is lines[last].page:
            first -= 1
        while last + 1 < len(lines) and lines[last + 1].page is lines[first].page:
            last += 1
        return Span(lines[first].start, lines[last].end)

    def _rates(self, rate: Scalar, page: Span) -> list[Printed]:
        """A breakdown may print 21%, 21,00 or 0.21. A rate with its percent sign may be on any page."""
        wanted = {Decimal(rate), Decimal(rate) * 100}
        numbers = [*within(self.source.numbers, page), *(number for number in self.source.numbers if number.percent)]
        found = []
        for number in numbers:
            if not number.currency and not wanted.isdisjoint(map(abs, number.readings(None))):
                found.append(Printed(Span(number.start, number.end), (rate,)))
        return found

    def _is_implied_zero(self, name: str, cells: Cells, anchor: Span) -> bool:
        is_zero = name in {"rate", "amount"} and not Decimal(cells[name])
        return is_zero and exempt_on(self.source.line_at(anchor.start), self.source) is not None
