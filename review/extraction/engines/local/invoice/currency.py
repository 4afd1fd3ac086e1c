"""The currency: under its label, or else the sign that stands by most amounts."""

import re
from collections import Counter

from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import Find, printed_lines, printed_under
from review.extraction.page.labels import Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, Span, within
from review.extraction.text.conventions import US_ADDRESS
from review.extraction.text.languages import any_of, meanings, pattern

REACH = 3
# What a sign counts for, by where it stands.
BY_TOTAL, BY_AMOUNT, ALONE = 40, 4, 1


def currencies(field: Field, labels: Labels) -> list[Find]:
    source = labels.source
    lines = printed_lines(source)
    signs = printed_values(field, Span(0, lines[-1].end), source) if lines else []
    named = [found.value for found in printed_under(labels, field.name) if found.rank.tight]
    totals = {source.line_at(f.value.span.start).index for f in printed_under(labels, "stated_total") if f.rank.tight}
    points: Counter[object] = Counter()
    shown: dict[object, Printed] = {}
    for sign in signs:
        if weight := _weight(sign, source, totals):
            points[sign.readings] += weight
            shown.setdefault(sign.readings, sign)
    ranked = points.most_common(3)
    runner_up = ranked[1][1] if len(ranked) > 1 else 0
    finds = [(sign, True) for sign in named] + [(shown[codes], count > 2 * runner_up) for codes, count in ranked]
    return [Find.at(source, sign.span, code).sure_if(sure) for sign, sure in finds if (code := _code(sign, source))]


def _weight(sign: Printed, source: Source, totals: set[int]) -> int:
    """Letters such as "kr" are a currency only beside an amount, or in a heading."""
    line = source.line_at(sign.span.start)
    near = Span(max(line.start, sign.span.start - REACH), min(line.end, sign.span.end + REACH))
    if any(number.has_cents or number.currency for number in within(source.numbers, near)):
        has_cents = any(number.has_cents for number in within(source.numbers, near))
        is_amount = has_cents or len(source[sign.span]) != 2 or line.index in totals
        return (BY_TOTAL if line.index in totals else BY_AMOUNT) * is_amount
    return ALONE * (len(sign.readings) == 1 and source[sign.span] == source[sign.span].upper())


def _code(sign: Printed, source: Source) -> str | None:
    """Tills all over the world print a bare $. Abroad, it does not say which currency is meant."""
    if len(sign.readings) == 1 or "USD" not in sign.readings or US_ADDRESS.search(source.text):
        return str(sign.readings[0])
    lands = meanings("dollar_places")
    if land := re.search(rf"\b(?:{any_of(lands)})\b", source.folded):
        return str(lands[" ".join(land[0].split())])
    return None if pattern("places").search(source.folded) else "USD"
