"""Plausible wrong answers about a contract, each quoted from its own text and given without doubt."""

from itertools import islice

from review.extraction import loop
from review.extraction.answers import Answer, Answers
from review.extraction.candidates.contracts.names import companies_in
from review.extraction.candidates.contracts.sentences import Text
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Span
from review.extraction.text.business_names import is_same_business
from tests.support.scripted import Scripted

MAX_OF_A_KIND = 12


def outcomes_of_mistakes(source, doc_type):
    """Each reply is the local engine's with one mistake, so pass only contracts that it reads rightly."""
    right = LocalEngine().read(source, doc_type, None).answers.answers
    replies = [*_wrong_parties(source, right)]
    for name in ("effective_date", "expiration_date"):
        replies += _wrong_dates(name, source, right)
    return [loop.run(source, doc_type, Scripted(Answers(answers=reply))).outcome for reply in replies]


def _wrong_dates(name, source, right):
    """Another date of the text, or "absent"."""
    (own,) = (answer for answer in right if answer.field == name)
    others = [answer for answer in right if answer is not own]
    if own.value:
        yield [*others, Answer(field=name, status="absent")]
    days = {printed.readings(source.conventions.date_order)[0].isoformat(): printed for printed in source.dates}
    for day, printed in islice(days.items(), MAX_OF_A_KIND):
        if day != own.value:
            yield [*others, Answer(field=name, status="found", quote=source[printed], value=day)]


def _wrong_parties(source, right):
    """One party too few, and another company of the text as a further party or in place of one."""
    parties = [answer for answer in right if answer.field == "parties"]
    fewer = [answer for answer in right if answer is not parties[-1]]
    yield fewer
    companies = {name.key: name.printed for name in companies_in(Span(0, len(source.text)), Text.of(source))}
    others = (name for name in companies.values() if not any(is_same_business(name, party.value) for party in parties))
    for name in islice(others, MAX_OF_A_KIND):
        stranger = Answer(field="parties", status="found", quote=name, value=name)
        yield [*right, stranger]
        yield [*fewer, stranger]
