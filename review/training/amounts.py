"""How the weights of the search over the amounts, and of the total's probability, are fitted."""

from collections.abc import Iterator
from decimal import Decimal

from review.extraction.candidates.amounts.search import Combination, Effort, Search, combinations_of, has_totals
from review.extraction.candidates.amounts.totals import total_candidates
from review.extraction.doctypes import roles
from review.extraction.scoring.scorer import Candidate, Scorer
from review.training.fitting import Choice, Task
from review.training.specimens import Specimen

# Labelled documents nearly all add up and seldom label their discounts, so a fit on them alone would learn to explain
# any mismatch away. It therefore starts from these judgements, in log-odds, and moves them as far as the data shows.
_BY_LABEL = {"strong_tight": 0.0, "weak_tight": -1.2, "strong": -2.0, "weak": -3.2, "hinted": -2.4}
_FIELDS = (roles.TOTAL, roles.SUBTOTAL, roles.TAX, "adjustment")
_OWN = {
    "rows": {
        "later_table": -2.0,
        "no_header": -0.4,
        "other_column": -0.8,
        "ends_early": -1.0,
        "ends_late": -1.0,
        "with_discounts": -1.2,
        "with_loose_discounts": -0.6,
        "with_charges": -0.6,
        "with_loose_charges": 2.5,
        "with_levies": -0.5,
        "unsure": -1.0,
        **dict.fromkeys(["without_parts", "without_section_sums", "without_payments", "without_notes"], -0.6),
        "without_names": -0.6,
        "without_savings": 1.0,
        **{f"without_{name}_unexplained": -2.0 for name in ("parts", "section_sums", "payments", "notes")},
        "without_bare_amounts_unexplained": -2.0,
    },
    roles.TOTAL: {
        "unlabelled": -3.5,
        "beside_labelled": -0.5,
        "missing": -8.0,
        "zero": -6.0,
        "paid": 2.5,
        "rounded": 3.0,
        "smaller_than_another": -0.6,
        "largest_on_page": 0.5,
        "is_a_tax": -2.0,
        "is_base_and_tax": 1.0,
        "on_payment_line": -1.5,
        "on_change_line": -3.0,
        "over_the_rows": -1.0,
        "without_cents": -1.0,
        "after_a_percent": -1.0,
        "by_another_label": -1.5,
        "printed_again": 1.0,
    },
    roles.SUBTOTAL: {
        "absent": -1.6,
        "missing": -3.0,
        "is_what_is_left": -1.6,
        "no_tax": -2.0,
        "is_a_base": 0.4,
        "one_base": 0.0,
        "sum_of_bases": -0.6,
        "with_exempt": -0.4,
    },
    roles.TAX: {
        **{f"parts_{rank}": weight - 0.4 for rank, weight in _BY_LABEL.items()},
        "breakdown": -0.8,
        "absent": -2.6,
        "zero": 0.0,
        "zero_beside_another": -3.0,
        "fits_its_rates": 0.6,
        "has_no_rate": -1.0,
        "is_the_whole_breakdown": 0.6,
    },
    "adjustment": {
        "absent": -1.2,
        "absent_but_printed": -1.0,
        "zero": -1.0,
        "zero_beside_another": -4.0,
        "parts": -0.4,
        "wordless": -0.2,
        "among_rows": -0.2,
        "and_under_them": -0.6,
    },
    "sum": {
        "lines_to_subtotal_fails": -4.0,
        "lines_to_total_fails": -5.5,
        "subtotal_to_total_fails": -4.0,
        "nearly": -2.2,
        "withholding_leaves_what_is_printed": 3.0,
        "base_and_tax_are_total": 2.0,
        "base_is_total": 1.0,
    },
    "layout": {"total_after_payments": -2.0},
    "size": {"tax_over_half": -6.0, "charge_is_all": -6.0, "tax_of_other_sign": -6.0},
}
PRIORS = {f"{field}:{rank}": weight for field in _FIELDS for rank, weight in _BY_LABEL.items()}
PRIORS |= {f"{group}:{name}": weight for group, weights in _OWN.items() for name, weight in weights.items()}
# The search always chooses something, so "none of them" is put out of reach.
ALWAYS = {"bias": 1.0}
PRIORS["bias"] = 40.0
# Wider than in use, so that the fit also sees what other weights would prefer.
THOROUGH = Effort(readings=8, combinations=30, margin=12.0, is_exhaustive=True)


def _combination_choices(specimen: Specimen) -> Iterator[Choice]:
    """The combinations with the right total and the most other labelled values are the right ones."""
    if not has_totals(specimen.doc_type) or specimen.fields.get(roles.TOTAL) is None:
        return
    combinations = Search(specimen.labels, Scorer(PRIORS), {}).run(THOROUGH)
    matches = [_matches(combination, specimen) for combination in combinations]
    if best := max(matches):
        candidates = [Candidate(str(at), (), {**each.features, **ALWAYS}) for at, each in enumerate(combinations)]
        yield Choice(candidates, [count == best for count in matches])


def _matches(combination: Combination, specimen: Specimen) -> int:
    """How many of the labelled values it has right, with the rows as one value. With a wrong total, none count."""
    matches = 0
    for name, chosen in combination.chosen.items():
        if name not in specimen.fields:
            continue
        wanted = specimen.fields[name]
        if chosen.value == (None if wanted is None else Decimal(wanted)):
            matches += 1
        elif name == roles.TOTAL:
            return 0
    if _has_right_rows(combination, specimen):
        matches += 1
    return matches


def _has_right_rows(combination: Combination, specimen: Specimen) -> bool:
    rows = specimen.fields.get(roles.LINES)
    if not rows or not all(row.get("amount") for row in rows):
        return False
    return combination.items.summed.amounts == [Decimal(row["amount"]) for row in rows]


def _total_choices(specimen: Specimen) -> Iterator[Choice]:
    if has_totals(specimen.doc_type) and roles.TOTAL in specimen.fields:
        wanted = specimen.fields[roles.TOTAL]
        candidates = total_candidates(combinations_of(specimen.labels))
        yield Choice(candidates, [wanted is not None and Decimal(each.value) == Decimal(wanted) for each in candidates])


AMOUNTS = Task("amounts", _combination_choices, penalty=1.0, priors=PRIORS, tolerated_errors=None)
TOTAL = Task("total", _total_choices, tolerated_errors=0.002)
