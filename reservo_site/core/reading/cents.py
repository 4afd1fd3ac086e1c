"""Cents that are printed small and raised, in place of a decimal mark: $82⁹⁵ is read as $82.95.

Two raised digits can also be a footnote or an exponent. They count as cents where a currency stands by the number, or
where the number ends its cell, as in a column of prices.
"""

import re

CURRENCY = re.compile(r"[$€£¥₹]|\b(?:USD|EUR|GBP|CHF|CAD|AUD|MXN|Fr|kr|zł)\b")
# Whole units, perhaps in groups of three, and perhaps followed by their decimal mark.
UNITS = re.compile(r"(?<![\d.,])(?:\d{1,3}(?:(?P<grouping>[.,'’])\d{3})+|\d+)(?P<mark>[.,]?)$")
CENTS = re.compile(r"(?P<mark>[.,]?)\d\d(?!\d)")
# How many characters before the raised text are looked at.
LOOK_BACK = 60


def mark_between(before: str, raised: str, after: str) -> str | None:
    """What to put between the text `before` and the `raised` text if that is cents, or else None.

    `after` is what follows in the same cell.
    """
    units, cents = UNITS.search(before[-LOOK_BACK:]), CENTS.match(raised)
    if not units or not cents:
        return None
    after = raised[cents.end() :] + after
    if after.strip() and not currency_beside(before, after):
        return None
    if units["mark"] or cents["mark"]:
        return ""
    if units["grouping"] == ".":
        return ","
    if units["grouping"] == ",":
        return "."
    return "," if currency_beside(before, after) in {"€", "EUR"} else "."


def currency_beside(before: str, after: str) -> str:
    """The sign or code just before the number that `before` ends in, or at the start of `after`."""
    lead = before[-LOOK_BACK:].rstrip("0123456789.,'’").rstrip(" -−")[-4:]
    found = CURRENCY.search(lead) or CURRENCY.match(after.lstrip())
    return found[0] if found else ""
