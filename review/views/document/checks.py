"""The totals, and every rule with its outcome. A skipped rule is not a passed one."""

from dataclasses import dataclass
from decimal import Decimal

from django.utils.translation import gettext

from reservo_site.core.messages import N_
from review.extraction.checks.rules import sums_of
from review.extraction.checks.verdict import TOTAL
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import CALCULATED_TOTAL, DocType, Rule
from review.extraction.doctypes.values import stored
from review.extraction.results import Result
from review.views.document.wording import Wording

TITLES = {
    "lines_sum_to_subtotal()": N_("The lines add up to the subtotal"),
    "lines_sum_to_total()": N_("The lines add up to the total"),
    "subtotal_plus_tax()": N_("Subtotal and tax give the total"),
    "tax_matches_rate()": N_("The tax matches its rate"),
    "deductions_lower_total()": N_("Deductions lower the total"),
    "line_dates_in_period()": N_("The lines' dates lie in the period"),
    "quantity_times_price()": N_("Quantity times price gives the amount"),
    "due_date >= issue_date": N_("It is not due before it is issued"),
    "period_end >= period_start": N_("The period starts before it ends"),
    "expiration_date >= effective_date": N_("It starts before it expires"),
}


@dataclass(frozen=True)
class Totals:
    stated: str
    calculated: str
    difference: str
    agree: bool


@dataclass(frozen=True)
class Check:
    title: str
    outcome: str
    lacking: str


def totals(result: Result, doc_type: DocType, wording: Wording) -> Totals | None:
    total = doc_type.by_name.get(TOTAL)
    if not total or total.kind is not Kind.MONEY or CALCULATED_TOTAL not in doc_type.by_name:
        return None
    stated, calculated = result.values[TOTAL], result.values[CALCULATED_TOTAL]
    shown = [wording.amount(value) if value else "" for value in (stated, calculated)]
    if not (stated and calculated):
        return Totals(shown[0], shown[1], "", False)
    gap = Decimal(stated) - Decimal(calculated)
    agree = sums_of(doc_type, result.entries, result.facts).close(gap, Decimal(0))
    return Totals(shown[0], shown[1], "+" * (gap > 0) + wording.amount(stored(Kind.MONEY, gap)), agree)


def line_sum(result: Result, doc_type: DocType, wording: Wording) -> str:
    lines = sums_of(doc_type, result.entries, result.facts).lines
    return "" if lines is None else wording.amount(stored(Kind.MONEY, lines))


def checks(result: Result, doc_type: DocType, wording: Wording) -> list[Check]:
    rules = {rule.name: rule for rule in doc_type.rules}
    return [
        Check(
            _title(rules[ruled.name]),
            "warning" if ruled.warning and ruled.outcome == "failed" else ruled.outcome,
            ", ".join(map(wording.name, ruled.operands)) if ruled.outcome == "skipped" else "",
        )
        for ruled in result.rules
    ]


def _title(rule: Rule) -> str:
    return gettext(TITLES[rule.check]) if rule.check in TITLES else rule.name.replace("_", " ").capitalize()
