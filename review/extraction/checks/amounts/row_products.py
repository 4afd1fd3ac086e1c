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
    # A price that is printed in cents may have been rounded to them.
    tolerance = max(TOLERANCE, abs(quantity) * CENT / 2 if price == price.quantize(CENT) else TOLERANCE)
    if abs(product - amount) <= min(tolerance, max(TOLERANCE, abs(amount) / 1000)):
        return True
    others = _other_numbers(row, [quantity, price, amount])
    return any(abs(adjusted - amount) <= TOLERANCE for adjusted in _adjusted(product, quantity, others))


def _other_numbers(row: str, cells: list[Decimal]) -> list[Decimal]:
    others, left = [], [abs(cell) for cell in cells]
    for number in list(numbers_in(fold(row)))[-MAX_NUMBERS:]:
        readings = [abs(value) for value in number.readings(None)]
        if not number.percent and (cell := next((value for value in readings if value in left), None)) is not None:
            left.remove(cell)
        else:
            others += readings
    return others


def _adjusted(product: Decimal, quantity: Decimal, others: list[Decimal]) -> Iterator[Decimal]:
    for other in others:
        yield from (product - other, product + other, product - quantity * other)
        yield from (product * (1 - other / 100), product * (1 + other / 100))
    for first, second in combinations(others, 2):
        yield from (product * (1 - first / 100) * (1 + sign * second / 100) for sign in (-1, 1))
