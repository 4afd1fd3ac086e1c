"""Draws text from the word lists in `words/`.

A list is a string of options, parted by " | " or by line breaks. An option that is repeated is likelier. In an option,

    [a;b;]    is "a", "b" or nothing
    <A-N99>   is random characters, as in `Chance.characters`
    {name}    is a value that the caller gives, or else an option of the list with that name
    //        is a line break
    _         at its start or end is a space
    a = b     is a label and its value

So "[Pedido;Su pedido] = PO-<9999>" may give the label "Su pedido" with the value "PO-0412".
A country's table overrides the lists of its language's file, and those override `common.toml`.
"""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from importlib.resources import files
from typing import Any

from review.training.generated.chance import Chance

BETWEEN_OPTIONS = re.compile(r" \| |\n")
CHOICE = re.compile(r"\[([^\[\]]*)\]")
PATTERN = re.compile(r"<([^<>]+)>")
NAME = re.compile(r"\{(\w+)\}")
SPACE = re.compile(r"^_(?!_)|(?<!_)_$")
Pair = tuple[str, str]


@cache
def _lists(file: str, country: str) -> dict[str, list[str]]:
    stored: dict[str, Any] = tomllib.loads(files(__package__).joinpath(f"words/{file}.toml").read_text("utf-8"))
    lists = dict(_lists(stored.pop("based_on"), country)) if "based_on" in stored else {}
    for name, text in (stored | stored.get(country, {})).items():
        if isinstance(text, str):
            lists[name] = [option.strip() for option in BETWEEN_OPTIONS.split(text) if option.strip()]
    return lists


class Wording:
    """The words of one document. `also` names further files of lists."""

    def __init__(self, chance: Chance, language: str, country: str, also: tuple[str, ...] = ()) -> None:
        self.chance = chance
        self.language = language
        self.country = country
        self._lists: dict[str, list[str]] = {}
        for file in ("common", language, *also):
            self._lists |= _lists(file, country)
        # What a name stands for throughout the document: a text, or a function that draws a new one each time.
        self.known: dict[str, str | Callable[[], str]] = {}

    def has(self, name: str) -> bool:
        return bool(self._lists.get(name))

    def options(self, name: str) -> list[str]:
        return self._lists.get(name, [])

    def say(self, name: str, /, **values: str) -> str:
        return self.expand(self.chance.choice(self._lists[name]), **values)

    def keep(self, name: str) -> str:
        """Says the same each time, as a document does for its name of the tax."""
        if name not in self.known:
            self.known[name] = self.say(name)
        return self._value_of(name, {})

    def happens(self, share: str) -> bool:
        """With the probability that the list of this name gives, which differs by country."""
        return self.chance.happens(float(self.keep(share)))

    def some(self, name: str, least: int, most: int, /, **values: str) -> list[str]:
        return [self.expand(option, **values) for option in self.chance.some(self.options(name), least, most)]

    def pairs(self, name: str, least: int, most: int, /, **values: str) -> list[Pair]:
        parted = (text.partition(" = ") for text in self.some(name, least, most, **values))
        return [(label, value) for label, _, value in parted]

    def expand(self, option: str, /, **values: str) -> str:
        while CHOICE.search(option):
            option = CHOICE.sub(lambda found: self.chance.choice(found[1].split(";")), option)
        option = SPACE.sub(" ", option.strip())
        option = PATTERN.sub(lambda found: self.chance.characters(found[1]), option)
        option = NAME.sub(lambda found: self._value_of(found[1], values), option.replace(" // ", "\n"))
        return re.sub(" +", " ", option)

    def _value_of(self, name: str, values: dict[str, str]) -> str:
        if name in values:
            return values[name]
        if name in self.known:
            value = self.known[name]
            return value if isinstance(value, str) else value()
        return self.say(name, **values)
