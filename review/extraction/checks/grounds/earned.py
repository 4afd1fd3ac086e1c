"""All the grounds that a document's values have earned, and the error for a required value that has none."""

from collections.abc import Collection, Mapping, Sequence

from review.extraction.doctypes.schema import DocType
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.grounds import Ground
from review.extraction.results import Entry

IN_ORDER = tuple(Ground)


def grounds_of(
    doc_type: DocType, entries: Mapping[str, Entry], summed: Collection[str]
) -> dict[str, tuple[Ground, ...]]:
    """For each field with a value. `summed` names the terms of the sums that hold."""
    earned = {}
    for field in doc_type.answered_fields:
        entry = entries[field.name]
        if entry.value is None:
            continue
        found = set(entry.grounds or ())
        if field.name in summed:
            found.add(Ground.SUM)
        if entry.typed:
            found.add(Ground.PERSON)
        earned[field.name] = tuple(sorted(found, key=IN_ORDER.index))
    return earned


def without_ground(
    doc_type: DocType, entries: Mapping[str, Entry], grounds: Mapping[str, Collection[Ground]], errors: Sequence[Error]
) -> list[Error]:
    """An error for each required value without a ground. Check digits alone are none: they do not say whose it is.

    A value that a person must enter anyway, for another error, does not get this one too.
    """
    must_be_entered = {error.field for error in errors if not error.waivable or error.type is ErrorType.UNCERTAIN}
    found = []
    for field in doc_type.asked_fields:
        if not field.required or field.name in must_be_entered:
            continue
        entry = entries[field.name]
        if _lacks_a_ground(entry, grounds.get(field.name, ())):
            found.append(Error.of("no_ground", field.name, None if field.columns else as_text(entry.value)))
    return found


def _lacks_a_ground(entry: Entry, grounds: Collection[Ground]) -> bool:
    is_assessed = entry.value is not None and entry.grounds is not None
    return is_assessed and set(grounds) <= {Ground.CHECKSUM}
