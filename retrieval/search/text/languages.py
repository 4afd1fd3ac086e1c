"""The word lists of each language, and which language a text is in."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import yaml

LANGUAGES = ("en", "es")
CHARACTERS_SAMPLED = 2000  # of each text, to detect the language
LONGER_WORD = re.compile(r"\w\w+")


@cache
def word_lists(language: str) -> dict[str, Any]:
    lists: dict[str, Any] = yaml.safe_load((files(__package__) / "words" / f"{language}.yaml").read_text("utf-8"))
    return lists


@cache
def stop_words(language: str) -> frozenset[str]:
    return frozenset(word_lists(language)["stop_words"].split())


def any_of(key: str) -> str:
    """A pattern for one list in all languages: a Spanish clause may stand in an English collection."""
    return "(?:" + "|".join(entry for language in LANGUAGES for entry in word_lists(language)[key]) + ")"


@lru_cache(maxsize=4096)
def _fold_character(character: str) -> str:
    return unicodedata.normalize("NFD", character.lower())[0]


def fold(text: str) -> str:
    """Lower case without accents, a character for a character, so that positions still hold."""
    return text.lower() if text.isascii() else "".join(map(_fold_character, text))


def detect_language(texts: Iterable[str]) -> str:
    """The language with the most stop words in the texts; English where nothing tells."""
    words: Counter[str] = Counter()
    for text in texts:
        words.update(LONGER_WORD.findall(fold(text[:CHARACTERS_SAMPLED])))
    return max(LANGUAGES, key=lambda language: sum(words[word] for word in stop_words(language)))


def ordinals() -> dict[str, str]:
    """Patterns, each with its number. The highest is first, since "décima" starts "décima tercera"."""
    numbered = [pair for language in LANGUAGES for pair in enumerate(word_lists(language)["ordinals"], start=1)]
    return {pattern: str(number) for number, pattern in sorted(numbered, reverse=True)}
