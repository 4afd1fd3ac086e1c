"""Ranks a collection's chunks for a query, by keywords alone or together with meaning.

The hybrid score of a chunk is the cosine between the query and the chunk's nearest passage, plus a small multiple of
its BM25 score. BM25 grows with the number and rarity of the query's words and a cosine does not, so the multiple
shrinks as they grow. A word that no chunk has is looked for as its synonym, if the collection has one.

For "Can my wife come?", a chunk that says "A spouse may come" might get 0.61 for its meaning, 0.09 for "come", and 0.11
for "spouse" in place of "wife".
"""

from __future__ import annotations

import math
from collections import Counter
from dataclasses import dataclass, field

import numpy as np

from retrieval.search.bm25 import Scores, best_of
from retrieval.search.index import Index
from retrieval.search.options import DEFAULT_TUNING, Ranking, Tuning
from retrieval.search.pointers.checks import Check

WORDS_WEIGHT = 0.12
SYNONYM_WEIGHT = 0.6
# Each costs a run of the model.
MOST_SYNONYMS = 6


class Query:
    """A query as one index understands it."""

    def __init__(self, index: Index, text: str, tuning: Tuning) -> None:
        self.index = index
        self.text = text
        self.tuning = tuning
        self.terms = index.analyzer.terms(text)
        self.meaning = index.meaning if tuning.ranking == Ranking.HYBRID else None

    @property
    def words(self) -> dict[str, str]:
        """By its term, each word as the query first has it."""
        words: dict[str, str] = {}
        for word, term in self.index.analyzer.words(self.text):
            words.setdefault(term, word)
        return words

    @property
    def unknown(self) -> dict[str, str]:
        """By its term, each word of the query that no chunk has."""
        return {term: word for term, word in self.words.items() if term not in self.index.postings.idf}

    @property
    def synonyms(self) -> dict[str, str]:
        """By the term of a word that no chunk has, the collection's own word for it."""
        if self.meaning is None:
            return {}
        words = [(term, word) for term, word in self.unknown.items() if word.isalpha()]
        found = {term: self.meaning.synonym_of(word) for term, word in words[:MOST_SYNONYMS]}
        return {term: synonym for term, synonym in found.items() if synonym}

    def top(self, k: int) -> list[Hit]:
        if self.meaning is None:
            best = self.index.postings.top(self.terms, k, self.tuning.k1, self.tuning.b)
        elif any(map(str.isalnum, self.text)):
            best = best_of(self.scores(), np.arange(len(self.index.chunks)), k)
        else:
            best = []
        return [self.hit(position, score) for position, score in best]

    def scores(self) -> Scores:
        postings, k1, b = self.index.postings, self.tuning.k1, self.tuning.b
        scores = postings.scores(self.terms, k1, b)
        if self.meaning is None:
            return scores
        synonym_terms = self.index.analyzer.terms(" ".join(self.synonyms.values()))
        scores += SYNONYM_WEIGHT * postings.scores(synonym_terms, k1, b)
        return self.meaning.similarities(self.text) + self._words_weight() * scores

    def hit(self, position: int, score: float) -> Hit:
        chunk = self.index.chunks[position]
        return Hit(chunk.chunk_id, chunk.doc_id, chunk.heading, chunk.text, score, position, self)

    def score_by_word(self, position: int) -> dict[str, float]:
        """What each word adds to a chunk's score, largest first."""
        postings, k1, b = self.index.postings, self.tuning.k1, self.tuning.b
        words, weight = self.words, self._words_weight()
        parts = {}
        for term, count in Counter(self.terms).items():
            parts[words[term]] = weight * count * postings.weight(term, position, k1, b)
        for term, synonym in self.synonyms.items():
            part = postings.weight(self.index.analyzer.term(synonym), position, k1, b)
            parts[f"{words[term]} ≈ {synonym}"] = weight * SYNONYM_WEIGHT * part
        return {word: parts[word] for word in sorted(parts, key=parts.__getitem__, reverse=True) if parts[word]}

    def similarity(self, position: int) -> float | None:
        """What meaning adds to a chunk's score. None under keyword ranking."""
        return None if self.meaning is None else float(self.meaning.similarities(self.text)[position])

    def _words_weight(self) -> float:
        if self.meaning is None:
            return 1
        return WORDS_WEIGHT / math.sqrt(sum(map(self.index.postings.rarity, self.terms)) or 1)


@dataclass(frozen=True, slots=True)
class Hit:
    chunk_id: str
    doc_id: str
    heading: str
    text: str
    score: float
    position: int = field(repr=False, compare=False)
    query: Query = field(repr=False, compare=False)

    @property
    def check(self) -> Check:
        return self.query.index.check(self.position, self.query.tuning.min_refs)

    @property
    def cross_reference(self) -> bool:
        return self.check.is_pointer

    def margin_over_next(self) -> float | None:
        """For a top hit: its lead over the second, even where only one hit was asked for."""
        best = self.query.top(2)
        return self.score - best[1].score if len(best) > 1 else None

    def as_json(self) -> dict[str, object]:
        names = ("chunk_id", "doc_id", "heading", "text", "score", "cross_reference")
        return {name: getattr(self, name) for name in names}


def search_docs(index: Index, query: str, k: int = 3, *, tuning: Tuning = DEFAULT_TUNING) -> list[Hit]:
    """The best `k` chunks. Under keyword ranking, only those that share a term with the query."""
    if k < 1:
        raise ValueError("k must be at least 1")
    return Query(index, query, tuning).top(k)
