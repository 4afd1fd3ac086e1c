"""The small language of rules: comparisons and arithmetic on a document's values, in Decimal."""

from __future__ import annotations

import ast
import operator
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from decimal import ROUND_HALF_UP, Decimal, localcontext
from functools import lru_cache
from typing import Any

from simpleeval import EvalWithCompoundTypes

from reservo_site.core.messages import N_, Problem
from review.extraction.doctypes.kinds import NUMERIC, Kind

MAX_LENGTH = 1000
MAX_DEPTH = 40
# Enough for the exact product of two values of the greatest length.
DIGITS = 60
QUOTED = re.compile(r""""[^"]*"|'[^']*'""")
# What people write out of habit, looked for outside quotes.
HABITS = {
    r"#": N_("A check cannot hold a comment. Put it in the rule's message."),
    r"(?<![<>=!])=(?!=)|<>": N_("Compare with ==, !=, <, <=, > or >=."),
    r"\d ?%(?! ?\w)": N_("Write a percentage as a fraction, such as 0.21 for 21%%."),
    r"&&|\|\||\b(?:AND|OR|NOT)\b": N_("Join conditions with and, or and not, in lower case."),
    r"[“”‘’]": N_('Put text in straight quotes, like "EUR".'),
}
QUOTED_OR_NAME = re.compile(rf"{QUOTED.pattern}|\b[a-z]\w*\b(?!\s*\()")
# Each field's name and kind, with the names and kinds of its columns.
Kinds = tuple[tuple[str, Kind, tuple[tuple[str, Kind], ...]], ...]

# Checks written in code, and the fields that each cannot do without. Such a call is a whole check.
BUILT_IN_CHECKS: dict[str, dict[str, Kind]] = {
    "lines_sum_to_subtotal": {"line_items.amount": Kind.MONEY, "subtotal": Kind.MONEY},
    "lines_sum_to_total": {"line_items.amount": Kind.MONEY, "stated_total": Kind.MONEY},
    "subtotal_plus_tax": {"subtotal": Kind.MONEY, "stated_total": Kind.MONEY},
    "tax_matches_rate": {"vat_rate": Kind.RATE, "tax_amount": Kind.MONEY},
    "tax_matches_a_rate": {"tax_amount": Kind.MONEY, "stated_total": Kind.MONEY},
    "tax_lines_add_up": {"tax_lines.amount": Kind.MONEY},
    "deductions_leave_due": {"stated_total": Kind.MONEY, "amount_due": Kind.MONEY},
    "deductions_lower_total": {"stated_total": Kind.MONEY},
    "line_dates_in_period": {"line_items.date": Kind.DATE, "period_start": Kind.DATE, "period_end": Kind.DATE},
    "quantity_times_price": {
        "line_items.quantity": Kind.NUMBER,
        "line_items.unit_price": Kind.MONEY,
        "line_items.amount": Kind.MONEY,
    },
}


class ExpressionError(Problem):
    pass


def _over_items(reduce: Callable[..., Any]) -> Callable[..., Any]:
    """`f(a, b)` works on its arguments, and `f(table, "column")` on that column's values."""

    def on_items(*values: Any) -> Any:
        if len(values) == 2 and isinstance(values[0], list):
            return reduce([row[values[1]] for row in values[0] if row[values[1]] is not None])
        if any(isinstance(value, list) for value in values):
            raise TypeError
        return reduce(values)

    return on_items


def _arithmetic(operate: Callable[..., Decimal]) -> Callable[..., Decimal]:
    def on_numbers(*values: object) -> Decimal:
        if not all(isinstance(value, Decimal) for value in values):
            raise TypeError
        return operate(*values)

    return on_numbers


def _equality(compare: Callable[[Any, Any], bool]) -> Callable[[Any, Any], bool]:
    def on_like_values(one: object, other: object) -> bool:
        if type(one) is not type(other):
            raise TypeError
        return compare(one, other)

    return on_like_values


def _is_among(item: object, among: Any) -> bool:
    """`amount not in ["0"]` could never fail, so the kinds must match."""
    if not isinstance(among, str) and any(type(other) is not type(item) for other in among):
        raise TypeError
    return item in among


def _rounded(value: Decimal, places: Decimal = Decimal(0)) -> Decimal:
    if places != places.to_integral_value():
        raise ValueError
    return value.quantize(Decimal(1).scaleb(-places), ROUND_HALF_UP)


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "sum": _over_items(lambda items: sum(items, Decimal(0))),
    "min": _over_items(min),
    "max": _over_items(max),
    "abs": _arithmetic(Decimal.copy_abs),
    "round": _arithmetic(_rounded),
    "len": lambda value: Decimal(len(value)),
    "days": lambda start, end: Decimal((end - start).days),
    "date": date.fromisoformat,
}
OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: _arithmetic(operator.add),
    ast.Sub: _arithmetic(operator.sub),
    ast.USub: _arithmetic(operator.neg),
    ast.Mult: _arithmetic(operator.mul),
    ast.Div: _arithmetic(operator.truediv),
    ast.Not: operator.not_,
    ast.Eq: _equality(operator.eq),
    ast.NotEq: _equality(operator.ne),
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.In: _is_among,
    ast.NotIn: lambda item, among: not _is_among(item, among),
}
NODES = (
    *(ast.BoolOp, ast.And, ast.Or, ast.BinOp, ast.UnaryOp, ast.Compare, ast.IfExp, ast.Call),
    *(ast.Name, ast.Load, ast.Constant, ast.List, ast.Tuple, *OPERATORS),
)


@dataclass(frozen=True)
class Expression:
    tree: ast.expr
    operands: tuple[str, ...]
    built_in: str | None = None

    @staticmethod
    @lru_cache(maxsize=2048)
    def of(check: str, kinds: Kinds) -> Expression:
        """Parses a check and tries it on sample values of the fields' kinds. Raises ExpressionError."""
        tree = _parse(check.strip())
        if isinstance(tree, ast.Call) and _function_called(tree) in BUILT_IN_CHECKS and not tree.args:
            return _built_in(tree, kinds)
        samples = {name: _sample(kind, columns) for name, kind, columns in kinds}
        operands = tuple(dict.fromkeys(_operands(tree, samples)))
        if not operands:
            raise ExpressionError("no_field", N_("The check names no field."))
        _try_out(tree, samples)
        return Expression(tree, operands)

    def holds(self, values: Mapping[str, object]) -> bool:
        """A check that cannot be worked out, such as a division by zero, does not hold."""
        try:
            with localcontext(prec=DIGITS):
                return _evaluate(self.tree, values) is True
        except (ArithmeticError, ValueError, TypeError, KeyError, AttributeError):
            return False


def is_built_in(check: str) -> bool:
    return check.partition("(")[0].strip() in BUILT_IN_CHECKS


def with_fields_renamed(check: str, names: Mapping[str, str]) -> str:
    """Quoted text and the names of functions stay as they are."""
    return QUOTED_OR_NAME.sub(lambda found: names.get(found[0], found[0]), check)


def _function_called(node: ast.AST) -> str | None:
    """The function's name, if the node is a call of a plain name."""
    if isinstance(node, ast.Call) and isinstance(node.func, ast.Name):
        return node.func.id
    return None


def _parse(check: str) -> ast.expr:
    if len(check) > MAX_LENGTH:
        raise ExpressionError("too_long", N_("A check may have %(limit)s characters at most."), limit=MAX_LENGTH)
    check = " ".join(check.splitlines())
    for habit, advice in HABITS.items():
        if re.search(habit, QUOTED.sub("_", check)):
            raise ExpressionError("syntax", advice)
    try:
        tree = ast.parse(check, mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        raise ExpressionError("syntax", N_("The check cannot be read. Write it like amount <= limit.")) from None
    if isinstance(tree, ast.Tuple) and re.search(r"\d,\d", check):
        raise ExpressionError("syntax", N_("Write numbers with a decimal point and no thousands mark, like 1250.50."))
    _narrow(tree, check, MAX_DEPTH)
    return tree


def _narrow(node: ast.AST, check: str, depth: int) -> None:
    """Refuse all but the listed nodes, and read numbers from their own digits, since 0.1 as a float is not 0.1."""
    if not depth:
        raise ExpressionError("too_deep", N_("A check may be nested %(limit)s levels at most."), limit=MAX_DEPTH)
    text = ast.get_source_segment(check, node) or check
    if not isinstance(node, NODES):
        raise _not_allowed(text)
    if isinstance(node, ast.Constant) and not isinstance(node.value, str | bool):
        if not text.replace(".", "", 1).isdecimal():
            raise _not_allowed(text)
        node.value = Decimal(text)  # type: ignore[assignment]
    for child in ast.iter_child_nodes(node):
        _narrow(child, check, depth - 1)


def _not_allowed(part: str) -> ExpressionError:
    return ExpressionError("not_allowed", N_("A check cannot use this: %(part)s"), part=part)


def _operands(tree: ast.expr, fields: Mapping[str, object]) -> Iterator[str]:
    """The fields that a check names, from left to right. Raises ExpressionError for an unknown function or field."""
    called, names = [], []
    for node in ast.walk(tree):  # It comes to a call before the name that is called.
        if isinstance(node, ast.Call):
            if _function_called(node) not in FUNCTIONS:
                template = N_("There is no such function. A check can use %(functions)s.")
                raise ExpressionError("unknown_function", template, functions=", ".join(FUNCTIONS))
            called.append(node.func)
        elif isinstance(node, ast.Name) and node not in called:
            names.append(node)
    for name in sorted(names, key=lambda name: name.col_offset):
        if name.id in fields:
            yield name.id
        elif name.id not in {"true", "false"}:
            raise ExpressionError("unknown_field", N_("The type has no field %(name)s."), name=name.id)


def _built_in(call: ast.Call, kinds: Kinds) -> Expression:
    name = ast.unparse(call.func)
    available = {}
    for field, kind, columns in kinds:
        available[field] = kind
        for column, column_kind in columns:
            available[f"{field}.{column}"] = column_kind
    operands = []
    for needed, kind in BUILT_IN_CHECKS[name].items():
        if available.get(needed) is not kind:
            template = N_("%(check)s needs the field %(name)s, of kind %(kind)s.")
            raise ExpressionError("missing_field", template, check=name, name=needed, kind=kind.value)
        operands.append(needed.partition(".")[0])
    return Expression(call, tuple(dict.fromkeys(operands)), name)


def _sample(kind: Kind, columns: tuple[tuple[str, Kind], ...] = ()) -> object:
    if kind is Kind.TABLE:
        return [{name: _sample(column_kind) for name, column_kind in columns}]
    others = {Kind.DATE: date(2000, 1, 1), Kind.BOOLEAN: True, Kind.TEXT_LIST: ["a"]}
    return Decimal(7) if kind in NUMERIC else others.get(kind, "a")


def _try_out(tree: ast.expr, samples: Mapping[str, object]) -> None:
    """Evaluates a check on sample values, to refuse one that mixes kinds.

    Each part is tried by itself, the innermost first, since `and`, `or` and a chain of comparisons would skip some.
    """
    for node in reversed(list(ast.walk(tree))):
        if isinstance(node, ast.Compare):
            for left, how, right in zip([node.left, *node.comparators], node.ops, node.comparators, strict=False):
                _kind_of(ast.Compare(left, [how], [right]), samples)
        elif isinstance(node, ast.BinOp | ast.UnaryOp | ast.Call):
            _kind_of(node, samples)
        elif isinstance(node, ast.IfExp) and _kind_of(node.body, samples) is not _kind_of(node.orelse, samples):
            raise _mixed(node)
        if any(_kind_of(condition, samples) is not bool for condition in _conditions(node)):
            raise _mixed(node)
    if _kind_of(tree, samples) is not bool:
        raise ExpressionError("no_comparison", N_("The check must be true or false, like amount <= limit."))


def _conditions(node: ast.AST) -> list[ast.expr]:
    match node:
        case ast.BoolOp(values=conditions):
            return conditions
        case ast.UnaryOp(op=ast.Not(), operand=condition) | ast.IfExp(test=condition):
            return [condition]
    return []


def _kind_of(node: ast.expr, samples: Mapping[str, object]) -> type:
    try:
        # The samples are all equal, so they may well divide by zero. That says nothing about real values.
        with localcontext() as context:
            context.clear_traps()
            return type(_evaluate(node, samples))
    except KeyError as error:
        raise ExpressionError("unknown_column", N_("The table has no column %(name)s."), name=error.args[0]) from None
    except (TypeError, ValueError, AttributeError, ArithmeticError):
        if _function_called(node) == "date":
            raise ExpressionError("no_date", N_('Write a date like date("2026-03-04").')) from None
        raise _mixed(node) from None


def _mixed(node: ast.AST) -> ExpressionError:
    return ExpressionError("mixed_kinds", N_("These values do not go together: %(part)s"), part=_shown(node))


def _shown(node: ast.AST) -> str:
    return re.sub(r"Decimal\('([\d.]+)'\)", r"\1", ast.unparse(node))


def _evaluate(tree: ast.expr, values: Mapping[str, object]) -> object:
    names = {"true": True, "false": False, **values}
    return EvalWithCompoundTypes(OPERATORS, dict(FUNCTIONS), names).eval("", previously_parsed=tree)
