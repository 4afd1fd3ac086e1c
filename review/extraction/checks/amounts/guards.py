"""Reasons to doubt a total or a tax that the page's text supports, and even one that adds up.

Each looks only at the page and at the values, so it holds for every engine.
"""

from collections.abc import Collection, Iterator, Sequence
from decimal import Decimal

from review.extraction.candidates.amounts.figures import Figure, amounts_in, fields_near, printed_lines, says
from review.extraction.candidates.amounts.outside import Outside
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import CENT, SMALLEST_COIN, TOLERANCE, ZERO, Sums
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import is_prose
from review.extraction.page.source import SourceLine, within

# How far under a total another may follow it: in lines with amounts, and in all, since a block beside the sums may
# put its own lines between them.
AMOUNTS_NEAR_TOTAL, LINES_NEAR_TOTAL = 6, 15
# Rate, base, tax and their sum.
MAX_IN_A_TAX_LINE = 4


def likelier_total(total: Figure, sums: Sums, page: Outside) -> Decimal | None:
    """Another printed amount that may well be the real total. A payment of just this total settles most doubts."""
    others = [*_before_deductions(total, sums, page), *_more_clearly_labelled(total, sums, page)]
    if total.value not in page.payments:
        others += (*_outdoing(total, sums, page), *_after_unread_deductions(total, sums, page))
        others += _less_the_change(total, page)
    return others[0] if others else None


def _more_clearly_labelled(total: Figure, sums: Sums, page: Outside) -> Iterator[Decimal]:
    """A larger figure by one of the total's clear labels, where this one stands by a vaguer label or none."""
    before_adjustments = {sums.lines, sums.gross, sums[roles.SUBTOTAL], total.value + sums[roles.DISCOUNT]}
    for figure in page.under(roles.TOTAL):
        is_clearer = figure.rank is Rank.STRONG and total.rank <= Rank.WEAK and figure.line > page.last_row
        if is_clearer and figure.value > total.value > 0 and figure.value not in before_adjustments:
            yield figure.value


def _lines_after(total: Figure, page: Outside) -> list[int]:
    return [line.index for line in page.lines if 0 < line.index - total.line <= LINES_NEAR_TOTAL][:AMOUNTS_NEAR_TOTAL]


def _outdoing(total: Figure, sums: Sums, page: Outside) -> Iterator[Decimal]:
    """What comes of this figure where words that the type does not know raise or round it."""
    near = _lines_after(total, page)
    following = [figure for figure in page.loose if figure.line in near and not page.is_payment(figure)]
    if sums[roles.TAX]:  # Once the tax is in the total, a percentage on top of it is a suggested tip.
        following = [figure for figure in following if "%" not in page.source.lines[figure.line].line.text]
    steps = [*following, *(figure for figure in page.under(roles.CHARGE) if figure.line > total.line)]
    for figure in following:
        rise = figure.value - total.value
        # In "Cash 100.00, back 34.34" the difference comes last, and raises nothing.
        is_raised = rise > 0 < total.value and any(step.value == rise and step.span < figure.span for step in steps)
        is_rounded = 0 < abs(rise) < SMALLEST_COIN and not figure.value % SMALLEST_COIN
        if is_raised or is_rounded:
            yield figure.value
    for figure in page.loose:
        is_paid = figure.value in page.payments and not page.is_payment(figure)
        if is_paid and abs(figure.value - total.value) < SMALLEST_COIN:
            yield figure.value


def _after_unread_deductions(total: Figure, sums: Sums, page: Outside) -> Iterator[Decimal]:
    """What is left to pay after a deduction that no field holds."""
    if sums.payable != total.value or sums.amount(roles.AMOUNT_DUE) == 0:
        return
    lines = {total.line, *_lines_after(total, page)}
    near = [figure for figure in page.figures if figure.span > total.span and figure.line in lines]
    near = [figure for figure in near if not says("early_payment", page.source.lines[figure.line], page.source)]
    steps = [figure for figure in near if figure.value and not page.is_payment(figure) and figure in page.loose]
    for left in (figure for figure in near if 0 < figure.value < total.value):
        is_due = roles.AMOUNT_DUE in page.owners(left, tight=True) or left.value in page.payments
        for step in steps:
            if step.span < left.span and total.value - abs(step.value) == left.value and (is_due or step.value < 0):
                yield left.value


def _less_the_change(total: Figure, page: Outside) -> Iterator[Decimal]:
    """The figure may be the money that was handed over, if the change leaves an amount that is printed above it."""
    _, change = page.given_and_change
    if any(change):
        lines = (line for line in printed_lines(page.source) if line.index < total.line)
        above = {figure.value for line in lines for figure in amounts_in(line, page.source)}
        yield from (total.value - back for back in change if back and total.value - back in above)


def _before_deductions(total: Figure, sums: Sums, page: Outside) -> Iterator[Decimal]:
    """The total before withholding or prepayments may be printed too, under unknown words."""
    bases = {sums[roles.SUBTOTAL], *(figure.value for figure in page.under(roles.SUBTOTAL))}
    for deducted in (sums[roles.WITHHOLDING], sums[roles.RETENTION] + sums[roles.PREPAID]):
        gross = total.value + deducted
        if deducted and gross not in bases and any(figure.value == gross for figure in page.loose):
            yield gross


def is_unconfirmed(total: Figure, sums: Sums, page: Outside) -> bool:
    """Whether its label is too vague for even a sum to settle that it is the total."""
    if total.value in page.payments:
        return False
    labelled = page.under(roles.TOTAL)
    if roles.TOTAL in fields_near(page.labels, total.span) and not total.rank:
        return False
    if all(figure.rank < Rank.STRONG for figure in (total, *labelled)) and _has_empty_label(page):
        return True
    if any(figure.value == total.value for figure in labelled):
        return False
    # With no label at all, a row without a quantity may be a tax whose label is unknown too.
    rows = sums.values.get(roles.LINES) or ()
    return not sums[roles.TAX] and any(row.get("quantity") is None for row in rows)


def _has_empty_label(page: Outside) -> bool:
    """Whether a clear label for the total fills a cell, with no value that can be read."""
    labels = page.labels
    source, used = labels.source, {found.label.start for found in labels.by_field[roles.TOTAL]}
    for label in labels.printed:
        if label.start in used or not any(strong and f.name == roles.TOTAL for f, strong in label.meaning.fields):
            continue
        cell, line = source.cell_at(label.start), source.line_at(label.start)
        is_alone = cell.start == label.start and not any(map(str.isalnum, source.text[label.end : cell.end]))
        if is_alone and not labels.is_header(line.index) and not _is_among_rows(line, page):
            return True
    return False


def _is_among_rows(line: SourceLine, page: Outside) -> bool:
    return page.labels.in_rows(line.start) and (line.index <= page.last_row or not page.rows)


def other_tax(parts: Sequence[Decimal], known: Collection[Decimal], page: Outside) -> Decimal | None:
    """A printed tax that is neither this one, nor a part of it, nor one of the `known` amounts."""
    tax = sum(parts, ZERO)
    others = {figure.value for figure in page.plain_taxes} - {ZERO, tax, *parts, *known}
    others -= _taxes_in_the_base(tax, page)
    if not others:
        return None
    printed_parts = others | set(parts) if len(parts) > 1 else others
    if len(printed_parts) > 1 and abs(sum(printed_parts, ZERO) - tax) <= CENT:
        return None
    # A surcharge may stand under the tax with no words of its own.
    rest = tax - sum(others, ZERO)
    return None if any(figure.value == rest for figure in page.loose) else min(others)


def _taxes_in_the_base(tax: Decimal, page: Outside) -> set[Decimal]:
    """A duty on electricity or fuel is a part of the base on which VAT is then charged."""
    with_base = [(each.tax.value, each.base.value) for each in page.taxes if each.base and each.is_confirmed]
    own_bases = [base for amount, base in with_base if amount == tax]
    parts = {amount for amount, base in with_base if any(0 < base + amount <= own for own in own_bases)}
    # Another rate of VAT has a small base too, but then the total holds more than this base and this tax.
    totals = {figure.value for figure in page.under(roles.TOTAL)}
    is_all_taxed = bool(totals) and any(own + tax == max(totals) for own in own_bases)
    return parts if is_all_taxed else set()


def unfitting_tax_line(known: Collection[Decimal], sums: Sums, page: Outside) -> SourceLine | None:
    """A line of the breakdown that prints this tax beside another base, or this base beside another tax."""
    tax, net = sums[roles.TAX], sums.gross - sums[roles.TAX]
    beside = ((each.tax, other) for each in page.taxes for other in (each.base, each.gross) if other)
    fitting = {own.line for own, other in beside if own.line == other.line}
    explained = {*known, tax, net, *page.payments, *sums.tax_bases(), *sums.partial_bases(), *sums.rows.amounts}
    explained.add(sums.lines or ZERO)
    explained |= {100 * rate for rate in sums.rates} | {line.base for line in sums.tax_lines if line.base}
    for line in page.lines:
        values = {figure.value for figure in amounts_in(line, page.source)}
        percents = [number for number in within(page.source.numbers, line) if number.percent]
        if line.index <= page.last_row or line.index in fitting or not tax:
            continue
        if tax in values and percents and not any(number.digits.strip("0.,") for number in percents):
            return line  # A tax at a rate of zero.
        strangers = [value for value in values if value and all(abs(value - each) > TOLERANCE for each in explained)]
        if len(values) > MAX_IN_A_TAX_LINE or len(strangers) != 1 or is_prose(page.source, line.start):
            continue
        if tax in values and net not in values and strangers[0] / tax > 1:
            return line
        if net in values and tax not in values and 2 * abs(strangers[0]) < abs(net):
            return line
    return None


def is_called_a_tax(tax: Figure, page: Outside) -> bool:
    """A percentage under unknown words may as well be a service charge, unless it stands in a row with its base."""
    labels, line = page.labels, page.source.lines[tax.line]
    named = {field.name for label in within(labels.printed, line) for field, _ in label.meaning.fields}
    if tax.rank or roles.TAX in named or roles.TAX in fields_near(labels, tax.span):
        return True
    found = next((each for each in page.taxes if each.tax.span == tax.span), None)
    if not found or page.source.has_scans:
        return True
    return any(other and other.line == tax.line for other in (found.base, found.gross))


def prints_a_tax(total: Decimal, known: Collection[Decimal], page: Outside) -> bool:
    """Whether the page speaks against "no tax"."""
    first = max(page.subtotal_line, page.last_row)
    labelled = [figure for figure in page.under(roles.TAX) if figure.line > first and figure.rank >= Rank.STRONG]
    lines = (line for line in page.lines if line.index > first and len(amounts_in(line, page.source)) > 1)
    in_columns = (figure for line in lines for figure in amounts_in(line, page.source) if not page.is_rate(figure))
    labelled += (figure for figure in in_columns if fields_near(page.labels, figure.span) == {roles.TAX})
    if any(0 < 2 * abs(tax.value) < abs(total) and tax.value not in known for tax in (*labelled, *page.plain_taxes)):
        return True
    return _has_rate_with_amounts(first, page) or _charges_a_rate(page)


def _has_rate_with_amounts(first: int, page: Outside) -> bool:
    """Under the rows, a line with a rate and two amounts that no other label accounts for."""
    source = page.source
    for line in (line for line in page.lines if line.index > first):
        has_rate = any(number.percent and number.digits.strip("0.,") for number in within(source.numbers, line))
        is_other = any(found.field not in {roles.TAX, roles.VAT_RATE} for found in page.labels.on(line.index))
        if has_rate and not is_other and sum(bool(figure.value) for figure in amounts_in(line, source)) > 1:
            return True
    return False


def _charges_a_rate(page: Outside) -> bool:
    """A rate that is printed, and not said to be included, has its amount somewhere."""
    source = page.source
    for found in page.labels.by_field[roles.VAT_RATE]:
        line = source.line_at(found.label.start)
        if is_prose(source, line.start) or _is_among_rows(line, page) or says("tax_included", line, source):
            continue
        if "%" in source[found.value.span] and found.value.readings[0] != "0":
            return True
    return False
