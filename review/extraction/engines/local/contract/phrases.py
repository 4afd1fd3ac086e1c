"""The phrases in `words/`, a file a language.

In a phrase, `*` stands for any ending, `~` for up to five words and `...` for any part of a sentence.
"""

import json
import re
from collections.abc import Iterable
from functools import cache
from importlib.resources import files

from review.extraction.text.folding import fold

WILDCARDS = {"~": r"(?:[^\s.;]*[^\s.,;]\s+){0,5}?", "...": r"[^.;]{0,120}?"}
NOTHING = "(?!)"


@cache
def _lists() -> dict[str, dict[str, list[str]]]:
    found = sorted(files(__package__).joinpath("words").iterdir(), key=lambda path: path.name)
    return {path.name.removesuffix(".json"): json.loads(path.read_text("utf-8")) for path in found}


def phrases(topic: str, language: str | None = None) -> list[str]:
    """Without a language, those of all languages."""
    chosen = [_lists()[language]] if language in _lists() else _lists().values()
    return [phrase for lists in chosen for phrase in lists[topic]]


@cache
def folded_phrases(topic: str, language: str | None = None) -> frozenset[str]:
    return frozenset(map(fold, phrases(topic, language)))


def expression(choices: Iterable[str]) -> str:
    """Matches whole phrases in folded text, the longest first."""
    ordered = sorted(set(choices), key=lambda choice: (-len(choice), choice))
    return rf"(?<![^\W\d])(?:{'|'.join(map(_phrase, ordered))})" if ordered else NOTHING


def _phrase(phrase: str) -> str:
    parts = (WILDCARDS.get(word) or re.escape(word).replace(r"\*", r"\w*") + r"\s+" for word in phrase.split())
    joined = "".join(parts).removesuffix(r"\s+")
    if phrase.endswith("~"):
        return joined.removesuffix(WILDCARDS["~"]) + r"(?:[^\s.;\d]+\s+){1,4}?"
    return joined + (r"(?![^\W\d])" if phrase[-1].isalpha() or phrase[-1] == "*" else "")


@cache
def pattern(template: str, language: str | None) -> re.Pattern[str]:
    """A regular expression in which `<topic>` stands for any of a topic's phrases."""
    filled = re.sub(r"(?<!\?P)<([a-z_]+)>", lambda topic: expression(folded_phrases(topic[1], language)), template)
    return re.compile(filled)
