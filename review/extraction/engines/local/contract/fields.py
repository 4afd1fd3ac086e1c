"""Chooses a reader for a field by its kind, shape and labels, so that admins' types are served too."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from review.extraction.answers import Answer
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.engines.local.contract import dates, law, terms
from review.extraction.engines.local.contract.annexes import mentions_annex, reference_for
from review.extraction.engines.local.contract.choosing import EXPLICIT, PLAUSIBLE, Candidate, answer, choose
from review.extraction.engines.local.contract.parties import parties
from review.extraction.engines.local.contract.phrases import phrases
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.feedback import Feedback
from review.extraction.page.labels import Labels
from review.extraction.page.printed_values import printed_values
from review.extraction.page.rank import Rank
from review.extraction.page.source import Source, Span
from review.extraction.text.folding import tokens
from review.extraction.text.printed.durations import durations_in

SENTENCE_REACH = 200


class Reader(NamedTuple):
    kind: Kind
    candidates: Callable[[Text], Iterable[Candidate]]
    # Verbs that can point to an annex in place of a label.
    cues: str = ""


# By the topic that lists the labels of the fields which each one reads.
READERS = {
    "start_fields": Reader(Kind.DATE, dates.starts, "<starts>"),
    "end_fields": Reader(Kind.DATE, dates.ends, "<ends>"),
    "term_fields": Reader(Kind.TEXT, terms.terms),
    "law_fields": Reader(Kind.TEXT, law.laws),
}


def answers_for(field: Field, source: Source, doc_type: DocType, feedback: Feedback | None) -> list[Answer] | None:
    """None leaves the field to the labels and the layout."""
    text, labels, reader = Text.of(source), Labels.of(source, doc_type), _reader(field)
    if field.kind is Kind.TEXT_LIST and _is_labelled_as(field, "party_fields") and (found := parties(text)).names:
        return [answer(field, Candidate(name.span, name.printed, 0), text, sure=found.sure) for name in found.names]
    candidates = [*reader.candidates(text)] if reader else []
    candidates += _labelled(field, labels, candidates) if reader else []
    is_stated = any(found.score >= EXPLICIT for found in candidates) if reader else _is_printed(field, labels)
    reference = None if is_stated else reference_for(field, reader.cues if reader else "", text)
    if reference and not reference.is_supplied:
        return [Answer(field=field.name, status="elsewhere", quote=reference.quote, value=reference.annex)]
    if not reader:
        is_prose = not is_stated and not any(other.columns for other in doc_type.fields) and text.is_running
        return choose(field, _in_the_same_sentence(field, labels, text), text, feedback) or None if is_prose else None
    if chosen := choose(field, candidates, text, feedback):
        return chosen
    if reference or (reader is READERS["law_fields"] and law.has_clause(text)):
        return [Answer(field=field.name, status="uncertain")]
    is_form = any(found.rank.tight and _has_colon(found.label, source) for found in labels.by_field[field.name])
    return None if is_form or not text.is_running else [Answer(field=field.name, status="absent")]


@lru_cache(maxsize=512)
def _reader(field: Field) -> Reader | None:
    fitting = (r for topic, r in READERS.items() if r.kind is field.kind and _is_labelled_as(field, topic))
    return next(fitting, None) if field.shape in {None, Shape.DURATION, Shape.PLACE} else None


def _is_labelled_as(field: Field, topic: str) -> bool:
    return not field.ranked_labels().keys().isdisjoint(map(tokens, phrases(topic)))


def _is_printed(field: Field, labels: Labels) -> bool:
    """Whether something other than a reference stands by its label."""
    if field.columns:
        return bool(labels.headers[field.name])
    is_free_text = field.kind in {Kind.TEXT, Kind.TEXT_LIST}
    values = [labels.source.folded[slice(*found.value.span)] for found in labels.by_field[field.name]]
    return any(not (is_free_text and mentions_annex(value)) for value in values)


def _labelled(field: Field, labels: Labels, read: list[Candidate]) -> Iterator[Candidate]:
    """Values set out as in a form. In a sentence, the readers know better than a label does."""
    for found in labels.by_field[field.name]:
        is_set_apart = found.below or _has_colon(found.label, labels.source)
        if not (found.rank.tight and is_set_apart) or mentions_annex(labels.source.folded[slice(*found.value.span)]):
            continue
        if field.kind is Kind.DATE or field.shape is Shape.DURATION:
            score = EXPLICIT + 1 if found.rank is Rank.STRONG_TIGHT else EXPLICIT
            yield Candidate(found.value.span, as_text(found.value.readings[0]), score)
        elif len(labels.source[found.value.span].split()) <= 4:
            inside = next((other for other in read if other.span.overlaps(found.value.span)), None)
            whole = Candidate(found.value.span, labels.source[found.value.span].rstrip("."), EXPLICIT)
            yield inside._replace(score=EXPLICIT) if inside else whole


def _has_colon(label: Span, source: Source) -> bool:
    return ":" in source.text[label.end : label.end + 2] or source.text[label.end : label.end + 2] == "  "


def _in_the_same_sentence(field: Field, labels: Labels, text: Text) -> Iterator[Candidate]:
    """The first fitting value after the field's label. That is too little to go without a person."""
    for label in labels.printed:
        if not any(owner.name == field.name for owner, _ in label.meaning.fields):
            continue
        rest = text.after(label, SENTENCE_REACH)
        if field.shape is Shape.DURATION:
            found = [(Span(d.start, d.end), str(d)) for d in durations_in(text.folded[slice(*rest)], rest.start)]
        elif field.kind in NUMERIC or field.kind is Kind.DATE:
            found = [(p.span, as_text(p.readings[0])) for p in printed_values(field, rest, text.source)]
        else:
            return
        yield from (Candidate(span, value, PLAUSIBLE + 1 / (2 + span.start - label.start)) for span, value in found[:1])
