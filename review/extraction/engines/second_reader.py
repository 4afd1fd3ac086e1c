"""Compares two engines' readings of one document. The second engine has not seen the first one's answers.

| The two readings of a field | Outcome |
|---|---|
| are the same | the ground `second_reader` |
| differ | a doubt that shows both. Where a check refuted the first and confirms the second, only a warning |
| have one value between them | it stands or falls by its own grounds |
"""

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from typing import Any

from review.extraction.checks.retries import AGAINST_A_CODE, still_standing
from review.extraction.checks.verdict import is_only_wording, judge
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.grounds import Ground
from review.extraction.page.printed_values import significant
from review.extraction.results import Entry, Result

# Faults of the document itself, which a person must settle whoever reads it.
BEYOND_READING = frozenset({"damaged_xml", "unread_pages", "two_readings", "correction_sign"})
# These doubts only ask for something that confirms the value.
SETTLED_BY_AGREEMENT = frozenset({"no_ground", "cut_short"})
REFUTING = frozenset({"our_own", "implausible_date", *AGAINST_A_CODE})
PROOFS = frozenset({Ground.SUM, Ground.XML, Ground.QR})


def could_be_approved(result: Result) -> bool:
    """Whether a better reading could settle all of the result's errors."""
    kind = result.values.get(roles.DOCUMENT_KIND)
    if kind is not None and kind not in roles.PAYABLE_KINDS:
        return False
    return not any(map(_is_beyond_reading, result.errors))


def _is_beyond_reading(error: Error) -> bool:
    if error.type is ErrorType.CONFLICT:
        return error.code not in AGAINST_A_CODE
    return error.type is ErrorType.MISSING_INPUT or error.code in BEYOND_READING


@dataclass(frozen=True)
class Readings:
    """All three results point into the same source."""

    doc_type: DocType
    first: Result
    # The second engine's first result. Only its values can agree, since feedback may have led it to a later one.
    blind: Result
    latest: Result
    # The fields for which both engines were given the same lesson.
    taught: Collection[str] = ()
    # The pages that the second engine saw as images.
    images: Collection[tuple[int, int]] = ()

    def compared(self) -> Result:
        entries = dict(self.latest.entries)
        for field in self.doc_type.asked_fields:
            first, second = self.first.entries[field.name], entries[field.name]
            if first.value is not None and not (first.worked_out or second.worked_out):
                entries[field.name] = self._entry(field, first, second)
        return judge(self.doc_type, entries, self.latest.facts, self.latest.standing)

    def _entry(self, field: Field, first: Entry, second: Entry) -> Entry:
        if second.value is None:
            return _read_once(field, first, second)
        differences = list(_differences(field, first.value, second.value))
        doubts = [error for error in differences if not is_only_wording(field, error.column)]
        if self._is_overruled(field.name):
            doubts = []
        if not differences or (field.columns and all(is_only_wording(field, error.column) for error in differences)):
            second = self._agreed(field, second)
        others = first.places if differences and not field.columns else ()
        changes = {
            "errors": (*second.errors, *doubts),
            "remarks": (*second.remarks, *(error for error in differences if error not in doubts)),
            "runners_up": (*others, *second.runners_up),
        }
        return second.model_copy(update=changes)

    def _agreed(self, field: Field, entry: Entry) -> Entry:
        """An engine that saw the image has also confirmed the words that OCR was unsure of."""
        blind = self.blind.entries[field.name]
        is_doubted = any(error.code == "close_call" for error in blind.errors)
        if field.name in self.taught or is_doubted or blind.value != entry.value:
            return entry
        places = tuple(
            place.model_copy(update={"doubtful": False}) if (place.file, place.page) in self.images else place
            for place in entry.places
        )
        errors = tuple(error for error in entry.errors if error.code not in SETTLED_BY_AGREEMENT)
        grounds = (*(entry.grounds or ()), Ground.SECOND_READER)
        return entry.model_copy(update={"grounds": grounds, "errors": errors, "places": places})

    def _is_overruled(self, name: str) -> bool:
        """Whether the checks have decided between the two. Leaving out an amount of a failed sum decides nothing."""
        grounds = set(self.latest.grounds.get(name, ())) - {Ground.CHECKSUM}
        errors = [error for error in self.first.errors if error.field == name]
        if any(error.code in REFUTING or error.type is ErrorType.UNGROUNDED for error in errors):
            return bool(grounds)
        failed = [rule for rule in self.first.rules if rule.outcome == "failed" and not rule.warning]
        was_confirmed = PROOFS & set(self.first.grounds.get(name, ())) and not any(name in r.operands for r in failed)
        if was_confirmed or not PROOFS & grounds:
            return False
        hidden = still_standing([self.first], self.latest.entries, self.doc_type)
        return not any(error.code == "dropped" and error.field == name for error in hidden)


def _read_once(field: Field, first: Entry, second: Entry) -> Entry:
    """The first engine's entry, with its own doubts, and with whatever the second said against it."""
    said = Error.of("only_first_reader", field.name, other=_summary(field, first.value))
    if second.errors:
        return first.model_copy(update={"errors": (*first.errors, *second.errors)})
    if field.required:
        return first.model_copy(update={"errors": (*first.errors, said)})
    return first.model_copy(update={"remarks": (said,)})


def _differences(field: Field, first: Any, second: Any) -> Iterator[Error]:
    """Of a table, the cells that both engines have filled are compared."""
    if not field.columns:
        if _comparable(field, first) != _comparable(field, second):
            yield Error.of("readers_disagree", field.name, as_text(second), other=as_text(first))
    elif len(first) != len(second):
        yield Error.of("rows_disagree", field.name, rows=_summary(field, second), other=_summary(field, first))
    else:
        for index, (one, other) in enumerate(zip(first, second, strict=True)):
            for column in field.columns:
                if one[column.name] is not None and other[column.name] is not None:
                    for error in _differences(column, one[column.name], other[column.name]):
                        yield error.model_copy(update={"field": field.name}).at(index, column.name)


def _comparable(field: Field, value: Any) -> object:
    if field.kind is Kind.TEXT_LIST:
        return {significant(field, item) for item in value}
    return significant(field, value) if field.kind in TEXTUAL else value


def _summary(field: Field, value: Any) -> str:
    """A table's rows are named by their amounts or, without any, by their first column."""
    if not field.columns:
        return as_text(value)
    column = next((column for column in reversed(field.columns) if column.kind is Kind.MONEY), field.columns[0])
    return as_text([row[column.name] or "?" for row in value])
