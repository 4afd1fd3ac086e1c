"""How probable each value of the total is, for the ground `score` and for a reviewer's runners-up."""

import math
from collections.abc import Sequence
from decimal import Decimal

from review.extraction.candidates.amounts.search import Combination, combinations_of
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.values import stored
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.scoring.scorer import Candidate, Ranked, scorer_for

# A lead of more than this in score tells nothing more.
WIDEST_LEAD = 6.0


@remembered
def ranked_totals(labels: Labels) -> list[Ranked]:
    return scorer_for("total").rank(total_candidates(combinations_of(labels)))


def total_candidates(combinations: Sequence[Combination]) -> list[Candidate]:
    """Each total with the features of its best combination, and its lead over the best one with another total."""
    best: dict[Decimal, Combination] = {}
    for combination in combinations:
        if (value := combination.chosen[roles.TOTAL].value) is not None:
            best.setdefault(value, combination)
    candidates = []
    for value, combination in best.items():
        rival = max((other.score for other in best.values() if other is not combination), default=-math.inf)
        lead = max(-WIDEST_LEAD, min(combination.score - rival, WIDEST_LEAD))
        own = {name: n for name, n in combination.features.items() if name.startswith((roles.TOTAL, "sum:"))}
        (figure,) = combination.chosen[roles.TOTAL].figures
        features = own | {"bias": 1.0, "lead": lead / WIDEST_LEAD}
        candidates.append(Candidate(stored(Kind.MONEY, value), (figure.span,), features, figure.label))
    return candidates
