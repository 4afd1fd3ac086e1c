"""The field names that mean something to the code.

Any type gets a field's reader and checks by using its name, or by giving that name to another field as its `role`.
"""

from review.extraction.doctypes.kinds import Kind

# What the document is, and whose.
DOCUMENT_KIND = "document_kind"
INVOICE_NUMBER = "invoice_number"
RECEIPT_NUMBER = "receipt_number"
ISSUE_DATE = "issue_date"
DUE_DATE = "due_date"
PERIOD_START = "period_start"
PERIOD_END = "period_end"
VENDOR_NAME = "vendor_name"
VENDOR_ADDRESS = "vendor_address"
VENDOR_TAX_ID = "vendor_tax_id"
CUSTOMER_NAME = "customer_name"
CUSTOMER_TAX_ID = "customer_tax_id"
PURCHASE_ORDER = "purchase_order"
IBAN = "iban"
CURRENCY = "currency"

# From the lines to the total.
LINES = "line_items"
DISCOUNT = "discount_amount"
CHARGE = "charge_amount"
SUBTOTAL = "subtotal"
VAT_RATE = "vat_rate"
TAX = "tax_amount"
TAX_LINES = "tax_lines"
UNTAXED = "untaxed_amount"
WITHHOLDING = "withholding_amount"
ROUNDING = "rounding_amount"
TOTAL = "stated_total"
CALCULATED_TOTAL = "calculated_total"

# From the total to what is paid.
RETENTION = "retention_amount"
PREPAID = "prepaid_amount"
AMOUNT_DUE = "amount_due"
PAYABLE_TOTAL = "payable_total"

# The roles that a field of another name can be given, each with the kind that it needs and the shape that it brings.
ASSIGNABLE: dict[str, tuple[Kind, str | None]] = {
    VENDOR_NAME: (Kind.TEXT, "name"),
    VENDOR_TAX_ID: (Kind.TEXT, "tax_id"),
    VENDOR_ADDRESS: (Kind.TEXT, "address"),
    IBAN: (Kind.TEXT, "iban"),
    CUSTOMER_NAME: (Kind.TEXT, "name"),
    CUSTOMER_TAX_ID: (Kind.TEXT, "tax_id"),
    INVOICE_NUMBER: (Kind.TEXT, "identifier"),
    PURCHASE_ORDER: (Kind.TEXT, "identifier"),
    ISSUE_DATE: (Kind.DATE, None),
    DUE_DATE: (Kind.DATE, None),
    CURRENCY: (Kind.CURRENCY, None),
    SUBTOTAL: (Kind.MONEY, None),
    VAT_RATE: (Kind.RATE, None),
    TAX: (Kind.MONEY, None),
    TOTAL: (Kind.MONEY, None),
}

# The values of DOCUMENT_KIND that are to be booked.
INVOICE = "invoice"
CREDIT_NOTE = "credit_note"
PAYABLE_KINDS = (INVOICE, CREDIT_NOTE)

# Fields that use another field's labels: "VAT no." also stands by the customer's tax ID, and "Amount due" by what
# is left of the total. Such a label gives both fields the same value, and other evidence says whose it is.
BORROWS_LABELS = frozenset({CUSTOMER_TAX_ID, AMOUNT_DUE})

# The other fields under whose labels an amount may stand, where the sums show which it is. Many invoices call the tax
# base "Total" or "Charges", and a breakdown prints it after the tax's name, as in "VAT 20% on 32.50".
MAY_LABEL = {
    SUBTOTAL: frozenset({SUBTOTAL, TOTAL, AMOUNT_DUE, CHARGE, DISCOUNT, TAX}),
    TAX: frozenset({TAX, SUBTOTAL, TOTAL}),
    # Only where other words qualify the label, as in "Total paid with VAT".
    TOTAL: frozenset({TOTAL, AMOUNT_DUE, SUBTOTAL, TAX, PREPAID}),
}

# The fields that the built-in types gained after the first release. A reply may leave them unanswered, and the
# default exports put them after the older columns.
_ADDED_TO_INVOICES = (
    CUSTOMER_NAME,
    CUSTOMER_TAX_ID,
    PURCHASE_ORDER,
    IBAN,
    TAX_LINES,
    UNTAXED,
    RETENTION,
    PREPAID,
    AMOUNT_DUE,
    PAYABLE_TOTAL,
    DOCUMENT_KIND,
)
_ADDED_TO_RECEIPTS = (VENDOR_TAX_ID, RECEIPT_NUMBER, TAX_LINES)


def added_fields(type_name: str) -> tuple[str, ...]:
    """Any type but the receipt may be a copy of the built-in invoice."""
    return _ADDED_TO_RECEIPTS if type_name == "receipt" else _ADDED_TO_INVOICES
