"""Text to terms: lower case, no accents, no stop words, stemmed."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import lru_cache

import Stemmer

from retrieval.search.text.languages import fold, stop_words, word_lists

WORD = re.compile(r"[^\W_]+")


class Analyzer:
    def __init__(self, language: str) -> None:
        self._stop_words = stop_words(language)
        self._regular = dict(pair.split("=")[::-1] for pair in word_lists(language)["irregular"].split())
        self._ending = re.compile(rf"(?<=...)(?:{'|'.join(word_lists(language)['endings'])})$")
        self._stemmer = Stemmer.Stemmer(word_lists(language)["stemmer"], 0)
        self._stemming = threading.Lock()  # A stemmer keeps state between calls.
        self.term = lru_cache(maxsize=500_000)(self._term)

    def _term(self, word: str) -> str:
        """Empty for a stop word. Accents go before stemming, so a word typed without them has the same stem."""
        folded = fold(unicodedata.normalize("NFKC", word))
        if folded in self._stop_words:
            return ""
        with self._stemming:
            return self._ending.sub("", self._stemmer.stemWord(self._regular.get(folded, folded)))

    def terms(self, text: str) -> list[str]:
        return list(filter(None, map(self.term, WORD.findall(unicodedata.normalize("NFC", text)))))

    def words(self, text: str) -> Iterator[tuple[str, str]]:
        """Each word that counts, with its term."""
        for word in WORD.findall(unicodedata.normalize("NFC", text)):
            if term := self.term(word):
                yield word, term
