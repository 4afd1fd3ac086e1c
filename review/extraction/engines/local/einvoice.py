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
from review.extraction.page.knowledge import tax_id_key
from review.extraction.page.source import Source
from review.extraction.text.folding import bare

# A name or a period is often printed in other words, and the tax follows from the two sums.
COMPARED = {
    roles.INVOICE_NUMBER,
    roles.ISSUE_DATE,
    roles.DUE_DATE,
    roles.VENDOR_TAX_ID,
    roles.IBAN,
    roles.CURRENCY,
    roles.TOTAL,
}
# A vendor may print a national tax number as well, and more than one account.
ONE_OF_SEVERAL = {roles.VENDOR_TAX_ID, roles.IBAN}


def einvoice_of(source: Source, doc_type: DocType) -> EInvoice | None:
    xml = source.readings[0].invoice_xml if source.readings else None
    if not xml or roles.TOTAL not in doc_type.by_name:
        return None
    invoice = parse_invoice_xml(xml)
    # A page that an earlier release stored prints fewer values, and only what it prints can be quoted.
    page = source.readings[0].pages[-1].text
    values = {field: value for field, value in invoice.values.items() if f"\n{LABELS[field]}: " in page}
    tax_rows = tuple(row for row in invoice.tax_rows if row.quote in page)
    return replace(invoice, values=values, tax_rows=tax_rows)


def covers(field: Field) -> bool:
    return field.name in LABELS or field.name == roles.LINES


def with_xml(field: Field, printed: Sequence[Find], invoice: EInvoice, source: Source) -> list[Find]:
    """The XML's value, and any sure printed one that differs. Two different answers are a conflict."""
    sure = [find for find in printed if find.sure]
    if field.name not in invoice.values:
        # The XML's sums are complete. Its other values are optional.
        return [] if field.kind in {Kind.MONEY, Kind.RATE} else sure
    own = Find(invoice.values[field.name], invoice.quote(field.name))
    if field.name not in COMPARED:
        return [own]
    others = [find for find in sure if not _agrees(field, find, own, invoice)]
    if field.name in ONE_OF_SEVERAL and _is_printed_too(own, source):
        return [own]
    return [own, *others]


def _is_printed_too(own: Find, source: Source) -> bool:
    """Whether the pages before the XML's have this code, with or without its country."""
    before_xml = source.text[: source.text.rfind(own.quote)]
    return bare(tax_id_key(own.value)) in bare(before_xml)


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
    listed = invoice.tax_rows if table.name == roles.TAX_LINES else invoice.rows
    rows = []
    for row in listed:
        cells = [Cell(column=name, value=value) for name, value in row.cells.items() if table.column(name)]
        rows.append(Row(field=table.name, quote=row.quote, cells=tuple(cells)))
    return rows


def rows_disagree(printed: Sequence[Row], invoice: EInvoice) -> bool:
    """As many rows with the same sum are the same rows, so their amounts must agree."""
    amounts = [cell.value for row in printed for cell in row.cells if cell.column == "amount"]
    shown = [_size(amount, invoice) or 0 for amount in amounts]
    own = [_size(row.cells.get("amount", ""), invoice) or 0 for row in invoice.rows]
    return len(shown) == len(own) and sum(shown) == sum(own) and sorted(shown) != sorted(own)
