"""A retry cannot pass by dropping what had failed, or by inventing what would make it hold.

Say that rows of 700.00 and 150.00 do not add up to a total of 700.00. An engine that is told so could leave out the
second row, or call some unlabelled 150.00 on the page a discount, and either answer would pass the checks by itself. So
each retry is compared with the earlier attempts: the printed amounts that a failed rule used must still be in use, and
new ones must stand by a label.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result

# These compare one value with a code, so another value that agrees with the code does solve them.
AGAINST_A_CODE = {"qr_disagrees", "qr_amount_disagrees"}


def still_standing(earlier: Sequence[Result], entries: Mapping[str, Entry], doc_type: DocType) -> Iterator[Error]:
    """Errors that the new entries have hidden and not solved."""
    for result in earlier:
        yield from _unfixable(result, entries)
        for outcome in result.rules:
            if outcome.outcome == "failed" and not outcome.warning:
                yield from _dropped(result, outcome.name, outcome.operands, entries, doc_type)
    if any(outcome.outcome == "failed" and not outcome.warning for result in earlier for outcome in result.rules):
        yield from _conjured(earlier[0], entries, doc_type)


def _unfixable(result: Result, entries: Mapping[str, Entry]) -> Iterator[Error]:
    """The contradictions, close calls and missing annexes that a retry has dropped, though the page still has them."""
    for error in result.errors:
        is_hidden = error.field and _is_hidden(error, result.entries[error.field], entries[error.field])
        if is_hidden or error.code == "reported":
            yield error


def _is_hidden(error: Error, before: Entry, now: Entry) -> bool:
    gone = now.status == "absent"
    if any(found.type is error.type for found in now.errors):
        return False
    if error.type is ErrorType.CONFLICT:
        return gone or (error in before.errors and error.code not in AGAINST_A_CODE)
    if error.code == "close_call":
        return gone or now.value == before.value
    return error.type is ErrorType.MISSING_INPUT and gone


def _dropped(
    result: Result, rule: str, operands: Sequence[str], entries: Mapping[str, Entry], doc_type: DocType
) -> Iterator[Error]:
    in_use = {place.span for entry in entries.values() for place in entry.places}
    for name in operands:
        field = doc_type.by_name[name]
        if field.is_calculated:
            yield from _dropped(result, rule, [n for n in ("line_items",) if n in entries], entries, doc_type)
            continue
        before, now = result.entries[name], entries[name]
        if now.status == "unknown" and now.errors:
            continue  # It has an error of its own.
        lost = _lost_rows(field, before, now, in_use) if field.columns else _lost_values(field, before, now, in_use)
        if lost:
            dropped = "; ".join(dict.fromkeys(f"“{place.quote}”" for place in lost))
            yield Error.of("dropped", name, dropped=dropped).model_copy(update={"rule": rule})
            yield from (error for error in result.errors if error.rule == rule and error.code != "dropped")


def _lost_rows(table: Field, before: Entry, now: Entry, in_use: set[tuple[int, int]]) -> list[Place]:
    """A cell may be read anew, but not left out, and its row must stay."""
    rows_now = {place.span: place.row for place in now.places}
    filled = {(place.row, place.column) for place in now.places} | {(e.row, e.column) for e in now.errors}
    successor = {place.row: rows_now[place.span] for place in before.places if place.span in rows_now}
    operand_columns = {column.name for column in table.columns if column.kind is not Kind.TEXT}
    if table.name == "line_items":
        operand_columns -= {"quantity", "unit_price"}
    return [
        place
        for place in before.places
        if place.column in operand_columns and place.span not in in_use
        if place.row not in successor or (successor[place.row], place.column) not in filled
    ]


def _lost_values(field: Field, before: Entry, now: Entry, in_use: set[tuple[int, int]]) -> list[Place]:
    lost = [place for place in before.places if place.span not in in_use]
    if not lost or now.value == before.value:
        return []
    if field.name == "vat_rate" and before.rivals:
        return []  # The page has several rates, so there should be none.
    if now.value is None:
        return lost
    if field.additive and sum(Decimal(place.value) for place in lost) == Decimal(now.value):
        return []  # The parts and their printed sum had both been counted.
    # Another value may take its place if it stands by the field's label at least as clearly.
    fresh = [place for place in now.places if place.span not in {old.span for old in before.places}]
    clearest = max((place.rank for place in fresh), default=-1)
    return [place for place in lost if place.rank > clearest]


def _conjured(first: Result, entries: Mapping[str, Entry], doc_type: DocType) -> Iterator[Error]:
    """Flags unlabelled amounts that a retry added, since they may only have been picked to make the sum hold."""
    known = {place.span for entry in first.entries.values() for place in entry.places}
    for field in doc_type.answered_fields:
        if field.additive or field.name == "rounding_amount":
            new = (place for place in entries[field.name].places if not place.label and place.span not in known)
            yield from (Error.of("unconfirmed", field.name, as_text(place.value)) for place in new)
