"""Runs a type's rules on the current values."""

from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal, localcontext
from typing import NamedTuple

from review.extraction.checks.amounts.built_in_rules import CHECKS, OPTIONAL_OPERANDS, Given
from review.extraction.doctypes.expressions import BUILT_IN_CHECKS
from review.extraction.doctypes.kinds import NUMERIC
from review.extraction.doctypes.schema import DocType, Field, Rule
from review.extraction.doctypes.sums import Sums
from review.extraction.doctypes.values import as_text, for_rules, is_table, stored
from review.extraction.errors import Error
from review.extraction.results import Entry, Facts, RuleOutcome

DIGITS_IN_SUMS = 60
MAX_CELLS_SHOWN = 8


class Ruled(NamedTuple):
    outcome: RuleOutcome
    errors: list[Error]


def sums_of(doc_type: DocType, entries: Mapping[str, Entry], facts: Facts) -> Sums:
    return Sums({field.name: for_rules(field, entries[field.name].value) for field in doc_type.answered_fields}, facts)


def run_rule(rule: Rule, doc_type: DocType, given: Given) -> Ruled:
    used, lacking = _operands(rule, doc_type, given.entries)
    errors = None if lacking else _errors_of(rule, doc_type, given, used)
    if errors is None:
        return _skipped(rule, lacking, given.entries)
    outcome = RuleOutcome(
        name=rule.name, field=rule.field, outcome="failed" if errors else "passed", operands=used, warning=rule.warning
    )
    placed = [error.model_copy(update={"field": error.field or rule.field, "rule": rule.name}) for error in errors]
    return Ruled(outcome, placed)


def _operands(rule: Rule, doc_type: DocType, entries: Mapping[str, Entry]) -> tuple[tuple[str, ...], list[str]]:
    """The fields that the rule uses, and those that it lacks. An optional one may be absent, but not unknown."""
    expression = doc_type.expression(rule.check)
    built_in = expression.built_in or ""
    used = list(expression.operands)
    lacking = [name for name in used if not _is_usable(name, entries[name], built_in)]
    for name in OPTIONAL_OPERANDS.get(built_in, ()):
        status = entries[name].status if name in entries else "absent"
        if status == "found":
            used.append(name)
        elif status == "unknown":
            lacking.append(name)
    return tuple(used), lacking


def _errors_of(rule: Rule, doc_type: DocType, given: Given, used: Sequence[str]) -> list[Error] | None:
    """None if a built-in check finds nothing to check."""
    expression, entries = doc_type.expression(rule.check), given.entries
    if not expression.built_in:
        values = {name: for_rules(doc_type.by_name[name], entries[name].value) for name in expression.operands}
        return [] if expression.holds(values) else [_failed(rule, doc_type, entries, used)]
    with localcontext(prec=DIGITS_IN_SUMS):
        errors = CHECKS[expression.built_in](given)
    if errors and rule.message:
        own_words = _failed(rule, doc_type, entries, used)
        return [own_words.at(error.row, error.column) for error in errors]
    return errors


def _skipped(rule: Rule, lacking: Sequence[str], entries: Mapping[str, Entry]) -> Ruled:
    """A required rule asks for each field that it lacks, unless that has an error of its own."""
    outcome = RuleOutcome(name=rule.name, field=rule.field, outcome="skipped", operands=tuple(lacking))
    errors = []
    if rule.required:
        for name in lacking:
            if not entries[name].errors:
                errors.append(Error.of("required_rule", name, check=rule.name).model_copy(update={"rule": rule.name}))
    return Ruled(outcome, errors)


def _is_usable(name: str, entry: Entry, built_in: str) -> bool:
    """A table with a cell that could not be read would fail its sum for no fault of the source."""
    if not is_table(entry.value):
        return entry.value is not None
    columns = [need.split(".")[1] for need in BUILT_IN_CHECKS.get(built_in, ()) if need.startswith(f"{name}.")]
    if any(_spoils_a_cell(error, columns) for error in entry.errors):
        return False
    return any(all(row[column] is not None for column in columns) for row in entry.value)


def _spoils_a_cell(error: Error, columns: Sequence[str]) -> bool:
    """Whether the error is about a cell that the rule needs. Without `columns`, it needs every cell."""
    if error.row is None or not error.fixable:
        return False
    return not columns or error.column is None or error.column in columns


def _failed(rule: Rule, doc_type: DocType, entries: Mapping[str, Entry], operands: Sequence[str]) -> Error:
    shown: list[str] = []
    for name in operands:
        field, value = doc_type.by_name[name], entries[name].value
        if field.columns:
            shown += _columns_shown(field, value, rule.check)
        else:
            shown.append(f"{name} = {as_text(value)}")
    own = entries[rule.field].value
    received = None if own is None or is_table(own) else as_text(own)
    return Error.of("rule", None, received, message=rule.message or rule.check, values=", ".join(shown))


def _columns_shown(table: Field, rows: Sequence[Mapping[str, str | None]], check: str) -> Iterator[str]:
    """Only the columns that the check names: the sum of one that it sums, and else its first cells."""
    compact = "".join(check.split()).replace("'", '"')
    named = [column for column in table.columns if f'{table.name},"{column.name}"' in compact]
    if not named:
        yield f"len({table.name}) = {len(rows)}"
    for column in named:
        path = f"{table.name}.{column.name}"
        cells = [cell for row in rows if (cell := row[column.name]) is not None]
        if column.kind in NUMERIC and f'sum({table.name},"{column.name}")' in compact:
            yield f"sum of {path} = {stored(column.kind, sum(map(Decimal, cells), Decimal(0)))}"
        else:
            yield f"{path} = {as_text(cells[:MAX_CELLS_SHOWN])}{'; …' if len(cells) > MAX_CELLS_SHOWN else ''}"
