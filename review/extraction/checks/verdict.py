"""Judges a document's values together. An engine's answers and a person's edits both end here."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal

from review.extraction.checks.amounts.worked_out import with_worked_out
from review.extraction.checks.evidence import conflict
from review.extraction.checks.grounds.earned import grounds_of, without_ground
from review.extraction.checks.rules import run_rule, sums_of
from review.extraction.checks.sums import Sums
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.values import as_text
from review.extraction.errors import Error, ErrorType
from review.extraction.page.rank import Rank
from review.extraction.results import Entry, Facts, Place, Result, RuleOutcome
from review.extraction.text.folding import fold
from review.extraction.text.printed.currencies import currencies_in

TOTAL = "stated_total"
SUMS_TO_TOTAL = {"lines_sum_to_total": "line_items", "subtotal_plus_tax": "subtotal"}
CONFIRMING = {*SUMS_TO_TOTAL, "lines_sum_to_subtotal", "tax_matches_rate"}


def judge(doc_type: DocType, entries: Mapping[str, Entry], facts: Facts, standing: Sequence[Error] = ()) -> Result:
    sums = sums_of(doc_type, entries, facts)
    entries = with_worked_out(doc_type, entries, sums)
    ruled = [run_rule(rule, doc_type, entries, sums) for rule in doc_type.rules]
    checks = {
        doc_type.expression(rule.check).built_in: r.outcome for rule, r in zip(doc_type.rules, ruled, strict=True)
    }
    errors = list(standing)
    remarks = [error for outcome, found in ruled if outcome.warning for error in found]
    for field in doc_type.answered_fields:
        entry = entries[field.name]
        errors += entry.errors
        errors += _missing(field, entry)
        errors += _contradicted(field, entry, sums, checks)
        for error in _hard_to_read(field, entry, checks):
            (remarks if _is_only_wording(field, error) else errors).append(error)
    errors += (error for outcome, found in ruled if not outcome.warning for error in found)
    errors += _unconfirmed_total(entries, checks)
    errors += _unconfirmed_base(entries, checks)
    grounds = grounds_of(doc_type, entries, _summed(entries, checks))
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


def _summed(entries: Mapping[str, Entry], checks: Mapping[str | None, RuleOutcome]) -> set[str]:
    """The terms of the sums that hold. A figure that is all of its own sum confirms nothing."""
    summed: set[str] = set()
    for check, outcome in checks.items():
        spans = {place.span for name in outcome.operands for place in entries[name].places}
        is_typed = any(entries[name].typed for name in outcome.operands)
        if check in CONFIRMING and outcome.outcome == "passed" and (len(spans) > 1 or is_typed):
            summed.update(outcome.operands)
    return summed


def _missing(field: Field, entry: Entry) -> Iterator[Error]:
    if field.required and entry.value is None and not entry.errors:
        yield Error.of("required", field.name)
    for column in (column for column in field.columns if column.required):
        for index, row in enumerate(entry.value or ()):
            if row[column.name] is None and not any(
                e.row == index and e.column in {None, column.name} for e in entry.errors
            ):
                yield Error.of("required", field.name).at(index, column.name)


def _contradicted(field: Field, entry: Entry, sums: Sums, checks: Mapping[str | None, RuleOutcome]) -> Iterator[Error]:
    if entry.typed or not entry.rivals or any(error.type is ErrorType.CONFLICT for error in entry.errors):
        return
    chosen = entry.places[0]
    rivals = [
        rival
        for rival in entry.rivals
        if _counts(field, chosen, rival) and not _explained(field, rival, entry, sums, checks)
    ]
    better = [rival for rival in rivals if rival.rank > chosen.rank and rival.in_xml == chosen.in_xml]
    if better and not chosen.label:
        said = {"label": better[0].label, "printed": as_text(better[0].value)}
        yield Error.of("label_says_otherwise", field.name, as_text(chosen.value), **said)
    elif rivals:
        yield conflict(field, [chosen, *rivals])


def _counts(field: Field, chosen: Place, rival: Place) -> bool:
    """A vaguer label cannot contradict a clearer one, except that no more than the total can be due."""
    more_due = (
        field.name == TOTAL and field.kind is Kind.MONEY and abs(Decimal(rival.value)) > abs(Decimal(chosen.value))
    )
    return more_due or rival.rank >= chosen.rank or (not rival.rank.tight and rival.rank + 1 == chosen.rank)


def _explained(field: Field, rival: Place, entry: Entry, sums: Sums, checks: Mapping[str | None, RuleOutcome]) -> bool:
    if field.kind is Kind.MONEY and sums.facts.is_credit_note and -Decimal(rival.value) == sums[field.name]:
        return rival.in_xml != entry.places[0].in_xml  # It prints a minus that its XML leaves out.
    if rival.in_xml:
        return False
    if field.name == "vat_rate":  # The rule says whether one rate accounts for all the tax.
        return "tax_matches_rate" in checks and checks["tax_matches_rate"].outcome != "skipped"
    if field.name not in {TOTAL, "subtotal"} or field.kind is not Kind.MONEY:
        return False
    if _is_converted(rival, sums, checks):
        return True
    bases_by_rate = field.name == "subtotal" and sum(Decimal(other.value) for other in entry.rivals) == sums[field.name]
    if bases_by_rate or sums.explains(field.name, Decimal(rival.value)):
        return True
    is_summed = any(check in checks and checks[check].outcome == "passed" for check in SUMS_TO_TOTAL)
    is_balance = rival.rank < Rank.STRONG and sums.leaves_due(Decimal(rival.value))
    is_count = rival.quote.split()[-1].isdigit() and sums.counts(Decimal(rival.value))
    return field.name == TOTAL and is_summed and (is_balance or is_count or not Decimal(rival.value))


def _is_converted(rival: Place, sums: Sums, checks: Mapping[str | None, RuleOutcome]) -> bool:
    """The sums may be printed again in the currency of the seller's books. The lines show which are the invoice's."""
    own, lines = sums.values.get("currency"), checks.get("lines_sum_to_total")
    named = [printed.codes for printed in currencies_in(fold(rival.quote))]
    return bool(own and named and lines and lines.outcome == "passed") and all(own not in codes for codes in named)


def _is_only_wording(field: Field, error: Error) -> bool:
    """A doubtful letter in a line's description or in the vendor's address is shown, but nothing is booked by it."""
    is_description = field.name == roles.LINES and error.column == "description"
    return is_description or (field.name == roles.VENDOR_ADDRESS and not field.required)


def _hard_to_read(field: Field, entry: Entry, checks: Mapping[str | None, RuleOutcome]) -> Iterator[Error]:
    summed = any(
        field.name in outcome.operands and outcome.outcome == "passed"
        for check, outcome in checks.items()
        if check in CONFIRMING
    )
    for place in entry.places if not entry.typed or field.columns else ():
        column = field.column(place.column or "") or field
        confirmed = summed and column.kind in NUMERIC and place.column in {None, "amount"}
        if place.doubtful and not confirmed:
            yield Error.of("hard_to_read", field.name, as_text(place.value)).at(place.row, place.column)


def _unconfirmed_total(entries: Mapping[str, Entry], checks: Mapping[str | None, RuleOutcome]) -> Iterator[Error]:
    """A skipped rule is not a passed one, and a figure cannot confirm itself."""
    outcomes = {operand: checks[check] for check, operand in SUMS_TO_TOTAL.items() if check in checks}
    total = entries[TOTAL] if outcomes else None
    if not total or total.typed or total.value is None or not total.places or total.places[0].rank.tight:
        return
    for operand, outcome in outcomes.items():
        independent = all(place.span != total.places[0].span for place in entries[operand].places)
        if outcome.outcome == "failed" or (outcome.outcome == "passed" and independent):
            return
    yield Error.of("unconfirmed_total", TOTAL, total.value)


def _unconfirmed_base(entries: Mapping[str, Entry], checks: Mapping[str | None, RuleOutcome]) -> Iterator[Error]:
    """A figure under the total's label is the tax base only if the tax leads from it to the total."""
    base = entries.get("subtotal")
    for place in (place for place in base.places if place.foreign_label) if base and not base.typed else ():
        holds = "subtotal_plus_tax" in checks and checks["subtotal_plus_tax"].outcome == "passed"
        if not holds:
            yield Error.of("other_label", "subtotal", as_text(place.value), label=place.foreign_label)
