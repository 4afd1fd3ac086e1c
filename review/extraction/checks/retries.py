"""A retry cannot pass by dropping what had failed, or by inventing what would make it hold.

Say that rows of 700.00 and 150.00 do not add up to a total of 700.00. An engine that is told so could leave out the
second row, or call some unlabelled 150.00 on the page a discount, and either answer would pass the checks by itself. So
each retry is compared with the earlier attempts: the printed amounts that a failed rule used must still be in use, and
new ones must stand by a label.
"""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Place, Result, RuleOutcome

# These compare one value with a code, so another value that agrees with the code does solve them.
AGAINST_A_CODE = {"qr_disagrees", "qr_amount_disagrees"}


def still_standing(earlier: Sequence[Result], entries: Mapping[str, Entry], doc_type: DocType) -> Iterator[Error]:
    """Errors that the new entries have hidden and not solved."""
    has_failed_rule = False
    for result in earlier:
        yield from _unfixable(result, entries)
        for outcome in result.rules:
            if outcome.is_blocking:
                has_failed_rule = True
                yield from _dropped(result, outcome, entries, doc_type)
    if has_failed_rule:
        yield from _unlabelled_additions(earlier[0], entries, doc_type)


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


def _dropped(result: Result, rule: RuleOutcome, entries: Mapping[str, Entry], doc_type: DocType) -> Iterator[Error]:
    """For each operand of a failed rule that has lost a printed value: an error that says so, and the rule's own."""
    in_use = _spans_in(entries)
    for field in _printed_operands(rule, doc_type):
        before, now = result.entries[field.name], entries[field.name]
        if now.status == "unknown" and now.errors:
            continue  # It has an error of its own.
        lost = _lost_rows(field, before, now, in_use) if field.columns else _lost_values(field, before, now, in_use)
        if not lost:
            continue
        dropped = "; ".join(dict.fromkeys(f"“{place.quote}”" for place in lost))
        yield Error.of("dropped", field.name, dropped=dropped).model_copy(update={"rule": rule.name})
        yield from (error for error in result.errors if error.rule == rule.name and error.code != "dropped")


def _printed_operands(rule: RuleOutcome, doc_type: DocType) -> Iterator[Field]:
    """A calculated total is printed nowhere, so the lines stand for it."""
    for name in rule.operands:
        field = doc_type.by_name[name]
        if not field.is_calculated:
            yield field
        elif roles.LINES in doc_type.by_name:
            yield doc_type.by_name[roles.LINES]


def _spans_in(entries: Mapping[str, Entry]) -> set[tuple[int, int]]:
    return {place.span for entry in entries.values() for place in entry.places}


def _lost_rows(table: Field, before: Entry, now: Entry, in_use: set[tuple[int, int]]) -> list[Place]:
    """A cell may be read anew, but not left out, and its row must stay."""
    rows_now = {place.span: place.row for place in now.places}
    successors = {place.row: rows_now[place.span] for place in before.places if place.span in rows_now}
    cells: list[Place | Error] = [*now.places, *now.errors]
    filled = {(cell.row, cell.column) for cell in cells}
    columns = _operand_columns(table)
    lost = []
    for place in before.places:
        is_read_anew = place.row in successors and (successors[place.row], place.column) in filled
        if place.column in columns and place.span not in in_use and not is_read_anew:
            lost.append(place)
    return lost


def _operand_columns(table: Field) -> set[str]:
    columns = {column.name for column in table.columns if column.kind is not Kind.TEXT}
    if table.name == roles.LINES:
        columns -= {"quantity", "unit_price"}
    return columns


def _lost_values(field: Field, before: Entry, now: Entry, in_use: set[tuple[int, int]]) -> list[Place]:
    """The earlier answer's printed values that no field uses any more, unless there is a good reason for that."""
    if now.value == before.value:
        return []
    lost = [place for place in before.places if place.span not in in_use]
    if field.name == roles.VAT_RATE and before.rivals:
        return []  # The page has several rates, so there should be none.
    if now.value is None:
        return lost
    if field.additive and sum(Decimal(place.value) for place in lost) == Decimal(now.value):
        return []  # The parts and their printed sum had both been counted.
    return _not_replaced(lost, before, now)


def _not_replaced(lost: list[Place], before: Entry, now: Entry) -> list[Place]:
    """Another value may take a lost one's place if it stands by the field's label at least as clearly."""
    old_spans = {place.span for place in before.places}
    fresh_ranks = [place.rank for place in now.places if place.span not in old_spans]
    if not fresh_ranks:
        return lost
    clearest = max(fresh_ranks)
    return [place for place in lost if place.rank > clearest]


def _unlabelled_additions(first: Result, entries: Mapping[str, Entry], doc_type: DocType) -> Iterator[Error]:
    """Flags unlabelled amounts that a retry added, since they may only have been picked to make the sum hold."""
    known = _spans_in(first.entries)
    for field in doc_type.answered_fields:
        if not (field.additive or field.name == roles.ROUNDING):
            continue
        for place in entries[field.name].places:
            if not place.label and place.span not in known:
                yield Error.of("unconfirmed", field.name, as_text(place.value))
