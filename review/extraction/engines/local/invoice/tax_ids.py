"""The vendor's tax ID, among those of its customer, its bank and its tax representative."""

import re
from collections.abc import Iterator
from functools import lru_cache

from stdnum import get_cc_module
from stdnum.eu import vat

from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import Find, printed_under
from review.extraction.engines.local.invoice.parties import Parties
from review.extraction.engines.local.invoice.vendor import ranked_names
from review.extraction.page.labels import GROUPED_TAX_ID, Labels
from review.extraction.page.rank import Rank
from review.extraction.page.source import Span
from review.extraction.text.folding import bare

WITH_COUNTRY = re.compile(rf"\b[A-Z]{{2}}[0-9A-Z]{{8,12}}\b|\b(?=[A-Z]{{2}} ?\d){GROUPED_TAX_ID.pattern}")
# Countries that print theirs without a prefix.
NATIONAL = ("es", "pt", "it", "pl", "mx", "ar", "br", "cl", "co", "gb", "in", "au", "ch")
SHORTEST, LONGEST = 8, 16
LINES_NEAR_NAME = 8
TEXT_SEARCHED = 30_000
# What each sign is worth.
OWN_LABEL, SIDE, NEAR_NAME, CHECKSUM, COUNTRY, CLEAR_LEAD = 20, 6, 3, 1, 1.5, 1


@lru_cache(maxsize=1024)
def is_valid(code: str) -> bool:
    if not SHORTEST <= len(code := bare(code).upper()) <= LONGEST:
        return False
    if re.match(r"[A-Z]{2}", code) and vat.is_valid(code):
        return True
    return any(module.is_valid(code) for land in NATIONAL if (module := get_cc_module(land, "vat")))


def tax_ids(field: Field, labels: Labels) -> list[Find]:
    source, parties = labels.source, Parties.of(labels)
    scored: dict[str, tuple[float, Span]] = {}
    for span, rank in _printed(field, labels):
        key = bare(source[span])
        score = OWN_LABEL * (rank is Rank.STRONG_TIGHT) + SIDE * parties.side(span.start) + _nearness(span, labels)
        score += CHECKSUM * is_valid(key) + COUNTRY * bool(re.match(r"[a-z]{2}", key))
        if score >= 0 and score > scored.get(key, (-1,))[0]:
            scored[key] = score, span
    ranked = sorted(scored.items(), key=lambda item: -item[1][0])
    finds = []
    for key, (score, span) in ranked[:5]:
        others = [points for other, (points, _) in ranked if other not in key and key not in other]
        misread = source.line_at(span.start).page.origin == "ocr" and not is_valid(key)
        finds.append(
            Find.at(source, span).sure_if(score >= max(others, default=-CLEAR_LEAD) + CLEAR_LEAD and not misread)
        )
    return finds


def _printed(field: Field, labels: Labels) -> Iterator[tuple[Span, Rank]]:
    """Without a label, only its country and its checksum show that a code is a tax ID."""
    source = labels.source
    for found in printed_under(labels, field.name):
        digits = sum(char.isdigit() for char in source[found.value.span])
        if digits >= 6 or found.rank is Rank.STRONG_TIGHT:
            yield found.value.span, found.rank
    for match in WITH_COUNTRY.finditer(source.text, 0, TEXT_SEARCHED):
        if re.search(r"\d", match[0]) and source.line_at(match.start()).page.origin != "xml" and vat.is_valid(match[0]):
            yield Span(*match.span()), Rank.NONE


def _nearness(span: Span, labels: Labels) -> float:
    """It stands in the line of the vendor's name, or in the lines under it."""
    source = labels.source
    line = source.line_at(span.start)
    for name in ranked_names(labels)[:1]:
        for distance, above in enumerate(reversed(source.lines[max(0, line.index - LINES_NEAR_NAME) : line.index + 1])):
            if name.text in above.line.text or above.start <= name.cells[-1].start < above.end:
                is_beside = (
                    distance and abs(above.line.box_of(*_in(above.line.text, name.text)).x0 - _left(span, labels)) > 150
                )
                return 0 if is_beside else NEAR_NAME * (1 - distance / (2 * LINES_NEAR_NAME))
    return 0


def _in(line: str, name: str) -> tuple[int, int]:
    start = max(0, line.find(name))
    return start, start + len(name)


def _left(span: Span, labels: Labels) -> float:
    return labels.source.boxes(labels.source.cell_at(span.start))[0].x0
