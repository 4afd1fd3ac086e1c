"""What one printed line is to the table of an invoice: a row, a sum under the rows, or neither."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations
from typing import NamedTuple

from review.extraction.candidates.amounts.figures import (
    WORD,
    Figure,
    amounts_in,
    figure_of,
    looks_like_money,
    prints_cents,
    says,
)
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.values import Labelled
from review.extraction.page.source import Source, SourceLine, Span, within
from review.extraction.page.table_headers import Header, cells_by_column, is_aligned, nearest_heading
from review.extraction.text.languages import pattern, words
from review.extraction.text.printed.currencies import SIGN, SIGN_PATTERN
from review.extraction.text.printed.numbers import PrintedNumber

SUMS = {roles.SUBTOTAL, roles.TOTAL}
CLOSING = {*SUMS, roles.TAX, roles.ROUNDING, roles.WITHHOLDING}
ADJUSTING = {roles.DISCOUNT, roles.CHARGE}
# Money that has been paid or is held back, under a label of no field or of one of these.
SETTLING = {None, roles.PREPAID, roles.RETENTION}
DETAILS = {roles.INVOICE_NUMBER, roles.ISSUE_DATE, roles.DUE_DATE, roles.VENDOR_TAX_ID}
OTHER_TABLE, PAYMENT = "other table", "payment"
# A tax code or a rate may follow a row's amount.
AFTER_AMOUNT = re.compile(rf" *(?:{SIGN})?(?: *(?:[(\[]?[a-z*#]{{1,3}}\d?[)\]]?|[\d.,]+ ?%|\d\d?|-)){{0,2}} *")
BEFORE_PRICE = re.compile(r"(?:@|\d ?[x×*]) *$")
MASKED_CARD = re.compile(r"x{3,}")
HALF_CENT = Decimal("0.005")
MAX_NUMBERS_IN_ROW = 8
LINES_IN_SIGHT = 4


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
        # The price may have been rounded, and so may the amount, but not by more than a fiftieth.
        if error > HALF_CENT * (1 + abs(quantity.value)) or 50 * error >= abs(amount.value):
            continue
        if looks_like_money(unit, source) or not unit.digits.isdigit():
            oddness = count.currency, quantity.value % 1 != 0, count.has_cents, quantity.value != 1
            fitting.append((oddness, count.start > unit.start, -count.start, Product(quantity, price)))
    return min(fitting)[-1] if fitting else None


@remembered
def _product_on(source: Source, amount: Figure) -> Product | None:
    return product_in(within(source.numbers, source.lines[amount.line]), amount, source)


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
        product = _product_on(source, amount)
        is_full = bool(product) or self._has_quantity(line, header, amount)
        return Item(line, amount, header, product, is_full, None if is_full else self._adjusted(line, amount))

    def closing(self, line: SourceLine, item: Item | None) -> set[str]:
        """The fields whose sums this line prints, or that it is a payment or heads another table."""
        source = self.source
        beside = [found for found in self.labels.on(line.index) if amounts_in(found.value.span, source)]
        beside = [found for found in beside if not self.labels.is_in_tax_column(self.table, found)]
        if item and item.is_full and not any(self._leads_a_sum(found, line) for found in beside):
            return set()
        names = {found.field for found in beside if found.field and found.field in CLOSING and self._opens(found)}
        if any(self._settles(found) for found in beside):
            is_payment = says("tendered", line, source) or says("change", line, source)
            names.add(PAYMENT if is_payment else roles.SUBTOTAL)
        elif item and self._is_tender(item):
            names.add(PAYMENT)
        if self._heads_sums(line):
            names.add(OTHER_TABLE)
        return names

    def _leads_a_sum(self, found: Labelled, line: SourceLine) -> bool:
        """ "Total care plan  2  40.00" is a row. "VAT (S)  850.00  19  161.50" only seems to have a quantity."""
        if self.source.text[line.start : found.label.start].strip(" 0123456789"):
            return False
        if found.field in SUMS and found.rank.tight:
            return True
        return found.field in {*SUMS, roles.TAX} and self._is_alone(found)

    def _settles(self, found: Labelled) -> bool:
        return found.rank.tight and found.field in SETTLING

    def _heads_sums(self, line: SourceLine) -> bool:
        """As "Base  % VAT  VAT  Total" does."""
        if len(line.cells) < 2 or any(not number.percent for number in within(self.source.numbers, line)):
            return False
        headings = within(self.labels.printed, line)
        named = {field.name for label in headings for field, _ in label.meaning.fields} & CLOSING
        return len(named) > 1 or (bool(named) and len(line.cells) > 3)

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
        allowed_words = 0 if found.field == roles.TAX else 1
        return found.rank.tight or len(WORD.findall(before)) <= allowed_words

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
        nearby = None
        for number in reversed(numbers):
            is_money = looks_like_money(number, source) or (number.is_amount and len(line.cells) >= len(header.cells))
            if not is_money or not _ends_cell(number, source):
                continue
            heading, shared = nearest_heading(Span(number.start, number.end), header, source)
            if heading == wanted and shared > 0:
                return number
            if heading == wanted:  # It counts unless another stands right under the heading.
                nearby = nearby or number
        return nearby

    def _last(self, line: SourceLine, numbers: Sequence[PrintedNumber], header: Header | None) -> PrintedNumber | None:
        source = self.source
        number = next((number for number in reversed(numbers) if looks_like_money(number, source)), None)
        if not number:
            return None
        if not AFTER_AMOUNT.fullmatch(source.folded, number.end, line.end):
            return self._in_line_with_others(line, numbers)
        if source.folded[number.end : line.end].strip() in words("measures"):
            return None
        cell = source.cell_at(number.start)
        before = SIGN_PATTERN.sub("", source.folded[cell.start : number.start])
        if cell.start == line.start and not before.strip():
            return number if (header and line.page.has_image) or self._follows_text(line) else None
        if BEFORE_PRICE.search(before):
            return None
        if number.digits.isdigit() and before.strip() and (prints_cents(source) or not number.currency):
            return None  # It is a word of the text, as in "Room 12".
        if header:
            return number
        is_prose = cell.start == line.start and line.page.origin == "pdf"
        is_detail = any(found.rank.tight and found.field in DETAILS for found in self.labels.on(line.index))
        return None if is_prose or is_detail else number

    def _in_line_with_others(self, line: SourceLine, numbers: Sequence[PrintedNumber]) -> PrintedNumber | None:
        """An amount that other text follows, such as an address beside the table, if it is in the others' column."""
        source = self.source
        if not line.page.has_image:
            return None
        for number in reversed([number for number in numbers if number.has_cents and not number.percent]):
            if source.cell_at(number.start).start == line.start:
                continue
            box = source.boxes(number)[0]
            for other in source.lines[max(0, line.index - LINES_IN_SIGHT) : line.index + LINES_IN_SIGHT + 1]:
                ending = [n for n in within(source.numbers, other)[-1:] if n.has_cents and other.page is line.page]
                ending = [n for n in ending if AFTER_AMOUNT.fullmatch(source.folded, n.end, other.end)]
                if ending and 2 * abs(source.boxes(ending[0])[0].x1 - box.x1) <= box.bottom - box.top:
                    return number
        return None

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
