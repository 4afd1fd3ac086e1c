"""Finds the lines of an invoice or a receipt.

A layout often allows more than one reading, so each is offered with features, and the search chooses. The readings
differ in which header starts the table, which column holds the amounts, where the table ends, and which of the lines
in it are something else (see `item_variants`).
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal

from review.extraction.candidates.amounts.figures import amounts_in, fields_near, figures_under, printed_lines
from review.extraction.candidates.amounts.item_lines import OTHER_TABLE, PAYMENT, SUMS, Item, LineReader
from review.extraction.candidates.amounts.item_variants import INDENT, Items, variants_of, without_price_lines
from review.extraction.candidates.amounts.tax_lines import taxes_on
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.sums import ZERO
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, SourceLine, within
from review.extraction.page.table_headers import Header, is_carried

MAX_TABLES, MAX_ENDS = 3, 4


def readings_of(table: Field, labels: Labels) -> list[Items]:
    """The plainest come first. Readings with the same rows count once."""
    headers = [header for header in labels.headers[table.name] if _heads_items(header, labels.source)]
    first_of_each_kind = {header.names: header for header in reversed(headers)}.values()
    found: list[Items] = []
    for order, header in enumerate(sorted(first_of_each_kind, key=lambda header: header.line)[:MAX_TABLES]):
        found += (items.described(later_table=order) for items in _under(header, headers, table, labels))
    if not found or headers[0].line > min(labels.sum_lines, default=headers[0].line):
        scan = _Scan(LineReader(table, labels, None), [], 0)
        found += (items.described(no_header=1) for items in scan.readings())
    distinct: dict[object, Items] = {}
    for items in sorted(found, key=lambda items: (not items.sure, sum(items.features.values()))):
        distinct.setdefault((items.with_adjustments, *(item.amount.span for item in items.all)), items)
    return list(distinct.values()) or [Items(sure=not _has_rows(headers, labels))]


def _heads_items(header: Header, source: Source) -> bool:
    return bool(header.names & {"description", "quantity"}) and source.lines[header.line].page.origin != "xml"


def _has_rows(headers: Sequence[Header], labels: Labels) -> bool:
    """Amounts between a header and the first sum are rows, even where they cannot be read as such."""
    source = labels.source
    lines = source.lines[headers[0].line + 1 : min(labels.sum_lines, default=0)] if headers else []
    return any(amounts_in(line, source) for line in lines)


def _under(header: Header, headers: Sequence[Header], table: Field, labels: Labels) -> Iterator[Items]:
    """By each column of amounts, the last first. That another column adds up does not make it the right one."""
    columns = [index for index, names in enumerate(header.cells.values()) if "amount" in names]
    likeliest: dict[int, Decimal] = {}
    for turn, column in enumerate([*reversed(columns), None]):
        scan = _Scan(LineReader(table, labels, column), headers, header.line)
        for items in scan.readings():
            differs = any(likeliest.get(row.line.index, row.amount.value) != row.amount.value for row in items.rows)
            yield replace(items, sure=items.sure and not differs).described(other_column=turn)
        likeliest = likeliest or {item.line.index: item.amount.value for item in scan.items}


class _Scan:
    """Goes down the page once, collecting the lines that may be rows and the places where the table may end."""

    def __init__(self, reader: LineReader, headers: Sequence[Header], start: int) -> None:
        self.reader, self.labels, self.source = reader, reader.labels, reader.source
        self.items: list[Item] = []
        self.running_sum = ZERO
        # The counts of items after which the table may end.
        self.ends: list[int] = []
        # The line of the first total, or other table, under the rows.
        self.total_line = len(self.source.lines)
        # The lines that are read as rows although they name a tax.
        self.levies: set[int] = set()
        self._scan({header.line: header for header in headers}, start)

    def _scan(self, headers: dict[int, Header], start: int) -> None:
        # On a page that repeats the header, what stands over it is the letterhead, unless it multiplies out.
        page_starts = {id(self.source.lines[line].page): line for line in reversed(headers)}
        header, past_taxes, last_header = None, False, max(headers, default=0)
        for line in printed_lines(self.source)[start:]:
            if line.index in headers:
                header, past_taxes = headers[line.index], False
                continue
            if is_carried(line, self.source):
                continue
            item = self.reader.item(line, header)
            if line.index < page_starts.get(id(line.page), -1) and not (header and item and item.product):
                continue
            if item and self._is_a_tax_line(item):
                item = None
            closing = self.reader.closing(line, item)
            if item and closing == {roles.TAX} and self._may_be_a_levy(item):
                self.levies.add(line.index)
                self.ends.append(len(self.items))
                closing = set()
            if PAYMENT in closing and header and within(self.source.dates, line.cells[0]):
                continue  # A hotel's account lists payments among the charges, by date.
            if PAYMENT in closing and line.index > last_header:
                return
            if closing and self.items:
                self._close(closing, line.index)
                past_taxes = past_taxes or closing != {roles.SUBTOTAL}
            elif item and not closing and (not past_taxes or self._goes_on(item)):
                self._add(item)

    def _is_a_tax_line(self, item: Item) -> bool:
        """ "VAT  8,310.00  16%  1,329.60" multiplies out like a row, whether it stands under one or under them all."""
        if not item.is_full:
            return False
        taxes = taxes_on(self.labels, item.line.index)
        if not any(each.is_confirmed and each.is_on_one_line and each.tax.span == item.amount.span for each in taxes):
            return False
        first_labels = within(self.labels.printed, item.line.cells[0])
        return any(field.name == roles.TAX for label in first_labels for field, _ in label.meaning.fields)

    def _may_be_a_levy(self, item: Item) -> bool:
        """A tourist tax or an airport tax is one of the rows, if it stands over the sums and other words qualify it."""
        is_over_the_sums = item.line.index < self.total_line and len(self.ends) == len(self.levies)
        is_plain = any(found.rank.tight for found in self.labels.on(item.line.index))
        return is_over_the_sums and not is_plain and not taxes_on(self.labels, item.line.index)

    def _close(self, closing: set[str], line: int) -> None:
        if closing & {*SUMS, OTHER_TABLE, PAYMENT}:
            self.ends.append(len(self.items))
        if closing & {roles.TOTAL, OTHER_TABLE}:
            self.total_line = min(self.total_line, line)

    def _add(self, item: Item) -> None:
        if item.adjusts and self.ends[-1:] == [len(self.items)]:
            return  # It stands among the sums.
        if self.items and self.items[-1].is_full and not (item.is_full or item.amount.value):
            return  # A category of the sums that has nothing in it.
        if self._sums_up(item):
            self.ends.append(len(self.items))
        self.items.append(item)
        if not item.adjusts:
            self.running_sum += item.amount.value

    def _sums_up(self, item: Item) -> bool:
        """Whether it prints the sum of the rows, with or without its tax, under words that the type does not know."""
        if not self.items or item.product:
            return False
        if self._breaks_down_the_sum(item.line):
            return True
        if item.is_full:
            return False
        if item.amount.value != self.running_sum:
            taxes = figures_under(self.labels, roles.TAX)[:MAX_ENDS]
            return any(
                tax.line > item.line.index and item.amount.value + tax.value == self.running_sum for tax in taxes
            )
        # Two rows of one price are no row and its sum.
        is_called_a_sum = not SUMS.isdisjoint(fields_near(self.labels, item.amount.span))
        return len(self.items) > 1 or is_called_a_sum or not item.has_words() or not self.labels.sum_lines

    def _breaks_down_the_sum(self, line: SourceLine) -> bool:
        if all(figure.value != self.running_sum for figure in amounts_in(line, self.source)):
            return False
        return any(found.is_on_one_line for found in taxes_on(self.labels, line.index))

    def _goes_on(self, item: Item) -> bool:
        """Among the sums, only what looks like the first row is another."""
        first = self.items[0]
        if item.adjusts or not item.has_words():
            return False
        is_flush = abs(item.line.line.box.x0 - first.line.line.box.x0) <= 2 * INDENT
        surplus = abs(len(item.line.cells) - len(first.line.cells))
        if first.is_full:
            return bool(item.product) or (item.is_full and is_flush and surplus <= 1)
        return is_flush and item.line.page.origin == "pdf" and not surplus

    def readings(self) -> Iterator[Items]:
        items = self.items
        # Rows with a quantity belong to the table even after a sum, which may be a section's.
        last_full = max((index for index, item in enumerate(items) if item.is_full), default=-1)
        before_levies = set(self.ends[: len(self.levies)])
        likeliest = next((end for end in self.ends[len(self.levies) :] if end > last_full), len(items))
        ends = sorted({*self.ends, len(items)} - {0}, key=lambda end: (end in before_levies, abs(end - likeliest)))
        for end in ends[:MAX_ENDS]:
            loses_rows = any(self._is_surely_a_row(item) for item in items[end:])
            kept = without_price_lines(items[:end], self.source)
            for variant in variants_of(kept, self.labels):
                described = variant.described(ends_early=end < likeliest, ends_late=end > likeliest)
                described = described.described(with_levies=not variant.lines.isdisjoint(self.levies))
                yield replace(described, sure=variant.sure and not loses_rows)

    def _is_surely_a_row(self, item: Item) -> bool:
        if not item.is_full or item.line.index >= self.total_line:
            return False
        return bool(item.product) or not any(found.is_on_one_line for found in taxes_on(self.labels, item.line.index))
