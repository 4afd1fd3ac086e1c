"""A total that a person typed over the printed one needs a reason, unless the document prints it too."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.errors import Error
from review.extraction.page.source import Source
from review.extraction.results import Entry, Result
from review.models import Document
from review.services.pipeline import files


def overtyped_total(document: Document, doc_type: DocType, result: Result) -> Iterator[Error]:
    """The result has its fields under their roles' names, and the stored one under the type's own."""
    engine_result, total = document.sheet.engine_result, _total_field(doc_type)
    if not engine_result or not total:
        return
    entry = result.entries[roles.TOTAL]
    if not entry.typed or entry.value is None:
        return
    printed = _printed_value(engine_result.entries[total.name])
    if printed is None or entry.value == printed:
        return
    if not _is_printed(Decimal(entry.value), files.stored_source(document)):
        gap = abs(Decimal(entry.value) - Decimal(printed))
        yield Error.of("overtyped", roles.TOTAL, entry.value, stated=printed, gap=gap)


def _total_field(doc_type: DocType) -> Field | None:
    for field in doc_type.fields:
        if field.acts_as == roles.TOTAL and field.kind is Kind.MONEY:
            return field
    return None


def _printed_value(entry: Entry) -> Any:
    """The engine's value or, where the checks took that away, the first one that it saw."""
    if entry.value:
        return entry.value
    places = (*entry.places, *entry.rivals)
    return places[0].value if places else None


def _is_printed(amount: Decimal, source: Source) -> bool:
    """Anywhere in the document, with either sign."""
    amounts = (number for number in source.numbers if not number.percent)
    return any(abs(amount) in map(abs, number.readings(None)) for number in amounts)
