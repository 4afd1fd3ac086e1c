"""All the grounds that a document's values have earned, and the error for a required value that has none."""

from collections.abc import Collection, Iterator, Mapping, Sequence

from review.extraction.doctypes.schema import DocType
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.grounds import Ground
from review.extraction.results import Entry


def grounds_of(
    doc_type: DocType, entries: Mapping[str, Entry], summed: Collection[str]
) -> dict[str, tuple[Ground, ...]]:
    """For each field with a value. `summed` names the terms of the sums that hold."""
    earned = {}
    for field in doc_type.answered_fields:
        entry = entries[field.name]
        if entry.value is not None:
            found = {*(entry.grounds or ())}
            found |= {Ground.SUM} if field.name in summed else set()
            found |= {Ground.PERSON} if entry.typed else set()
            earned[field.name] = tuple(ground for ground in Ground if ground in found)
    return earned


def without_ground(
    doc_type: DocType, entries: Mapping[str, Entry], grounds: Mapping[str, Collection[Ground]], errors: Sequence[Error]
) -> Iterator[Error]:
    """Check digits confirm the reading but not whose it is, so they alone are not enough.

    A value that a person must enter anyway, for another error, does not get this one too.
    """
    must_be_entered = {error.field for error in errors if not error.waivable or error.type is ErrorType.UNCERTAIN}
    for field in doc_type.asked_fields:
        entry = entries[field.name]
        is_assessed = entry.value is not None and entry.grounds is not None
        needs_a_ground = field.required and is_assessed and field.name not in must_be_entered
        if needs_a_ground and not set(grounds[field.name]) - {Ground.CHECKSUM}:
            yield Error.of("no_ground", field.name, None if field.columns else as_text(entry.value))
