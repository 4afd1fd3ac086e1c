"""Which reader serves which field. A type gets one of the special readers by using the field's name."""

from collections.abc import Callable

from review.extraction.candidates.by_label import labelled_values
from review.extraction.candidates.currencies import currencies
from review.extraction.candidates.dates import due_dates, issue_dates
from review.extraction.candidates.document_numbers import document_numbers, order_numbers
from review.extraction.candidates.parties.accounts import vendor_accounts
from review.extraction.candidates.parties.names import customers, vendors
from review.extraction.candidates.parties.tax_ids import customer_tax_ids, vendor_tax_ids
from review.extraction.candidates.ranking import Ranking
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.page.labels.index import Labels

READERS: dict[tuple[str, Kind], Callable[[Labels, str], Ranking]] = {
    (roles.INVOICE_NUMBER, Kind.TEXT): document_numbers,
    (roles.RECEIPT_NUMBER, Kind.TEXT): document_numbers,
    (roles.PURCHASE_ORDER, Kind.TEXT): order_numbers,
    (roles.ISSUE_DATE, Kind.DATE): issue_dates,
    (roles.DUE_DATE, Kind.DATE): due_dates,
    (roles.VENDOR_NAME, Kind.TEXT): vendors,
    (roles.CUSTOMER_NAME, Kind.TEXT): customers,
    (roles.VENDOR_TAX_ID, Kind.TEXT): vendor_tax_ids,
    (roles.CUSTOMER_TAX_ID, Kind.TEXT): customer_tax_ids,
    (roles.IBAN, Kind.TEXT): vendor_accounts,
    (roles.CURRENCY, Kind.CURRENCY): currencies,
}


def has_reader(field: Field) -> bool:
    return (field.name, field.kind) in READERS


def ranking_of(field: Field, labels: Labels) -> Ranking:
    """For a field that holds one value."""
    return READERS.get((field.name, field.kind), labelled_values)(labels, field.name)
