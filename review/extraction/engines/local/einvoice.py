"""An e-invoice's XML gives the values. The printed pages can only contradict it."""

from collections.abc import Sequence
from decimal import Decimal, InvalidOperation

from reservo_site.core.reading.einvoice import LABELS, EInvoice, parse_invoice_xml
from review.extraction.answers import Cell, Row
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local.finds import Find
from review.extraction.page.source import Source
from review.extraction.text.folding import bare

# A name or a period is often printed in other words, and the tax follows from the two sums.
COMPARED = {"invoice_number", "issue_date", "due_date", "vendor_tax_id", "currency", "stated_total"}


def einvoice_of(source: Source, doc_type: DocType) -> EInvoice | None:
    xml = source.readings[0].invoice_xml if source.readings else None
    return parse_invoice_xml(xml) if xml and "stated_total" in doc_type.by_name else None


def covers(field: Field) -> bool:
    return field.name in LABELS or field.name == "line_items"


def with_xml(field: Field, printed: Sequence[Find], invoice: EInvoice, source: Source) -> list[Find]:
    """Two different answers are a conflict."""
    if field.name not in invoice.values:
        # The XML's sums are complete. Its other values are optional.
        return [] if field.kind in {Kind.MONEY, Kind.RATE} else [find for find in printed if find.sure]
    own = Find(invoice.values[field.name], invoice.quote(field.name))
    others = [
        find for find in printed if find.sure and field.name in COMPARED and not _agrees(field, find, own, invoice)
    ]
    if field.name == "vendor_tax_id" and bare(own.value)[2:] in bare(source.text[: source.text.rfind(own.quote)]):
        return [own]  # A vendor may have a national number as well.
    return [own, *others]


def _agrees(field: Field, printed: Find, own: Find, invoice: EInvoice) -> bool:
    if field.kind is Kind.MONEY:
        return _size(printed.value, invoice) == _size(own.value, invoice)
    return bare(printed.value) == bare(own.value)


def _size(amount: str, invoice: EInvoice) -> Decimal | None:
    """A credit note prints a minus that its XML leaves out."""
    try:
        return abs(Decimal(amount)) if invoice.is_credit_note else Decimal(amount)
    except InvalidOperation:
        return None


def rows_of(table: Field, invoice: EInvoice) -> list[Row]:
    return [
        Row(
            field=table.name,
            quote=row.quote,
            cells=tuple(Cell(column=name, value=value) for name, value in row.cells.items() if table.column(name)),
        )
        for row in invoice.rows
    ]


def rows_disagree(printed: Sequence[Row], invoice: EInvoice) -> bool:
    """As many rows with the same sum are the same rows, so their amounts must agree."""
    shown = [_size(cell.value, invoice) or 0 for row in printed for cell in row.cells if cell.column == "amount"]
    own = [_size(row.cells.get("amount", ""), invoice) or 0 for row in invoice.rows]
    return len(shown) == len(own) and sum(shown) == sum(own) and sorted(shown) != sorted(own)
