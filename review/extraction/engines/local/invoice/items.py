"""Finds the lines of an invoice or a receipt.

Where the layout allows more than one reading, each is offered, and the sums choose. The readings differ in which
column holds the amounts and where the table ends. One that leaves out a row for no printed reason is not `sure`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property

from review.extraction.checks.sums import CENT
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import printed_lines
from review.extraction.engines.local.invoice.item_lines import OTHER_TABLE, PAYMENT, SUMS, Item, LineReader
from review.extraction.engines.local.invoice.printed_amounts import amounts_in, figure_of
from review.extraction.engines.local.rows import is_carried
from review.extraction.page.labels import Labels
from review.extraction.page.source import Source, within
from review.extraction.page.table_headers import Header
from review.extraction.text.languages import pattern

MAX_TABLES, MAX_ENDS, MAX_ROWS_SUMMED = 3, 4, 100
# In points.
INDENT = 4


@dataclass(frozen=True)
class Items:
    """One reading of the table. `cost` says how much less likely it is than the plainest."""

    all: tuple[Item, ...] = ()
    cost: float = 0
    sure: bool = True
    # Discounts and charges among the rows count as rows.
    with_adjustments: bool = False

    @cached_property
    def rows(self) -> list[Item]:
        return [item for item in self.all if self.with_adjustments or not item.adjusts]

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(item.line.index for item in self.rows)

    def is_stray(self) -> bool:
        """Most rows have no header, no quantity and no words."""
        return 2 * sum(bool(item.header) or item.is_full or item.has_words(4) for item in self.rows) < len(self.rows)


def readings_of(table: Field, labels: Labels) -> list[Items]:
    """Likeliest first."""
    headers = [header for header in labels.headers[table.name] if _heads_items(header, labels.source)]
    firsts = sorted({header.names: header for header in reversed(headers)}.values(), key=lambda header: header.line)
    found: list[Items] = []
    for order, header in enumerate(firsts[:MAX_TABLES]):
        found += _under(header, headers, table, labels, order)
    if not found or headers[0].line > min(labels.sum_lines, default=headers[0].line):
        found += _Scan(LineReader(table, labels, None), [], 0).readings(0.2)
    distinct: dict[object, Items] = {}
    for items in sorted(found, key=lambda items: items.cost):
        distinct.setdefault((items.with_adjustments, *(item.amount.span for item in items.all)), items)
    return list(distinct.values()) or [Items(sure=not _has_rows(headers, labels))]


def _has_rows(headers: Sequence[Header], labels: Labels) -> bool:
    """Amounts between a header and the first sum are rows, even where they cannot be read as such."""
    source = labels.source
    lines = source.lines[headers[0].line + 1 : min(labels.sum_lines, default=0)] if headers else []
    return any(amounts_in(line, source) for line in lines)


def _under(header: Header, headers: Sequence[Header], table: Field, labels: Labels, cost: float) -> Iterator[Items]:
    """By each column of amounts, the last first. That another column adds up does not make this one right."""
    columns = [index for index, names in enumerate(header.cells.values()) if "amount" in names]
    first: dict[int, Decimal] = {}
    for turn, column in enumerate([*reversed(columns), None]):
        scan = _Scan(LineReader(table, labels, column), headers, header.line)
        for items in scan.readings(cost + 0.4 * turn):
            agrees = all(first.get(item.line.index, item.amount.value) == item.amount.value for item in items.rows)
            yield items if agrees else replace(items, sure=False)
        first = first or {item.line.index: item.amount.value for item in scan.items}


def _heads_items(header: Header, source: Source) -> bool:
    return bool(header.names & {"description", "quantity"}) and source.lines[header.line].page.origin != "xml"


class _Scan:
    def __init__(self, reader: LineReader, headers: Sequence[Header], start: int) -> None:
        self.reader, self.labels, self.source = reader, reader.labels, reader.source
        self.items: list[Item] = []
        # The counts of items after which the table may end.
        self.ends: list[int] = []
        # The line of the first total, or other table, under the rows.
        self.total_line = len(self.source.lines)
        self._scan({header.line: header for header in headers}, start)

    def _scan(self, headers: dict[int, Header], start: int) -> None:
        # On a page that repeats the header, what stands over it is the letterhead.
        page_starts = {id(self.source.lines[line].page): line for line in reversed(headers)}
        header, past_taxes, last_header = None, False, max(headers, default=0)
        for line in printed_lines(self.source)[start:]:
            if line.index in headers:
                header, past_taxes = headers[line.index], False
            elif line.index > page_starts.get(id(line.page), -1) and not is_carried(line, self.source):
                item = self.reader.item(line, header)
                closing = self.reader.closing(line, item)
                if PAYMENT in closing and line.index > last_header:
                    return
                if closing and self.items:
                    self._close(closing, line.index)
                    past_taxes = past_taxes or closing != {"subtotal"}
                elif item and not closing and (not past_taxes or self._goes_on(item)):
                    self._add(item)

    def _close(self, closing: set[str], line: int) -> None:
        if closing & {*SUMS, OTHER_TABLE, PAYMENT}:
            self.ends.append(len(self.items))
        if closing & {"stated_total", OTHER_TABLE}:
            self.total_line = min(self.total_line, line)

    def _add(self, item: Item) -> None:
        if item.adjusts and self.ends[-1:] == [len(self.items)]:
            return  # It stands among the sums.
        if self.items and _is_text_of(self.items[-1], item):
            self.items.pop()
        if self._sums_up(item):
            self.ends.append(len(self.items))
        self.items.append(item)

    def _sums_up(self, item: Item) -> bool:
        """A sum under a label that the type does not know. Two rows of one price are no row and its sum."""
        may_be = len(self.items) > 1 or not item.has_words() or not self.labels.sum_lines
        if item.is_full or not may_be or not 0 < len(self.items) <= MAX_ROWS_SUMMED:
            return False
        return item.amount.value == sum(other.amount.value for other in self.items if not other.adjusts)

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

    def readings(self, cost: float) -> Iterator[Items]:
        items = self.items
        # Rows with a quantity belong to the table even after a sum, which may be a section's.
        last_full = max((index for index, item in enumerate(items) if item.is_full), default=-1)
        likeliest = next((end for end in self.ends if end > last_full), len(items))
        ends = sorted({*self.ends, len(items)} - {0}, key=lambda end: abs(end - likeliest))
        for order, end in enumerate(ends[:MAX_ENDS]):
            loses_rows = any(item.is_full and item.line.index < self.total_line for item in items[end:])
            yield from self._variants(tuple(items[:end]), cost + 0.5 * bool(order), not loses_rows)

    def _variants(self, items: tuple[Item, ...], cost: float, sure: bool) -> Iterator[Items]:
        sure = sure and not self._ends_in_a_tax(items)
        if any(not item.adjusts for item in items):
            yield Items(items, cost, sure)
        if any(item.adjusts for item in items) and all(map(self._may_be_a_row, items)):
            yield Items(items, cost + 0.6, sure, with_adjustments=True)
        groups = self._grouped(items)
        if len(groups) < len(items):
            explained = all(self._are_parts(parts, row) for row, *parts in groups if parts)
            yield Items(tuple(row for row, *_ in groups), cost + (0.3 if explained else 1.2), sure and explained)
        full = tuple(item for item in items if item.is_full or item.adjusts)
        if len(items) / 2 <= len(full) < len(items):
            yield Items(full, cost + 1.4, sure=False)

    def _may_be_a_row(self, item: Item) -> bool:
        """A discount is a row only with its minus, or where the line goes on to print what is left."""
        return item.adjusts != "discount_amount" or any(
            figure.value < 0 for figure in amounts_in(item.line, self.source)
        )

    def _ends_in_a_tax(self, items: Sequence[Item]) -> bool:
        """A last row that is a percentage of the others may be a tax under a label that the type lacks."""
        *others, last = items
        if last.is_full or last.adjusts or not others or last.amount.value <= 0:
            return False
        base = sum(item.amount.value for item in others)
        rates = (figure_of(n, self.source).value for n in within(self.source.numbers, last.line) if n.percent)
        return any(abs(base * rate / 100 - last.amount.value) <= CENT for rate in rates)

    def _grouped(self, items: Sequence[Item]) -> list[list[Item]]:
        """Each row with the indented ones under it."""
        groups: list[list[Item]] = []
        for item in items:
            is_numbered = self.source[item.line.cells[0]].isdigit()
            is_indented = groups and item.line.line.box.x0 > groups[-1][0].line.line.box.x0 + INDENT and not is_numbered
            if groups and not item.adjusts and (is_indented or self._says_included(item)):
                groups[-1].append(item)
            else:
                groups.append([item])
        return groups

    def _are_parts(self, parts: Sequence[Item], row: Item) -> bool:
        gap: Decimal = sum((part.amount.value for part in parts), -row.amount.value)
        return abs(gap) <= CENT or all(map(self._says_included, parts))

    def _says_included(self, item: Item) -> bool:
        return bool(pattern("tax_included").match(self.source.folded, item.line.start, item.line.end))


def _is_text_of(above: Item, item: Item) -> bool:
    """A name that ends in a figure, such as "Menu 9.90", over the line with its quantity and amount."""
    is_name = len(above.line.cells) == 1 and not above.is_full and above.line.index + 1 == item.line.index
    return is_name and len(item.line.cells) > 2 and not item.has_words(4)
