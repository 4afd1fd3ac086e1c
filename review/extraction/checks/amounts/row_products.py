"""Whether a row's quantity and price give its amount."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from review.extraction.doctypes.sums import CENT, TOLERANCE
from review.extraction.text.folding import fold
from review.extraction.text.printed.numbers import numbers_in

MAX_NUMBERS = 12


def gives_amount(quantity: Decimal, price: Decimal, amount: Decimal, row: str) -> bool:
    """`row` is its printed text, where its own discount or tax may stand: 10 at 5.00, less 20%, is 40.00."""
    product = quantity * price
    if abs(product - amount) <= _tolerance(quantity, price, amount):
        return True
    others = _other_numbers(row, [quantity, price, amount])
    return any(abs(adjusted - amount) <= TOLERANCE for adjusted in _adjusted(product, quantity, others))


def _tolerance(quantity: Decimal, price: Decimal, amount: Decimal) -> Decimal:
    """A price in whole cents may have been rounded, by half a cent a unit. At most a thousandth is allowed for that."""
    if price != price.quantize(CENT):
        return TOLERANCE
    return max(TOLERANCE, min(abs(quantity) * CENT / 2, abs(amount) / 1000))


def _other_numbers(row: str, cells: list[Decimal]) -> list[Decimal]:
    """The numbers in the row's text that are none of its cells. Each cell accounts for one number."""
    others, left = [], [abs(cell) for cell in cells]
    for number in list(numbers_in(fold(row)))[-MAX_NUMBERS:]:
        readings = [abs(value) for value in number.readings(None)]
        as_cells = [value for value in readings if value in left]
        if as_cells and not number.percent:
            left.remove(as_cells[0])
        else:
            others += readings
    return others


def _adjusted(product: Decimal, quantity: Decimal, others: list[Decimal]) -> Iterator[Decimal]:
    """The product with one other number as an amount or a percentage, or with a discount and a second percentage."""
    for other in others:
        yield from (product - other, product + other, product - quantity * other)
        yield from (product * (1 - other / 100), product * (1 + other / 100))
    for first, second in combinations(others, 2):
        discounted = product * (1 - first / 100)
        yield from (discounted * (1 - second / 100), discounted * (1 + second / 100))
