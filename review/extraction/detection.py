"""Tells a document's type from the types' own titles and labels."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from review.extraction.doctypes import DocType
from review.extraction.folding import tokens
from review.extraction.source import Source

LINES_READ = 150
LONGEST_PHRASE = 6
CLEAR_LEAD = 1.0


class Detection(NamedTuple):
    doc_type: DocType
    sure: bool


def detect(source: Source, doc_types: Sequence[DocType]) -> Detection:
    """There must be at least one type."""
    printed = set()
    for line in source.lines[:LINES_READ]:
        found = tokens(line.line.text)
        printed |= {found[at : at + n] for at in range(len(found)) for n in range(1, LONGEST_PHRASE + 1)}
    marks = [_marks(doc_type) for doc_type in doc_types]
    sharing = Counter(mark for weights in marks for mark in weights)
    scores = [sum(weight / sharing[mark] for mark, weight in weights.items() if mark in printed) for weights in marks]
    best, second = [*sorted(scores, reverse=True), 0.0][:2]
    return Detection(doc_types[scores.index(best)], best - second >= CLEAR_LEAD)


def _marks(doc_type: DocType) -> dict[tuple[str, ...], float]:
    labels = {label: 1.0 if strong else 0.5 for f in doc_type.fields for label, strong in f.ranked_labels().items()}
    return labels | {tokens(title): 3.0 for title in (doc_type.name, *doc_type.titles)}
