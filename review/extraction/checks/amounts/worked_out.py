"""The amounts that code works out from the others. They follow every edit.

The subtotal and the tax may be printed only rate by rate, and are then the sums of the tax lines. With one rate it is
the other way round, and the tax line is filled from the subtotal and the tax.
"""

from collections.abc import Mapping
from decimal import Decimal

from review.extraction.candidates.amounts.search import tax_table
from review.extraction.checks.rules import sums_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.sums import ZERO, Sums, to_cents
from review.extraction.doctypes.values import stored
from review.extraction.results import Entry, Facts, Place

Entries = Mapping[str, Entry]


def with_worked_out(doc_type: DocType, given: Entries, facts: Facts) -> tuple[dict[str, Entry], Sums]:
    """An entry for each of the type's fields, in its order, and their arithmetic."""
    entries = dict(given)
    for name, entry in given.items():
        if entry.worked_out:
            entries[name] = Entry(status="absent", rivals=entry.rivals)
    sums = sums_of(doc_type, entries, facts)
    if table := tax_table(doc_type):
        if sums.tax_lines:
            sums = _add_up_tax_lines(doc_type, entries, sums)
        else:
            _fill_tax_line(table, entries, sums)
    for field in doc_type.fields:
        if field.name == roles.CALCULATED_TOTAL:
            entries[field.name] = _money(sums.total_from_lines(sums.layout))
        elif field.is_calculated:
            entries[field.name] = _money(_payable_total(sums, facts))
    return {name: entries[name] for name in doc_type.by_name}, sums


def _money(amount: Decimal | None) -> Entry:
    return Entry(status="unknown") if amount is None else Entry(status="found", value=stored(Kind.MONEY, amount))


def _is_left_to_code(name: str, entries: Entries) -> bool:
    return name in entries and entries[name].status == "absent" and not entries[name].typed


def _payable_total(sums: Sums, facts: Facts) -> Decimal | None:
    if sums.amount(roles.TOTAL) is None:
        return None
    kind = sums.values.get(roles.DOCUMENT_KIND)
    if kind == roles.CREDIT_NOTE or (facts.is_credit_note and not kind):
        return -abs(sums.payable)
    # A bill that was settled at the desk may print only that nothing is due, and not what was paid.
    if sums.amount(roles.AMOUNT_DUE) == 0 and sums.payable > 0:
        return ZERO
    return sums.payable


def _add_up_tax_lines(doc_type: DocType, entries: dict[str, Entry], sums: Sums) -> Sums:
    """Fills the tax, the subtotal and the rate in `entries`, where they are absent, and gives the sums with them."""

    def is_open(name: str, kind: Kind) -> bool:
        return _is_left_to_code(name, entries) and doc_type.by_name[name].kind is kind

    if is_open(roles.TAX, Kind.MONEY) and (tax := _sum_of_taxes(sums)) is not None:
        entries[roles.TAX] = _from_column("amount", stored(Kind.MONEY, tax), entries, entries[roles.TAX].rivals)
        sums = _with(sums, roles.TAX, tax)
    if is_open(roles.SUBTOTAL, Kind.MONEY) and (subtotal := _sum_of_bases(sums)) is not None:
        rivals = entries[roles.SUBTOTAL].rivals
        entries[roles.SUBTOTAL] = _from_column("base", stored(Kind.MONEY, subtotal), entries, rivals)
        sums = _with(sums, roles.SUBTOTAL, subtotal)
    if is_open(roles.VAT_RATE, Kind.RATE) and (rate := _only_rate(sums)) is not None:
        entries[roles.VAT_RATE] = _from_column("rate", stored(Kind.RATE, rate), entries)
        sums = _with(sums, roles.VAT_RATE, rate)
    return sums


def _from_column(column: str, value: str, entries: Entries, rivals: tuple[Place, ...] = ()) -> Entry:
    """An entry whose places are the cells of one column of the tax lines."""
    cells = [place for place in entries[roles.TAX_LINES].places if place.column == column]
    places = tuple(cell.model_copy(update={"row": None, "column": None}) for cell in cells)
    return Entry(status="found", value=value, places=places, rivals=rivals, worked_out=True)


def _with(sums: Sums, name: str, amount: Decimal) -> Sums:
    return Sums({**sums.values, name: amount}, sums.remarks)


def _sum_of_taxes(sums: Sums) -> Decimal | None:
    amounts = [line.amount for line in sums.tax_lines if line.amount is not None]
    return sum(amounts, ZERO) if len(amounts) == len(sums.tax_lines) else None


def _only_rate(sums: Sums) -> Decimal | None:
    line, *more = sums.tax_lines
    return None if more or None in line else line.rate


def _sum_of_bases(sums: Sums) -> Decimal | None:
    """A surcharge shares the base of its VAT, but two rates may also happen to have equal bases."""
    bases = [line.base for line in sums.tax_lines if line.base is not None]
    if len(bases) < len(sums.tax_lines):
        return None
    each_once = sum(set(bases), ZERO)
    for subtotal in (each_once, sum(bases, ZERO)):
        lines_to_subtotal, _, subtotal_to_total = _with(sums, roles.SUBTOTAL, subtotal).outcomes
        if False not in (lines_to_subtotal, subtotal_to_total):
            return subtotal
    # Where the lines confirm the total, the rest of it is untaxed and the breakdown leaves it out.
    _, lines_to_total, _ = sums.outcomes
    return None if lines_to_total else each_once


def _fill_tax_line(table: Field, entries: dict[str, Entry], sums: Sums) -> None:
    if _is_left_to_code(roles.TAX_LINES, entries) and (row := _single_tax_line(sums)):
        cells = {column.name: row.get(column.name) for column in table.columns}
        entries[table.name] = Entry(status="found", value=[cells], worked_out=True)


def _single_tax_line(sums: Sums) -> dict[str, str] | None:
    """The rate and the base are left out where the figures do not show them."""
    tax = sums.amount(roles.TAX)
    if tax is None:
        return None
    row = {"amount": stored(Kind.MONEY, tax)}
    own_rate = sums.amount(roles.VAT_RATE)
    rates = sums.rates if own_rate is None else [own_rate]
    for base in (*sums.tax_bases(), *sums.partial_bases()):
        for rate in rates:
            if sums.is_tax_on(base, rate, tax):
                return row | {"rate": stored(Kind.RATE, rate), "base": stored(Kind.MONEY, base)}
    if own_rate is not None:
        return row | {"rate": stored(Kind.RATE, own_rate)}
    if sums.amount(roles.SUBTOTAL) is None:
        return row
    for base in sums.tax_bases():
        if (percent := _whole_percent(tax, base)) is not None:
            return row | {"rate": stored(Kind.RATE, percent / 100), "base": stored(Kind.MONEY, base)}
    row["base"] = stored(Kind.MONEY, sums.tax_bases()[1])
    return row


def _whole_percent(tax: Decimal, base: Decimal) -> Decimal | None:
    """The rate that gives just this tax, to the cent. A blend of several rates seldom does."""
    if not tax or abs(base) < 1:
        return None
    percent = (100 * tax / base).to_integral_value()
    return percent if 0 < percent < 100 and to_cents(base * percent / 100) == tax else None
