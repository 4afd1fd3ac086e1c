"""rank-bm25's statistics, scored from posting lists: a query touches only the chunks that hold its terms."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain, compress
from typing import Any

import numpy as np
from numpy.typing import NDArray
from rank_bm25 import BM25Okapi

Scores = NDArray[np.float64]
Arrays = dict[str, NDArray[Any]]


class PositiveBM25(BM25Okapi):  # type: ignore[misc]
    """BM25 with an IDF that stays positive.

    The library's is zero or less for a term in half of the chunks, so a small collection would find nothing.
    """

    def _calc_idf(self, nd: dict[str, int]) -> None:
        self.idf = dict(zip(nd, idf_of(np.fromiter(nd.values(), np.int64), self.corpus_size).tolist(), strict=True))


def idf_of(holders: NDArray[Any], chunks: int) -> Scores:
    """The IDF of each term, given how many of the chunks hold it."""
    idf: Scores = np.log(1 + (chunks - holders + 0.5) / (holders + 0.5))
    return idf


def packed(words: Iterable[str]) -> NDArray[np.uint8]:
    """The words as one array of bytes, which NumPy can save without pickling."""
    return np.frombuffer("".join(f"{word}\n" for word in words).encode(), np.uint8)


def unpacked(array: NDArray[np.uint8]) -> list[str]:
    return array.tobytes().decode().split("\n")[:-1]


def arrays_of(
    analysed: Mapping[int, list[str]], earlier: Arrays | None = None, moves: Mapping[int, int] | None = None
) -> Arrays:
    """Builds the inverted index: for each term, the chunks that hold it and how often.

    `analysed` has the terms of chunks by their positions. The other chunks' terms come from the `earlier` index, and
    `moves` maps their positions there to those here. So when one file changes, only its chunks are analysed.
    """
    moves = moves or {}
    library = PositiveBM25(list(analysed.values()) or [[]])  # It divides by the number of chunks.
    tables = library.doc_freqs[: len(analysed)]
    earlier_names = unpacked(earlier["terms"]) if earlier else []
    names = list(dict.fromkeys([*earlier_names, *library.idf]))
    numbers = {term: number for number, term in enumerate(names)}
    positions = np.fromiter(analysed, np.intp)
    lengths = np.zeros(len(analysed) + len(moves), np.int32)
    lengths[positions] = library.doc_len[: len(analysed)]
    # A posting is a term, a chunk that has it, and how often.
    terms = np.fromiter(map(numbers.__getitem__, chain.from_iterable(tables)), np.int64)
    chunks = np.repeat(positions, np.fromiter(map(len, tables), np.intp))
    counts = np.fromiter(chain.from_iterable(table.values() for table in tables), np.int32)

    if earlier and moves:
        new_position = np.full(len(earlier["lengths"]), -1, np.intp)
        new_position[list(moves)] = list(moves.values())
        lengths[list(moves.values())] = earlier["lengths"][list(moves)]
        moved = new_position[earlier["chunks"]]
        stays = moved >= 0
        earlier_terms = np.repeat(np.arange(len(earlier["sizes"])), earlier["sizes"])
        terms = np.concatenate([earlier_terms[stays], terms])
        chunks = np.concatenate([moved[stays], chunks])
        counts = np.concatenate([earlier["counts"][stays], counts])

    order = np.argsort(terms * len(lengths) + chunks, kind="stable")
    sizes = np.bincount(terms, minlength=len(names))
    return {
        "terms": packed(compress(names, sizes)),
        "sizes": sizes[sizes > 0],
        "chunks": chunks[order],
        "counts": counts[order],
        "lengths": lengths,
    }


class Postings:
    """For each term, the positions of its chunks in ascending order, as slices of one array."""

    def __init__(self, arrays: Arrays) -> None:
        self.arrays = arrays
        self.size = len(arrays["lengths"])
        self._chunks, self._counts = arrays["chunks"], arrays["counts"]
        terms = unpacked(arrays["terms"])
        self.idf: dict[str, float] = dict(zip(terms, idf_of(arrays["sizes"], self.size).tolist(), strict=True))
        self.rarest = float(idf_of(np.ones(1), max(self.size, 1))[0])
        ends = np.cumsum(arrays["sizes"]).tolist()
        self._slices = dict(zip(terms, map(slice, [0, *ends], ends), strict=False))
        self._weights = lru_cache(maxsize=3)(self._weigh)

    def rarity(self, term: str) -> float:
        """Its IDF. A term that no chunk has is as rare as can be."""
        return self.idf.get(term, self.rarest)

    def _weigh(self, k1: float, b: float) -> Scores:
        lengths, sizes = self.arrays["lengths"], self.arrays["sizes"]
        average = lengths.mean() if lengths.any() else 1
        idf = np.repeat(idf_of(sizes, self.size), sizes)
        damping = (k1 * (1 - b + b * lengths / average))[self._chunks]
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
        samples = [chunks for chunks in map(self.chunks_with, terms) if len(chunks) >= k]
        if not samples:
            return best_of(scores, np.flatnonzero(scores > 0), k)
        # The k-th best among one rare term's chunks is a floor that spares sorting nearly all the others.
        floor = _kth_highest(scores[min(samples, key=len)], k)
        return best_of(scores, np.flatnonzero(scores >= floor), k)

    def weight(self, term: str, position: int, k1: float, b: float) -> float:
        """What one term adds to one chunk's score."""
        offset = self._offset(term, position)
        return 0.0 if offset is None else float(self._weights(k1, b)[self._slices[term]][offset])

    def holds(self, term: str, position: int) -> bool:
        return self._offset(term, position) is not None

    def _offset(self, term: str, position: int) -> int | None:
        chunks = self.chunks_with(term)
        offset = int(chunks.searchsorted(position))
        return offset if offset < len(chunks) and chunks[offset] == position else None


def _kth_highest(scores: Scores, k: int) -> float:
    return float(np.partition(scores, -k)[-k])


def best_of(scores: Scores, found: NDArray[np.intp], k: int) -> list[tuple[int, float]]:
    """The `k` of the found positions that score highest, with their scores. Of equals, the earlier comes first."""
    if len(found) > k:
        found = found[scores[found] >= _kth_highest(scores[found], k)]
    best = found[np.argsort(-scores[found], kind="stable")[:k]]
    return list(zip(best.tolist(), scores[best].tolist(), strict=True))
