"""rank-bm25's statistics, scored from posting lists: a query touches only the chunks that hold its terms."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

Scores = NDArray[np.float64]
Arrays = dict[str, NDArray[Any]]


class PositiveBM25(BM25Okapi):  # type: ignore[misc]
    """The library's IDF is zero or less for a term in half of the chunks, so a small collection finds nothing."""

    def _calc_idf(self, nd: dict[str, int]) -> None:
        self.idf = {term: math.log(1 + (self.corpus_size - count + 0.5) / (count + 0.5)) for term, count in nd.items()}


def arrays_of(corpus: Sequence[list[str]]) -> Arrays:
    """The library's statistics, turned from a table of terms for each chunk into a run of chunks for each term."""
    library = PositiveBM25(corpus or [[]])  # It divides by the number of chunks.
    numbers = {term: number for number, term in enumerate(library.idf)}
    terms = np.fromiter(map(numbers.__getitem__, chain.from_iterable(library.doc_freqs)), np.int32)
    counts = np.fromiter(chain.from_iterable(chunk.values() for chunk in library.doc_freqs), np.int32)
    order = np.argsort(terms, kind="stable")
    return {
        "terms": np.frombuffer("".join(f"{term}\n" for term in library.idf).encode(), np.uint8),
        "idf": np.fromiter(library.idf.values(), np.float64),
        "sizes": np.bincount(terms, minlength=len(numbers)),
        "chunks": np.repeat(np.arange(len(library.doc_freqs)), [len(chunk) for chunk in library.doc_freqs])[order],
        "counts": counts[order],
        "relative_length": np.array(library.doc_len[: len(corpus)]) / (library.avgdl or 1),
    }


class Postings:
    """For each term, the positions of its chunks in ascending order, as slices of one array."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        terms = arrays["terms"].tobytes().decode().split("\n")[:-1]
        self.idf: dict[str, float] = dict(zip(terms, arrays["idf"].tolist(), strict=True))
        self._chunks, self._counts = arrays["chunks"], arrays["counts"]
        self.size = len(arrays["relative_length"])
        ends = np.cumsum(arrays["sizes"]).tolist()
        self._slices = dict(zip(terms, map(slice, [0, *ends], ends), strict=False))
        self._weights = lru_cache(maxsize=3)(self._weigh)

    def _weigh(self, k1: float, b: float) -> Scores:
        idf = np.repeat(self.arrays["idf"], self.arrays["sizes"])
        damping = (k1 * (1 - b + b * self.arrays["relative_length"]))[self._chunks]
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
