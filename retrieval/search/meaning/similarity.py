"""How near in meaning each chunk is to a query, and which of the collection's words is nearest to a word."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from retrieval.search.documents.chunking import Chunk
from retrieval.search.meaning.vectors import Embedder, Vectors

Floats = NDArray[np.float32]

# A synonym is at least this similar, and this much more similar than the word's tenth nearest neighbour. A word that
# the model does not know is about equally near to many, which the second test catches.
SYNONYM_SIMILARITY = 0.5
SYNONYM_LEAD = 0.2
NEIGHBOURS = 10


class Meaning:
    def __init__(self, embedder: Embedder, vectors: Vectors, chunks: Sequence[Chunk]) -> None:
        """`vectors` must have every chunk. There is at least one."""
        rows = [vectors.passages[chunk.key] for chunk in chunks]
        self._passages = np.concatenate(rows, dtype=np.float32)
        self._starts = np.cumsum([0, *map(len, rows[:-1])])
        self._words = list(vectors.words)
        # Single words all lie on one side of the space. Without that common part, the unrelated ones lie apart.
        words = np.array(list(vectors.words.values()), np.float32).reshape(-1, embedder.size)
        self._common = words.sum(axis=0) / max(len(words), 1)
        self._word_vectors = _unit(words - self._common)
        self.knows = embedder.knows
        self.vector_of = lru_cache(maxsize=5000)(embedder.embed)
        self.similarities = lru_cache(maxsize=8)(self._similarities)
        self.synonym_of = lru_cache(maxsize=5000)(self._synonym_of)

    def _similarities(self, query: str) -> Floats:
        """For each chunk, the cosine of its nearest passage."""
        cosines: Floats = np.maximum.reduceat(self._passages @ self.vector_of(query), self._starts)
        return cosines

    def between(self, one: str, other: str) -> float:
        return float(self.vector_of(one) @ self.vector_of(other))

    def _synonym_of(self, word: str, at_least: float = SYNONYM_SIMILARITY) -> str | None:
        """Such as "spouse" for "wife", in a collection that never says "wife"."""
        if len(self._words) < NEIGHBOURS:
            return None
        similar = self._word_vectors @ _unit(self.vector_of(word.lower()) - self._common)
        nearest = int(similar.argmax())
        lead = similar[nearest] - np.partition(similar, -NEIGHBOURS)[-NEIGHBOURS]
        return self._words[nearest] if similar[nearest] >= at_least and lead >= SYNONYM_LEAD else None


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
