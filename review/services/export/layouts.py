"""Exports in the shape that an admin has laid out."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import IO

from django.db import IntegrityError, transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes import roles
from review.models import ExportLayout
from review.models.layouts import RowsFor, Separator
from review.services.export import formats, spreadsheets
from review.services.export.batches import Export, Item
from review.services.export.columns import ROW, Cells, own_cells, table_rows
from review.services.export.spreadsheets import Style, Worksheet

TAXES = "taxes"
FORMATS = ("csv", "xlsx")
# The tables' amounts that are also offered with the sign under which they are booked.
SIGNED = {roles.LINES: ("amount",), roles.TAX_LINES: ("base", "amount")}
PERCENT = f"{roles.TAX_LINES}.percent"
_TAX_COLUMNS = {
    "id": "id",
    "file": "file",
    roles.DOCUMENT_KIND: roles.DOCUMENT_KIND,
    roles.INVOICE_NUMBER: roles.INVOICE_NUMBER,
    roles.RECEIPT_NUMBER: roles.RECEIPT_NUMBER,
    roles.ISSUE_DATE: roles.ISSUE_DATE,
    "supplier.code": "supplier_code",
    roles.VENDOR_NAME: roles.VENDOR_NAME,
    roles.VENDOR_TAX_ID: roles.VENDOR_TAX_ID,
    roles.CURRENCY: roles.CURRENCY,
    "tax_lines.rate": "rate",
    "tax_lines.base": "base",
    "tax_lines.amount": "amount",
    "tax_lines.signed_base": "signed_base",
    "tax_lines.signed_amount": "signed_amount",
    roles.UNTAXED: roles.UNTAXED,
    roles.WITHHOLDING: roles.WITHHOLDING,
    roles.TOTAL: roles.TOTAL,
    roles.PAYABLE_TOTAL: roles.PAYABLE_TOTAL,
    "export.replaces_batch": "replaces_batch",
    "waivers": "waivers",
}


def taxes() -> ExportLayout:
    """The built-in layout, which is not stored."""
    columns = [{"source": source, "heading": heading} for source, heading in _TAX_COLUMNS.items()]
    return ExportLayout(name=TAXES, rows_for=RowsFor.TAX_LINE, columns=columns)


def everything() -> list[ExportLayout]:
    return [taxes(), *ExportLayout.objects.select_related("document_type")]


def named(name: str) -> ExportLayout:
    layouts = everything()
    for layout in layouts:
        if layout.name.casefold() == name.casefold():
            return layout
    template = N_("There is no layout “%(name)s”. The layouts are: %(names)s.")
    raise Problem("unknown_layout", template, name=name, names=", ".join(layout.name for layout in layouts))


def save(layout: ExportLayout, user: User) -> None:
    taken = Problem("taken", N_("There is already a layout “%(name)s”."), name=layout.name)
    others = [other for other in everything() if other.pk is None or other.pk != layout.pk]
    if any(other.name.casefold() == layout.name.casefold() for other in others):
        raise taken
    try:
        with transaction.atomic():
            layout.save()
            audit.record(user, "layout_saved", layout, after=[column["source"] for column in layout.columns])
    except IntegrityError:
        raise taken from None


@transaction.atomic
def remove(layout: ExportLayout, user: User) -> None:
    audit.record(user, "layout_removed", layout, before=layout.name)
    layout.delete()


def style_of(layout: ExportLayout) -> Style:
    separator = "\t" if layout.separator == Separator.TAB else layout.separator
    return Style(separator, layout.decimal_mark, layout.date_form)


def rows(layout: ExportLayout, export: Export) -> Iterator[Sequence[object]]:
    """The headings, and then the rows. A bill without lines still gets a row, so that it is not lost."""
    yield [column["heading"] for column in layout.columns]
    for item in export.items():
        cells = own_cells(item)
        for part in _parts(layout, item):
            row = cells | part
            yield [row.get(column["source"]) for column in layout.columns]


def _parts(layout: ExportLayout, item: Item) -> list[Cells]:
    table = item.doc_type.by_name.get(layout.rows_for)
    if layout.rows_for == RowsFor.DOCUMENT:
        return [{ROW: 1}]
    parts = list(table_rows(item, table)) if table and table.columns else []
    if not parts and layout.rows_for == RowsFor.TAX_LINE:
        parts = _taxes_from_totals(item)
    return [_with_extras(layout.rows_for, part, item) for part in parts] or [{ROW: 1}] * _is_a_bill(item, layout)


def _is_a_bill(item: Item, layout: ExportLayout) -> bool:
    """A contract has no place among lines or taxes, unless the layout is for its type."""
    return layout.document_type_id is not None or roles.TOTAL in item.doc_type.by_name


def _taxes_from_totals(item: Item) -> list[Cells]:
    """For a document that was approved without tax lines, such as one from before there were any."""
    cells = own_cells(item)
    line = {"rate": cells.get(roles.VAT_RATE), "base": cells.get(roles.SUBTOTAL), "amount": cells.get(roles.TAX)}
    return [{ROW: 1, **line}] if any(value is not None for value in line.values()) else []


def _with_extras(table: str, row: Cells, item: Item) -> Cells:
    cells = {name if name == ROW else f"{table}.{name}": value for name, value in row.items()}
    fields = item.record["fields"]
    is_credit = fields.get(roles.DOCUMENT_KIND) == roles.CREDIT_NOTE
    is_printed_positive = is_credit and not str(fields.get(roles.TOTAL)).startswith("-")
    for name in SIGNED[table]:
        if isinstance(amount := row.get(name), Decimal):
            cells[f"{table}.signed_{name}"] = -amount if is_printed_positive and amount else amount
    if table == roles.TAX_LINES and isinstance(rate := row.get("rate"), Decimal):
        cells[PERCENT] = Decimal(f"{(rate * 100).normalize():f}")
    return cells


def write(layout: ExportLayout, export: Export, format: str, output: IO[bytes]) -> None:
    lines = rows(layout, export)
    if format == "csv":
        spreadsheets.write_rows(lines, style_of(layout), output)
        return
    book = spreadsheets.new_book()
    sheet = Worksheet(book, "export", [str(heading) for heading in next(lines)], layout.date_form)
    for line in lines:
        sheet.append(line)
    formats.add_changes(book, export)
    book.save(output)
