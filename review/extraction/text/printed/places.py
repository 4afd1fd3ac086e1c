"""Countries and states, by their names or by adjectives as in "Spanish law"."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple

from babel import Locale

from review.extraction.text.folding import fold
from review.extraction.text.languages import any_of, languages

WORD = re.compile(r"\b\w+")


class PrintedPlace(NamedTuple):
    start: int
    end: int
    name: str
    # It has states with laws of their own.
    is_federation: bool


@cache
def _data() -> dict[str, Any]:
    data: dict[str, Any] = json.loads(files(__package__).joinpath("places.json").read_text("utf-8"))
    return data


@cache
def _names(language: str | None) -> dict[str, str]:
    """From each folded form to the place's name. Where languages share a form, the given one wins."""
    names: dict[str, str] = {}
    for code in sorted(languages(), key=lambda code: code == language):
        adjectives = _data()["adjectives"].get(code, {})
        names |= {fold(form): name for name, forms in adjectives.items() for form in forms}
        names |= {fold(name): name for land, name in Locale(code).territories.items() if land.isalpha()}
    return names | {fold(name): name for name in _data()["regions"]}


@cache
def _names_by_first_word() -> dict[str, list[str]]:
    by_word: dict[str, list[str]] = {}
    for name in _names(None):
        by_word.setdefault(WORD.findall(name)[0], []).append(name)
    return by_word


@cache
def _starting_with(word: str) -> re.Pattern[str]:
    """One pattern for all names would take longer to compile than most documents take to read."""
    return re.compile(rf"(?:{any_of(frozenset(_names_by_first_word()[word]))})(?!\w)")


def places_in(folded: str, start: int, end: int, language: str | None) -> Iterator[PrintedPlace]:
    """The longest name wins, so that "New Mexico" is not "Mexico"."""
    for word in WORD.finditer(folded, start, end):
        if word.start() < start or word[0] not in _names_by_first_word():
            continue
        if match := _starting_with(word[0]).match(folded, word.start(), end):
            name = _names(language)[" ".join(match[0].split())]
            start = match.end()
            yield PrintedPlace(*match.span(), name, name in _data()["federations"])
