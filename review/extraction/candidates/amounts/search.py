"""Chooses the rows and the amounts under them together.

No amount can be chosen alone. Of "Total 700,00", "IVA 147,00" and "A pagar 847,00", the first has the better label for
the total, and only the sums show that it is the base. So a candidate is a whole `Combination`: a reading of the rows
and an option for each amount. Its features are those of its parts, plus which sums hold. Fitted weights score it.

There are too many combinations to work out the sums of each. A quick, optimistic test of the sums orders them, and the
exact sums are worked out for the best, until the rest cannot come close.
"""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from heapq import nlargest
from itertools import product
from typing import NamedTuple

from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.candidates.amounts.items import readings_of
from review.extraction.candidates.amounts.options import ABSENT, DEDUCTIONS, Option, Options, option
from review.extraction.candidates.amounts.outside import outside, remarks_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.doctypes.sums import ADJUSTMENTS, ZERO, Sums, to_cents
from review.extraction.doctypes.values import stored
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.scoring.scorer import Features, Scorer, scorer_for

SEARCHED = (roles.TOTAL, roles.SUBTOTAL, *ADJUSTMENTS)
SUM_NAMES = ("lines_to_subtotal", "lines_to_total", "subtotal_to_total")
MAX_OPTIONS, MAX_ADJUSTMENTS = 6, 40
Chosen = Mapping[str, Option]
Refused = tuple[tuple[str, frozenset[str]], ...]


class Effort(NamedTuple):
    """How many readings of the rows are tried, how many combinations of each, and how far under the best score."""

    readings: int
    combinations: int
    margin: float
    # Whether to go on to less likely readings after one for which every sum holds.
    is_exhaustive: bool = False


USUAL = Effort(readings=8, combinations=24, margin=5.0)


@dataclass(frozen=True)
class Combination:
    items: Items
    chosen: Chosen
    sums: Sums
    features: Features
    score: float

    @property
    def adds_up(self) -> bool:
        return False not in self.sums.outcomes


def has_totals(doc_type: DocType) -> bool:
    return roles.TOTAL in doc_type.by_name and doc_type.by_name[roles.TOTAL].kind is Kind.MONEY


def item_table(doc_type: DocType) -> Field | None:
    table = doc_type.by_name.get(roles.LINES)
    amount = table and table.column("amount")
    return table if amount and amount.kind is Kind.MONEY else None


def tax_table(doc_type: DocType) -> Field | None:
    """The type's tax lines, if they have the columns of the built-in ones."""
    table = doc_type.by_name.get(roles.TAX_LINES)
    kinds = {column.name: column.kind for column in table.columns} if table else {}
    return table if kinds.items() >= {"rate": Kind.RATE, "base": Kind.MONEY, "amount": Kind.MONEY}.items() else None


def combinations_of(labels: Labels, refused: Mapping[str, Collection[str]] | None = None) -> list[Combination]:
    """Likeliest first, and at least one. `refused` holds the values that the checks did not accept for each field."""
    refusals = tuple((name, frozenset(refused[name])) for name in SEARCHED if refused and name in refused)
    return _searched(labels, refusals)


@remembered
def _searched(labels: Labels, refused: Refused) -> list[Combination]:
    return Search(labels, scorer_for("amounts"), dict(refused)).run(USUAL)


@remembered
def _readings(labels: Labels) -> list[Items]:
    table = item_table(labels.doc_type)
    return readings_of(table, labels) if table else [Items()]


class Search:
    def __init__(self, labels: Labels, scorer: Scorer, refused: Mapping[str, Collection[str]]) -> None:
        self.labels, self.scorer, self.refused = labels, scorer, refused
        self.fields = {f.name: f for f in labels.doc_type.fields if f.name in SEARCHED and f.kind is Kind.MONEY}
        self.remarks = remarks_of(labels)
        self.has_tax_table = tax_table(labels.doc_type) is not None

    def run(self, effort: Effort) -> list[Combination]:
        readings = sorted(_readings(self.labels), key=lambda items: -self.scorer.score(items.features))
        found: list[Combination] = []
        best: Combination | None = None
        for items in readings[: effort.readings]:
            for estimate, chosen in nlargest(effort.combinations, self._estimated(items), key=lambda pair: pair[0]):
                if best and estimate < best.score - effort.margin:
                    break
                found.append(self._worked_out(items, chosen))
                if not best or found[-1].score > best.score:
                    best = found[-1]
            if best and not effort.is_exhaustive and self._leaves_no_doubt(best):
                break
        return sorted(found, key=lambda combination: -combination.score)

    def _leaves_no_doubt(self, best: Combination) -> bool:
        return best.items.sure and best.adds_up and "sum:nearly" not in best.features

    # Options

    def _best(self, field: str, options: Iterable[Option]) -> list[tuple[float, Option]]:
        """The likeliest option for each value that the type and the checks allow, with its score."""
        if field not in self.fields:
            return [(0.0, ABSENT)]
        allowed = [each for each in options if self._fits_field(field, each)]
        kept = [each for each in allowed if not self._is_refused(field, each)] or allowed
        scored = [(self.scorer.score(each.features), each) for each in kept or [option(field, [], "missing")]]
        # Of equals, the later wins: sums stand at the end.
        scored.sort(key=lambda pair: (-pair[0], -max((figure.line for figure in pair[1].figures), default=0)))
        by_value: dict[Decimal | None, tuple[float, Option]] = {}
        for score, each in scored:
            # However many figures the page offers, the field may still be absent.
            if len(by_value) < MAX_OPTIONS or each.value is None:
                by_value.setdefault(each.value, (score, each))
        return list(by_value.values())

    def _fits_field(self, field: str, each: Option) -> bool:
        """A subtotal in parts is given through the tax lines."""
        return len(each.figures) <= 1 or self.fields[field].additive or (field == roles.SUBTOTAL and self.has_tax_table)

    def _is_refused(self, field: str, each: Option) -> bool:
        if field not in self.refused:
            return False
        refused = {value.lstrip("-") for value in self.refused[field]}
        return any(stored(Kind.MONEY, abs(figure.value)) in refused for figure in each.figures)

    # The quick test

    def _estimated(self, items: Items) -> Iterator[tuple[float, Chosen]]:
        options = Options(self.labels, items)
        each = [
            self._best(name, options.taxes() if name == roles.TAX else options.adjustments(name))
            if name in self.fields
            else [(0.0, ABSENT)]
            for name in ADJUSTMENTS
        ]
        mixes = nlargest(MAX_ADJUSTMENTS, product(*each), key=lambda mix: sum(score for score, _ in mix))
        subtotals = self._best(roles.SUBTOTAL, options.subtotals())
        for total_score, total in self._best(roles.TOTAL, options.totals()):
            for mix in mixes:
                chosen = _signed({name: found for name, (_, found) in zip(ADJUSTMENTS, mix, strict=True)}, total)
                score = self.scorer.score(items.features) + total_score + sum(score for score, _ in mix)
                for more, whole in self._with_subtotals(chosen, subtotals, options):
                    yield score + more, whole

    def _with_subtotals(
        self, chosen: Chosen, subtotals: list[tuple[float, Option]], options: Options
    ) -> Iterator[tuple[float, Chosen]]:
        spans = [figure.span for each in chosen.values() for figure in each.figures]
        if len(set(spans)) < len(spans):
            return
        quick = _Quick(chosen, options.items)
        suggested = list(options.bases_for(quick.base, chosen[roles.TOTAL], chosen[roles.TAX]))
        if suggested and roles.SUBTOTAL in self.fields:
            subtotals = self._best(roles.SUBTOTAL, [*(each for _, each in subtotals), *suggested])
        free = [pair for pair in subtotals if all(figure.span not in spans for figure in pair[1].figures)]
        for score, subtotal in free or [(0.0, option(roles.SUBTOTAL, [], "missing"))]:
            yield score + self.scorer.score(quick.features(subtotal.value)), {**chosen, roles.SUBTOTAL: subtotal}

    # The exact sums

    def _worked_out(self, items: Items, chosen: Chosen) -> Combination:
        values: dict[str, object] = {name: each.value for name, each in chosen.items()}
        values |= {roles.LINES: items.summed, roles.TAX_LINES: _tax_lines(chosen[roles.TAX])}
        page = outside(self.labels, items.lines)
        for name in (roles.RETENTION, roles.PREPAID):
            values[name] = next((abs(f.value) for f in page.under(name) if f.rank.tight and f.value), None)
        sums = Sums(values, self.remarks)
        features = dict(items.features)
        for described in (*(each.features for each in chosen.values()), _of_sums(sums), _of_sizes(chosen)):
            for name, amount in described.items():
                features[name] = features.get(name, 0.0) + amount
        if sums.payable != sums[roles.TOTAL] and sums[roles.WITHHOLDING] and sums.payable in page.by_value:
            features["sum:withholding_leaves_what_is_printed"] = 1.0
        if not items.sure:
            features["rows:unsure"] = 1.0
        return Combination(items, chosen, sums, features, self.scorer.score(features))


def _signed(chosen: dict[str, Option], total: Option) -> Chosen:
    """A deduction is positive when it lowers the total, so on a credit note it is negative."""
    for name in DEDUCTIONS if total.value and total.value < 0 else ():
        if (value := chosen[name].value) is not None:
            figures = tuple(figure._replace(value=-figure.value) for figure in chosen[name].figures)
            chosen[name] = chosen[name]._replace(figures=figures, value=-value)
    return chosen | {roles.TOTAL: total}


def _tax_lines(tax: Option) -> list[dict[str, Decimal | None]]:
    taxes = tax.breakdown.taxes if tax.breakdown else ()
    return [{"rate": each.rate, "base": each.base and each.base.value, "amount": each.tax.value} for each in taxes]


class _Quick:
    """Whether each sum can hold under some layout. It does not ask whether the page allows that layout."""

    def __init__(self, chosen: Chosen, items: Items) -> None:
        total, tax, discount, charge, untaxed, withheld, rounding = (
            chosen[name].value or ZERO
            for name in (
                roles.TOTAL, roles.TAX, roles.DISCOUNT, roles.CHARGE, roles.UNTAXED, roles.WITHHOLDING, roles.ROUNDING
            )
        )  # fmt: skip
        self.tolerance, self.lines = items.summed.tolerance, items.summed.total
        self.has_tax, self.has_total = bool(tax), chosen[roles.TOTAL].value is not None
        self.base = total - tax - rounding - untaxed
        self.sizes = _of_sizes(chosen)
        nets = _with_or_without(total - rounding, withheld, -tax, -untaxed)
        self.subtotals = {value for net in nets for value in _with_or_without(net, discount, -charge)}
        self.from_lines: set[Decimal] = set()
        self.lines_give_total = False
        if self.lines is not None:
            self.from_lines = _with_or_without(self.lines, -discount, charge, -tax, -untaxed)
            self.lines_give_total = self._is_among(self.lines + charge - discount, nets)

    def _is_among(self, value: Decimal, values: set[Decimal]) -> bool:
        return value in values or any(abs(value - other) <= self.tolerance for other in values)

    def features(self, subtotal: Decimal | None) -> Features:
        has_lines = self.lines is not None
        outcomes = (
            self._is_among(subtotal, self.from_lines) if has_lines and subtotal is not None else None,
            self.lines_give_total if has_lines and self.has_total else None,
            self._is_among(subtotal, self.subtotals) if subtotal is not None and self.has_total else None,
        )
        return _of_outcomes(outcomes, subtotal == self.base, self.has_tax) | self.sizes


def _with_or_without(start: Decimal, *steps: Decimal) -> set[Decimal]:
    reached = {start}
    for step in filter(None, steps):
        reached |= {value + step for value in reached}
    return reached


def _of_outcomes(outcomes: Iterable[bool | None], is_exact_base: bool, has_tax: bool) -> dict[str, float]:
    features = {}
    for name, holds in zip(SUM_NAMES, outcomes, strict=True):
        if holds is not None:
            features[f"sum:{name}_{'holds' if holds else 'fails'}"] = 1.0
    if is_exact_base:
        features["sum:base_and_tax_are_total" if has_tax else "sum:base_is_total"] = 1.0
    return features


def _of_sums(sums: Sums) -> Features:
    base = sums.gross - sums[roles.TAX] - sums[roles.UNTAXED]
    if sums.layout.total_after_withholding:
        base += sums[roles.WITHHOLDING]
    features = _of_outcomes(sums.outcomes, sums.amount(roles.SUBTOTAL) == base, bool(sums[roles.TAX]))
    features |= {f"layout:{name}": 1.0 for name, is_so in sums.layout._asdict().items() if is_so}
    calculated = sums.total_from_lines(sums.layout)
    if calculated is not None and sums.outcomes[1] and to_cents(calculated) != sums[roles.TOTAL]:
        features["sum:nearly"] = 1.0
    return features


def _of_sizes(chosen: Chosen) -> dict[str, float]:
    total = abs(chosen[roles.TOTAL].value or ZERO)
    features = {}
    if 2 * abs(chosen[roles.TAX].value or ZERO) > total > 0:
        features["size:tax_over_half"] = 1.0
    if (chosen[roles.TAX].value or ZERO) * (chosen[roles.TOTAL].value or ZERO) < 0:
        features["size:tax_of_other_sign"] = 1.0
    if abs(chosen[roles.CHARGE].value or ZERO) >= total > 0:
        features["size:charge_is_all"] = 1.0
    return features
