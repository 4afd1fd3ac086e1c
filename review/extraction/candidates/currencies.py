"""The currency of the total, among the signs and codes that a document prints."""

import re

from review.extraction.candidates.ranking import Ranking
from review.extraction.candidates.surroundings import Features, flags, step
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import printed_pages
from review.extraction.page.labels.index import Labels
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, Span, within
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.conventions import US_ADDRESS
from review.extraction.text.languages import pattern

# How far from an amount its sign may stand, in characters.
REACH = 3
# From each end of a document.
MAX_SIGNS = 100


@remembered
def currencies(labels: Labels, name: str) -> Ranking:
    """One candidate for each currency, at its most telling sign."""
    field, source = labels.doc_type.by_name[name], labels.source
    pages = printed_pages(source)
    signs = printed_values(field, Span(0, pages[-1][-1].end), source) if pages else []
    by_code: dict[str, list[Printed]] = {}
    for sign in signs[:MAX_SIGNS] + signs[MAX_SIGNS:][-MAX_SIGNS:]:
        if code := _code(sign, source):
            by_code.setdefault(code, []).append(sign)
    # Letters that stand by no amount are a word, if another sign does stand by amounts.
    by_amounts = {code: same for code, same in by_code.items() if any(_is_by_amount(sign, source) for sign in same)}
    if by_amounts and not labels.by_field[name]:
        by_code = by_amounts
    priced = sum(_is_by_amount(sign, source) for same in by_code.values() for sign in same)
    return Ranking("currency", [_candidate(field, code, same, priced, labels) for code, same in by_code.items()])


def _candidate(field: Field, code: str, signs: list[Printed], priced: int, labels: Labels) -> Candidate:
    source = labels.source
    named = {found.value.span for found in labels.by_field[field.name] if found.rank.tight}
    totals = {source.line_at(found.value.span.start).index for found in labels.by_field["stated_total"]}
    labelled = [sign for sign in signs if sign.span in named]
    by_amount = [sign for sign in signs if _is_by_amount(sign, source)]
    by_total = [sign for sign in by_amount if source.line_at(sign.span.start).index in totals]
    printed = [source[sign.span] for sign in signs]
    features: Features = flags(
        any=True,
        labelled=labelled,
        by_total=by_total,
        by_amount=by_amount,
        first_by_total=by_total and source.line_at(by_total[0].span.start).index == min(totals),
        symbol=any(not text.isalpha() for text in printed),
        code=code in printed,
        two_letters_only=len(by_amount) < 2 and all(re.fullmatch(r"[^\W\d]{2}", text) for text in printed),
    )
    features |= step("printings", len(signs), (1, 3))
    features["share_of_amounts"] = len(by_amount) / priced if priced else 0.0
    shown = (labelled or by_total or by_amount or signs)[0]
    return Candidate(code, (shown.span,), features)


def _is_by_amount(sign: Printed, source: Source) -> bool:
    """Letters may also be a word, as in "RON 95", so where amounts have cents, the figure beside them must too."""
    line = source.line_at(sign.span.start)
    near = Span(max(line.start, sign.span.start - REACH), min(line.end, sign.span.end + REACH))
    may_be_a_word = source[sign.span].isalpha() and _prints_cents(source)
    return any(number.has_cents or (number.currency and not may_be_a_word) for number in within(source.numbers, near))


@remembered
def _prints_cents(source: Source) -> bool:
    return any(number.has_cents for number in source.numbers)


def _code(sign: Printed, source: Source) -> str | None:
    """Tills all over the world print a bare $. Abroad, it does not say which currency is meant."""
    if len(sign.readings) == 1 or "USD" not in sign.readings:
        return str(sign.readings[0])
    return None if _is_outside_the_us(source) else "USD"


@remembered
def _is_outside_the_us(source: Source) -> bool:
    if US_ADDRESS.search(source.text):
        return False
    return bool(pattern("places").search(source.folded)) or source.conventions.language == "es"
