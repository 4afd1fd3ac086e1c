"""What stands between the total and the money to pay: a retention, a prepayment, and the amount due.

Words such as "Deposit" also appear in payment terms, where nothing has been paid yet. So the amount due decides: of a
total of 7.260,00 with 5.260,00 due, the deductions are the figures that make up the 2.000,00.
"""

from collections.abc import Iterator
from decimal import Decimal
from itertools import product
from typing import NamedTuple

from review.extraction.candidates.amounts.figures import Figure, fields_near
from review.extraction.candidates.amounts.outside import Outside
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import TOLERANCE, ZERO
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
    retentions, prepayments = (_deductions(page, name, used) for name in (roles.RETENTION, roles.PREPAID))
    dues = [figure for figure in page.under(roles.AMOUNT_DUE) if figure.rank.tight and figure.span not in used]
    owed = abs(total.value) - abs(withheld)
    payments = [(f.unsigned,) for f in page.figures if f.span not in used and _is_free_payment(f, page)][-MAX_TRIED:]
    # The lowest first, since the page may also repeat the total under "Amount due".
    for due in sorted(dues, key=lambda figure: abs(figure.value))[:MAX_TRIED]:
        for retention, prepaid in product([(), *retentions], [(), *prepayments, *payments]):
            spans = [figure.span for figure in (due, *retention, *prepaid)]
            left = owed - sum((figure.value for figure in (*retention, *prepaid)), ZERO)
            repeats_the_total = not (retention or prepaid) and abs(due.value) == abs(total.value)
            if len(set(spans)) == len(spans) and abs(left - abs(due.value)) <= TOLERANCE and not repeats_the_total:
                return Payable(retention, prepaid, due, adds_up=True)
    same = next((due for due in dues if due.value == total.value), None)
    if same:
        return Payable(due=same)
    # An amount due that nothing explains is given all the same, so that its rule can say so.
    lower = [due for due in dues if abs(due.value) < abs(total.value)]
    unexplained = (due for due in lower if not due.value or (_follows(due, total) and roles.TOTAL in page.owners(due)))
    return Payable(_plain(retentions, total), _plain(prepayments, total), next(unexplained, None))


def _follows(figure: Figure, total: Figure) -> bool:
    return 0 < figure.line - total.line <= LINES_AFTER_TOTAL


def _deductions(page: Outside, field: str, used: set[Span]) -> list[Parts]:
    """Each figure that may be this deduction, and all of them together."""
    hinted = (f for f in page.loose if f.line > page.last_row and field in fields_near(page.labels, f.span))
    by_place = {figure.span: figure for figure in (*hinted, *page.under(field))}
    figures = [figure.unsigned for span, figure in sorted(by_place.items()) if figure.value and span not in used]
    return list(_singly_and_together(figures[-MAX_TRIED:]))


def _singly_and_together(figures: list[Figure]) -> Iterator[Parts]:
    yield from ((figure,) for figure in figures)
    if len(figures) > 1:
        yield tuple(figures)


def _is_free_payment(figure: Figure, page: Outside) -> bool:
    """A card's line or a dated entry, under no label that the checks would hold against it."""
    is_dated = figure.line > page.last_row and bool(within(page.source.dates, page.source.lines[figure.line]))
    is_money = any(number.has_cents or number.currency for number in within(page.source.numbers, figure.span))
    return is_money and bool(figure.value) and (page.is_payment(figure) or is_dated) and not page.owners(figure)


def _plain(deductions: list[Parts], total: Figure) -> Parts:
    """Without an amount due, a deduction must stand by one of its clear labels, right under the total."""
    for figure, *more in deductions:
        is_clear = not more and figure.rank is Rank.STRONG_TIGHT
        if is_clear and _follows(figure, total) and figure.value <= abs(total.value):
            return (figure,)
    return ()
