"""The vectors of a collection's passages and words, and how they are brought up to date."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from retrieval.search.bm25 import Arrays, packed, unpacked
from retrieval.search.documents.chunking import Chunk
from retrieval.search.text.markup import plain
from retrieval.search.text.sentences import sentences

# Raise this when `passages_of` changes, so that stored vectors are made again.
VERSION = 1
PASSAGE_WORDS = 70
# A longer title, such as a law's, would drown the passage.
LONGEST_TITLE = 10
# Embedding a chunk takes about as long as embedding this many words.
CHUNK_COST = 10

Stored = NDArray[np.float16]


class Embedder(Protocol):
    identity: str  # differs between models
    size: int

    def embed(self, text: str) -> NDArray[np.float32]: ...

    def knows(self, word: str) -> bool: ...


def passages_of(chunk: Chunk) -> list[str]:
    """Runs of whole sentences, each after the chunk's heading. One vector for a long chunk would blur its details."""
    runs: list[list[str]] = [[]]
    for sentence in sentences(chunk.text):
        words = plain(sentence).split()
        for start in range(0, len(words), PASSAGE_WORDS):
            piece = words[start : start + PASSAGE_WORDS]
            if len(runs[-1]) + len(piece) > PASSAGE_WORDS:
                runs.append([])
            runs[-1] += piece
    opening = _opening_of(chunk)
    return [opening + " ".join(run) for run in runs]


def _opening_of(chunk: Chunk) -> str:
    """Such as "Refund policy. Late refunds: "."""
    title = chunk.title if len(chunk.title.split()) <= LONGEST_TITLE else ""
    names = dict.fromkeys(name.rstrip(".") for name in (title, chunk.heading) if name)
    return f"{'. '.join(names)}: " if names else ""


@dataclass
class Vectors:
    passages: dict[int, Stored] = field(default_factory=dict)  # by a chunk's key, a row for each passage
    words: dict[str, Stored] = field(default_factory=dict)

    def missing(self, chunks: Sequence[Chunk], words: Sequence[str]) -> tuple[list[Chunk], list[str]]:
        lacking = {chunk.key: chunk for chunk in chunks if chunk.key not in self.passages}
        return list(lacking.values()), [word for word in words if word not in self.words]

    def add(self, embedder: Embedder, chunks: Sequence[Chunk], words: Sequence[str]) -> Iterator[float]:
        """Embeds these, and yields the share that is done as it goes."""
        total = CHUNK_COST * len(chunks) + len(words)
        done = 0
        for chunk in chunks:
            self.passages[chunk.key] = np.array([embedder.embed(text) for text in passages_of(chunk)], np.float16)
            done += CHUNK_COST
            yield done / total
        for word in words:
            self.words[word] = embedder.embed(word).astype(np.float16)
            done += 1
            yield done / total

    def only(self, chunks: Sequence[Chunk], words: Sequence[str]) -> "Vectors":
        return Vectors(
            {chunk.key: self.passages[chunk.key] for chunk in chunks if chunk.key in self.passages},
            {word: self.words[word] for word in words if word in self.words},
        )

    def as_arrays(self) -> Arrays:
        return {
            "keys": np.fromiter(self.passages, np.int64),
            "sizes": np.fromiter(map(len, self.passages.values()), np.int32),
            "passages": np.concatenate(list(self.passages.values())) if self.passages else np.zeros(0),
            "words": packed(self.words),
            "word_vectors": np.array(list(self.words.values())),
        }

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[Any]]) -> Self:
        rows = arrays["passages"]
        ends = np.cumsum(arrays["sizes"]).tolist()
        spans = zip(arrays["keys"].tolist(), [0, *ends], ends, strict=False)
        words = dict(zip(unpacked(arrays["words"]), arrays["word_vectors"], strict=True))
        return cls({key: rows[start:end] for key, start, end in spans}, words)
