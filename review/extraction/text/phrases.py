"""The phrases of running text in `words/contracts/`, a file a language.

In a phrase, `*` stands for any ending, `~` for up to five words and `...` for any part of a sentence.
"""

import re
from collections.abc import Iterable
from functools import cache

from review.extraction.text.folding import fold
from review.extraction.text.languages import word_files, words

WILDCARDS = {"~": r"(?:[^\s.;]*[^\s.,;]\s+){0,5}?", "...": r"[^.;]{0,120}?"}
NOTHING = "(?!)"
TOPIC = re.compile(r"(?<!\?P)<([a-z_]+)>")


def phrases(topic: str, language: str | None = None) -> list[str]:
    """Without a language, those of all languages."""
    by_language = word_files("contracts")
    chosen = [by_language[language]] if language in by_language else by_language.values()
    return [phrase for lists in chosen for phrase in lists.get(topic, ())]


@cache
def folded_phrases(topic: str, language: str | None = None) -> frozenset[str]:
    return frozenset(map(fold, phrases(topic, language)))


def expression(choices: Iterable[str]) -> str:
    """Matches whole phrases in folded text, the longest first."""
    ordered = sorted(set(choices), key=lambda choice: (-len(choice), choice))
    return rf"(?<![^\W\d])(?:{'|'.join(map(_phrase, ordered))})" if ordered else NOTHING


def _phrase(phrase: str) -> str:
    joined = ""
    for word in phrase.split():
        joined += WILDCARDS.get(word) or re.escape(word).replace(r"\*", r"\w*") + r"\s+"
    joined = joined.removesuffix(r"\s+")
    if phrase.endswith("~"):
        return joined.removesuffix(WILDCARDS["~"]) + r"(?:[^\s.;\d]+\s+){1,4}?"
    return joined + (r"(?![^\W\d])" if phrase[-1].isalpha() or phrase[-1] == "*" else "")


@cache
def pattern(template: str, language: str | None) -> re.Pattern[str]:
    """A regular expression in which `<topic>` stands for any of a topic's phrases."""
    filled = TOPIC.sub(lambda topic: expression(folded_phrases(topic[1], language)), template)
    return re.compile(filled)


@cache
def annex_words() -> re.Pattern[str]:
    return re.compile(expression(words("annexes")))


def mentions_annex(folded: str) -> bool:
    return bool(annex_words().search(folded))
