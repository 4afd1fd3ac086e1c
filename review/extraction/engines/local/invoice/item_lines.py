"""What one printed line is to the table of an invoice: a row, a sum under the rows, or neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import says
from review.extraction.engines.local.invoice.printed_amounts import (
    Figure,
    amounts_in,
    figure_of,
    looks_like_money,
    prints_cents,
)
from review.extraction.engines.local.rows import cells_by_column
from review.extraction.page.labels import Labelled, Labels
from review.extraction.page.source import Source, SourceLine, Span, within
from review.extraction.page.table_headers import Header, is_aligned, nearest_heading
from review.extraction.text.languages import pattern, words
from review.extraction.text.printed.currencies import SIGN, SIGN_PATTERN
from review.extraction.text.printed.numbers import PrintedNumber

SUMS = {"subtotal", "stated_total"}
CLOSING = {*SUMS, "tax_amount", "rounding_amount", "withholding_amount"}
ADJUSTING = {"discount_amount", "charge_amount"}
DETAILS = {"invoice_number", "issue_date", "due_date", "vendor_tax_id"}
OTHER_TABLE, PAYMENT = "other table", "payment"
# A tax code or a rate may follow a row's amount.
AFTER_AMOUNT = re.compile(rf" *(?:{SIGN})?(?: *(?:[(\[]?[a-z*#]{{1,3}}\d?[)\]]?|[\d.,]+ ?%|\d\d?|-)){{0,2}} *")
BEFORE_PRICE = re.compile(r"(?:@|\d ?[x*]) *$")
MASKED_CARD = re.compile(r"x{3,}")
HALF_CENT = Decimal("0.005")
MAX_NUMBERS_IN_ROW = 8


class Product(NamedTuple):
    quantity: Figure
    price: Figure


@dataclass(frozen=True)
class Item:
    line: SourceLine
    amount: Figure
    header: Header | None
    product: Product | None
    # It has a quantity, so it is a row whatever its words say.
    is_full: bool
    # The field, a discount or a charge, whose label it stands by.
    adjusts: str | None = None

    def has_words(self, letters: int = 3) -> bool:
        return bool(re.search(rf"[^\W\d]{{{letters}}}", self.line.line.text))


def product_in(numbers: Sequence[PrintedNumber], amount: Figure, source: Source) -> Product | None:
    """Two of the numbers that multiply to the amount. The one that looks more like a count is the quantity."""
    others = [n for n in numbers if not n.percent and n.start != amount.span.start][-MAX_NUMBERS_IN_ROW:]
    fitting = []
    for (count, quantity), (unit, price) in permutations([(n, figure_of(n, source)) for n in others], 2):
        error = abs(quantity.value * price.value - amount.value)
        fits = error <= HALF_CENT * (1 + abs(quantity.value)) and 50 * error < abs(amount.value)
        if fits and (looks_like_money(unit, source) or not unit.digits.isdigit()):
            oddness = count.currency, quantity.value % 1 != 0, count.has_cents, quantity.value != 1
            fitting.append((oddness, count.start > unit.start, -count.start, Product(quantity, price)))
    return min(fitting)[-1] if fitting else None


class LineReader:
    """`column` counts the headings up to the one over the amounts. Without it, a row's amount ends its line."""

    def __init__(self, table: Field, labels: Labels, column: int | None) -> None:
        self.table, self.labels, self.source, self.column = table, labels, labels.source, column

    def item(self, line: SourceLine, header: Header | None) -> Item | None:
        source = self.source
        numbers = within(source.numbers, line)
        by_column = header and self.column is not None and is_aligned(line, source)
        number = self._in_column(line, numbers, header) if header and by_column else self._last(line, numbers, header)
        if not number:
            return None
        amount = figure_of(number, source)
        product = product_in(numbers, amount, source)
        is_full = bool(product) or self._has_quantity(line, header, amount)
        return Item(line, amount, header, product, is_full, None if is_full else self._adjusted(line, amount))

    def closing(self, line: SourceLine, item: Item | None) -> set[str]:
        """The fields whose sums this line prints, or that it is a payment or heads another table."""
        source = self.source
        beside = [found for found in self.labels.on(line.index) if amounts_in(found.value.span, source)]
        beside = [found for found in beside if not self.labels.is_in_tax_column(self.table, found)]
        leading = (f for f in beside if not source.text[line.start : f.label.start].strip(" 0123456789"))
        # "Total care plan  2  40.00" is a row. "VAT (S)  850.00  19  161.50" only seems to have a quantity.
        is_sum = any(
            (f.rank.tight and f.field in SUMS) or (f.field in {*SUMS, "tax_amount"} and self._is_alone(f))
            for f in leading
        )
        if item and item.is_full and not is_sum:
            return set()
        names = {found.field for found in beside if found.field and found.field in CLOSING and self._opens(found)}
        if any(found.field is None and found.rank.tight for found in beside):
            names.add(PAYMENT if says("tendered", line, source) or says("change", line, source) else "subtotal")
        elif item and self._is_tender(item):
            names.add(PAYMENT)
        if len(line.cells) > 1 and not within(source.numbers, line):
            heads = {f.name for label in within(self.labels.printed, line) for f, _ in label.meaning.fields} & CLOSING
            names |= {OTHER_TABLE} if len(heads) > 1 or (heads and len(line.cells) > 3) else set()
        return names

    def _is_alone(self, found: Labelled) -> bool:
        return self.source.cell_at(found.label.start) == found.label

    def _is_tender(self, item: Item) -> bool:
        """All its words are about paying, as in "Credit card". "Birthday card" is a row."""
        text = SIGN_PATTERN.sub("", self.source.folded[item.line.start : item.amount.span.start])
        rest, found = pattern("tendered").subn("", MASKED_CARD.sub("", text))
        return bool(found) and not re.search(r"[^\W\d]", rest)

    def _opens(self, found: Labelled) -> bool:
        """In "Paper, tax free 3.00" the label is only a word of the description."""
        before = self.source.text[self.source.cell_at(found.label.start).start : found.label.start]
        return found.rank.tight or len(re.findall(r"[^\W\d]{3,}", before)) <= (found.field != "tax_amount")

    def _adjusted(self, line: SourceLine, amount: Figure) -> str | None:
        """A discount's row may print its base and its rate before the amount."""
        labelled = (found for found in self.labels.on(line.index) if found.field in ADJUSTING and not found.below)
        return next((found.field for found in labelled if found.rank.tight or found.value.span == amount.span), None)

    def _has_quantity(self, line: SourceLine, header: Header | None, amount: Figure) -> bool:
        source = self.source
        if not header or len(line.cells) < 3:
            return False
        cells = cells_by_column(self.table, header, line, source).get("quantity", ())
        numbers = (number for cell in cells for number in within(source.numbers, cell) if number.start == cell.start)
        return any(not (n.percent or n.currency) and n.start != amount.span.start for n in numbers)

    def _in_column(self, line: SourceLine, numbers: Sequence[PrintedNumber], header: Header) -> PrintedNumber | None:
        source = self.source
        own = {index: heading for index, (heading, names) in enumerate(header.cells.items()) if "amount" in names}
        wanted = own.get(self.column or 0, max(own.values(), default=None))
        for number in reversed(numbers):
            is_money = looks_like_money(number, source) or (number.is_amount and len(line.cells) >= len(header.cells))
            span = Span(number.start, number.end)
            if is_money and _ends_cell(number, source) and nearest_heading(span, header, source)[0] == wanted:
                return number
        return None

    def _last(self, line: SourceLine, numbers: Sequence[PrintedNumber], header: Header | None) -> PrintedNumber | None:
        source = self.source
        number = next((number for number in reversed(numbers) if looks_like_money(number, source)), None)
        if not number or not AFTER_AMOUNT.fullmatch(source.folded, number.end, line.end):
            return None
        if source.folded[number.end : line.end].strip() in words("measures"):
            return None
        cell = source.cell_at(number.start)
        before = SIGN_PATTERN.sub("", source.folded[cell.start : number.start])
        if cell.start == line.start and not before.strip():
            return number if (header and line.page.has_image) or self._follows_text(line) else None
        is_word = number.digits.isdigit() and before.strip() and (prints_cents(source) or not number.currency)
        is_prose = cell.start == line.start and line.page.origin == "pdf" and not header
        is_detail = not header and any(f.rank.tight and f.field in DETAILS for f in self.labels.on(line.index))
        return None if BEFORE_PRICE.search(before) or is_word or is_prose or is_detail else number

    def _follows_text(self, line: SourceLine) -> bool:
        """An amount on a line of its own belongs to the line above, unless that has a value or more amounts follow."""
        source = self.source
        following = source.lines[line.index + 1 : line.index + 2]
        is_stack = any(len(below.line.words) <= 2 and amounts_in(below, source) for below in following)
        is_taken = not line.index or amounts_in(source.lines[line.index - 1], source) or self.labels.on(line.index - 1)
        return not (is_stack or is_taken)


def _ends_cell(number: PrintedNumber, source: Source) -> bool:
    """But for a currency or a tax code. A bare whole number must be all of its cell."""
    cell = source.cell_at(number.start)
    if number.has_cents or number.currency:
        return bool(AFTER_AMOUNT.fullmatch(source.folded, number.end, cell.end))
    return (cell.start, cell.end) == (number.start, number.end)
