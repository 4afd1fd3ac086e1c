"""An e-invoice's values, and the page that prints them."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import NamedTuple

from reservo_site.core.reading import text
from reservo_site.core.reading.model import Page

TITLES = {
    "invoice": "Invoice",
    "credit_note": "Credit note",
    "pro_forma": "Pro forma invoice",
    "quote": "Quote",
    "order": "Order",
    "delivery_note": "Delivery note",
    "statement": "Statement of account",
}
HEAD = {
    "invoice_number": "Invoice number",
    "issue_date": "Invoice date",
    "due_date": "Due date",
    "period_start": "Period start",
    "period_end": "Period end",
    "vendor_name": "Seller",
    "vendor_tax_id": "Seller tax ID",
    "customer_name": "Buyer",
    "customer_tax_id": "Buyer tax ID",
    "purchase_order": "Purchase order",
    "iban": "IBAN",
    "currency": "Currency",
}
TOTALS = {
    "discount_amount": "Discount",
    "charge_amount": "Charge",
    "subtotal": "Tax base",
    "vat_rate": "VAT rate",
    "tax_amount": "Tax amount",
    "untaxed_amount": "Disbursements",
    "withholding_amount": "Withholding",
    "rounding_amount": "Rounding",
    "stated_total": "Total with tax",
    "retention_amount": "Retainage",
    "prepaid_amount": "Prepaid",
    "amount_due": "Amount due",
}
LABELS = HEAD | TOTALS
COLUMNS = {"description": "Description", "quantity": "Quantity", "unit_price": "Unit price", "amount": "Amount"}
TAX_COLUMNS = {"rate": "Rate", "base": "Base", "amount": "Amount"}
RATES = {"vat_rate", "rate"}
NUMBERS = {*TOTALS, *TAX_COLUMNS, "quantity", "unit_price"}
DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{0,30})?|\.[0-9]{1,30})")
THREE_DECIMALS = re.compile(r"\.\d{3}$")


class Row(NamedTuple):
    """`cells` has the names of its table's columns, and leaves out those that the XML leaves out."""

    cells: Mapping[str, str]
    quote: str

    @classmethod
    def of(cls, cells: Mapping[str, str], columns: Mapping[str, str]) -> "Row":
        return cls(cells, "  ".join(_printed(column, cells[column]) for column in columns if column in cells))


@dataclass(frozen=True)
class EInvoice:
    """Values under the built-in invoice's field names. A malformed one stays as written, so that the checks see it."""

    values: Mapping[str, str]
    rows: tuple[Row, ...]
    # One of the invoice's `document_kind`.
    kind: str = "invoice"
    # A row for each rate. Empty where `vat_rate` says the same, or where the XML does not break its tax down.
    tax_rows: tuple[Row, ...] = ()

    @property
    def is_credit_note(self) -> bool:
        """Its amounts keep the XML's signs, which are mostly positive even where the printed page shows a minus."""
        return self.kind == "credit_note"

    def quote(self, field: str) -> str:
        """The line of the page that prints the field's value."""
        return f"{LABELS[field]}: {_printed(field, self.values[field])}"

    def page(self, number: int) -> Page:
        parts = [
            [TITLES[self.kind]],
            [self.quote(field) for field in HEAD if field in self.values],
            _table(self.rows, COLUMNS),
            [self.quote(field) for field in TOTALS if field in self.values],
            _table(self.tax_rows, TAX_COLUMNS),
        ]
        (page,) = text.pages_of("\n\n".join("\n".join(part) for part in parts if part))
        return replace(page, number=number, origin="xml")


def _printed(field: str, value: str) -> str:
    if field not in NUMBERS or not DECIMAL.fullmatch(value):
        return value
    if field in RATES:
        return f"{(Decimal(value) * 100).normalize():f}%"
    # Beside a German page, 1.125 would read as over a thousand.
    return value + "0" if THREE_DECIMALS.search(value) else value


def _table(rows: Sequence[Row], columns: Mapping[str, str]) -> list[str]:
    """Its lines. The first column is aligned to the left, and the others to the right."""
    if not rows:
        return []
    printed = [list(columns.values())]
    for row in rows:
        printed.append([_printed(column, row.cells.get(column, "")) for column in columns])
    first_width, *other_widths = (max(map(len, texts)) for texts in zip(*printed, strict=True))
    lines = []
    for first, *others in printed:
        lines.append("   ".join([first.ljust(first_width), *map(str.rjust, others, other_widths)]))
    return lines
