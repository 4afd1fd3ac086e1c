"""What a layout's column can hold, in the reader's language."""

from collections.abc import Iterable

from django.utils.translation import gettext as _

from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, Field
from review.services.export import columns, layouts

# By the heading of its group: each source's title.
Sources = dict[str, dict[str, str]]


def sources_of(doc_types: Iterable[DocType]) -> Sources:
    fields: dict[str, str] = {}
    tables: dict[str, dict[str, str]] = {roles.LINES: {}, roles.TAX_LINES: {}}
    for doc_type in doc_types:
        for field in doc_type.fields:
            if not field.columns:
                fields.setdefault(columns.heading(field), _(field.heading))
            elif field.name in tables:
                tables[field.name] = _of_table(field) | tables[field.name]
    return {
        _("Fields"): fields,
        _("Supplier"): {"supplier.code": _("Supplier's code"), "supplier.name": _("Supplier's name in the register")},
        _("Lines"): tables[roles.LINES],
        _("Tax lines"): tables[roles.TAX_LINES],
        _("Document"): {
            "id": _("Document's ID"),
            "file": _("File"),
            "doc_type": _("Document type"),
            "revision": _("Revision"),
            "approved_at": _("Time of approval"),
            "approved_by": _("Approved by"),
            "waivers": _("Waivers"),
            "warnings": _("Warnings"),
            "export.batch": _("Batch"),
            "export.replaces_batch": _("Batch that it corrects"),
            columns.ROW: _("Row number"),
            "empty": _("Empty column"),
        },
    }


def _of_table(table: Field) -> dict[str, str]:
    titles = {}
    for column in table.columns:
        title = _(column.heading)
        titles[f"{table.name}.{columns.heading(column)}"] = title
        if column.name in layouts.SIGNED[table.name]:
            titles[f"{table.name}.signed_{column.name}"] = _("%(title)s, negative for a credit note") % {"title": title}
        if table.name == roles.TAX_LINES and column.name == "rate":
            titles[layouts.PERCENT] = _("%(title)s, in percent") % {"title": title}
    return titles
