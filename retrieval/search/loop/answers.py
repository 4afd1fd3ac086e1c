"""Which sentence of a hit most likely answers the question."""

import re

from retrieval.search.pointers.clauses import MONEY, TIME
from retrieval.search.ranking import Hit
from retrieval.search.text.languages import any_of, fold
from retrieval.search.text.markup import plain
from retrieval.search.text.sentences import sentence_spans

# What a question asks for, and how such a figure looks.
FIGURES = {re.compile(rf"\b{any_of('asks_time')}\b"): TIME, re.compile(rf"\b{any_of('asks_money')}\b"): MONEY}
FIGURE_BONUS = 0.3
# The heading's words hold for every sentence under it, so they tell the sentences apart less.
HEADING_WORD_WEIGHT = 0.3
MOST_SENTENCES = 30


def figures_asked_for(question: str) -> list[re.Pattern[str]]:
    return [figure for asks, figure in FIGURES.items() if asks.search(fold(question))]


def answering_sentence(hit: Hit, question: str) -> tuple[int, int] | None:
    """Its start and end in the hit's text, or None if nothing speaks for any sentence.

    A sentence scores the share of the question's words that it has, by rarity, and more if it gives the time or the
    amount that is asked for. Under hybrid ranking, its cosine with the question is added.
    """
    index, meaning = hit.query.index, hit.query.meaning
    weights, total = _term_weights(hit, question)
    figures = figures_asked_for(question)

    scores = {}
    for number, (start, end) in enumerate(sentence_spans(hit.text)):
        sentence = plain(hit.text[start:end])
        score = sum(weights.get(term, 0) for term in set(index.analyzer.terms(sentence))) / total
        if any(figure.search(fold(sentence)) for figure in figures):
            score += FIGURE_BONUS
        if meaning is not None and number < MOST_SENTENCES:
            score += meaning.between(question, sentence)
        if score > 0:
            scores[start, end] = score
    return max(scores, key=scores.__getitem__, default=None)


def _term_weights(hit: Hit, question: str) -> tuple[dict[str, float], float]:
    """What each term of the question counts in a sentence, and the total that a sentence's share is taken of."""
    index = hit.query.index
    weights = {term: index.postings.rarity(term) for term in index.analyzer.terms(question)}
    total = sum(weights.values()) or 1
    for term in set(index.analyzer.terms(hit.heading)) & weights.keys():
        weights[term] *= HEADING_WORD_WEIGHT
    return weights, total
