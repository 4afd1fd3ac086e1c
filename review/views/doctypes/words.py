"""What the parts of a document type are called on the pages."""

from django.utils.translation import gettext_lazy as _

KINDS = {
    "text": _("Text"),
    "text_list": _("List of texts"),
    "date": _("Date"),
    "money": _("Money"),
    "number": _("Number"),
    "rate": _("Rate (0 to 1)"),
    "currency": _("Currency"),
    "choice": _("Choice"),
    "boolean": _("Yes or no"),
    "table": _("Table"),
}
SHAPES = {
    "": _("Any text"),
    "identifier": _("A code, such as an invoice number"),
    "tax_id": _("A tax ID"),
    "iban": _("An IBAN"),
    "name": _("The name of a business or person"),
    "address": _("An address"),
    "place": _("A place"),
    "duration": _("A duration"),
}
DATE_ORDERS = {
    "": _("None: ask a reviewer"),
    "dmy": _("Day, month, year"),
    "mdy": _("Month, day, year"),
    "ymd": _("Year, month, day"),
}
ATTRIBUTES = {
    "name": _("Name"),
    "title": _("Title"),
    "kind": _("Kind"),
    "description": _("Description"),
    "labels": _("Printed labels"),
    "weak_labels": _("Vague labels"),
    "required": _("Required"),
    "additive": _("May be printed in parts"),
    "deducted": _("Lowers the total"),
    "worked_out": _("Worked out by code"),
    "shape": _("Holds"),
    "choices": _("Choices"),
    "max_attempts": _("Most attempts"),
    "date_order": _("Date order"),
    "titles": _("Document titles"),
    "other_labels": _("Labels of no field"),
    "field": _("Field at fault"),
    "check": _("Check"),
    "message": _("Message"),
    "warning": _("Only a warning"),
    "order": _("Order"),
}
SECTIONS = {"settings": _("Settings"), "fields": _("Field"), "columns": _("Column"), "rules": _("Rule")}
ACTIONS = {"added": _("Added"), "removed": _("Removed"), "changed": _("Changed"), "reordered": _("Reordered")}
VERDICTS = {"broken": _("Broken"), "fixed": _("Fixed"), "changed": _("Changed"), "failed": _("Not replayed")}
WORDS = {"kind": KINDS, "attribute": ATTRIBUTES, "section": SECTIONS, "action": ACTIONS, "verdict": VERDICTS}
