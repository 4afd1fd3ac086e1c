"""Rewrites a question with the collection's spelling or words, in place of those that the collection lacks."""

import re
from collections.abc import Callable
from itertools import pairwise

import numpy as np

from retrieval.search.index import Index
from retrieval.search.ranking import MOST_SYNONYMS, Query
from retrieval.search.text.analysis import CAMEL_HUMP, WORD
from retrieval.search.text.languages import fold
from retrieval.search.text.markup import visible
from retrieval.search.text.spelling import LONGEST

# A synonym that replaces a word must be nearer to it than one that only adds to the score.
CLOSE_SYNONYM = 0.7
MOST_CORRECTIONS = 20
CHUNKS_READ = 50


def corrections(query: Query) -> dict[str, str]:
    """By each unknown word that looks misspelt, the collection's spelling."""
    words = list(query.unknown.values())[:MOST_CORRECTIONS]
    if query.meaning is not None:
        words = [word for word in words if not query.meaning.knows(word)]
    found = {word: query.index.speller.correct(word) for word in words}
    return {word: known for word, known in found.items() if known}


def respelt(query: Query) -> str:
    """The query with its spelling corrected.

    Words are also written together or apart as the collection does: "wi-fi" for "wifi", "timesheet" for "time sheet".
    """
    corrected = corrections(query)
    unknown = list(query.unknown.values())[:MOST_CORRECTIONS]

    def spelling_of(word: str) -> str | None:
        apart = _apart(query.index, word) if word in unknown else None
        return apart or corrected.get(word)

    return _together(query.index, replaced(query.text, spelling_of))


def in_own_words(query: Query) -> str:
    """Unchanged, unless the collection has a close synonym for every word that it lacks."""
    words = list(query.unknown.values())
    if query.meaning is None or len(words) > MOST_SYNONYMS:
        return query.text
    synonyms = {word: query.meaning.synonym_of(word, CLOSE_SYNONYM) for word in words}
    return replaced(query.text, synonyms.get) if all(synonyms.values()) else query.text


def replaced(text: str, replacement: Callable[[str], str | None]) -> str:
    return WORD.sub(lambda word: replacement(word[0]) or word[0], text)


def _together(index: Index, text: str) -> str:
    """Joins each two neighbouring words that the collection writes as one."""
    for first, second in list(pairwise(WORD.findall(text)))[:MOST_CORRECTIONS]:
        has_stop_word = not (index.analyzer.term(first) and index.analyzer.term(second))
        if not has_stop_word and (first + second).lower() in index.spellings:
            text = re.sub(rf"\b{re.escape(first)}[ -]{re.escape(second)}\b", first + second, text)
    return text


def _apart(index: Index, word: str) -> str | None:
    """The words of a camelCase name, or the word with the hyphen that the collection gives it."""
    if len(word) > LONGEST:
        return None
    parts = CAMEL_HUMP.split(word)
    if len(parts) > 1 and word[0].islower():
        return " ".join(parts)
    for cut in range(1, len(word)):
        hyphenated = fold(f"{word[:cut]}-{word[cut:]}")
        if _is_written(index, hyphenated):
            return hyphenated
    return None


def _is_written(index: Index, hyphenated: str) -> bool:
    """Whether a chunk has this very spelling. Only chunks with both halves are read."""
    holders = [index.postings.chunks_with(term) for term in index.analyzer.terms(hyphenated)]
    if not holders or not all(map(len, holders)):
        return False
    for position in np.intersect1d(holders[0], holders[-1])[:CHUNKS_READ]:
        chunk = index.chunks[position]
        if hyphenated in fold(f"{chunk.title} {chunk.heading} {visible(chunk.text)}"):
            return True
    return False
