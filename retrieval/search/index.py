"""A collection's chunks, ready to be searched."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from reservo_site.core.reading import Limits
from retrieval.search.bm25 import Arrays, Postings, arrays_of, packed, unpacked
from retrieval.search.documents.chunking import Chunk
from retrieval.search.documents.sources import chunks_of, locate, sources_at
from retrieval.search.meaning.similarity import Meaning
from retrieval.search.pointers.outline import Outline
from retrieval.search.pointers.survey import Pointers
from retrieval.search.text.analysis import Analyzer, Vocabulary
from retrieval.search.text.languages import detect_language
from retrieval.search.text.markup import visible
from retrieval.search.text.spelling import Speller

# How many times a term of the title, and of the chunk's own heading, counts in each chunk.
TITLE_WEIGHT = 1
HEADING_WEIGHT = 2
# A document opens by saying what its title is about, which is what a question that only names it wants.
OPENING_TITLE_WEIGHT = 4
LANGUAGE_SAMPLE = 500
# How many of the commonest terms hybrid ranking considers as synonyms.
SYNONYM_CANDIDATES = 10_000


class Index:
    def __init__(self, chunks: Iterable[Chunk], language: str | None = None, earlier: Arrays | None = None) -> None:
        """`earlier` are the `arrays` of an index in the same language. Chunks that it had are not analysed again."""
        # A fixed order, so that ties fall the same way wherever the chunks were loaded from.
        self.chunks = sorted(chunks, key=lambda chunk: chunk.doc_id)
        self.language = language or language_of([chunk.text for chunk in self.chunks])
        self.analyzer = Analyzer(self.language)
        self.arrays = self._analyse(earlier)
        self.postings = Postings(self.arrays)
        self.pointers = Pointers(self.chunks, self.analyzer)
        self.check = self.pointers.check
        self.survey = self.pointers.survey
        self.meaning: Meaning | None = None  # Hybrid ranking needs it.

    @classmethod
    def from_path(cls, path: str | Path) -> Index:
        """A folder, a file or a BEIR corpus.jsonl. Raises Problem, naming what cannot be read."""
        return cls(chunks_of(sources_at(locate(path), Limits())))

    @property
    def outline(self) -> Outline:
        return self.pointers.outline

    @cached_property
    def spellings(self) -> dict[str, str]:
        """The collection's words in lower case, each with its term."""
        terms = {word: self.analyzer.term(word) for word in unpacked(self.arrays["words"])}
        return {word: term for word, term in terms.items() if term in self.postings.idf}

    @cached_property
    def speller(self) -> Speller:
        holders = {word: len(self.postings.chunks_with(term)) for word, term in self.spellings.items()}
        return Speller(holders, self.language)

    @cached_property
    def common_words(self) -> list[str]:
        """The shortest spelling of each of the commonest terms."""
        shortest = {}
        for word in sorted(filter(str.isalpha, self.spellings), key=len, reverse=True):
            shortest[self.spellings[word]] = word
        commonest = sorted(shortest, key=lambda term: (self.postings.idf[term], term))
        return [shortest[term] for term in commonest[:SYNONYM_CANDIDATES]]

    def _analyse(self, earlier: Arrays | None) -> Arrays:
        keys = np.fromiter((chunk.key for chunk in self.chunks), np.int64)
        if earlier and np.array_equal(keys, earlier["keys"]):
            return earlier
        earlier_positions: dict[int, list[int]] = {}
        words: set[str] = set()
        if earlier:
            words.update(unpacked(earlier["words"]))
            for position, key in enumerate(earlier["keys"].tolist()):
                earlier_positions.setdefault(key, []).append(position)

        vocabulary = Vocabulary(self.analyzer)
        analysed, moves = {}, {}
        for position, chunk in enumerate(self.chunks):
            if unchanged := earlier_positions.get(chunk.key):
                moves[unchanged.pop()] = position
            else:
                analysed[position] = terms_of(chunk, vocabulary)
        words.update(map(str.lower, vocabulary))
        return arrays_of(analysed, earlier, moves) | {"keys": keys, "words": packed(sorted(words))}


def terms_of(chunk: Chunk, vocabulary: Vocabulary) -> list[str]:
    """The terms under which the chunk is found, each repeated by its weight."""
    title_weight = OPENING_TITLE_WEIGHT if chunk.is_opening else TITLE_WEIGHT
    title = vocabulary.terms(chunk.title) * title_weight
    above = vocabulary.terms(" ".join(chunk.parents))
    heading = vocabulary.terms(chunk.heading) * HEADING_WEIGHT if chunk.heading != chunk.title else []
    return title + above + heading + vocabulary.terms(visible(chunk.text))


def language_of(texts: Sequence[str]) -> str:
    """The language of an evenly spread sample of the texts."""
    return detect_language(texts[:: len(texts) // LANGUAGE_SAMPLE + 1])
