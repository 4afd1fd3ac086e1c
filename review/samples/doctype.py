"""The samples' invoices have a type of their own, so that the demo never changes how real invoices are read."""

from typing import Any

from reservo_site.core.messages import N_
from review.extraction.doctypes.merge import Part
from review.extraction.doctypes.schema import DocType, built_in
from review.models import DocumentType, TypeVersion
from review.samples.suppliers import words_of
from review.services.tuning import doctypes, drafts

NAME = "sample_invoice"
ORDER_NUMBER: dict[str, Any] = {
    "name": "order_number",
    "kind": "text",
    "title": N_("Order number"),
    "description": "The number of our purchase order, which the supplier must quote.",
    "labels": ["Purchase order", "Order number", "PO number", "Número de pedido"],
    "required": True,
    "shape": "identifier",
}


def first_version(name: str = NAME) -> DocType:
    """The built-in invoice, with a required order number."""
    definition = built_in("invoice").to_json()
    # Its own field takes the place of the built-in one for the order number.
    number, *others = (field for field in definition["fields"] if field["name"] != "purchase_order")
    definition |= {
        "name": name,
        "description": "The demo's invoices, which quote a purchase order.",
        "other_labels": [label for label in definition["other_labels"] if label not in ORDER_NUMBER["labels"]],
        "fields": [number, ORDER_NUMBER, *others],
    }
    return DocType.from_json(definition)


def install() -> TypeVersion:
    """Under a name that nobody uses."""
    name, number = NAME, 1
    while drafts.find(name):
        number += 1
        name = f"{NAME}_{number}"
    DocumentType.objects.create(name=name, is_sample=True)
    return doctypes.publish(first_version(name), None, "Sample: the built-in invoice, with an order number.")


def add_spanish_label(version: TypeVersion) -> TypeVersion:
    """The English label for the order number is left for the user to add."""
    field, label = "order_number", words_of("es")["unusual"]["order_number"]
    known = version.doc_type.by_name[field]
    changed = known.model_dump(mode="json") | {"labels": [*known.labels, label]}
    note = f"Sample: some suppliers print “{label}” for {field}, so it is now a label."
    return doctypes.publish(Part("fields", field).replaced(version.doc_type, changed), None, note)
