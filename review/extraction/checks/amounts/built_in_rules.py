"""The checks that are written in code. Each gives its errors, or None where it has nothing to check."""

from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import NamedTuple

from review.extraction.checks.amounts.confirming import has_whole_tax_lines
from review.extraction.checks.amounts.rivals import is_left_due
from review.extraction.checks.amounts.row_products import gives_amount
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.sums import ADJUSTMENTS, TOLERANCE, ZERO, Sums, to_cents
from review.extraction.doctypes.values import stored
from review.extraction.errors import Error
from review.extraction.results import Entry, Facts

DEDUCTIONS = (roles.DISCOUNT, roles.WITHHOLDING, roles.RETENTION, roles.PREPAID)
# What a check also uses where it is there.
OPTIONAL_OPERANDS = {
    "lines_sum_to_subtotal": (roles.DISCOUNT, roles.CHARGE, roles.TAX),
    "lines_sum_to_total": ADJUSTMENTS,
    "subtotal_plus_tax": ADJUSTMENTS,
    "tax_matches_rate": (roles.SUBTOTAL,),
    "tax_lines_add_up": (roles.TAX,),
    "deductions_lower_total": DEDUCTIONS,
    "deductions_leave_due": (roles.WITHHOLDING, roles.RETENTION, roles.PREPAID),
}
Errors = list[Error] | None


class Given(NamedTuple):
    sums: Sums
    entries: Mapping[str, Entry]
    facts: Facts


def _money(amount: Decimal) -> str:
    return stored(Kind.MONEY, amount)


def _mismatch(code: str, calculated: Decimal, stated: Decimal, **more: str) -> Error:
    gap = _money(abs(stated - calculated))
    return Error.of(code, None, _money(stated), calculated=_money(calculated), stated=_money(stated), gap=gap, **more)


def _compare(code: str, sums: Sums, calculated: Decimal | None, stated: Decimal) -> Errors:
    if calculated is None:
        return None
    return [] if sums.close(calculated, stated) else [_mismatch(code, calculated, stated)]


def _wrong_tax(base: Decimal, rate: Decimal, tax: Decimal) -> Error:
    return _mismatch("tax_rate", to_cents(base * rate), tax, base=_money(base), rate=stored(Kind.NUMBER, rate * 100))


def _awaits_a_line(given: Given) -> bool:
    """While a person must choose between two readings of a line's amount, the lines have no sum."""
    errors = given.entries[roles.LINES].errors
    return any(error.code == "image_differs" and error.column == "amount" for error in errors)


def _lines_sum_to_subtotal(given: Given) -> Errors:
    if _awaits_a_line(given):
        return None
    sums = given.sums
    return _compare("lines_subtotal", sums, sums.subtotal_from_lines(sums.layout), sums[roles.SUBTOTAL])


def _lines_sum_to_total(given: Given) -> Errors:
    if _awaits_a_line(given):
        return None
    sums = given.sums
    calculated = sums.total_from_lines(sums.layout)
    code = "lines_total" if calculated == sums.lines else "lines_adjusted_total"
    return _compare(code, sums, calculated, sums[roles.TOTAL])


def _subtotal_plus_tax(given: Given) -> Errors:
    sums = given.sums
    return _compare("subtotal_total", sums, sums.total_from_subtotal(sums.layout), sums[roles.TOTAL])


def _tax_matches_rate(given: Given) -> Errors:
    """The rate may apply to only a part of the base, where the page or the tax lines show that part."""
    sums = given.sums
    rate, tax, bases = sums[roles.VAT_RATE], sums[roles.TAX], sums.tax_bases()
    if not bases or (not tax and given.facts.says_reverse_charge):
        return None
    parts = [*sums.partial_bases(), *(line.base for line in sums.tax_lines if line.base)]
    for base in (*bases, *parts):
        if sums.is_tax_on(base, rate, tax):
            return []
    return [_wrong_tax(bases[0], rate, tax)]


def _tax_matches_a_rate(given: Given) -> Errors:
    """For a tax that the prices include, which no other sum has as a term."""
    sums = given.sums
    tax = sums[roles.TAX]
    if not tax or not sums.rates or sums.amount(roles.VAT_RATE) is not None or _is_tax_a_term(sums):
        return None
    if sums.included_tax_fits or has_whole_tax_lines(sums) or _fits_a_part(tax, sums):
        return []
    rate = min(sums.rates, key=lambda rate: abs(sums.gross * rate / (1 + rate) - tax))
    return [_wrong_tax(to_cents(sums.gross / (1 + rate)), rate, tax)]


def _is_tax_a_term(sums: Sums) -> bool:
    """Whether a sum that leads to the total adds the tax."""
    _, from_lines, from_subtotal = sums.outcomes
    if from_lines is None and from_subtotal is None:
        return False
    return not sums.layout.tax_in_lines or sums.subtotal_is_net


def _fits_a_part(tax: Decimal, sums: Sums) -> bool:
    return any(sums.is_tax_on(base, rate, tax) for base in sums.partial_bases() for rate in sums.rates)


def _tax_lines_add_up(given: Given) -> Errors:
    sums, errors, amounts = given.sums, [], []
    for index, (rate, base, amount) in enumerate(sums.tax_lines):
        if amount is None:
            continue
        amounts.append(amount)
        if rate is not None and base is not None and not sums.is_tax_on(base, rate, amount):
            error = _wrong_tax(base, rate, amount).at(index, "amount")
            errors.append(error.model_copy(update={"field": roles.TAX_LINES}))
    calculated, tax = sum(amounts, ZERO), sums.amount(roles.TAX)
    if amounts and tax is not None and abs(calculated - tax) > TOLERANCE:
        errors.append(_mismatch("tax_lines_tax", calculated, tax))
    return errors


def _deductions_lower_total(given: Given) -> Errors:
    """Evidence cannot tell a deduction's sign, since documents print it either way."""
    sums = given.sums
    if sums[roles.TOTAL] < 0:
        return []
    wrong = [name for name in DEDUCTIONS if sums[name] < 0]
    return [Error.of("deduction_sign", name, _money(sums[name]), calculated=_money(-sums[name])) for name in wrong]


def _deductions_leave_due(given: Given) -> Errors:
    """Without a retention or a prepayment, other payments or an earlier balance may account for the amount due."""
    sums = given.sums
    due = sums[roles.AMOUNT_DUE]
    if sums.close(abs(sums.payable), abs(due)):
        return []
    has_deductions = sums[roles.RETENTION] or sums[roles.PREPAID]
    if not has_deductions and (not due or is_left_due(due, sums, given.facts)):
        return []
    return [_mismatch("amount_due", sums.payable, due)]


def _line_dates_in_period(given: Given) -> Errors:
    values = given.sums.values
    start, end = values[roles.PERIOD_START], values[roles.PERIOD_END]
    return [
        Error.of("outside_period", roles.LINES, str(row["date"]), start=start, end=end).at(index, "date")
        for index, row in enumerate(values[roles.LINES])
        if row["date"] and not start <= row["date"] <= end
    ]


def _quantity_times_price(given: Given) -> Errors:
    lines = given.entries[roles.LINES]
    places = {place.row: place for place in lines.places}
    errors = []
    for index, row in enumerate(given.sums.values[roles.LINES]):
        quantity, price, amount = row["quantity"], row["unit_price"], row["amount"]
        if None in (quantity, price, amount):
            continue
        place = places.get(index)
        if place and place.in_xml and not lines.typed:
            continue  # An e-invoice's row may have allowances and charges of its own, which its page does not show.
        if not gives_amount(quantity, price, amount, place.quote if place else ""):
            figures = {"calculated": _money(to_cents(quantity * price)), "stated": _money(amount)}
            errors.append(Error.of("row_product", roles.LINES, _money(amount), **figures).at(index, "amount"))
    return errors


CHECKS: dict[str, Callable[[Given], Errors]] = {
    "lines_sum_to_subtotal": _lines_sum_to_subtotal,
    "lines_sum_to_total": _lines_sum_to_total,
    "subtotal_plus_tax": _subtotal_plus_tax,
    "tax_matches_rate": _tax_matches_rate,
    "tax_matches_a_rate": _tax_matches_a_rate,
    "tax_lines_add_up": _tax_lines_add_up,
    "deductions_lower_total": _deductions_lower_total,
    "deductions_leave_due": _deductions_leave_due,
    "line_dates_in_period": _line_dates_in_period,
    "quantity_times_price": _quantity_times_price,
}
