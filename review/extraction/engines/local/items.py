"""Finds the lines of an invoice or a receipt.

Where the layout allows more than one reading, each is offered, and the sums choose. The readings differ in which
column holds the amounts and where the table ends. None leaves out a row just because the sum would then hold.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import permutations
from typing import NamedTuple

from review.extraction.doctypes import Field
from review.extraction.engines.local.figures import Figure, amounts_in, figure_of, looks_like_money, prints_cents
from review.extraction.engines.local.finds import printed_lines
from review.extraction.engines.local.rows import cells_by_column
from review.extraction.headers import Header, is_aligned, nearest_heading
from review.extraction.labels import Labelled, Labels
from review.extraction.languages import pattern
from review.extraction.printed.currencies import SIGN, SIGN_PATTERN
from review.extraction.printed.numbers import PrintedNumber
from review.extraction.source import Source, SourceLine, Span, within

SUMS = {"subtotal", "stated_total"}
CLOSING = {*SUMS, "tax_amount", "rounding_amount", "withholding_amount"}
OTHER_TABLE = "other table"
ADJUSTING = {"discount_amount", "charge_amount"}
# A tax code or a rate may follow a row's amount.
AFTER_AMOUNT = re.compile(rf" *(?:{SIGN})?(?: *(?:[(\[]?[a-z*#]{{1,3}}\d?[)\]]?|[\d.,]+ ?%|\d\d?|-)){{0,2}} *")
MAX_NUMBERS_IN_ROW = 8
MAX_TABLES = 3
MAX_ENDS = 4
MAX_ROWS_SUMMED = 100
INDENT = 4


@dataclass(frozen=True)
class Item:
    line: SourceLine
    amount: Figure
    header: Header | None
    # It has a quantity, so it is a row whatever its words say.
    is_full: bool
    # The label of a discount or a charge that it stands by.
    adjusts: Labelled | None = None


@dataclass(frozen=True)
class Items:
    """One reading of the table. `cost` says how much less likely it is than the plainest."""

    all: tuple[Item, ...] = ()
    cost: float = 0
    sure: bool = True
    with_adjustments: bool = False

    @cached_property
    def rows(self) -> list[Item]:
        return [item for item in self.all if self.with_adjustments or not item.adjusts]

    @cached_property
    def lines(self) -> frozenset[int]:
        return frozenset(item.line.index for item in self.rows)

    def is_stray(self) -> bool:
        """Without a header, most rows have neither a quantity nor words."""
        named = [
            item for item in self.rows if item.header or item.is_full or re.search(r"[^\W\d]{4}", item.line.line.text)
        ]
        return 2 * len(named) < len(self.rows)


class Product(NamedTuple):
    quantity: Figure
    price: Figure


def product_in(numbers: Sequence[PrintedNumber], amount: Figure, source: Source) -> Product | None:
    """Two of the numbers that multiply to the amount. The one that looks more like a count is the quantity."""
    others = [n for n in numbers if not n.percent and n.start != amount.span.start][-MAX_NUMBERS_IN_ROW:]
    pairs = permutations([(number, figure_of(number, source)) for number in others], 2)
    fitting = [
        (
            count.currency,
            quantity.value % 1 != 0,
            count.has_cents,
            quantity.value != 1,
            count.start > unit.start,
            -count.start,
            quantity,
            price,
        )
        for (count, quantity), (unit, price) in pairs
        if amount.value
        and abs(quantity.value * price.value - amount.value)
        <= min(Decimal("0.005") * (1 + abs(quantity.value)), abs(amount.value) / 50)
        if looks_like_money(unit, source) or re.search(r"[.,]", unit.digits)
    ]
    return Product(*min(fitting)[-2:]) if fitting else None


def readings_of(table: Field, labels: Labels) -> list[Items]:
    """Likeliest first."""
    headers = [header for header in labels.headers[table.name] if _heads_items(header, labels.source)]
    firsts = list({header.names: header for header in reversed(headers)}.values())
    found: list[Items] = []
    for order, header in enumerate(sorted(firsts, key=lambda header: header.line)[:MAX_TABLES]):
        columns = [index for index, names in enumerate(header.cells.values()) if "amount" in names]
        for turn, column in enumerate([*reversed(columns), None]):
            found += _Scan(table, labels, headers, column).readings(header.line, order + 0.4 * turn)
    if not found or headers[0].line > min(labels.sum_lines, default=headers[0].line):
        found += _Scan(table, labels, [], None).readings(0, 0.2)
    distinct: dict[object, Items] = {}
    for items in sorted(found, key=lambda items: items.cost):
        distinct.setdefault((items.with_adjustments, *(item.amount.span for item in items.all)), items)
    return list(distinct.values()) or [Items()]


def _heads_items(header: Header, source: Source) -> bool:
    return bool(header.names & {"description", "quantity"}) and source.lines[header.line].page.origin != "xml"


class _Scan:
    def __init__(self, table: Field, labels: Labels, headers: Sequence[Header], column: int | None) -> None:
        self.table, self.labels, self.source, self.column = table, labels, labels.source, column
        self.headers = {header.line: header for header in headers}
        self.page_starts = {id(self.source.lines[h.line].page): h.line for h in reversed(headers)}

    def readings(self, start: int, cost: float) -> Iterator[Items]:
        items, ends = self._items(start)
        # Rows with a quantity belong to the table even after a sum, which may be a section's.
        likeliest = next((end for end in ends if not any(item.is_full for item in items[end:])), len(items))
        for order, end in enumerate(sorted({*ends, len(items)} - {0}, key=lambda end: abs(end - likeliest))[:MAX_ENDS]):
            yield from self._variants(tuple(items[:end]), cost + 0.5 * bool(order))

    def _variants(self, items: tuple[Item, ...], cost: float) -> Iterator[Items]:
        if any(not item.adjusts for item in items):
            yield Items(items, cost)
        if any(item.adjusts for item in items):
            yield Items(items, cost + 0.6, with_adjustments=True)
        outer, explained = self._outer(items)
        if len(outer) < len(items):
            yield Items(outer, cost + (0.3 if explained else 1.2), explained)
        full = tuple(item for item in items if item.is_full or item.adjusts)
        if len(items) / 2 <= len(full) < len(items):
            yield Items(full, cost + 1.4, sure=False)

    def _outer(self, items: Sequence[Item]) -> tuple[tuple[Item, ...], bool]:
        """Without indented rows, and whether each of them is shown to be part of the row above it."""
        groups: list[list[Item]] = []
        for item in items:
            if groups and not item.adjusts and self._is_inner(item, groups[-1][0]):
                groups[-1].append(item)
            else:
                groups.append([item])
        explained = all(
            abs(sum(part.amount.value for part in parts) - row.amount.value) < Decimal("0.02")
            or all(map(self._says_included, parts))
            for row, *parts in groups
            if parts
        )
        return tuple(group[0] for group in groups), explained

    def _is_inner(self, item: Item, row: Item) -> bool:
        return (
            self._says_included(item)
            or (item.line.line.box.x0 > row.line.line.box.x0 + INDENT
            and not self._is_numbered(item))
        )

    def _is_numbered(self, item: Item) -> bool:
        return self.source[item.line.cells[0]].isdigit()

    def _says_included(self, item: Item) -> bool:
        return bool(pattern("tax_included").match(self.source.folded, item.line.start, item.line.end))

    def _items(self, start: int) -> tuple[list[Item], list[int]]:
        """Also the counts of items after which a sum is printed."""
        items: list[Item] = []
        ends: list[int] = []
        header, past_taxes = None, False
        for line in printed_lines(self.source)[start:]:
            if line.index in self.headers:
                header, past_taxes = self.headers[line.index], False
            if line.index <= self.page_starts.get(id(line.page), -1) or line.index in self.headers:
                continue
            if pattern("carried").search(self.source.folded, line.start, line.end):
                continue
            item = self._item(line, header)
            closing = self._closing(line, item)
            if closing and items:
                ends += [len(items)] if closing & {*SUMS, OTHER_TABLE, None} else []
                past_taxes = past_taxes or bool(closing - {"subtotal"})
                if None in closing and not any(index > line.index for index in self.headers):
                    break
            elif item and not closing and (not past_taxes or self._goes_on(item, items)):
                if not (item.adjusts and ends and ends[-1] == len(items)):
                    if items and self._is_text_of(items[-1], item):
                        items.pop()
                    ends += [len(items)] if self._sums_up(item, items) else []
                    items.append(item)
        return items, ends

    def _is_text_of(self, above: Item, item: Item) -> bool:
        """A name that ends in a figure, such as "Menu 9.90", over the line with its quantity and amount."""
        is_name = len(above.line.cells) == 1 and not above.is_full and above.line.index + 1 == item.line.index
        return is_name and len(item.line.cells) > 2 and not re.search(r"[^\W\d]{4}", item.line.line.text)

    def _sums_up(self, item: Item, items: Sequence[Item]) -> bool:
        """A sum under a label that the type does not know. Two rows of one price are no row and its sum."""
        is_bare = not re.search(r"[^\W\d]{3}", item.line.line.text)
        if (
            item.is_full
            or not 0 < len(items) <= MAX_ROWS_SUMMED
            or not (len(items) > 1 or is_bare or not self.labels.sum_lines)
        ):
            return False
        return item.amount.value == sum(other.amount.value for other in items if not other.adjusts)

    def _goes_on(self, item: Item, items: Sequence[Item]) -> bool:
        """Among the sums, only what looks like the first row is another."""
        first = items[0]
        if item.adjusts or not re.search(r"[^\W\d]{3}", item.line.line.text):
            return False
        is_flush = abs(item.line.line.box.x0 - first.line.line.box.x0) <= 2 * INDENT
        surplus = abs(len(item.line.cells) - len(first.line.cells))
        if first.is_full:
            multiplies = product_in(within(self.source.numbers, item.line), item.amount, self.source)
            return item.is_full and bool(multiplies or (is_flush and surplus <= 1))
        return is_flush and item.line.page.origin == "pdf" and not surplus

    def _closing(self, line: SourceLine, item: Item | None) -> set[str | None]:
        """The sums that this line prints or heads. None stands for a payment."""
        source = self.source
        beside = [found for found in self.labels.on(line.index) if amounts_in(found.value.span, source)]
        leading = (
            f for f in beside if f.rank.tight and not source.text[line.start : f.label.start].strip(" 0123456789")
        )
        if item and item.is_full and not any(found.field in SUMS for found in leading):
            return set()
        names: set[str | None] = {f.field for f in beside if f.field in CLOSING and self._opens(f)}
        if any(found.field is None and found.rank.tight for found in beside):
            is_payment = pattern("tendered").search(source.folded, line.start, line.end) or pattern("change").search(
                source.folded, line.start, line.end
            )
            names.add(None if is_payment else "subtotal")
        if not item and not within(source.numbers, line) and len(line.cells) > 1:
            heads = {f.name for label in within(self.labels.printed, line) for f, _ in label.meaning.fields} & CLOSING
            names |= {OTHER_TABLE} if len(heads) > 1 or (heads and len(line.cells) > 3) else set()
        return names

    def _opens(self, found: Labelled) -> bool:
        """In "Paper, tax free 3.00" the label is only a word of the description."""
        before = self.source.text[self.source.cell_at(found.label.start).start : found.label.start]
        return found.rank.tight or len(re.findall(r"[^\W\d]{3,}", before)) <= (found.field != "tax_amount")

    def _item(self, line: SourceLine, header: Header | None) -> Item | None:
        source = self.source
        if not (numbers := within(source.numbers, line)) or not (amount := self._amount(line, numbers, header)):
            return None
        is_full = bool(product_in(numbers, amount, source)) or self._has_quantity(line, header, amount)
        labelled = (found for found in self.labels.on(line.index) if found.field in ADJUSTING and not found.below)
        adjusts = next((found for found in labelled if found.value.span == amount.span), None)
        return Item(line, amount, header, is_full, None if is_full else adjusts or self._heading_word(line, amount))

    def _heading_word(self, line: SourceLine, amount: Figure) -> Labelled | None:
        """A discount's row may print its base and its rate before the amount."""
        return next(
            (f for f in self.labels.on(line.index) if f.field in ADJUSTING and f.rank.tight and not f.below), None
        )

    def _has_quantity(self, line: SourceLine, header: Header | None, amount: Figure) -> bool:
        source = self.source
        if not header or len(line.cells) < 3:
            return False
        cells = cells_by_column(self.table, header, line, source).get("quantity", ())
        numbers = (number for cell in cells for number in within(source.numbers, cell) if number.start == cell.start)
        return any(not (n.percent or n.currency) and n.start != amount.span.start for n in numbers)

    def _amount(self, line: SourceLine, numbers: Sequence[PrintedNumber], header: Header | None) -> Figure | None:
        source = self.source
        if header and self.column is not None and is_aligned(line, source):
            headings = list(header.cells)
            own = [heading for heading in headings if "amount" in header.cells[heading]]
            wanted = (
                headings[self.column]
                if self.column < len(headings) and headings[self.column] in own
                else own[-1]
                if own
                else None
            )
            alone = (number for number in reversed(numbers) if number.is_amount and _stands_alone(number, source))
            number = next(
                (n for n in alone if nearest_heading(Span(n.start, n.end), header, source)[0] == wanted), None
            )
            figure = figure_of(number, source) if number else None
            is_money = number and figure and (looks_like_money(number, source) or len(line.cells) >= len(headings))
            return figure if is_money else None
        number = next((number for number in reversed(numbers) if looks_like_money(number, source)), None)
        if not number or not AFTER_AMOUNT.fullmatch(source.folded, number.end, line.end):
            return None
        if prints_cents(source) and number.digits.isdigit() and source.cell_at(number.start).start == line.start:
            return None  # As in "Euro 1".
        before = SIGN_PATTERN.sub("", source.folded[line.start : number.start])
        is_price = re.search(
            r"(?:@|\d ?[x*]) *$", SIGN_PATTERN.sub("", source.folded[source.cell_at(number.start).start : number.start])
        )
        is_sentence = len(line.cells) == 1 and line.page.origin == "pdf" and not header
        is_bare = not before.strip() and (not header or not line.page.has_image) and not self._follows_text(line)
        return None if is_price or is_sentence or is_bare else figure_of(number, source)

    def _follows_text(self, line: SourceLine) -> bool:
        """An amount on a line of its own belongs to the line above, unless that has one."""
        above = self.source.lines[line.index - 1]
        following = self.source.lines[line.index + 1 : line.index + 2]
        is_stack = any(
            len(below.cells) == 1 and amounts_in(below, self.source) and len(below.line.words) <= 2
            for below in following
        )
        return bool(line.index) and not amounts_in(above, self.source) and not is_stack


def _stands_alone(number: PrintedNumber, source: Source) -> bool:
    """It ends its cell, but for a currency or a tax code. A bare whole number is all of its cell."""
    cell = source.cell_at(number.start)
    rest = SIGN_PATTERN.sub("", source.folded[cell.start : number.start] + source.folded[number.end : cell.end])
    if not (number.has_cents or number.currency):
        return not rest.strip()
    return bool(AFTER_AMOUNT.fullmatch(source.folded, number.end, cell.end))
