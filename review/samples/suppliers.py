"""Invented companies, each with its own way of printing."""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from importlib.resources import files
from itertools import product
from typing import Any, Literal

import yaml
from babel.dates import format_date
from babel.numbers import format_currency, format_decimal
from django.utils.text import slugify
from stdnum import iban, luhn
from stdnum.es import ccc

Style = Literal["band", "plain", "serif", "text"]
STYLES: tuple[Style, ...] = ("band", "plain", "serif", "band", "plain", "text")
COLOURS = ("#1f4e79", "#0f6b5c", "#7a2e4d", "#9a4a12", "#43388f", "#2f3b46", "#3d6420")


@cache
def words_of(language: str) -> dict[str, Any]:
    loaded: dict[str, dict[str, Any]] = yaml.safe_load(files(__package__).joinpath("words.yaml").read_bytes())
    return loaded[language]


@dataclass(frozen=True)
class Supplier:
    language: str
    brand: str
    trade: str
    street: str
    town: str
    tax_id: str
    style: Style
    colour: str
    date_format: str

    @property
    def words(self) -> dict[str, Any]:
        return words_of(self.language)

    @property
    def trading_name(self) -> str:
        return str(self.words["name"]).format(brand=self.brand, trade=self.trade)

    @property
    def name(self) -> str:
        return f"{self.trading_name} {self.words['legal_form']}"

    @property
    def slug(self) -> str:
        return slugify(self.brand)

    @property
    def initials(self) -> str:
        return "".join(word[0] for word in self.trading_name.split()[:2])

    @property
    def prices(self) -> dict[str, Decimal]:
        return {item: Decimal(str(price)) for item, price in self.words["trades"][self.trade].items()}

    def account(self, number: int = 1) -> str:
        """An IBAN with right check digits, at a bank that does not exist."""
        digits = f"{number}{self.tax_id[-7:]}"
        if self.language == "es":
            country, national = "ES", f"00000000{ccc.calc_check_digits(f'{digits:0>20}')}{digits:0>10}"
        else:
            country, national = "GB", f"ZZZZ000000{digits}"
        return str(iban.format(f"{country}{iban.calc_check_digits(f'{country}00{national}')}{national}"))

    def day(self, day: date, date_format: str = "") -> str:
        return format_date(day, date_format or self.date_format, self.words["locale"])

    def amount(self, amount: Decimal) -> str:
        return format_decimal(amount, "#,##0.00", self.words["locale"])

    def money(self, amount: Decimal) -> str:
        return format_currency(amount, self.words["currency"], locale=self.words["locale"]).replace("\xa0", " ")


def suppliers(language: str, chance: random.Random) -> Iterator[Supplier]:
    """Each has another name."""
    words = words_of(language)
    names = list(product(words["brands"], words["trades"]))
    for index, (brand, trade) in enumerate(chance.sample(names, len(names))):
        yield Supplier(
            language=language,
            brand=brand,
            trade=trade,
            street=_street(language, chance.choice(words["streets"]), chance.randint(2, 90)),
            town=chance.choice(words["towns"]),
            tax_id=_tax_id(language, 100 + index),
            style=STYLES[index % len(STYLES)],
            colour=chance.choice(COLOURS),
            date_format=chance.choice(
                ["dd/MM/yyyy", "long", "dd/MM/yyyy", "d MMM yyyy" if language == "en" else "long"]
            ),
        )


def _street(language: str, street: str, number: int) -> str:
    return f"{number} {street}" if language == "en" else f"{street} {number}"


def _tax_id(language: str, serial: int) -> str:
    """The check digits are right, and the leading zeros keep it from being anyone's."""
    digits = f"{serial:07}"
    if language == "es":
        return f"B{digits}{luhn.calc_check_digit(digits)}"
    weighted = sum(int(digit) * weight for digit, weight in zip(digits, range(8, 1, -1), strict=True))
    return f"GB{digits}{-weighted % 97:02}"
