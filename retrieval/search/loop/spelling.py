"""The collection's own spelling of words that it does not have."""

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from retrieval.search.index import Index
from retrieval.search.text.languages import fold
from retrieval.search.text.markup import visible

SHORTEST, LONGEST = 5, 40


def respelt(index: Index, query: str) -> str | None:
    """Only if every word is one slip from a known one: correcting some would answer another question."""
    words = []
    for word, term in dict.fromkeys(index.analyzer.words(query)):
        if len(word) > LONGEST or not (known := _closest(index, word, term) or _hyphenated(index, word)):
            return None
        words.append(known)
    return " ".join(words)


def _closest(index: Index, word: str, term: str) -> str | None:
    if len(word) < SHORTEST or not word.isalpha():
        return None
    # A slip in the ending changes the stem by more than a letter, so stems only shortlist the real words.
    alike = [known for known in index.postings.idf if known[0] == term[0]]
    spellings: dict[str, int] = {}
    for known, _, _ in process.extract(term, alike, scorer=OSA.normalized_similarity, limit=20, score_cutoff=0.4):
        holders = index.postings.chunks_with(known)
        for text in _texts(index, holders[:10].tolist()):
            for spelling, its in index.analyzer.words(text):
                if its == known and OSA.distance(fold(word), fold(spelling)) <= 1:
                    spellings[spelling.lower()] = len(holders)
    return max(spellings, key=spellings.__getitem__, default=None)


def _hyphenated(index: Index, word: str) -> str | None:
    """Such as "wi-fi" for "wifi"."""
    for cut in range(1, len(word)):
        joined = fold(f"{word[:cut]}-{word[cut:]}")
        if holders := [index.postings.chunks_with(term) for term in index.analyzer.terms(joined)]:
            shared = np.intersect1d(holders[0], holders[-1])
            if any(joined in fold(text) for text in _texts(index, shared[:50].tolist())):
                return joined
    return None


def _texts(index: Index, positions: list[int]) -> list[str]:
    return [
        f"{chunk.title} {chunk.heading} {visible(chunk.text)}" for chunk in map(index.chunks.__getitem__, positions)
    ]
