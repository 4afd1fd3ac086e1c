"""The arithmetic of invoices and receipts, in all the ways that correct ones are laid out."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import ROUND_HALF_UP, Decimal
from functools import cached_property
from itertools import accumulate, product
from typing import Any, NamedTuple

from review.extraction.results import Facts

CENT = Decimal("0.01")
ZERO = Decimal(0)
ADJUSTMENTS = ("discount_amount", "charge_amount", "tax_amount", "rounding_amount", "withholding_amount")


class Layout(NamedTuple):
    """One way to get from the lines to the total. The plainest is all False."""

    tax_in_lines: bool
    tax_in_subtotal: bool
    discount_after_subtotal: bool
    charge_after_subtotal: bool
    total_after_withholding: bool


@dataclass(frozen=True)
class Sums:
    """`values` are as `for_rules` gives them. An adjustment that is absent counts as zero."""

    values: Mapping[str, Any]
    facts: Facts

    def amount(self, name: str) -> Decimal | None:
        value = self.values.get(name)
        return value if isinstance(value, Decimal) else None

    def __getitem__(self, name: str) -> Decimal:
        return self.amount(name) or ZERO

    @cached_property
    def amounts(self) -> list[Decimal]:
        rows = self.values.get("line_items")
        cells = [row.get("amount") for row in rows if isinstance(row, dict)] if isinstance(rows, list) else []
        return [cell for cell in cells if isinstance(cell, Decimal)]

    @cached_property
    def lines(self) -> Decimal | None:
        return sum(self.amounts, ZERO) if self.amounts else None

    @property
    def tolerance(self) -> Decimal:
        return CENT * max(2, len(self.amounts))

    def close(self, one: Decimal, other: Decimal) -> bool:
        return abs(one - other) <= self.tolerance

    @cached_property
    def layout(self) -> Layout:
        """The first that leaves the fewest sums wrong. All sums must agree on one, or any mismatch could be excused."""
        plainest = Layout(False, False, False, False, False)
        return min(self._layouts(), key=self._mismatches) if self._mismatches(plainest) else plainest

    @property
    def mismatches(self) -> int:
        """How many of the three sums fail."""
        return self._mismatches(self.layout)

    def _layouts(self) -> Iterator[Layout]:
        total, subtotal = self.amount("stated_total"), self.amount("subtotal")
        net_subtotal = None not in (total, subtotal) and self.close(
            self["subtotal"] + self["tax_amount"], self["stated_total"] - self["rounding_amount"]
        )
        gross = self._total_includes_tax()
        taxes = [
            (False, False),
            *([(True, False)] if net_subtotal or gross else []),
            *([(True, True)] if gross else []),
        ]
        for withheld, tax, discount, charge in product((False, True), taxes, (False, True), (False, True)):
            yield Layout(*tax, discount, charge, withheld)

    def _total_includes_tax(self) -> bool:
        """Without a sign of this, a total that forgot the tax would pass as one that includes it."""
        tax, gross = self["tax_amount"], self["stated_total"] - self["rounding_amount"]
        rates = [self["vat_rate"]] if self["vat_rate"] else [Decimal(rate) for rate in self.facts.printed_rates]
        if any(self.close(gross * rate / (1 + rate), tax) for rate in rates):
            return True
        # Part of the total may be exempt, but none of it is taxed at more than the highest rate.
        is_possible = not rates or any(abs(tax) <= abs(gross) * rate / (1 + rate) for rate in rates)
        is_on_top = any(rate and self.close(gross * rate, tax) for rate in rates)
        return self.facts.says_tax_included and is_possible and not is_on_top

    def _mismatches(self, layout: Layout) -> int:
        pairs = (
            (self.subtotal_from_lines(layout), self.amount("subtotal")),
            (self.total_from_lines(layout), self.amount("stated_total")),
            (self.total_from_subtotal(layout), self.amount("stated_total")),
        )
        return sum(one is not None and other is not None and not self.close(one, other) for one, other in pairs)

    def _after_subtotal(self, layout: Layout) -> Decimal:
        return (
            self["charge_amount"] * layout.charge_after_subtotal
            - self["discount_amount"] * layout.discount_after_subtotal
        )

    def _to_total(self, subtotal: Decimal | None, layout: Layout) -> Decimal | None:
        if subtotal is None:
            return None
        tax = self["tax_amount"] * (not layout.tax_in_subtotal)
        withheld = self["withholding_amount"] * layout.total_after_withholding
        return subtotal + self._after_subtotal(layout) + tax + self["rounding_amount"] - withheld

    def subtotal_from_lines(self, layout: Layout) -> Decimal | None:
        if self.lines is None:
            return None
        adjusted = self.lines + self["charge_amount"] - self["discount_amount"] - self._after_subtotal(layout)
        return adjusted - self["tax_amount"] * (layout.tax_in_lines and not layout.tax_in_subtotal)

    def total_from_lines(self, layout: Layout) -> Decimal | None:
        return self._to_total(self.subtotal_from_lines(layout), layout)

    def total_from_subtotal(self, layout: Layout) -> Decimal | None:
        return self._to_total(self.amount("subtotal"), layout)

    def tax_bases(self) -> list[Decimal]:
        """Likeliest first. A charge such as postage may be taxed or not."""
        subtotal = self.amount("subtotal")
        if subtotal is None:
            subtotal = self.subtotal_from_lines(self.layout)
        if subtotal is None:
            total = self.amount("stated_total")
            return [] if total is None else [total - self["tax_amount"] - self["rounding_amount"]]
        net = subtotal - self["tax_amount"] * self.layout.tax_in_subtotal
        adjusted = net + self._after_subtotal(self.layout)
        return [adjusted, net, adjusted - self["charge_amount"]]

    def explains(self, name: str, other: Decimal) -> bool:
        """Whether another figure under this field's label is a step of the same sum, and so no contradiction."""
        own = self[name]
        steps = [self["discount_amount"], -self["charge_amount"]]
        if name == "stated_total":
            steps += [-self["tax_amount"], -self["rounding_amount"], -self["withholding_amount"]]
        known = {own + sum(chosen, ZERO) for chosen in product(*({ZERO, step} for step in steps))}
        known |= {self[other_name] for other_name in ("subtotal", "tax_amount") if self.amount(other_name) is not None}
        if name == "subtotal":
            known |= {self["stated_total"], self["stated_total"] - self["rounding_amount"]}
        # A page or a section may have a sum of its own.
        running = {ZERO, *accumulate(self.amounts)}
        is_part = bool(self.amounts) and other != 0 and any(reached - other in running for reached in running)
        return other in known or is_part

    def leaves_due(self, other: Decimal) -> bool:
        """Whether this is what is left of the total, and of an earlier balance, after the printed payments."""
        paid = [Decimal(amount) for amount in self.facts.other_amounts]
        payable = {self["stated_total"], self["stated_total"] - self["withholding_amount"]}
        payable |= {due + Decimal(balance) for due in payable for balance in self.facts.earlier_balances}
        return any(self.close(due - part, other) for due in payable for part in (ZERO, *paid, sum(paid, ZERO)))

    def counts(self, other: Decimal) -> bool:
        """Tills print "Total" before the number of items too."""
        rows = self.values.get("line_items") or ()
        return other in {len(rows), sum(row.get("quantity") or ZERO for row in rows)}


def to_cents(amount: Decimal) -> Decimal:
    return amount.quantize(CENT, ROUND_HALF_UP)
