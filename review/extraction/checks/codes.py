"""Compares a document's values with what its QR codes state.

A value that a code repeats gains the ground `qr`, and loses the doubts about its reading. One that a code contradicts
is a conflict. Between the two lie differences that the page explains: if the total is 1,060.00 after 150.00 has been
withheld, a code that says 1,210.00 neither confirms nor contradicts it.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import product

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.errors import Error
from review.extraction.grounds import Ground
from review.extraction.page.codes import Statement, stated_by_codes
from review.extraction.page.source import Source
from review.extraction.results import Entry
from review.extraction.text.folding import bare, fold

# Doubts about whether the value was read or chosen rightly, which a code settles.
SETTLED = {"close_call", "two_readings", "unconfirmed"}
# A code can confirm these, but may rightly differ: a payee may be a trading name, and its tax may include a stamp duty.
NEVER_CONTRADICTED = {roles.VENDOR_NAME, roles.CUSTOMER_NAME, roles.TAX}
# What may stand between the amount in a code and the printed total.
ADJUSTMENTS = (roles.WITHHOLDING, roles.RETENTION, roles.PREPAID, roles.UNTAXED, roles.ROUNDING)
TAX_ID_WORDS = re.compile(r"^(?:es|pt|ar|mx|che)(?=.{9})|(?:mwst|tva|iva|vat)$")

Entries = Mapping[str, Entry]


def compared_with_codes(source: Source, doc_type: DocType, entries: Entries) -> dict[str, Entry]:
    """The entries that a code confirms or contradicts."""
    statements = stated_by_codes(source)
    changed = {}
    for field in doc_type.answered_fields if statements else ():
        entry = entries[field.name]
        if not isinstance(entry.value, str):
            continue
        said = list(_said_about(field, statements, entries))
        agreeing = [statement for statement, values in said if any(_same(field, entry.value, v) for v in values)]
        differing = [(statement, values) for statement, values in said if statement not in agreeing]
        if against := [values[0] for it, values in differing if _contradicts(field, it, values, source, entries)]:
            changed[field.name] = _contradicted(field, entry, against[0])
        elif any(_confirms(field, statement, entries) for statement in agreeing):
            changed[field.name] = _confirmed(entry)
    return changed


def _said_about(
    field: Field, statements: Sequence[Statement], entries: Entries
) -> Iterator[tuple[Statement, tuple[str, ...]]]:
    names = [field.name]
    if field.name == roles.RECEIPT_NUMBER:
        names.append(roles.INVOICE_NUMBER)
    if field.name == roles.TOTAL:
        names.append(roles.AMOUNT_DUE)
    currency = _value(entries, roles.CURRENCY)
    for statement in statements:
        is_converted = currency and statement.currency and currency != statement.currency
        if field.kind is Kind.MONEY and is_converted:
            continue
        is_amount = field.name in {roles.TOTAL, roles.AMOUNT_DUE, roles.TAX}
        if is_amount == (field.kind is Kind.MONEY):
            yield from ((statement, statement.values[name]) for name in names if name in statement.values)


def _value(entries: Entries, name: str) -> str | None:
    value = entries[name].value if name in entries else None
    return value if isinstance(value, str) else None


def _amount(entries: Entries, name: str) -> Decimal:
    """Without its sign, since codes and pages differ on that of a credit note."""
    value = _value(entries, name) or ""
    return abs(Decimal(value)) if re.fullmatch(r"-?\d+(\.\d+)?", value) else Decimal(0)


def _same(field: Field, value: str, stated: str) -> bool:
    if field.kind is Kind.MONEY:
        return abs(Decimal(value)) == abs(Decimal(stated))
    if field.name in {roles.VENDOR_TAX_ID, roles.CUSTOMER_TAX_ID}:
        return TAX_ID_WORDS.sub("", bare(value)) == TAX_ID_WORDS.sub("", bare(stated))
    if field.name in {roles.INVOICE_NUMBER, roles.RECEIPT_NUMBER} and _parts(value) == _parts(stated):
        return True
    return bare(value) == bare(stated)


def _parts(number: str) -> list[str]:
    """ "A/0017" and "A-17" have the same."""
    return [part.lstrip("0") for part in re.findall(r"\d+|[^\W\d_]+", fold(number))]


def _confirms(field: Field, statement: Statement, entries: Entries) -> bool:
    """After a prepayment, a total that equals the amount to pay is probably not the total."""
    return not (field.name == roles.TOTAL and statement.kind == "payment" and _amount(entries, roles.PREPAID))


def _contradicts(field: Field, statement: Statement, values: Sequence[str], source: Source, entries: Entries) -> bool:
    if field.name in NEVER_CONTRADICTED:
        return False
    if field.kind is Kind.MONEY:
        return not _is_explained(field, statement, values, source, entries)
    if field.name == roles.IBAN:
        return bare(values[0]) not in bare(source.text)  # A vendor may print several accounts.
    if field.name in {roles.INVOICE_NUMBER, roles.RECEIPT_NUMBER}:
        # The page may put letters before the number, such as the class of an Argentine invoice.
        printed, stated = _parts(str(entries[field.name].value)), _parts(values[0])
        return printed[-len(stated) :] != stated
    return True


def _is_explained(field: Field, statement: Statement, values: Sequence[str], source: Source, entries: Entries) -> bool:
    amounts = {abs(Decimal(value)) for value in values}
    if statement.kind == "payment":
        # There may be a code for each instalment, and another for the whole.
        payments = [
            Decimal(other.values[roles.AMOUNT_DUE][0])
            for other in stated_by_codes(source)
            if roles.AMOUNT_DUE in other.values
        ]
        amounts.update(payments, [sum(payments, Decimal(0))])
        if field.name == roles.TOTAL and _amount(entries, roles.AMOUNT_DUE):
            return True  # The amount due is compared in its place.
    printed = _amount(entries, field.name)
    steps = [(Decimal(0), step, -step) for name in ADJUSTMENTS if (step := _amount(entries, name))]
    return any(printed + sum(chosen) in amounts for chosen in product(*steps))


def _confirmed(entry: Entry) -> Entry:
    return entry.model_copy(
        update={
            "grounds": (*(entry.grounds or ()), Ground.QR),
            "errors": tuple(error for error in entry.errors if error.code not in SETTLED),
            "places": tuple(place.model_copy(update={"doubtful": False}) for place in entry.places),
        }
    )


def _contradicted(field: Field, entry: Entry, stated: str) -> Entry:
    if field.kind is Kind.MONEY:
        error = Error.of("qr_amount_disagrees", field.name, entry.value, stated=stated, calculated=entry.value)
    else:
        error = Error.of("qr_disagrees", field.name, entry.value, says=stated)
    return entry.model_copy(update={"errors": (*entry.errors, error)})
