"""Whether another figure under an amount's label contradicts it, or is only another step of the same sums."""

from collections.abc import Mapping
from decimal import Decimal
from itertools import accumulate

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.sums import ZERO, Sums
from review.extraction.page.labels.rank import Rank
from review.extraction.results import Entry, Facts, Place, RuleOutcome
from review.extraction.text.folding import fold
from review.extraction.text.printed.currencies import currencies_in

# The outcome of each built-in check that the type has.
Checks = Mapping[str | None, RuleOutcome]


def passed(check: str, checks: Checks) -> bool:
    return check in checks and checks[check].outcome == "passed"


def is_more_due(field: Field, chosen: Place, rival: Place) -> bool:
    """No more than the total can be due, so such a figure counts even under a vaguer label."""
    if field.name != roles.TOTAL or field.kind is not Kind.MONEY:
        return False
    return abs(Decimal(rival.value)) > abs(Decimal(chosen.value))


def is_explained(field: Field, rival: Place, entry: Entry, sums: Sums, facts: Facts, checks: Checks) -> bool:
    if field.kind is Kind.MONEY and facts.is_credit_note and -Decimal(rival.value) == sums[field.name]:
        return rival.in_xml != entry.places[0].in_xml  # It prints a minus that its XML leaves out.
    if rival.in_xml:
        return False
    if field.name == roles.VAT_RATE:  # The rule says whether one rate accounts for all the tax.
        return "tax_matches_rate" in checks and checks["tax_matches_rate"].outcome != "skipped"
    if field.kind is not Kind.MONEY:
        return False
    if field.name == roles.AMOUNT_DUE:  # The total has its labels too, and answers for what stands by them.
        return True
    return field.name in {roles.TOTAL, roles.SUBTOTAL} and _is_another_sum(field, rival, entry, sums, facts, checks)


def _is_another_sum(field: Field, rival: Place, entry: Entry, sums: Sums, facts: Facts, checks: Checks) -> bool:
    """Whether a second figure by a sum's label is a step, a part or a conversion of it, or what is left to pay."""
    other = Decimal(rival.value)
    if other in _steps(field.name, sums) or _is_a_section(other, sums):
        return True
    if _is_converted(rival, entry.places[0], sums, checks):
        return True
    if field.name == roles.SUBTOTAL:
        return _is_a_base_by_rate(other, entry, sums, checks)
    is_total_summed = passed("lines_sum_to_total", checks) or passed("subtotal_plus_tax", checks)
    return is_total_summed and _goes_with_the_total(rival, entry, sums, facts)


def _goes_with_the_total(rival: Place, entry: Entry, sums: Sums, facts: Facts) -> bool:
    """Whether it is a zero, the total with a tip, the number of items, or what is left to pay under a vague label."""
    other = Decimal(rival.value)
    if not other or _is_with_a_suggested_tip(other, entry, sums):
        return True
    if rival.quote.split()[-1].isdigit() and _counts_items(other, sums):
        return True
    return rival.rank < Rank.STRONG and is_left_due(other, sums, facts)


def _is_converted(rival: Place, chosen: Place, sums: Sums, checks: Checks) -> bool:
    """The sums may be printed again in the currency of the seller's books. The lines show which are the invoice's."""
    if not sums.values.get(roles.CURRENCY) or not chosen.rank or not passed("lines_sum_to_total", checks):
        return False
    own = {sums.values[roles.CURRENCY], *_currencies_by(chosen)}
    named = _currencies_by(rival)
    return bool(named) and named.isdisjoint(own)


def _currencies_by(place: Place) -> set[str]:
    return {code for printed in currencies_in(fold(place.quote)) for code in printed.codes}


def _steps(name: str, sums: Sums) -> set[Decimal]:
    """The figures on the way from the lines to this amount, and those of the tax breakdown."""
    known = _without_adjustments(name, sums)
    for other in (roles.SUBTOTAL, roles.TAX):
        if sums.amount(other) is not None:
            known.add(sums[other])
    if name == roles.SUBTOTAL:
        known |= {sums[roles.TOTAL], sums.gross}
    for _, base, amount in sums.tax_lines:
        if base is not None:
            known |= {base, base + (amount or ZERO)}
    return known


def _without_adjustments(name: str, sums: Sums) -> set[Decimal]:
    """The amount with any choice of its adjustments undone: 121.00 with a tax of 21.00 gives 121.00 and 100.00."""
    undoings = [sums[roles.DISCOUNT], -sums[roles.CHARGE]]
    if name == roles.TOTAL:
        undoings += [-sums[other] for other in (roles.TAX, roles.UNTAXED, roles.ROUNDING, roles.WITHHOLDING)]
    else:
        undoings.append(sums[roles.UNTAXED])
    figures = {sums[name]}
    for undoing in undoings:
        if undoing:
            figures |= {figure + undoing for figure in figures}
    return figures


def _is_a_section(other: Decimal, sums: Sums) -> bool:
    """A page or a section may have a sum of its own."""
    running = {ZERO, *accumulate(sums.rows.amounts)}
    return bool(other) and any(reached - other in running for reached in running)


def _is_a_base_by_rate(other: Decimal, entry: Entry, sums: Sums, checks: Checks) -> bool:
    """Some forms print a subtotal for every tax category, most of them zero."""
    if sum(Decimal(rival.value) for rival in entry.rivals) == sums[roles.SUBTOTAL]:
        return True
    parts = sums.partial_bases()
    is_part = not other or other in parts or sums[roles.SUBTOTAL] - other in parts
    return is_part and passed("subtotal_plus_tax", checks)


def _is_with_a_suggested_tip(other: Decimal, entry: Entry, sums: Sums) -> bool:
    """A restaurant's bill may print what the total would be with each of several tips."""
    total = sums[roles.TOTAL]
    tips = set()
    for rate in map(Decimal, sums.remarks.printed_rates):
        tips |= {total * rate, sums[roles.SUBTOTAL] * rate}
    suggested = set()
    for rival in entry.rivals:
        extra = Decimal(rival.value) - total
        if extra > 0 and any(sums.close(extra, tip) for tip in tips):
            suggested.add(extra)
    return len(suggested) > 1 and other - total in suggested


def _counts_items(other: Decimal, sums: Sums) -> bool:
    """Tills print "Total" before the number of items too."""
    rows = sums.values.get(roles.LINES) or ()
    return other in {len(rows), sum(row.get("quantity") or ZERO for row in rows)}


def is_left_due(other: Decimal, sums: Sums, facts: Facts) -> bool:
    """Whether this is what is left of the total, and of an earlier balance, after the printed payments."""
    paid = [Decimal(amount) for amount in facts.other_amounts]
    owed = {sums.payable, sums[roles.TOTAL], sums[roles.TOTAL] - sums[roles.WITHHOLDING]}
    owed |= {due + Decimal(balance) for due in owed for balance in facts.earlier_balances}
    return any(sums.close(due - part, other) for due in owed for part in (ZERO, *paid, sum(paid, ZERO)))
