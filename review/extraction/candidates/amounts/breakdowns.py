"""Groups the tax lines that a page prints into readings of its whole tax breakdown."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

from review.extraction.candidates.amounts.figures import Figure
from review.extraction.candidates.amounts.tax_lines import REACH, PrintedTax
from review.extraction.doctypes.sums import TOLERANCE, ZERO

# So many of the last groups of neighbouring tax lines are tried on their own.
MAX_RUNS = 3


@dataclass(frozen=True)
class Breakdown:
    """One reading of the whole breakdown. `exempt` holds the untaxed bases that stand with it."""

    taxes: tuple[PrintedTax, ...]
    exempt: tuple[Figure, ...] = ()

    @cached_property
    def total(self) -> Decimal:
        return sum((each.tax.value for each in self.taxes), ZERO)

    @cached_property
    def bases(self) -> tuple[Figure, ...]:
        """Each once, since a surcharge shares the base of its VAT. Empty unless all are printed."""
        bases = [each.base for each in self.taxes if each.base]
        if len(bases) < len(self.taxes):
            return ()
        return tuple({base.value: base for base in reversed(bases)}.values())[::-1]


def breakdowns_of(taxes: Sequence[PrintedTax]) -> list[tuple[PrintedTax, ...]]:
    """The ways to group a page's tax lines, plainest first.

    A page may print its breakdown twice, close it with a line of sums, or have two equal taxes, such as a central
    and a state tax of 9% each.
    """
    distinct = _without_sum_line(_best_of_each_value(taxes))
    with_rates = _without_sum_line([each for each in taxes if each.percent])
    confirmed = [each for each in distinct if each.is_confirmed]
    positive = [each for each in distinct if each.tax.value > 0]
    groups = [distinct, with_rates, confirmed, positive]
    for run in _runs(taxes)[-MAX_RUNS:]:
        groups.append(_without_sum_line(_best_of_each_value(run)))
    return list(dict.fromkeys(map(tuple, filter(None, groups))))


def _runs(taxes: Sequence[PrintedTax]) -> list[list[PrintedTax]]:
    """The tax lines that stand together."""
    runs: list[list[PrintedTax]] = []
    for each in taxes:
        if not runs or each.tax.line - runs[-1][-1].tax.line > REACH:
            runs.append([])
        runs[-1].append(each)
    return runs


def _best_of_each_value(taxes: Sequence[PrintedTax]) -> list[PrintedTax]:
    best: dict[Decimal, PrintedTax] = {}
    for each in taxes:
        value = each.tax.value
        if value not in best or _completeness(each) > _completeness(best[value]):
            best[value] = each
    return list(best.values())


def _completeness(found: PrintedTax) -> tuple[bool, bool, bool]:
    return found.is_confirmed, bool(found.base), found.is_on_one_line


def _without_sum_line(taxes: list[PrintedTax]) -> list[PrintedTax]:
    """Without the one line whose tax is the sum of two or more others."""
    if len(taxes) < 3:
        return taxes
    whole = sum((each.tax.value for each in taxes), ZERO)
    parts = [each for each in taxes if abs(whole - 2 * each.tax.value) > TOLERANCE]
    return parts if len(parts) == len(taxes) - 1 else taxes
