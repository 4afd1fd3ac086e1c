"""Runs a type's rules on the current values."""

from collections.abc import Callable, Iterator, Mapping
from decimal import Decimal, localcontext
from typing import NamedTuple

from review.extraction.checks.sums import ADJUSTMENTS, Sums, to_cents
from review.extraction.doctypes.expressions import BUILT_IN_CHECKS
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Rule
from review.extraction.doctypes.values import as_text, for_rules, stored
from review.extraction.errors import Error
from review.extraction.results import Entry, Facts, RuleOutcome

# What a built-in check also uses where it is there.
OPTIONAL_OPERANDS = {
    "lines_sum_to_subtotal": ("discount_amount", "charge_amount", "tax_amount"),
    "lines_sum_to_total": ADJUSTMENTS,
    "subtotal_plus_tax": ADJUSTMENTS,
    "tax_matches_rate": ("subtotal",),
    "deductions_lower_total": ("discount_amount", "withholding_amount"),
}
DIGITS_IN_SUMS = 60


class Ruled(NamedTuple):
    outcome: RuleOutcome
    errors: list[Error]


def sums_of(doc_type: DocType, entries: Mapping[str, Entry], facts: Facts) -> Sums:
    return Sums({field.name: for_rules(field, entries[field.name].value) for field in doc_type.answered_fields}, facts)


def run_rule(rule: Rule, doc_type: DocType, entries: Mapping[str, Entry], sums: Sums) -> Ruled:
    expression = doc_type.expression(rule.check)
    values = {
        name: for_rules(field, entries[name].value)
        for name, field in doc_type.by_name.items()
        if name in expression.operands
    }
    optional = [name for name in OPTIONAL_OPERANDS.get(expression.built_in or "", ()) if name in entries]
    lacking = [name for name in expression.operands if not _is_usable(name, entries[name], expression.built_in)]
    lacking += [name for name in optional if entries[name].status == "unknown"]
    errors: list[Error] | None = None
    if not lacking and expression.built_in:
        with localcontext(prec=DIGITS_IN_SUMS):
            errors = CHECKS[expression.built_in](sums)
    elif not lacking:
        errors = [] if expression.holds(values) else [_failed(rule, entries, expression.operands)]
    if errors is None:
        absent = [name for name in lacking if not entries[name].errors] if rule.required else []
        needed = [
            Error.of("required_rule", name, check=rule.name).model_copy(update={"rule": rule.name}) for name in absent
        ]
        return Ruled(RuleOutcome(name=rule.name, field=rule.field, outcome="skipped", operands=tuple(lacking)), needed)
    used = (*expression.operands, *(name for name in optional if entries[name].status == "found"))
    outcome = RuleOutcome(
        name=rule.name, field=rule.field, outcome="failed" if errors else "passed", operands=used, warning=rule.warning
    )
    if rule.message and expression.built_in:
        errors = [_failed(rule, entries, used).at(error.row, error.column) for error in errors]
    return Ruled(
        outcome, [error.model_copy(update={"field": error.field or rule.field, "rule": rule.name}) for error in errors]
    )


def _is_usable(name: str, entry: Entry, built_in: str | None) -> bool:
    """A table with a cell that could not be read would fail its sum for no fault of the source."""
    if entry.value is None or not (isinstance(entry.value, list) and entry.value and isinstance(entry.value[0], dict)):
        return entry.value is not None
    columns = [need.split(".")[1] for need in BUILT_IN_CHECKS.get(built_in or "", ()) if need.startswith(f"{name}.")]
    broken = any(
        e.fixable and e.row is not None and (not columns or e.column in {None, *columns}) for e in entry.errors
    )
    return not broken and any(all(row[column] is not None for column in columns) for row in entry.value)


def _failed(rule: Rule, entries: Mapping[str, Entry], operands: tuple[str, ...]) -> Error:
    def shown(name: str) -> str:
        value = entries[name].value
        is_table = isinstance(value, list) and isinstance(value[0], dict)
        return "; ".join(" ".join(map(as_text, row.values())) for row in value) if is_table else as_text(value)

    values = ", ".join(f"{name} = {shown(name)}" for name in operands)
    received = shown(rule.field) if entries[rule.field].value is not None else None
    return Error.of("rule", None, received, message=rule.message or rule.check, values=values)


def _money(amount: Decimal) -> str:
    return stored(Kind.MONEY, amount)


def _compare(code: str, sums: Sums, calculated: Decimal | None, stated: Decimal, **more: str) -> list[Error] | None:
    if calculated is None:
        return None
    figures = {"calculated": _money(calculated), "stated": _money(stated), "gap": _money(abs(stated - calculated))}
    return [] if sums.close(calculated, stated) else [Error.of(code, None, _money(stated), **figures, **more)]


def _lines_sum_to_subtotal(sums: Sums) -> list[Error] | None:
    return _compare("lines_subtotal", sums, sums.subtotal_from_lines(sums.layout), sums["subtotal"])


def _lines_sum_to_total(sums: Sums) -> list[Error] | None:
    calculated = sums.total_from_lines(sums.layout)
    return _compare(
        "lines_total" if calculated == sums.lines else "lines_adjusted_total", sums, calculated, sums["stated_total"]
    )


def _subtotal_plus_tax(sums: Sums) -> list[Error] | None:
    return _compare("subtotal_total", sums, sums.total_from_subtotal(sums.layout), sums["stated_total"])


def _tax_matches_rate(sums: Sums) -> list[Error] | None:
    rate, tax, bases = sums["vat_rate"], sums["tax_amount"], sums.tax_bases()
    if not bases:
        return None
    base = next((base for base in bases if sums.close(to_cents(base * rate), tax)), bases[0])
    return _compare(
        "tax_rate", sums, to_cents(base * rate), tax, base=_money(base), rate=stored(Kind.NUMBER, rate * 100)
    )


def _deductions_lower_total(sums: Sums) -> list[Error]:
    """Evidence cannot tell a deduction's sign, since documents print it either way."""
    wrong = (name for name in OPTIONAL_OPERANDS["deductions_lower_total"] if sums[name] < 0 <= sums["stated_total"])
    return [Error.of("deduction_sign", name, _money(sums[name]), calculated=_money(-sums[name])) for name in wrong]


def _line_dates_in_period(sums: Sums) -> list[Error]:
    start, end = sums.values["period_start"], sums.values["period_end"]
    return [
        Error.of("outside_period", "line_items", str(row["date"]), start=start, end=end).at(index, "date")
        for index, row in enumerate(sums.values["line_items"])
        if row["date"] and not start <= row["date"] <= end
    ]


def _quantity_times_price(sums: Sums) -> list[Error]:
    def products() -> Iterator[tuple[int, Decimal, Decimal]]:
        for index, row in enumerate(sums.values["line_items"]):
            if None not in (row["quantity"], row["unit_price"], row["amount"]):
                yield index, to_cents(row["quantity"] * row["unit_price"]), row["amount"]

    return [
        Error.of("row_product", "line_items", _money(amount), calculated=_money(product), stated=_money(amount)).at(
            index, "amount"
        )
        for index, product, amount in products()
        if abs(product - amount) > Decimal("0.02")
    ]


CHECKS: dict[str, Callable[[Sums], list[Error] | None]] = {
    "lines_sum_to_subtotal": _lines_sum_to_subtotal,
    "lines_sum_to_total": _lines_sum_to_total,
    "subtotal_plus_tax": _subtotal_plus_tax,
    "tax_matches_rate": _tax_matches_rate,
    "deductions_lower_total": _deductions_lower_total,
    "line_dates_in_period": _line_dates_in_period,
    "quantity_times_price": _quantity_times_price,
}
