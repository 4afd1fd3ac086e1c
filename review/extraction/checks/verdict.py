"""Judges a document's values together. An engine's answers and a person's edits both end here."""

from collections.abc import Iterator, Mapping, Sequence

from review.extraction.by_role import into_roles, out_of_roles
from review.extraction.checks.amounts.built_in_rules import Given
from review.extraction.checks.amounts.confirming import hard_to_read, summed_fields, unconfirmed
from review.extraction.checks.amounts.rivals import Checks, is_explained, is_more_due
from review.extraction.checks.amounts.worked_out import with_worked_out
from review.extraction.checks.evidence import conflict
from review.extraction.checks.grounds.earned import grounds_of, without_ground
from review.extraction.checks.rules import run_rule
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.results import Entry, Facts, Place, Result


def judge(doc_type: DocType, entries: Mapping[str, Entry], facts: Facts, standing: Sequence[Error] = ()) -> Result:
    if doc_type.roles_by_name:
        inward = into_roles(doc_type)
        result = judge(doc_type.in_roles, inward.entries(entries), facts, inward.errors(standing))
        return out_of_roles(doc_type).result(result)
    entries, sums = with_worked_out(doc_type, entries, facts)
    given = Given(sums, entries, facts)
    ruled = [run_rule(rule, doc_type, given) for rule in doc_type.rules]
    checks = {
        doc_type.expression(rule.check).built_in: r.outcome for rule, r in zip(doc_type.rules, ruled, strict=True)
    }
    summed = summed_fields(entries, sums, checks)
    errors = list(standing)
    remarks = [error for outcome, found in ruled if outcome.warning for error in found]
    for field in doc_type.answered_fields:
        entry = entries[field.name]
        errors += entry.errors
        remarks += entry.remarks
        errors += _missing(field, entry)
        errors += _contradicted(field, entry, given, checks)
        for error, is_warning in hard_to_read(field, entry, summed):
            (remarks if is_warning or is_only_wording(field, error.column) else errors).append(error)
    errors += (error for outcome, found in ruled if not outcome.warning for error in found)
    errors += unconfirmed(entries, summed, checks)
    grounds = grounds_of(doc_type, entries, summed)
    errors += list(without_ground(doc_type, entries, grounds, errors))
    return Result(
        entries=entries,
        facts=facts,
        standing=tuple(standing),
        rules=tuple(outcome for outcome, _ in ruled),
        errors=tuple({error.key: error for error in errors}.values()),
        warnings=tuple(remarks),
        grounds=grounds,
    )


def _missing(field: Field, entry: Entry) -> Iterator[Error]:
    if field.required and entry.value is None and not entry.errors:
        yield Error.of("required", field.name)
    for column in (column for column in field.columns if column.required):
        for index, row in enumerate(entry.value or ()):
            if row[column.name] is None and not any(
                e.row == index and e.column in {None, column.name} for e in entry.errors
            ):
                yield Error.of("required", field.name).at(index, column.name)


def _contradicted(field: Field, entry: Entry, given: Given, checks: Checks) -> Iterator[Error]:
    if (
        entry.typed
        or not (entry.rivals and entry.places)
        or any(error.type is ErrorType.CONFLICT for error in entry.errors)
    ):
        return
    chosen = entry.places[0]
    rivals = [
        rival
        for rival in entry.rivals
        if _counts(field, chosen, rival) and not is_explained(field, rival, entry, given.sums, given.facts, checks)
    ]
    better = [rival for rival in rivals if rival.rank > chosen.rank and rival.in_xml == chosen.in_xml]
    if better and not chosen.label:
        said = {"label": better[0].label, "printed": as_text(better[0].value)}
        yield Error.of("label_says_otherwise", field.name, as_text(chosen.value), **said)
    elif rivals:
        yield conflict(field, [chosen, *rivals])


def _counts(field: Field, chosen: Place, rival: Place) -> bool:
    """A vaguer label cannot contradict a clearer one."""
    is_as_clear = rival.rank >= chosen.rank or (not rival.rank.tight and rival.rank + 1 == chosen.rank)
    return is_as_clear or is_more_due(field, chosen, rival)


def is_only_wording(field: Field, column: str | None) -> bool:
    """A doubtful letter in a description, an address or our own name is shown, but nothing is booked by it."""
    is_description = field.name == roles.LINES and column == "description"
    return is_description or (field.name in {roles.VENDOR_ADDRESS, roles.CUSTOMER_NAME} and not field.required)
