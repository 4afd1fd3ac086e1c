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
    summed = _terms_of_sums(entries, sums, checks)
    for check in TAX_CHECKS:
        if passed(check, checks):
            summed.update(set(checks[check].operands) - {roles.TOTAL, roles.SUBTOTAL})
    if passed("tax_lines_add_up", checks) and (roles.TAX in summed or has_whole_tax_lines(sums)):
        summed |= {roles.TAX, roles.TAX_LINES}
    summed |= _confirmed_by_amount_due(sums, is_total_summed=roles.TOTAL in summed)
    return {name for name in summed if name in entries and entries[name].value is not None}


def _terms_of_sums(entries: Mapping[str, Entry], sums: Sums, checks: Checks) -> set[str]:
    """Of the sums that lead to the subtotal or the total, and hold."""
    terms: set[str] = set()
    for check in ("lines_sum_to_subtotal", *SUMS_TO_TOTAL):
        if passed(check, checks) and _is_independent(check, entries):
            terms.update(checks[check].operands)
    # A tax that the prices include, or a withholding that follows the total, is no term of those sums.
    if sums.layout.tax_in_lines and (sums.layout.tax_in_subtotal or sums.amount(roles.SUBTOTAL) is None):
        terms.discard(roles.TAX)
    if not sums.layout.total_after_withholding:
        terms.discard(roles.WITHHOLDING)
    return terms


def has_whole_tax_lines(sums: Sums) -> bool:
    """Whether there are tax lines, each with its rate, its base and its amount."""
    return bool(sums.tax_lines) and all(None not in line for line in sums.tax_lines)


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
    return total.isdisjoint([place.span for place in entries[SUMS_TO_TOTAL[check]].places])


def hard_to_read(field: Field, entry: Entry, summed: Collection[str]) -> Iterator[tuple[Error, bool]]:
    """For each value that OCR doubts and no sum confirms: its error, and whether that is only a warning."""
    if entry.worked_out or (entry.typed and not field.columns):
        return
    for place in entry.places:
        if not place.doubtful:
            continue
        if field.name not in summed:
            yield _hard_to_read(field, place), False
        elif not _is_a_term(field, place):
            yield from _beside_a_term(field, place, entry)


def _hard_to_read(field: Field, place: Place) -> Error:
    return Error.of("hard_to_read", field.name, as_text(place.value)).at(place.row, place.column)


def _is_a_term(field: Field, place: Place) -> bool:
    """Whether a sum adds this very value. Of a table, it adds only the amounts."""
    column = field.column(place.column or "") or field
    return column.kind in NUMERIC and place.column in {None, "amount"}


def _beside_a_term(field: Field, place: Place, entry: Entry) -> Iterator[tuple[Error, bool]]:
    """For another cell of a table whose amounts add up. One that nothing is booked by gets at most a warning."""
    column = field.column(place.column or "") or field
    if column.required or place.column not in DESCRIPTIVE.get(field.name, ()):
        yield _hard_to_read(field, place), False
    elif not _multiplies_out(place, entry):
        yield _hard_to_read(field, place), True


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
        leads_to_total = name in summed and roles.TOTAL in summed
        if not entry or entry.typed or leads_to_total:
            continue
        for place in entry.places:
            if place.foreign_label:
                yield Error.of("other_label", name, as_text(place.value), label=place.foreign_label)


def _unconfirmed_total(entries: Mapping[str, Entry], summed: Collection[str], checks: Checks) -> Iterator[Error]:
    """A skipped rule is not a passed one. A failed one has an error of its own."""
    outcomes = [checks[check].outcome for check in SUMS_TO_TOTAL if check in checks]
    if not outcomes or "failed" in outcomes or roles.TOTAL in summed:
        return
    total = entries[roles.TOTAL]
    if total.value is None or not total.places:
        return
    if not _stands_without_a_sum(total):
        yield Error.of("unconfirmed_total", roles.TOTAL, total.value)


def _stands_without_a_sum(total: Entry) -> bool:
    return total.typed or bool(total.grounds) or total.places[0].rank.tight
