"""The amounts that code works out from the others. They follow every edit, and need no evidence."""

from collections.abc import Mapping
from decimal import Decimal

from review.extraction.checks.sums import Sums, to_cents
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType
from review.extraction.doctypes.values import stored
from review.extraction.results import Entry


def with_worked_out(doc_type: DocType, entries: Mapping[str, Entry], sums: Sums) -> dict[str, Entry]:
    """An entry for each of the type's fields, in its order."""
    complete = {}
    for field in doc_type.fields:
        if field.name == roles.CALCULATED_TOTAL:
            complete[field.name] = _money(sums.total_from_lines(sums.layout))
        elif field.is_calculated:
            complete[field.name] = _money(payable_total(sums))
        elif field.name == roles.TAX_LINES and _is_left_to_code(entries[field.name]):
            complete[field.name] = _single_tax_line([column.name for column in field.columns], sums)
        else:
            complete[field.name] = entries[field.name]
    return complete


def payable_total(sums: Sums) -> Decimal | None:
    total = sums.amount(roles.TOTAL)
    if total is None:
        return None
    payable = total - sums[roles.RETENTION] - sums[roles.PREPAID]
    if not sums.layout.total_after_withholding:
        payable -= sums[roles.WITHHOLDING]
    kind = sums.values.get(roles.DOCUMENT_KIND)
    is_credit = kind == roles.CREDIT_NOTE if kind else sums.facts.is_credit_note
    return -abs(payable) if is_credit else payable


def _money(amount: Decimal | None) -> Entry:
    return Entry(status="unknown") if amount is None else Entry(status="found", value=stored(Kind.MONEY, amount))


def _is_left_to_code(entry: Entry) -> bool:
    return entry.worked_out or (entry.status == "absent" and not entry.typed)


def _single_tax_line(columns: list[str], sums: Sums) -> Entry:
    """The one row of a document whose tax is one rate of its base."""
    tax = sums.amount(roles.TAX)
    own_rate = sums.amount(roles.VAT_RATE)
    rates = [Decimal(rate) for rate in sums.facts.printed_rates] if own_rate is None else [own_rate]
    for base in sums.tax_bases():
        for rate in rates:
            if tax is not None and sums.close(to_cents(base * rate), tax):
                row = {
                    "rate": stored(Kind.RATE, rate),
                    "base": stored(Kind.MONEY, base),
                    "amount": stored(Kind.MONEY, tax),
                }
                return Entry(status="found", value=[{name: row.get(name) for name in columns}], worked_out=True)
    return Entry(status="absent")
