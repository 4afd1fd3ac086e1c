"""Candidates for how long a contract lasts, among its notice periods, renewals and deadlines."""

from collections.abc import Iterator

from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.surroundings import flags
from review.extraction.page.source import Span, within
from review.extraction.scoring.scorer import Candidate, Features
from review.extraction.text.printed.durations import durations_in

# As in "a two-year term".
CALLED_A_TERM = r"[\s-]+<term_headings>"


def terms(text: Text) -> Iterator[Candidate]:
    for printed in durations_in(text.folded):
        span = Span(printed.start, printed.end)
        if within(text.source.dates, span):  # "The 30th day of June" is no duration.
            continue
        if _may_be_a_term(span, text):
            yield Candidate(str(printed), (span,), {**_features(span, text), **flags(in_days=printed.unit == "day")})


def _may_be_a_term(span: Span, text: Text) -> bool:
    if text.at(CALLED_A_TERM, span.end) or text.search("<lasts>", text.before(span, 220)):
        return True
    return text.is_under("term_headings", span)


def _features(span: Span, text: Text) -> Features:
    lead, near = text.before(span), text.before(span, 220)
    is_own = text.search("<this_contract>", lead)
    of_duties = text.search("<duties>", lead)
    return flags(
        any=True,
        this_contract=is_own,
        as_subject=text.is_about_the_contract(span),
        duties=of_duties,
        duties_of_this_contract=of_duties and is_own,
        lasts=text.search("<lasts>", text.before(span, 80)),
        called_a_term=text.at(CALLED_A_TERM, span.end),
        term_heading=text.is_under("term_headings", span),
        from_start=text.search("<from_start>", text.after(span, 70)),
        renewal=text.search("<renewal>", text.before(span, 70)),
        deadline=text.search(r"<deadline>(?:\s+\w+){0,2}\W*$", near),
        notice=text.at(r"\W{0,4}(?:\w+\W+){0,2}?<notice>", span.end),
        afterwards=text.at(r"\W{0,4}(?:\w+\W+)??<afterwards>", span.end),
        side_matter=text.search("<side_matters>", Span(near.start, text.after(span, 80).end)),
    )
