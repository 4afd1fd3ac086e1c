"""Which amounts the sums confirm, and the errors for those that needed a sum and have none."""

from collections.abc import Collection, Iterator, Mapping
from decimal import Decimal

from review.extraction.checks.amounts.rivals import Checks, passed
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.sums import TOLERANCE, Sums
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error
from review.extraction.results import Entry, Place

# The checks that lead to the total, each with the field that it starts from.
SUMS_TO_TOTAL = {"lines_sum_to_total": roles.LINES, "subtotal_plus_tax": roles.SUBTOTAL}
TAX_CHECKS = ("tax_matches_rate", "tax_matches_a_rate")
# Of these cells a misreading changes nothing that is booked, once the rows' amounts add up.
DESCRIPTIVE = {roles.LINES: {"description", "quantity", "unit_price"}, roles.TAX_LINES: {"rate", "base"}}


def summed_fields(entries: Mapping[str, Entry], sums: Sums, checks: Checks) -> set[str]:
    """The fields with the ground `sum`: the terms of the sums that hold."""
    summed: set[str] = set()
    for check in ("lines_sum_to_subtotal", *SUMS_TO_TOTAL):
        if passed(check, checks) and _is_independent(check, entries):
            summed.update(checks[check].operands)
    # A tax that the prices include, or a withholding that follows the total, is no term of those sums.
    if sums.layout.tax_in_lines and (sums.layout.tax_in_subtotal or sums.amount(roles.SUBTOTAL) is None):
        summed.discard(roles.TAX)
    if not sums.layout.total_after_withholding:
        summed.discard(roles.WITHHOLDING)
    for check in TAX_CHECKS:
        if passed(check, checks):
            summed.update(set(checks[check].operands) - {roles.TOTAL, roles.SUBTOTAL})
    if passed("tax_lines_add_up", checks) and sums.tax_lines and all(None not in row for row in sums.tax_lines):
        summed.add(roles.TAX)
    if passed("tax_lines_add_up", checks) and roles.TAX in summed:
        summed.add(roles.TAX_LINES)
    summed |= _confirmed_by_amount_due(sums, is_total_summed=roles.TOTAL in summed)
    return {name for name in summed if name in entries and entries[name].value is not None}


def _confirmed_by_amount_due(sums: Sums, *, is_total_summed: bool) -> set[str]:
    due = sums.amount(roles.AMOUNT_DUE)
    if due is None:
        return set()
    if due == sums[roles.TOTAL]:
        return {roles.AMOUNT_DUE} if is_total_summed else set()
    if sums.close(abs(due), abs(sums.payable)):
        return {roles.AMOUNT_DUE, roles.PREPAID, roles.RETENTION, roles.WITHHOLDING}
    return set()


def _is_independent(check: str, entries: Mapping[str, Entry]) -> bool:
    """A figure cannot confirm itself."""
    if check not in SUMS_TO_TOTAL:
        return True
    total = {place.span for place in entries[roles.TOTAL].places}
    return not any(place.span in total for place in entries[SUMS_TO_TOTAL[check]].places)


def hard_to_read(field: Field, entry: Entry, summed: Collection[str]) -> Iterator[tuple[Error, bool]]:
    """For each value that OCR doubts and no sum confirms: its error, and whether that is only a warning."""
    if entry.worked_out or (entry.typed and not field.columns):
        return
    for place in (place for place in entry.places if place.doubtful):
        column = field.column(place.column or "") or field
        if field.name in summed and column.kind in NUMERIC and place.column in {None, "amount"}:
            continue
        is_warning = field.name in summed and place.column in DESCRIPTIVE.get(field.name, ()) and not column.required
        if not (is_warning and _multiplies_out(place, entry)):
            yield Error.of("hard_to_read", field.name, as_text(place.value)).at(place.row, place.column), is_warning


def _multiplies_out(place: Place, entry: Entry) -> bool:
    """Whether the row's own arithmetic confirms this factor."""
    row = entry.value[place.row]
    for factors in (("quantity", "unit_price"), ("rate", "base")):
        if place.column in factors and all(row.get(name) is not None for name in (*factors, "amount")):
            one, other = (Decimal(row[name]) for name in factors)
            return abs(one * other - Decimal(row["amount"])) <= TOLERANCE
    return False


def unconfirmed(entries: Mapping[str, Entry], summed: Collection[str], checks: Checks) -> Iterator[Error]:
    yield from _unconfirmed_total(entries, summed, checks)
    for name in roles.MAY_LABEL:
        entry = entries.get(name)
        # Under another amount's label, a figure is this amount only if it leads to the total as such.
        if entry and not entry.typed and not (name in summed and roles.TOTAL in summed):
            for place in (place for place in entry.places if place.foreign_label):
                yield Error.of("other_label", name, as_text(place.value), label=place.foreign_label)


def _unconfirmed_total(entries: Mapping[str, Entry], summed: Collection[str], checks: Checks) -> Iterator[Error]:
    """A skipped rule is not a passed one. A failed one has an error of its own."""
    outcomes = [checks[check].outcome for check in SUMS_TO_TOTAL if check in checks]
    if not outcomes or "failed" in outcomes or roles.TOTAL in summed:
        return
    total = entries[roles.TOTAL]
    if total.value is not None and total.places and not (total.typed or total.grounds or total.places[0].rank.tight):
        yield Error.of("unconfirmed_total", roles.TOTAL, total.value)
