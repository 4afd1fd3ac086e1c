"""Answers the fields that a document states in running text. Whether to trust an answer is for the checks to say."""

import re

from review.extraction.answers import Answer
from review.extraction.candidates.contracts import law, parties, readers
from review.extraction.candidates.contracts.readers import Reader, may_be_stated, reader_for, stated_values
from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.ranking import Ranking
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.engines.local.contract.annexes import Reference, reference_for
from review.extraction.feedback import Feedback
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Source, Span
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.phrases import mentions_annex

# A value that is this probable is stated in the document itself, whatever an annex may add.
STATED = 0.9
# The day on which a contract is made gives way to a start that an annex holds.
FALLBACK_CUES = {"cue:made", "cue:dateline", "cue:signed"}
# Verbs that can point to an annex in place of a label.
ANNEX_CUES = {readers.START: "<starts>", readers.END: "<ends>"}
QUOTED_LEAD = 60
REST_OF_WORD = re.compile(r"\S*\s*")


def answers_for(field: Field, source: Source, doc_type: DocType, feedback: Feedback | None) -> list[Answer] | None:
    """None leaves the field to the labels and the layout."""
    labels, reader = Labels.of(source, doc_type), reader_for(field)
    if reader is readers.PARTIES:
        ranking = stated_values(labels, field.name, reader)
        if ranking.ranked:
            names = parties.names_in(ranking.ranked[0].candidate)
            return [_answer(field, name, span, source) for name, span in names]
    elif reader:
        return _by_reader(field, reader, labels, feedback)
    return _without_reader(field, labels, feedback)


def _by_reader(field: Field, reader: Reader, labels: Labels, feedback: Feedback | None) -> list[Answer] | None:
    text, ranking = Text.of(labels.source), stated_values(labels, field.name, reader)
    reference = None if _is_stated(ranking) else reference_for(field, ANNEX_CUES.get(reader, ""), text)
    if reference and not reference.is_supplied:
        return [_elsewhere(field, reference)]
    if may_be_stated(ranking):
        best = _best(field, ranking, feedback)
        return [_answer(field, best.value, best.spans[0], labels.source)]
    if reference or (reader is readers.LAW and law.has_clause(text)):
        return [Answer(field=field.name, status="uncertain")]
    if _stands_as_in_a_form(field, labels) or not text.is_running:
        return None
    return [Answer(field=field.name, status="absent")]


def _stands_as_in_a_form(field: Field, labels: Labels) -> bool:
    return any(readers.is_set_apart(found, labels.source) for found in labels.by_field[field.name])


def _is_stated(ranking: Ranking) -> bool:
    best = ranking.best
    return best is not None and best.probability >= STATED and FALLBACK_CUES.isdisjoint(best.candidate.features)


def _without_reader(field: Field, labels: Labels, feedback: Feedback | None) -> list[Answer] | None:
    """A value that merely follows its label in a sentence is only a suggestion."""
    if _is_printed(field, labels):
        return None
    text = Text.of(labels.source)
    reference = reference_for(field, "", text)
    if reference and not reference.is_supplied:
        return [_elsewhere(field, reference)]
    if any(other.columns for other in labels.doc_type.fields) or not text.is_running:
        return None
    ranking = readers.near_labels(field, labels)
    if not ranking.ranked:
        return None
    best = _best(field, ranking, feedback)
    return [_answer(field, best.value, best.spans[0], labels.source).model_copy(update={"status": "uncertain"})]


def _is_printed(field: Field, labels: Labels) -> bool:
    """Whether something other than a reference to an annex stands by its label."""
    if field.columns:
        return bool(labels.headers[field.name])
    values = [labels.source.folded[slice(*found.value.span)] for found in labels.by_field[field.name]]
    if field.kind in TEXTUAL:
        return not all(map(mentions_annex, values))
    return bool(values)


def _best(field: Field, ranking: Ranking, feedback: Feedback | None) -> Candidate:
    """The likeliest that the checks have not refused. With no other, the refused one stays, and a person sees why."""
    refused = feedback.refused_values(field.name) if feedback else set()
    for ranked in ranking.ranked:
        if ranked.candidate.value not in refused:
            return ranked.candidate
    return ranking.ranked[0].candidate


def _elsewhere(field: Field, reference: Reference) -> Answer:
    return Answer(field=field.name, status="elsewhere", quote=reference.quote, value=reference.annex)


def _answer(field: Field, value: str, span: Span, source: Source) -> Answer:
    """The quote takes in the words that lead up to the value, so that the checks find this very place."""
    start = Text.of(source).before(span, QUOTED_LEAD).start
    if start and (cut := REST_OF_WORD.match(source.text, start - 1, span.start)):
        start = max(start, cut.end())
    return Answer(field=field.name, status="found", quote=" ".join(source.text[start : span.end].split()), value=value)
