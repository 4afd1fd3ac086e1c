"""An e-invoice's XML gives the values. The printed pages can only contradict it."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal, InvalidOperation

from reservo_site.core.reading.einvoice import LABELS, EInvoice, parse_invoice_xml
from review.extraction.answers import Cell, Row
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local.finds import Find
from review.extraction.page.source import Source
from review.extraction.text.folding import bare

# A name or a period is often printed in other words, and the tax follows from the two sums.
COMPARED = {"invoice_number", "issue_date", "due_date", "vendor_tax_id", "iban", "currency", "stated_total"}
# A vendor may print a national tax number as well, and more than one account.
ONE_OF_SEVERAL = {"vendor_tax_id", "iban"}


def einvoice_of(source: Source, doc_type: DocType) -> EInvoice | None:
    xml = source.readings[0].invoice_xml if source.readings else None
    if not xml or "stated_total" not in doc_type.by_name:
        return None
    invoice = parse_invoice_xml(xml)
    # A page that an earlier release stored prints fewer values, and only what it prints can be quoted.
    page = source.readings[0].pages[-1].text
    values = {field: value for field, value in invoice.values.items() if f"\n{LABELS[field]}: " in page}
    tax_rows = tuple(row for row in invoice.tax_rows if row.quote in page)
    return replace(invoice, values=values, tax_rows=tax_rows)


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
    if field.name in ONE_OF_SEVERAL and bare(own.value)[2:] in bare(source.text[: source.text.rfind(own.quote)]):
        return [own]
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
    """Its lines or its tax lines. With one rate there are no tax lines, since code fills that one in."""
    return [
        Row(
            field=table.name,
            quote=row.quote,
            cells=tuple(Cell(column=name, value=value) for name, value in row.cells.items() if table.column(name)),
        )
        for row in (invoice.tax_rows if table.name == roles.TAX_LINES else invoice.rows)
    ]


def rows_disagree(printed: Sequence[Row], invoice: EInvoice) -> bool:
    """As many rows with the same sum are the same rows, so their amounts must agree."""
    shown = [_size(cell.value, invoice) or 0 for row in printed for cell in row.cells if cell.column == "amount"]
    own = [_size(row.cells.get("amount", ""), invoice) or 0 for row in invoice.rows]
    return len(shown) == len(own) and sum(shown) == sum(own) and sorted(shown) != sorted(own)
