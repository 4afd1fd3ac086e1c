"""A total that a person typed over the printed one needs a reason, unless the document prints it too."""

from collections.abc import Iterator
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import Error
from review.extraction.page.source import Source
from review.extraction.results import Result
from review.models import Document
from review.services.pipeline import files


def overtyped_total(document: Document, doc_type: DocType, result: Result) -> Iterator[Error]:
    """The result has its fields under their roles' names, and the stored one under the type's own."""
    engine_result = document.sheet.engine_result
    total = next((field for field in doc_type.fields if field.acts_as == roles.TOTAL), None)
    if not engine_result or not total or total.kind is not Kind.MONEY:
        return
    now, before = result.entries[roles.TOTAL], engine_result.entries[total.name]
    printed = before.value or next((place.value for place in (*before.places, *before.rivals)), None)
    if not now.typed or now.value is None or printed is None or now.value == printed:
        return
    if not _is_printed(Decimal(now.value), files.stored_source(document)):
        gap = abs(Decimal(now.value) - Decimal(printed))
        yield Error.of("overtyped", roles.TOTAL, now.value, stated=printed, gap=gap)


def _is_printed(amount: Decimal, source: Source) -> bool:
    readings = (value for number in source.numbers if not number.percent for value in number.readings(None))
    return any(abs(value) == abs(amount) for value in readings)
