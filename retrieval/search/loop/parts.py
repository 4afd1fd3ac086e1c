"""Splits a question that asks several things."""

import re

from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.languages import any_of, fold

# Text with more is no question in parts but a pasted page, and is searched whole.
MOST_PARTS = 5
MOST_CUTS = 20

_ASKS, _AND, _AND_ALSO = any_of("asks"), any_of("and"), any_of("and_also")
_AFTER_A_QUESTION = rf"(?<=\?)\s*(?=[¿\w])(?:¿?(?:{_AND_ALSO}|{_AND})\b,?\s*)?"
_AT_AND_ALSO = rf"[,;]?\s¿?(?P<also>{_AND_ALSO}),?\s"
_BEFORE_A_QUESTION = rf"(?:[,;]?\s¿?{_AND}|;)\s(?=¿?{_ASKS}\b)"
CUT = re.compile("|".join([_AFTER_A_QUESTION, _AT_AND_ALSO, _BEFORE_A_QUESTION]), re.IGNORECASE)
IS_QUESTION = re.compile(rf"[?¿]|\b{_ASKS}\b", re.IGNORECASE)
REFERS_BACK = re.compile(rf"\b{any_of('refers_back')}\b")
# A later part with more terms than this names its own subject.
SHORT_PART = 2


def parts_of(question: str, analyzer: Analyzer) -> list[str]:
    """The question alone, unless it has several parts that could each be asked by itself.

    "How long is the leave, and who approves it?" has two. Its second leans on the first, so it takes the first one's
    words along: "who approves it? (long leave)". "Salt and pepper" and "I was ill, and who cares?" have one.
    """
    cuts = list(CUT.finditer(question))
    if len(cuts) > MOST_CUTS:
        return [question]
    parts = []
    start = 0
    for cut in cuts:
        before, after = question[start : cut.start()], question[cut.end() :]
        if _stand_alone(before, after, analyzer, is_request=bool(cut["also"])):
            parts.append(before.strip())
            start = cut.end()
        if len(parts) >= MOST_PARTS:
            return [question]
    if not parts:
        return [question]
    first, *later = [*parts, question[start:].strip()]
    return [first, *(_with_subject(part, first, analyzer) for part in later)]


def _stand_alone(before: str, after: str, analyzer: Analyzer, *, is_request: bool) -> bool:
    """Whether both sides of a cut can be searched alone. After "and also", they need not be worded as questions."""
    if not (analyzer.terms(before) and analyzer.terms(after)):
        return False
    return is_request or bool(IS_QUESTION.search(before) and IS_QUESTION.search(after))


def _with_subject(part: str, first: str, analyzer: Analyzer) -> str:
    """Adds the first part's words to a short part that refers back to it."""
    terms = set(analyzer.terms(part))
    if len(terms) > SHORT_PART or not REFERS_BACK.search(fold(part)):
        return part
    subject = [word for word, term in analyzer.words(first) if term not in terms]
    return f"{part} ({' '.join(subject)})" if subject else part
