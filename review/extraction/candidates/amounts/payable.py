"""What stands between the total and the money to pay: a retention, a prepayment, and the amount due.

Words such as "Deposit" also appear in payment terms, where nothing has been paid yet. So the amount due decides: of a
total of 7.260,00 with 5.260,00 due, the deductions are the figures that make up the 2.000,00.
"""

from decimal import Decimal
from itertools import product
from typing import NamedTuple

from review.extraction.candidates.amounts.figures import Figure, fields_near, is_plainly_money, sum_of
from review.extraction.candidates.amounts.outside import Outside
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import TOLERANCE
from review.extraction.page.labels.rank import Rank
from review.extraction.page.source import Span, within

MAX_TRIED = 4
# How far under the total a deduction may stand without an amount due to confirm it.
LINES_AFTER_TOTAL = 4
Parts = tuple[Figure, ...]


class Payable(NamedTuple):
    retention: Parts = ()
    prepaid: Parts = ()
    due: Figure | None = None
    # Whether the deductions lead from the total to the amount due.
    adds_up: bool = False


def payable_of(page: Outside, total: Figure, withheld: Decimal, used: set[Span]) -> Payable:
    """`withheld` is the withholding that the total does not reflect yet. `used` holds the other amounts' places."""
    retentions = _deductions(page, roles.RETENTION, used)
    prepayments = _deductions(page, roles.PREPAID, used)
    dues = [figure for figure in page.under(roles.AMOUNT_DUE) if figure.rank.tight and figure.span not in used]
    if dues:
        payments = prepayments + _free_payments(page, used)
        if payable := _adding_up(total, withheld, dues, retentions, payments):
            return payable
    for due in dues:
        if due.value == total.value:
            return Payable(due=due)
    return Payable(_plain(retentions, total), _plain(prepayments, total), _unexplained(dues, total, page))


def _adding_up(
    total: Figure, withheld: Decimal, dues: list[Figure], retentions: list[Parts], payments: list[Parts]
) -> Payable | None:
    """The first deductions that lead from the total to one of the amounts due."""
    owed = abs(total.value) - abs(withheld)
    # The lowest first, since the page may also repeat the total under "Amount due".
    for due in sorted(dues, key=lambda figure: abs(figure.value))[:MAX_TRIED]:
        for retention, prepaid in product([(), *retentions], [(), *payments]):
            deductions = retention + prepaid
            if not deductions and abs(due.value) == abs(total.value):
                continue
            if abs(owed - sum_of(deductions) - abs(due.value)) > TOLERANCE:
                continue
            spans = [figure.span for figure in (due, *deductions)]
            if len(set(spans)) == len(spans):
                return Payable(retention, prepaid, due, adds_up=True)
    return None


def _unexplained(dues: list[Figure], total: Figure, page: Outside) -> Figure | None:
    """A lower amount due that nothing explains is given all the same, so that its rule can say so."""
    for due in dues:
        if abs(due.value) >= abs(total.value):
            continue
        if not due.value or (_follows(due, total) and roles.TOTAL in page.owners(due)):
            return due
    return None


def _follows(figure: Figure, total: Figure) -> bool:
    return 0 < figure.line - total.line <= LINES_AFTER_TOTAL


def _deductions(page: Outside, field: str, used: set[Span]) -> list[Parts]:
    """Each figure that may be this deduction, and all of them together."""
    by_place = {}
    for figure in page.loose:
        if figure.line > page.last_row and field in fields_near(page.labels, figure.span):
            by_place[figure.span] = figure
    for figure in page.under(field):
        by_place[figure.span] = figure
    figures = [figure.unsigned for span, figure in sorted(by_place.items()) if figure.value and span not in used]
    return _singly_and_together(figures[-MAX_TRIED:])


def _singly_and_together(figures: list[Figure]) -> list[Parts]:
    ways: list[Parts] = [(figure,) for figure in figures]
    if len(figures) > 1:
        ways.append(tuple(figures))
    return ways


def _free_payments(page: Outside, used: set[Span]) -> list[Parts]:
    free = [figure for figure in page.figures if figure.span not in used and _is_free_payment(figure, page)]
    return [(figure.unsigned,) for figure in free[-MAX_TRIED:]]


def _is_free_payment(figure: Figure, page: Outside) -> bool:
    """A card's line or a dated entry, under no label that the checks would hold against it."""
    source = page.source
    if not figure.value or page.owners(figure) or not is_plainly_money(figure, source):
        return False
    if page.is_payment(figure):
        return True
    return figure.line > page.last_row and bool(within(source.dates, source.lines[figure.line]))


def _plain(deductions: list[Parts], total: Figure) -> Parts:
    """Without an amount due, a deduction must stand by one of its clear labels, right under the total."""
    for figure, *more in deductions:
        is_clear = not more and figure.rank is Rank.STRONG_TIGHT
        if is_clear and _follows(figure, total) and figure.value <= abs(total.value):
            return (figure,)
    return ()
