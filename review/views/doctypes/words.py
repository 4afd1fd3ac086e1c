"""What the parts of a document type are called on the pages."""

from django.utils.translation import gettext, ngettext
from django.utils.translation import gettext_lazy as _

from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import Cue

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
ROLES = {
    roles.VENDOR_NAME: _("The issuer's name"),
    roles.VENDOR_TAX_ID: _("The issuer's tax ID"),
    roles.VENDOR_ADDRESS: _("The issuer's address"),
    roles.IBAN: _("The issuer's bank account"),
    roles.CUSTOMER_NAME: _("The customer's name"),
    roles.CUSTOMER_TAX_ID: _("The customer's tax ID"),
    roles.INVOICE_NUMBER: _("The document's number"),
    roles.PURCHASE_ORDER: _("The number of the order"),
    roles.ISSUE_DATE: _("The date of issue"),
    roles.DUE_DATE: _("The due date"),
    roles.CURRENCY: _("The currency"),
    roles.SUBTOTAL: _("The amount before tax"),
    roles.VAT_RATE: _("The tax rate"),
    roles.TAX: _("The tax"),
    roles.TOTAL: _("The total"),
}
ENGINES = {"local": _("Offline engine"), "claude": _("Claude"), "cascade": _("Offline, then Claude")}
CUE_SIDES = {
    "after": _("It stands after “%(phrase)s”."),
    "before": _("It stands before “%(phrase)s”."),
    "below": _("It stands below “%(phrase)s”."),
    "above": _("It stands above “%(phrase)s”."),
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
    "role": _("Role"),
    "cues": _("Cues"),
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
WORDS = {
    "kind": KINDS,
    "attribute": ATTRIBUTES,
    "section": SECTIONS,
    "action": ACTIONS,
    "verdict": VERDICTS,
    "role": ROLES,
    "engine": ENGINES,
}


def cue_in_words(cue: Cue) -> str:
    sentences = [CUE_SIDES[cue.side] % {"phrase": cue.phrase}]
    if cue.skip:
        skipped = ngettext("%(count)s other value comes first.", "%(count)s other values come first.", cue.skip)
        sentences.append(skipped % {"count": cue.skip})
    if cue.until:
        sentences.append(gettext("It ends at “%(phrase)s”.") % {"phrase": cue.until})
    elif cue.words:
        sentences.append(
            ngettext("It has %(count)s word.", "It has %(count)s words.", cue.words) % {"count": cue.words}
        )
    if cue.known:
        sentences.append(gettext("Known values: %(values)s.") % {"values": "; ".join(cue.known)})
    if not cue.confirmed:
        sentences.append(gettext("Only one example shows this, so a person checks the value."))
    return " ".join(sentences)
