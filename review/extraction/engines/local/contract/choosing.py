"""From scored candidates to an answer, with doubt where it is due."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from review.extraction.answers import Answer
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.errors import ErrorType
from review.extraction.feedback import Feedback
from review.extraction.page.source import Span
from review.extraction.text.folding import bare

# A candidate's score: stated in so many words, enough to go without a person, and enough to suggest.
EXPLICIT = 5.0
CONVINCING = 3.0
PLAUSIBLE = 1.0
CLEAR_LEAD = 1.0
QUOTED_LEAD = 60


class Candidate(NamedTuple):
    span: Span
    value: str
    score: float


def choose(field: Field, candidates: Iterable[Candidate], text: Text, feedback: Feedback | None) -> list[Answer]:
    """The best one. After the checks refused it, the next is only a suggestion."""
    ranked = sorted((found for found in candidates if found.score >= PLAUSIBLE), key=lambda found: -found.score)
    errors = [e for e in feedback.errors if e.field == field.name] if feedback else []
    refused = {e.received for e in errors if e.type is ErrorType.UNGROUNDED and e.code != "label_says_otherwise"}
    if not (best := next((found for found in [*ranked] if found.value not in refused), ranked[0] if ranked else None)):
        return []
    rival = max((found.score for found in ranked if bare(found.value) != bare(best.value)), default=0)
    return [answer(field, best, text, sure=best.score >= CONVINCING and best.score - rival >= CLEAR_LEAD)]


def answer(field: Field, candidate: Candidate, text: Text, *, sure: bool) -> Answer:
    """The quote takes in the words that lead up to the value, so that the checks find this very place."""
    start = text.before(candidate.span, QUOTED_LEAD).start
    if start and (cut := re.compile(r"\S*\s*").match(text.folded, start - 1, candidate.span.start)):
        start = max(start, cut.end())
    quote = " ".join(text.source.text[start : candidate.span.end].split())
    return Answer(field=field.name, status="found" if sure else "uncertain", quote=quote, value=candidate.value)
