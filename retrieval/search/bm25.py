"""rank-bm25's statistics, scored from posting lists: a query touches only the chunks that hold its terms."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

Scores = NDArray[np.float64]


class PositiveBM25(BM25Okapi):  # type: ignore[misc]
    """The library's IDF is zero or less for a term in half of the chunks, so a small collection finds nothing."""

    def _calc_idf(self, nd: dict[str, int]) -> None:
        self.idf = {term: math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5)) for term, count in nd.items()}


class Postings:
    """For each term, the positions of its chunks in ascending order, as slices of one array."""

    def __init__(self, corpus: Sequence[list[str]]) -> None:
        self.size = len(corpus)
        library = PositiveBM25(corpus or [[]])  # It divides by the number of chunks.
        self.idf: dict[str, float] = library.idf
        numbers = {term: number for number, term in enumerate(self.idf)}
        terms = np.fromiter(map(numbers.__getitem__, chain.from_iterable(library.doc_freqs)), np.int32)
        counts = np.fromiter(chain.from_iterable(chunk.values() for chunk in library.doc_freqs), np.int32)
        order = np.argsort(terms, kind="stable")
        self._chunks = np.repeat(np.arange(len(library.doc_freqs)), [len(c) for c in library.doc_freqs])[order]
        self._counts = counts[order]
        self._sizes = np.bincount(terms, minlength=len(numbers))
        ends = np.cumsum(self._sizes).tolist()
        self._slices = dict(zip(self.idf, map(slice, [0, *ends], ends), strict=False))
        self._relative_length = np.array(library.doc_len) / (library.avgdl or 1)
        self._weights = lru_cache(maxsize=3)(self._weigh)

    def _weigh(self, k1: float, b: float) -> Scores:
        idf = np.repeat(np.fromiter(self.idf.values(), np.float64), self._sizes)
        damping = (k1 * (1 - b + b * self._relative_length))[self._chunks]
        weights: Scores = idf * self._counts * (k1 + 1) / (self._counts + damping)
        return weights

    def chunks_with(self, term: str) -> NDArray[np.intp]:
        return self._chunks[self._slices.get(term, slice(0))]

    def scores(self, terms: Sequence[str], k1: float, b: float) -> Scores:
        """What the library's `get_scores` gives."""
        scores, weights = np.zeros(self.size), self._weights(k1, b)
        for term in terms:
            if span := self._slices.get(term):
                np.add.at(scores, self._chunks[span], weights[span])
        return scores

    def top(self, terms: Sequence[str], k: int, k1: float, b: float) -> list[tuple[int, float]]:
        """Positions and scores of the best matches. Of equals, the earlier chunk comes first."""
        scores = self.scores(terms, k1, b)
        # The k-th best among one rare term's chunks is a floor that spares sorting nearly all the others.
        sample = min((c for c in map(self.chunks_with, terms) if len(c) >= k), key=len, default=None)
        found = np.flatnonzero(scores > 0 if sample is None else scores >= np.partition(scores[sample], -k)[-k])
        if len(found) > k:
            found = found[scores[found] >= np.partition(scores[found], -k)[-k]]
        best = found[np.argsort(-scores[found], kind="stable")[:k]]
        return list(zip(best.tolist(), scores[best].tolist(), strict=True))

    def weight(self, term: str, position: int, k1: float, b: float) -> float:
        """What one term adds to one chunk's score."""
        chunks = self.chunks_with(term)
        offset = int(np.searchsorted(chunks, position))
        if offset == len(chunks) or chunks[offset] != position:
            return 0.0
        return float(self._weights(k1, b)[self._slices[term]][offset])
