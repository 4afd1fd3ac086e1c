"""Exports in the shape that an admin has laid out."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import IO

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType
from review.models import ExportLayout, Revision, TypeVersion
from review.models.layouts import RowsFor, Separator
from review.services.export import batches, formats, spreadsheets
from review.services.export.batches import Export, Item
from review.services.export.columns import ROW, Cells, heading, of_table, own_cells, table_rows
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
    columns = [{"source": source, "heading": title} for source, title in _TAX_COLUMNS.items()]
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


def taken_by(layout: ExportLayout, revisions: QuerySet[Revision]) -> QuerySet[Revision]:
    """Those that get a row. The others must not count as exported."""
    if layout.document_type:
        return batches.of_type(revisions, layout.document_type.name)
    if layout.rows_for == RowsFor.DOCUMENT:
        return revisions
    others = [version.pk for version in TypeVersion.objects.all() if not _has_place_in(layout, version.doc_type)]
    return revisions.exclude(document__type_version__in=others)


def _has_place_in(layout: ExportLayout, doc_type: DocType) -> bool:
    """A contract has none among lines or taxes."""
    has_amounts = any(role in doc_type.in_roles.by_name for role in (roles.TOTAL, roles.SUBTOTAL, roles.TAX))
    return has_amounts or layout.rows_for in doc_type.by_name


def rows(layout: ExportLayout, export: Export) -> Iterator[Sequence[object]]:
    """The headings, and then the rows. A bill without lines still gets a row, so that it is not lost."""
    yield [column["heading"] for column in layout.columns]
    for item in export.items():
        cells = _cells_by_name_and_role(item)
        for part in _parts(layout, item, cells):
            row = cells | part
            yield [row.get(column["source"]) for column in layout.columns]


def _cells_by_name_and_role(item: Item) -> Cells:
    """A column for a built-in field also takes the field that has been given its role."""
    cells = own_cells(item)
    for field in item.doc_type.fields:
        if field.role:
            cells.setdefault(field.role, cells[heading(field)])
    return cells


def _parts(layout: ExportLayout, item: Item, own: Cells) -> list[Cells]:
    """For each of the document's rows, what it has besides the document's `own` cells."""
    if layout.rows_for == RowsFor.DOCUMENT:
        return [{ROW: 1}]
    parts = []
    table = item.doc_type.by_name.get(layout.rows_for)
    if table and table.columns:
        parts = list(table_rows(item, table))
    if not parts and layout.rows_for == RowsFor.TAX_LINE:
        parts = _taxes_from_totals(own)
    if parts:
        return [_with_extras(layout.rows_for, part, own) for part in parts]
    return [{ROW: 1}]


def _taxes_from_totals(own: Cells) -> list[Cells]:
    """For a document that was approved without tax lines, such as one from before there were any."""
    line = {"rate": own.get(roles.VAT_RATE), "base": own.get(roles.SUBTOTAL), "amount": own.get(roles.TAX)}
    if all(value is None for value in line.values()):
        return []
    return [{ROW: 1, **line}]


def _with_extras(table: str, row: Cells, own: Cells) -> Cells:
    """The row's cells under their sources' names, with its signed amounts and its rate in per cent."""
    cells = of_table(table, row)
    is_credit = own.get(roles.DOCUMENT_KIND) == roles.CREDIT_NOTE
    is_printed_positive = is_credit and not str(own.get(roles.TOTAL)).startswith("-")
    for name in SIGNED[table]:
        amount = row.get(name)
        if isinstance(amount, Decimal):
            cells[f"{table}.signed_{name}"] = -amount if is_printed_positive and amount else amount
    rate = row.get("rate")
    if table == roles.TAX_LINES and isinstance(rate, Decimal):
        cells[PERCENT] = Decimal(f"{(rate * 100).normalize():f}")
    return cells


def write(layout: ExportLayout, export: Export, format: str, output: IO[bytes]) -> None:
    lines = rows(layout, export)
    if format == "csv":
        spreadsheets.write_rows(lines, style_of(layout), output)
        return
    book = spreadsheets.new_book()
    sheet = Worksheet(book, "export", [str(title) for title in next(lines)], layout.date_form)
    for line in lines:
        sheet.append(line)
    formats.add_changes(book, export)
    book.save(output)
