"""Reads what a document states in running text, and its references to annexes."""

import re

from review.extraction.answers import Answer
from review.extraction.doctypes import DocType, Field, Shape
from review.extraction.evidence import is_supplied
from review.extraction.feedback import Feedback
from review.extraction.kinds import Kind
from review.extraction.labels import Labels
from review.extraction.languages import any_of, words
from review.extraction.source import Source

PAIR = re.compile(
    r"\b(?i:between|entre)\s+([A-Z][^()]{2,80}?)\s*\([^()]*\),?\s+(?:and|y|et|e)\s+([A-Z][^()]{2,80}?)\s*\("
)


def answers_for(field: Field, source: Source, doc_type: DocType, feedback: Feedback | None) -> list[Answer] | None:
    """None leaves the field to the labels."""
    if field.kind is Kind.TEXT_LIST and field.shape is Shape.NAME and (pair := PAIR.search(source.text)):
        return [Answer(field=field.name, status="found", quote=name, value=name) for name in pair.groups()]
    labels = Labels.of(source, doc_type)
    if labels.by_field[field.name]:
        return None
    reference = re.compile(rf"[^.\n]{{0,60}}?\b((?:{any_of(words('annexes'))}) (?:[ivx]+|\d+|[a-h]))\b")
    for label in labels.printed:
        match = (field, True) in label.meaning.fields and reference.match(source.folded, label.end)
        if match and not is_supplied(annex := source.text[match.start(1) : match.end(1)], source):
            return [
                Answer(field=field.name, status="elsewhere", quote=source.text[label.start : match.end()], value=annex)
            ]
    return None
