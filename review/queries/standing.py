"""The parts of a document's public form that go on changing after it is approved."""

from typing import Any

Record = dict[str, Any]
POSSIBLE_DUPLICATE = "possible_duplicate"


def as_it_stands(record: Record, supplier_id: int | None, supplier_name: str | None, twin_id: int | None) -> Record:
    """Suppliers are merged and renamed, and the document that this one seemed to repeat may be corrected."""
    warnings = [warning for warning in record["warnings"] if warning["rule"] != POSSIBLE_DUPLICATE]
    if twin_id:
        message = f"Document {twin_id} has the same vendor and number: this may be a duplicate."
        warnings.append({"field": None, "rule": POSSIBLE_DUPLICATE, "document": twin_id, "message": message})
    supplier = {"id": supplier_id, "name": supplier_name} if supplier_id else None
    return record | {"warnings": warnings, "supplier": supplier}
