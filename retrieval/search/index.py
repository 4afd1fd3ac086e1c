"""A collection's chunks, ready to be searched."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache, partial
from pathlib import Path

from reservo_site.core.reading import Limits
from retrieval.search.bm25 import Arrays, Postings, arrays_of
from retrieval.search.documents.chunking import Chunk
from retrieval.search.documents.sources import chunks_of, locate, sources_at
from retrieval.search.pointers.checks import Check, check_chunk
from retrieval.search.pointers.outline import Outline
from retrieval.search.pointers.survey import survey
from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.languages import detect_language
from retrieval.search.text.markup import visible

# How many times a term of the title, and of the chunk's own heading, counts in each chunk.
TITLE_WEIGHT = 1
HEADING_WEIGHT = 2
# A document opens by saying what its title is about, which is what a question that only names it wants.
OPENING_TITLE_WEIGHT = 4
LANGUAGE_SAMPLE = 500


@dataclass(frozen=True, slots=True)
class Tuning:
    min_refs: int = 2
    k1: float = 1.5
    b: float = 0.6

    def __post_init__(self) -> None:
        if not (self.min_refs >= 1 and 0 <= self.k1 < float("inf") and 0 <= self.b <= 1):
            raise ValueError("min_refs must be at least 1, k1 at least 0, and b between 0 and 1")


DEFAULT_TUNING = Tuning()


class Index:
    def __init__(self, chunks: Iterable[Chunk], language: str | None = None, arrays: Arrays | None = None) -> None:
        """`arrays` are those of an earlier index of the same chunks, which spares analysing them again."""
        # A fixed order, so that ties fall the same way wherever the chunks were loaded from.
        self.chunks = sorted(chunks, key=lambda chunk: chunk.doc_id)
        self.language = language or language_of([chunk.text for chunk in self.chunks])
        self.analyzer = Analyzer(self.language)
        self.postings = Postings(arrays or arrays_of([self.terms_of(chunk) for chunk in self.chunks]))
        self.check = lru_cache(maxsize=200_000)(self._check)
        self.survey = lru_cache(maxsize=2)(partial(survey, self))

    @classmethod
    def from_path(cls, path: str | Path) -> Index:
        """A folder, a file or a BEIR corpus.jsonl. Raises Problem, naming what cannot be read."""
        return cls(chunks_of(sources_at(locate(path), Limits())))

    def terms_of(self, chunk: Chunk) -> list[str]:
        terms = self.analyzer.terms
        heading = terms(chunk.heading) if chunk.heading != chunk.title else []
        above = terms(" ".join(chunk.parents))
        title = terms(chunk.title) * (OPENING_TITLE_WEIGHT if chunk.chunk_id.endswith("-000") else TITLE_WEIGHT)
        return title + above + heading * HEADING_WEIGHT + terms(visible(chunk.text))

    def _check(self, position: int, min_refs: int) -> Check:
        return check_chunk(self.chunks[position], min_refs)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self.chunks, self.analyzer)


def language_of(texts: Sequence[str]) -> str:
    return detect_language(texts[:: len(texts) // LANGUAGE_SAMPLE + 1])


@dataclass(frozen=True, slots=True)
class Hit:
    chunk_id: str
    doc_id: str
    heading: str
    text: str
    score: float
    position: int = field(repr=False, compare=False)
    _index: Index = field(repr=False, compare=False)
    _tuning: Tuning = field(repr=False, compare=False)

    @property
    def check(self) -> Check:
        return self._index.check(self.position, self._tuning.min_refs)

    @property
    def cross_reference(self) -> bool:
        return self.check.is_pointer

    def score_by_term(self, query: str) -> dict[str, float]:
        """The parts of the score, largest first, each under the word as the query has it."""
        analyzer, k1, b = self._index.analyzer, self._tuning.k1, self._tuning.b
        words = {term: word for word, term in reversed(list(analyzer.words(query)))}
        parts = {
            words[term]: count * self._index.postings.weight(term, self.position, k1, b)
            for term, count in Counter(analyzer.terms(query)).items()
        }
        return {word: part for word, part in sorted(parts.items(), key=lambda item: -item[1]) if part}

    def margin_over_next(self, query: str) -> float | None:
        """For a top hit: its lead over the second, even where only one hit was asked for."""
        best = search_docs(self._index, query, 2, tuning=self._tuning)
        return self.score - best[1].score if len(best) > 1 else None

    def as_json(self) -> dict[str, object]:
        names = ("chunk_id", "doc_id", "heading", "text", "score", "cross_reference")
        return {name: getattr(self, name) for name in names}


def search_docs(index: Index, query: str, k: int = 3, *, tuning: Tuning = DEFAULT_TUNING) -> list[Hit]:
    """The best `k` chunks that share a term with the query."""
    if k < 1:
        raise ValueError("k must be at least 1")
    hits = []
    for position, score in index.postings.top(index.analyzer.terms(query), k, tuning.k1, tuning.b):
        chunk = index.chunks[position]
        hits.append(Hit(chunk.chunk_id, chunk.doc_id, chunk.heading, chunk.text, score, position, index, tuning))
    return hits
