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
def _pattern() -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{any_of(_names(None))})(?!\w)")


def places_in(folded: str, start: int, end: int, language: str | None) -> Iterator[PrintedPlace]:
    for match in _pattern().finditer(folded, start, end):
        name = _names(language)[" ".join(match[0].split())]
        yield PrintedPlace(*match.span(), name, name in _data()["federations"])
