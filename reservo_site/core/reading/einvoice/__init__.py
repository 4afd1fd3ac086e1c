"""E-invoices, as values and as a page that prints them. Each format is a file in `mappings/`."""

from reservo_site.core.reading.einvoice.files import xml_in
from reservo_site.core.reading.einvoice.invoice import LABELS, EInvoice, Row
from reservo_site.core.reading.einvoice.parsing import (
    FILE_NAMES,
    invoices_in,
    is_meant_as_invoice,
    parse_invoice_xml,
    separated,
)

__all__ = [
    "FILE_NAMES",
    "LABELS",
    "EInvoice",
    "Row",
    "invoices_in",
    "is_meant_as_invoice",
    "parse_invoice_xml",
    "separated",
    "xml_in",
]
