"""Currencies as a page prints them: by a sign, a code or a name."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from babel.numbers import list_currencies

from review.extraction.text.folding import fold
from review.extraction.text.languages import any_of

DOLLARS = ("USD", "CAD", "AUD", "NZD", "SGD", "HKD", "MXN", "ARS", "CLP", "COP", "UYU", "TWD")
# Other ISO codes are also words (ALL, TOP, CUP), so they count only where an engine names them.
COMMON = (
    *DOLLARS,
    *("EUR", "GBP", "CHF", "JPY", "CNY", "INR", "MYR", "BRL", "PLN", "CZK", "HUF", "SEK", "NOK", "DKK", "ZAR"),
    *("AED", "SAR", "ILS", "KRW", "THB", "IDR", "BGN", "HRK", "RON"),
)
SIGNS: dict[str, tuple[str, ...]] = {
    **{code.lower(): (code,) for code in COMMON},
    **dict.fromkeys(["$", "dollar", "dollars", "dolares", "pesos"], DOLLARS),
    **dict.fromkeys(["€", "euro", "euros"], ("EUR",)),
    **dict.fromkeys(["₹", "rs", "rupees"], ("INR",)),
    **dict.fromkeys(["rm", "ringgit"], ("MYR",)),
    **dict.fromkeys(["us$", "us dollar", "us dollars"], ("USD",)),
    **dict.fromkeys(["mx$", "mex$"], ("MXN",)),
    **dict.fromkeys(["s/", "s/.", "soles"], ("PEN",)),
    "£": ("GBP",),
    "¥": ("JPY", "CNY"),
    "r$": ("BRL",),
    "rp": ("IDR",),
    "zł": ("PLN",),
    "kč": ("CZK",),
    "₩": ("KRW",),
    "ca$": ("CAD",),
    "c$": ("CAD",),
    "au$": ("AUD",),
    "a$": ("AUD",),
    "s$": ("SGD",),
    "hk$": ("HKD",),
    "nz$": ("NZD",),
    "kr": ("SEK", "NOK", "DKK"),
    "₪": ("ILS",),
    "฿": ("THB",),
}
_FOLDED_SIGNS = {fold(sign): codes for sign, codes in SIGNS.items()}
_LETTERED = any_of(frozenset(sign for sign in _FOLDED_SIGNS if sign[0].isalpha() and "/" not in sign))
# "21% s/ 100,00" is Spanish for "21% of 100,00". Peru writes its amounts with a decimal point.
_SOL = r"(?<![^\W\d])(?<!% )(?<!%)s/\.?(?= {0,2}-?\d[\d,]*\.\d\d(?![\d,])| ?\)|$)"
SIGN = rf"(?:(?<![^\W\d])(?:{_LETTERED})(?![^\W\d])|{_SOL}|[$€£¥₹₩₪฿])"
SIGN_PATTERN = re.compile(SIGN)


class PrintedCurrency(NamedTuple):
    start: int
    end: int
    codes: tuple[str, ...]  # what it can mean, likeliest first


@cache
def iso_codes() -> frozenset[str]:
    return frozenset(list_currencies())


def currencies_in(folded: str, offset: int = 0) -> Iterator[PrintedCurrency]:
    for match in SIGN_PATTERN.finditer(folded):
        if match[0] == "s/" and folded.endswith("% ", 0, match.start()):
            continue  # In "21% s/ 100,00" it is short for the Spanish "sobre".
        yield PrintedCurrency(offset + match.start(), offset + match.end(), _FOLDED_SIGNS[" ".join(match[0].split())])
