"""Whether a text looks like an address, a way of contact or a registration."""

import re
from functools import cache, lru_cache
from typing import NamedTuple

from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.source import Source, within
from review.extraction.text.conventions import US_ADDRESS
from review.extraction.text.languages import any_of, pattern, words

REGISTRATION_NUMBER = re.compile(r"[(\[]? ?(?:no\W*)?(?:(?<![a-z])[a-z]{2} ?)?\d{5,}[ -]*[a-z]? ?[)\]]?")
POSTCODE = re.compile(
    r"(?<![\d-])(?:\d{5}(?![\d-]|[a-z]+\d)|\d{4}(?:-\d{3}| ?[a-z]{2}\b| [a-z]{4}))"
    r"|\b[a-z]{1,2}\d\w? \d[a-z]{2}\b|\b[a-z]\d[a-z] ?\d[a-z]\d\b"
)
HOUSE_NUMBER = re.compile(r"(?:no\b\W*|no(?=\d))?(?:[a-z]{1,2}-?){0,2}\d{1,4}[a-z]?(?:[-/&, .]|$)")
PHONE_OR_WEB = re.compile(r"\+\d|(?<!\d)0\d{1,2} ?- ?\d{3,4} ?\d{3,4}|\d{9,}|\d{3}\)?[ -]\d{3}[ -]\d{4}|\w@\w|\.com\b")


class Look(NamedTuple):
    address: bool
    contact: bool
    registration: bool


def looks_like(cell: Cell) -> Look:
    return _look_at(cell.source, cell.span.start)


@remembered
def _look_at(source: Source, offset: int) -> Look:
    cell = cell_at(source, offset)
    address = is_address(cell.folded) or bool(cell.has_digits and US_ADDRESS.search(cell.text))
    if address and _holds_figures(cell):
        address = False
    return Look(address, is_contact(cell.folded), is_registration(cell.folded))


def _holds_figures(cell: Cell) -> bool:
    """In "May 16, 2026" and "41,30 €", a number with a comma after it is no house number."""
    if pattern("streets").search(cell.folded) or POSTCODE.search(cell.folded):
        return False
    has_amount = any(number.has_cents for number in within(cell.source.numbers, cell.span))
    return has_amount or bool(within(cell.source.dates, cell.span))


@cache
def _street_ending() -> re.Pattern[str]:
    return re.compile(rf"[a-z-]{{3}}(?:{any_of(words('street_endings'))})\.? ?\d")


@lru_cache(maxsize=1024)
def is_address(folded: str) -> bool:
    street = pattern("streets").search(folded)
    if re.search(r"\d", folded) and " " not in folded and "," not in folded and not street:
        return False  # It is one code.
    if not re.search(r"\d", folded):
        is_street = street and (street.start() == 0 or "," in folded)
        return bool(is_street) and not is_contact(folded)
    if is_contact(folded) or is_registration(folded) or re.fullmatch(r"\(.*\)", folded):
        return False
    if street or _street_ending().search(folded):
        return True
    starts_numbered = HOUSE_NUMBER.match(folded) and ("," in folded or folded.startswith("no"))
    has_house_number = starts_numbered or re.search(r"[a-z]{3} \d{1,4}[a-z]?,", folded)
    has_town = re.search(r"[^\W\d]{2}", folded) and POSTCODE.search(folded)
    return bool(has_house_number or has_town)


def is_contact(folded: str) -> bool:
    if any(pattern("contacts").match(folded, start) for start in range(3)):
        return True
    return bool(PHONE_OR_WEB.search(folded) and not POSTCODE.search(folded))


def is_registration(folded: str) -> bool:
    if REGISTRATION_NUMBER.fullmatch(folded):
        return not folded.isdigit() or len(folded) > 5
    return bool(re.search(r"\d{4}|\d{3} \d{3}|:", folded) and pattern("registrations").search(folded))
