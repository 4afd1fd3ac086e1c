"""Describes a choice of amounts by which of its sums hold: quickly and optimistically, or exactly."""

from collections.abc import Iterable, Mapping
from decimal import Decimal

from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.candidates.amounts.options import Option
from review.extraction.doctypes import roles
from review.extraction.doctypes.sums import ZERO, Sums, to_cents
from review.extraction.scoring.scorer import Features

SUM_NAMES = ("lines_to_subtotal", "lines_to_total", "subtotal_to_total")
# An option for each field.
Chosen = Mapping[str, Option]


class QuickSums:
    """Whether each sum can hold under some layout. It does not ask whether the page allows that layout."""

    def __init__(self, chosen: Chosen, items: Items) -> None:
        values = {name: option.value or ZERO for name, option in chosen.items()}
        tax, untaxed = values[roles.TAX], values[roles.UNTAXED]
        discount, charge = values[roles.DISCOUNT], values[roles.CHARGE]
        unrounded = values[roles.TOTAL] - values[roles.ROUNDING]
        self.tolerance, self.lines = items.summed.tolerance, items.summed.total
        self.has_tax = bool(tax)
        self.has_total = chosen[roles.TOTAL].value is not None
        self.base = unrounded - tax - untaxed
        self.sizes = size_features(chosen)

        nets = _with_or_without({unrounded}, values[roles.WITHHOLDING], -tax, -untaxed)
        self.subtotals_by_total = _with_or_without(nets, discount, -charge)
        self.subtotals_by_lines: set[Decimal] = set()
        self.lines_give_total: bool | None = None
        if self.lines is not None:
            self.subtotals_by_lines = _with_or_without({self.lines}, -discount, charge, -tax, -untaxed)
            if self.has_total:
                self.lines_give_total = self._is_among(self.lines + charge - discount, nets)

    def _is_among(self, value: Decimal, values: set[Decimal]) -> bool:
        if value in values:
            return True
        lowest, highest = value - self.tolerance, value + self.tolerance
        return any(lowest <= other <= highest for other in values)

    def features(self, subtotal: Decimal | None) -> Features:
        lines_give_subtotal = subtotal_gives_total = None
        if subtotal is not None:
            if self.lines is not None:
                lines_give_subtotal = self._is_among(subtotal, self.subtotals_by_lines)
            if self.has_total:
                subtotal_gives_total = self._is_among(subtotal, self.subtotals_by_total)
        outcomes = lines_give_subtotal, self.lines_give_total, subtotal_gives_total
        return _outcome_features(outcomes, subtotal == self.base, self.has_tax) | self.sizes


def _with_or_without(starts: set[Decimal], *steps: Decimal) -> set[Decimal]:
    """What the starts come to with any of the steps. From 100, the steps -10 and 5 lead to 100, 90, 105 and 95."""
    reached = starts
    for step in steps:
        if step:
            reached = reached | {value + step for value in reached}
    return reached


def _outcome_features(outcomes: Iterable[bool | None], is_exact_base: bool, has_tax: bool) -> dict[str, float]:
    """An outcome is None where an operand of its sum is absent."""
    features = {}
    for name, holds in zip(SUM_NAMES, outcomes, strict=True):
        if holds is not None:
            features[f"sum:{name}_holds" if holds else f"sum:{name}_fails"] = 1.0
    if is_exact_base:
        features["sum:base_and_tax_are_total" if has_tax else "sum:base_is_total"] = 1.0
    return features


def exact_features(sums: Sums) -> Features:
    base = sums.gross - sums[roles.TAX] - sums[roles.UNTAXED]
    if sums.layout.total_after_withholding:
        base += sums[roles.WITHHOLDING]
    features = _outcome_features(sums.outcomes, sums.amount(roles.SUBTOTAL) == base, bool(sums[roles.TAX]))
    features |= {f"layout:{name}": 1.0 for name, is_so in sums.layout._asdict().items() if is_so}
    _, lines_give_total, _ = sums.outcomes
    if lines_give_total:
        calculated = sums.total_from_lines(sums.layout)
        if calculated is not None and to_cents(calculated) != sums[roles.TOTAL]:
            features["sum:nearly"] = 1.0
    return features


def size_features(chosen: Chosen) -> dict[str, float]:
    """A tax or a charge that is out of all proportion to the total."""
    total = chosen[roles.TOTAL].value
    if not total:
        return {}
    tax = chosen[roles.TAX].value or ZERO
    charge = chosen[roles.CHARGE].value or ZERO
    features = {}
    if 2 * abs(tax) > abs(total):
        features["size:tax_over_half"] = 1.0
    if tax * total < 0:
        features["size:tax_of_other_sign"] = 1.0
    if abs(charge) >= abs(total):
        features["size:charge_is_all"] = 1.0
    return features
