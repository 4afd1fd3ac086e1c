"""Chooses a reader of running text for a field by its kind, shape and labels, so that admins' types are served too."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from typing import NamedTuple

from review.extraction.candidates.contracts import dates, law, parties, terms
from review.extraction.candidates.contracts.sentences import Text
from review.extraction.candidates.ranking import Key, Ranking
from review.extraction.candidates.readers import has_reader
from review.extraction.candidates.surroundings import flags
from review.extraction.doctypes.kinds import NUMERIC, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import Source, Span
from review.extraction.scoring.scorer import Candidate
from review.extraction.text.folding import bare, fold, tokens
from review.extraction.text.phrases import mentions_annex, phrases
from review.extraction.text.printed.durations import durations_in

# Probabilities that the text states some value: enough to suggest it, and enough to make "absent" no safe answer.
MAY_BE_STATED = 0.25
MAY_BE_OVERLOOKED = 0.08
SENTENCE_REACH = 200
WORDS_IN_A_PLACE = 4


class Reader(NamedTuple):
    weights: str
    kind: Kind
    # The topic that lists the usual labels of the fields that it reads.
    topic: str
    candidates: Callable[[Text], Iterable[Candidate]]
    key: Key = str

    def fits(self, field: Field) -> bool:
        """Whether the field has this reader's kind, a shape that it can read, and one of its usual labels."""
        if field.kind is not self.kind:
            return False
        if self is not PARTIES and field.shape not in {None, Shape.DURATION, Shape.PLACE}:
            return False
        return not field.ranked_labels().keys().isdisjoint(map(tokens, phrases(self.topic)))


def _duration_key(value: str) -> str:
    return next(map(str, durations_in(fold(value))), value)


PARTIES = Reader("contract_parties", Kind.TEXT_LIST, "party_fields", parties.lists, parties.list_key)
START = Reader("contract_start", Kind.DATE, "start_fields", dates.starts)
END = Reader("contract_end", Kind.DATE, "end_fields", dates.ends)
TERM = Reader("contract_term", Kind.TEXT, "term_fields", terms.terms, _duration_key)
LAW = Reader("contract_law", Kind.TEXT, "law_fields", law.laws, bare)


@lru_cache(maxsize=512)
def reader_for(field: Field) -> Reader | None:
    if has_reader(field):
        return None
    for reader in (PARTIES, START, END, TERM, LAW):
        if reader.fits(field):
            return reader
    return None


@remembered
def stated_values(labels: Labels, name: str, reader: Reader) -> Ranking:
    candidates = list(reader.candidates(Text.of(labels.source)))
    if reader is not PARTIES:
        candidates += _as_in_a_form(labels.doc_type.by_name[name], labels, candidates)
    return Ranking(reader.weights, candidates, reader.key)


def may_be_stated(ranking: Ranking, least: float = MAY_BE_STATED) -> bool:
    """Any list of names is worth a look, since a contract always has parties."""
    if ranking.weights == PARTIES.weights:
        return bool(ranking.candidates)
    return sum(each.probability for each in ranking.ranked) >= least


def is_set_apart(found: Labelled, source: Source) -> bool:
    """Whether a label stands before its value as in a form, and is not just a word of a sentence."""
    following = source.text[found.label.end : found.label.end + 2]
    return found.rank.tight and (found.below or ":" in following or following == "  ")


def _as_in_a_form(field: Field, labels: Labels, in_sentences: list[Candidate]) -> list[Candidate]:
    """The values that stand by the field's label as in a form, such as "Governing law: Ohio"."""
    source, candidates = labels.source, []
    is_a_place = field.kind is Kind.TEXT and field.shape is not Shape.DURATION
    for found in labels.by_field[field.name]:
        span, value = found.value.span, as_text(found.value.readings[0])
        if not is_set_apart(found, source) or mentions_annex(source.folded[span.start : span.end]):
            continue
        if is_a_place:
            if len(source[span].split()) > WORDS_IN_A_PLACE:
                continue
            span, value = _place_in(span, source, in_sentences)
        candidates.append(Candidate(value, (span,), flags(as_in_a_form=True), found.label))
    return candidates


def _place_in(span: Span, source: Source, in_sentences: list[Candidate]) -> tuple[Span, str]:
    """The place that the reader has found in these words, or else all of them."""
    for candidate in in_sentences:
        if candidate.spans[0].overlaps(span):
            return candidate.spans[0], candidate.value
    return span, source[span].rstrip(".")


def near_labels(field: Field, labels: Labels) -> Ranking:
    """For any other date, amount or duration: the values that follow its label in the same sentence."""
    text, candidates = Text.of(labels.source), []
    for label in labels.printed:
        if not any(owner.name == field.name for owner, _ in label.meaning.fields):
            continue
        values = list(_values_in(field, text.after(label, SENTENCE_REACH), labels.source))
        for index, (span, value) in enumerate(values):
            features = flags(any=True, first=index == 0, last=index == len(values) - 1, only=len(values) == 1)
            distance = (span.start - label.end) / SENTENCE_REACH
            candidates.append(Candidate(value, (span,), {**features, "distance": distance}))
    return Ranking("near_label", candidates)


def _values_in(field: Field, span: Span, source: Source) -> Iterator[tuple[Span, str]]:
    if field.shape is Shape.DURATION:
        for duration in durations_in(source.folded[span.start : span.end], span.start):
            yield Span(duration.start, duration.end), str(duration)
    elif field.kind in NUMERIC or field.kind is Kind.DATE:
        for printed in printed_values(field, span, source):
            yield printed.span, as_text(printed.readings[0])
