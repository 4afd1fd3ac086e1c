"""What the rules on amounts need to know of the pages, so that they can run again without them."""

import re
from collections.abc import Sequence

from review.extraction.candidates.amounts.figures import says
from review.extraction.candidates.amounts.outside import MAX_REMARKS, remarks_of
from review.extraction.candidates.amounts.search import has_totals
from review.extraction.doctypes import roles
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.values import Labelled
from review.extraction.results import Facts
from review.extraction.text.languages import pattern

AMOUNT = re.compile(r"[0-9]+\.[0-9]{2}")


def with_amount_facts(facts: Facts, labels: Labels) -> Facts:
    if not has_totals(labels.doc_type):
        return facts
    source = labels.source
    others = [found for name in (None, roles.PREPAID, roles.RETENTION) for found in labels.by_field[name]]
    balances = (*others, *labels.by_field[roles.AMOUNT_DUE])
    earlier = [f for f in balances if says("earlier_balances", source.cell_at(f.label.start), source)]
    found = {
        **remarks_of(labels)._asdict(),
        "other_amounts": _amounts(others),
        "earlier_balances": _amounts(earlier),
        "says_reverse_charge": bool(pattern("reverse_charge").search(source.folded)),
    }
    return facts.model_copy(update=found)


def _amounts(labelled: Sequence[Labelled]) -> tuple[str, ...]:
    printed = (str(found.value.readings[0]).lstrip("-") for found in labelled)
    return tuple(dict.fromkeys(filter(AMOUNT.fullmatch, printed)))[:MAX_REMARKS]
