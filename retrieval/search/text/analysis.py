"""Text to terms: lower case, no accents, no stop words, stemmed."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain

import Stemmer

from retrieval.search.text.languages import fold, stop_words, word_lists

# C# and C++ are other words than C.
WORD = re.compile(r"[^\W_]+(?:(?<=\b[A-Za-z])(?:#|\+\+)(?![A-Za-z#+]))?")
CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z\d])(?=[A-Z][a-z]{2})")
# As in "sab- batical", where a line ended.
BROKEN_WORD = re.compile(r"\b([^\W\d_]{2,30})-\s+([a-záéíóúñ]{2,30})\b")


class Analyzer:
    def __init__(self, language: str) -> None:
        lists = word_lists(language)
        self._stop_words = stop_words(language)
        # The list has pairs of a regular form and an irregular one.
        self._regular = dict(pair.split("=")[::-1] for pair in lists["irregular"].split())
        self._ending = re.compile(rf"(?<=...)(?:{'|'.join(lists['endings'])})$")
        self._stemmer = Stemmer.Stemmer(lists["stemmer"], 0)
        self._stemming = threading.Lock()  # A stemmer keeps state between calls.
        self.term = lru_cache(maxsize=500_000)(self._term)

    def _term(self, word: str) -> str:
        """Empty for a stop word. Accents go before stemming, so a word typed without them has the same stem."""
        folded = fold(unicodedata.normalize("NFKC", word))
        if folded in self._stop_words:
            return ""
        with self._stemming:
            stem = self._stemmer.stemWord(self._regular.get(folded, folded))
        return self._ending.sub("", stem)

    def terms(self, text: str) -> list[str]:
        return list(filter(None, map(self.term, WORD.findall(unicodedata.normalize("NFC", text)))))

    def words(self, text: str) -> Iterator[tuple[str, str]]:
        """Each word that counts, with its term."""
        for word in WORD.findall(unicodedata.normalize("NFC", text)):
            if term := self.term(word):
                yield word, term


class Vocabulary(dict[str, tuple[str, ...]]):
    """The words of the documents that are being indexed, each with the terms under which it is found.

    `cancelRoomBooking` is found by its whole name, and also by "cancel", "room" and "booking".
    """

    def __init__(self, analyzer: Analyzer) -> None:
        self._analyzer = analyzer

    def __missing__(self, word: str) -> tuple[str, ...]:
        parts = CAMEL_HUMP.split(word)
        spellings = [word, *parts] if len(parts) > 1 else parts
        self[word] = tuple(filter(None, map(self._analyzer.term, spellings)))
        return self[word]

    def terms(self, text: str) -> list[str]:
        text = unicodedata.normalize("NFC", text)
        words = WORD.findall(text)
        if "- " in text or "-\n" in text:
            words += map("".join, BROKEN_WORD.findall(text))
        return list(chain.from_iterable(map(self.__getitem__, words)))
