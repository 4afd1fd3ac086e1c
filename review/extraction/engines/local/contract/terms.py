"""How long a contract lasts, among its notice periods, renewals and deadlines."""

from collections.abc import Iterator

from review.extraction.engines.local.contract.choosing import Candidate
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.page.source import Span, within
from review.extraction.text.printed.durations import durations_in


def terms(text: Text) -> Iterator[Candidate]:
    for printed in durations_in(text.folded):
        span = Span(printed.start, printed.end)
        if not within(text.source.dates, span):  # "The 30th day of June" is none.
            yield Candidate(span, str(printed), _score(span, text) - 1.5 * (printed.unit == "day"))


def _score(span: Span, text: Text) -> float:
    lead, near, rest = text.before(span), text.before(span, 220), text.after(span, 70)
    is_headed = text.is_under("term_headings", span)
    if not (text.search("<lasts>", near) or is_headed or text.at(r"[\s-]+<term_headings>", span.end)):
        return 0
    is_own, of_duties = text.search("<this_contract>", lead), text.search("<duties>", lead)
    signs = (
        (2.5, is_own),
        (1.5, of_duties and not is_own),
        (1.0, text.search("<lasts>", text.before(span, 80))),
        (1.5, is_headed),
        (1.0, text.search("<from_start>", rest)),
        (-1.0, of_duties and is_own),
        (-3.0, text.search("<renewal>", text.before(span, 70))),
        (-4.0, text.search(r"<deadline>(?:\s+\w+){0,2}\W*$", near)),
        (-4.0, text.at(r"\W{0,4}(?:\w+\W+){0,2}?<notice>", span.end)),
        (-3.5, text.at(r"\W{0,4}(?:\w+\W+)??<afterwards>", span.end)),
        (-3.0, text.search("<side_matters>", Span(near.start, text.after(span, 80).end))),
    )
    return sum(weight for weight, holds in signs if holds)
