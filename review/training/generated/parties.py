"""Invented businesses and people, with tax IDs and accounts whose check digits are valid."""

import re
from dataclasses import dataclass
from importlib import import_module

from stdnum import iban

from review.extraction.text.folding import bare
from review.training.generated.wording import Wording

MAX_DRAWS = 100_000


@dataclass(frozen=True)
class Party:
    """`brand` is the name in its logo, and `trade` says what it does. Either may be empty."""

    name: str
    brand: str
    trade: str
    address: str
    town: str
    tax_id: str
    domain: str
    is_person: bool


def business(words: Wording, names: str = "company") -> Party:
    """`names` is the list that its legal name comes from. The brand is a part of that name, or quite another."""
    chance = words.chance
    core = words.say("name_core")
    name = words.say(names, core=core).strip()
    brand = chance.weighted({"": 5, core: 3, words.say("brand"): 1.5})
    if chance.happens(0.4):
        name = name.upper()
    trade = words.say("slogan") if chance.happens(0.25) else ""
    return _party(words, name, brand, trade, is_person=False)


def freelancer(words: Wording) -> Party:
    name = words.say("person")
    if words.chance.happens(0.4):
        name = name.upper()
    trade = words.say("profession") if words.chance.happens(0.7) else ""
    return _party(words, name, "", trade, is_person=True)


def shop(words: Wording, signs: str) -> Party:
    """A business that is known by the sign over its door."""
    owner = business(words)
    return _party(words, owner.name, words.say(signs), owner.trade, is_person=False)


def _party(words: Wording, name: str, brand: str, trade: str, *, is_person: bool) -> Party:
    town = words.say("town")
    address = words.say("address", town=town)
    if name.isupper() and words.chance.happens(0.6):
        address = address.upper()
    tax_ids = "personal_tax_id" if is_person and words.has("personal_tax_id") else "tax_id"
    domain = bare("".join((brand or name).split()[:2])).lower() + words.say("domain_ending")
    return Party(name, brand, trade, address, town, _valid(words, tax_ids), domain, is_person)


def _valid(words: Wording, name: str) -> str:
    """The list holds "module = pattern". Numbers are drawn until that module of python-stdnum accepts one."""
    module, _, pattern = words.chance.choice(words.options(name)).partition(" = ")
    for _ in range(MAX_DRAWS):
        number = words.expand(pattern)
        if module == "any" or import_module(f"stdnum.{module}").is_valid(re.sub(r"\W", "", number)):
            return number
    raise ValueError(f"stdnum.{module} accepts no number like {pattern}")


def account(words: Wording) -> str:
    """An IBAN, without spaces."""
    national = _valid(words, "national_account")
    country = words.keep("iban_country")
    return f"{country}{iban.calc_check_digits(f'{country}00{national}')}{national}"
