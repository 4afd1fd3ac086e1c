"""Judges a document's values together. An engine's answers and a person's edits both end here."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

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
from review.extraction.results import Entry, Facts, Place, Result, RuleOutcome


def judge(doc_type: DocType, entries: Mapping[str, Entry], facts: Facts, standing: Sequence[Error] = ()) -> Result:
    """Works out what follows from the entries, runs the rules, and gathers every error. It needs no pages."""
    if doc_type.roles_by_name:
        inward = into_roles(doc_type)
        result = judge(doc_type.in_roles, inward.entries(entries), facts, inward.errors(standing))
        return out_of_roles(doc_type).result(result)
    entries, sums = with_worked_out(doc_type, entries, facts)
    given = Given(sums, entries, facts)
    rules = _run_rules(doc_type, given)
    summed = summed_fields(entries, sums, rules.checks)

    errors, warnings = list(standing), list(rules.warnings)
    for field in doc_type.answered_fields:
        entry = entries[field.name]
        errors += entry.errors
        warnings += entry.remarks
        errors += _missing(field, entry)
        if contradiction := _contradiction(field, entry, given, rules.checks):
            errors.append(contradiction)
        for error, is_warning in hard_to_read(field, entry, summed):
            if is_warning or is_only_wording(field, error.column):
                warnings.append(error)
            else:
                errors.append(error)
    errors += rules.errors
    errors += unconfirmed(entries, summed, rules.checks)
    grounds = grounds_of(doc_type, entries, summed)
    errors += without_ground(doc_type, entries, grounds, errors)
    return Result(
        entries=entries,
        facts=facts,
        standing=tuple(standing),
        rules=tuple(rules.outcomes),
        errors=tuple({error.key: error for error in errors}.values()),
        warnings=tuple(warnings),
        grounds=grounds,
    )


class _Rules(NamedTuple):
    """What came of a type's rules. `checks` has the outcomes of the built-in ones, by their names."""

    outcomes: list[RuleOutcome]
    checks: dict[str | None, RuleOutcome]
    errors: list[Error]
    warnings: list[Error]


def _run_rules(doc_type: DocType, given: Given) -> _Rules:
    rules = _Rules([], {}, [], [])
    for rule in doc_type.rules:
        outcome, errors = run_rule(rule, doc_type, given)
        rules.outcomes.append(outcome)
        rules.checks[doc_type.expression(rule.check).built_in] = outcome
        if outcome.warning:
            rules.warnings.extend(errors)
        else:
            rules.errors.extend(errors)
    return rules


def _missing(field: Field, entry: Entry) -> list[Error]:
    """An error for a required value, and for each required cell, that is missing and has no error yet."""
    if entry.value is None:
        return [Error.of("required", field.name)] if field.required and not entry.errors else []
    errors = []
    for column in field.columns:
        if column.required:
            errors += _missing_cells(field, column, entry)
    return errors


def _missing_cells(table: Field, column: Field, entry: Entry) -> list[Error]:
    has_error = {error.row for error in entry.errors if error.column in {None, column.name}}
    errors = []
    for index, row in enumerate(entry.value):
        if row[column.name] is None and index not in has_error:
            errors.append(Error.of("required", table.name).at(index, column.name))
    return errors


def _contradiction(field: Field, entry: Entry, given: Given, checks: Checks) -> Error | None:
    """The error for the rivals that nothing explains. An unlabelled value beside a labelled one is simply wrong."""
    if not entry.rivals or not entry.places or entry.typed:
        return None
    rivals = _unexplained_rivals(field, entry, given, checks)
    if not rivals:
        return None
    chosen = entry.places[0]
    if not chosen.label:
        for rival in rivals:
            if rival.rank > chosen.rank and rival.in_xml == chosen.in_xml:
                said = {"label": rival.label, "printed": as_text(rival.value)}
                return Error.of("label_says_otherwise", field.name, as_text(chosen.value), **said)
    return conflict(field, [chosen, *rivals])


def _unexplained_rivals(field: Field, entry: Entry, given: Given, checks: Checks) -> list[Place]:
    if any(error.type is ErrorType.CONFLICT for error in entry.errors):
        return []  # The entry reports them already.
    chosen = entry.places[0]
    return [
        rival
        for rival in entry.rivals
        if _counts(field, chosen, rival) and not is_explained(field, rival, entry, given.sums, given.facts, checks)
    ]


def _counts(field: Field, chosen: Place, rival: Place) -> bool:
    """A vaguer label cannot contradict a clearer one."""
    is_as_clear = rival.rank >= chosen.rank or (not rival.rank.tight and rival.rank + 1 == chosen.rank)
    return is_as_clear or is_more_due(field, chosen, rival)


def is_only_wording(field: Field, column: str | None) -> bool:
    """A doubtful letter in a description, an address or our own name is shown, but nothing is booked by it."""
    is_description = field.name == roles.LINES and column == "description"
    return is_description or (field.name in {roles.VENDOR_ADDRESS, roles.CUSTOMER_NAME} and not field.required)
