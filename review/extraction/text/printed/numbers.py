"""Whole numbers, with their signs, as a page prints them."""

import re
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

from review.extraction.text.printed.currencies import SIGN

DIGITS = re.compile(
    r"(?<![0-9])(?:(?<![.,])(?:[1-9][0-9]{0,2}(?:[ .][0-9]{3})+|[0-9]+)(?P<sign>€)[0-9]{2}(?![0-9]|[.,][0-9])"
    r"|[1-9][0-9]{0,2}(?: [0-9]{3})+(?:[.,][0-9]+)?(?![0-9]|[.,][0-9])"
    r"|[0-9]+(?:[.,'][0-9]+)*|(?<![^\s$€£(-])[.,][0-9]{2}(?![0-9]|[.,][0-9]))"
)
# OCR puts a space after a decimal mark, or loses the mark: "38, 96 €" and "16 79". Only the end of a cell is taken so.
ENDS_CELL = rf"(?= ?(?:{SIGN})| [a-z](?:  |\n|$)|  |\n|$)"
SCANNED_DIGITS = re.compile(
    rf"(?<![0-9.,:/-])[0-9]{{1,4}}(?P<mark>[.,] | [.,])[0-9]{{2}}{ENDS_CELL}"
    rf"|(?:(?<=  )|(?<=[$€£]))[0-9]{{1,3}}(?P<gap> )[0-9]{{2}}(?= ?(?:{SIGN})|\n|$)|{DIGITS.pattern}"
)
# Written by hand, and on old Spanish forms, as in 1.133'71.
RAISED_COMMA = re.compile(r"[0-9.]+'[0-9]{2}")
GROUPED = re.compile(r"[1-9]\d{0,2}([., '])\d{3}(?:\1\d{3})*|[1-9]\d?(?:,\d\d)+,\d{3}")
BEFORE = re.compile(rf"(?P<open>\( ?)?(?P<minus>- ?)?(?:(?P<currency>{SIGN})\.? ?(?P<inner>- ?|\()?)?\Z")
AFTER = re.compile(
    rf"(?P<whole>[.,]--?(?![\w-]))?(?P<minus>-(?![\w$€£-]))?(?P<early>\))?"
    rf"(?: ?(?P<percent>%)| ?(?P<currency>{SIGN})(?![-\d]))?(?P<late>-(?![\w-]))?(?P<close> ?\))?(?P<credit> ?cr\b)?"
)
REACH = 12
MAX_DIGITS = 24
# So many in a row, with no currency, are a telephone or an account.
DIGITS_OF_A_CODE = 10


class PrintedNumber(NamedTuple):
    start: int
    end: int
    digits: str
    negative: bool = False
    percent: bool = False
    currency: bool = False
    # A word follows it, as in "30 días".
    counts_something: bool = False
    # A dash stands for its cents, as in "850.–".
    has_dash: bool = False

    def readings(self, decimal: str | None) -> tuple[Decimal, ...]:
        """One value, or two where neither the number nor the convention tells what `1.250` means."""
        found = readings_of(self.digits)
        values = [found[decimal]] if decimal and decimal in found else dict.fromkeys(found.values())
        return tuple(-value if self.negative and value else value for value in values)

    @property
    def has_cents(self) -> bool:
        return self.has_dash or (len(self.digits) > 2 and self.digits[-3] in ".,")

    @property
    def has_fine_cents(self) -> bool:
        """Telephone and power bills print four decimals."""
        return len(self.digits) > 5 and self.digits[-5] in ".," and self.digits[-4:].isdigit()

    @property
    def is_amount(self) -> bool:
        is_a_code = len(self.digits) >= DIGITS_OF_A_CODE and self.digits.isdigit()
        return not self.percent and (self.currency or self.has_cents or not (self.counts_something or is_a_code))


@lru_cache(maxsize=8192)
def readings_of(digits: str) -> Mapping[str, Decimal]:
    """The value under each decimal mark that makes it a well-formed number."""
    found = {}
    for mark in ",.":
        whole, _, fraction = digits.partition(mark)
        if (fraction.isdigit() or not fraction) and (whole.isdigit() or not whole or GROUPED.fullmatch(whole)):
            found[mark] = Decimal(re.sub(r"\D", "", whole) + "." + fraction)
    return found


def numbers_in(folded: str, offset: int = 0, *, scanned: bool = False) -> Iterator[PrintedNumber]:
    """Digits inside a code or a time are no number."""
    for match in (SCANNED_DIGITS if scanned else DIGITS).finditer(folded):
        digits = _regular(match)
        if len(digits) <= MAX_DIGITS and readings_of(digits) and (number := _widened(folded, match, digits)):
            yield number._replace(start=number.start + offset, end=number.end + offset)


def _regular(match: re.Match[str]) -> str:
    """The digits with an ordinary decimal mark."""
    if match.lastgroup == "mark":
        return match[0].replace(" ", "")
    if match.lastgroup == "sign":  # French prices, as in 49€90.
        return match[0].replace("€", ",")
    if match.lastgroup == "gap":
        return match[0].replace(" ", ".")
    return match[0].replace("'", ",") if RAISED_COMMA.fullmatch(match[0]) else match[0]


def _widened(text: str, match: re.Match[str], digits: str) -> PrintedNumber | None:
    start, end = match.span()
    before, after = BEFORE.search(text, max(0, start - REACH), start), AFTER.match(text, end)
    assert before and after  # Every part of both is optional.
    currency = bool(before["currency"] or after["currency"] or match["sign"])
    fractional = bool(after["whole"] or re.search(r"[.,]\d+$", digits))
    if _in_code(text, start, end, bool(before["currency"]), fractional or bool(after["currency"] or after["percent"])):
        return None
    opened = before["open"] or before["inner"] == "("
    bracketed = opened and (after["early"] or after["close"]) and (fractional or currency) and not after["percent"]
    counts = bool(re.match(r" ?[^\W\d]", text[match.end() : match.end() + 2])) and not after["currency"]
    minus = _is_minus(text, before, may_be_a_bullet=counts and not (fractional or currency))
    trailing = (after["minus"] or after["late"] or after["credit"]) and (fractional or currency)
    negative = bool(minus or (before["inner"] or "").startswith("-") or bracketed or trailing)
    if negative and not after["percent"]:
        start = before.start() if bracketed else before.start("minus") if minus else start
        start = min(start, before.start("currency")) if before["currency"] else start
        end = after.end() if bracketed or trailing else end
    elif after["percent"]:
        end = after.end("percent")
    if after["whole"]:
        end = max(end, after.end("whole"))
    return PrintedNumber(start, end, digits, negative, bool(after["percent"]), currency, counts, bool(after["whole"]))


def _is_minus(text: str, before: re.Match[str], *, may_be_a_bullet: bool) -> bool:
    """A dash between words or in a row of dashes is no sign, and neither is the one that starts "- 10 loaves"."""
    if not before["minus"]:
        return False
    lead = text[max(0, before.start("minus") - 2) : before.start("minus")].rjust(2, "\n")
    if before["minus"] == "- ":
        if lead[1] == "\n":
            return not may_be_a_bullet
        return lead == "  " or lead[1] == "(" or ":" in lead
    return not lead[1].isdigit() and lead[1] != "-"


def _in_code(text: str, start: int, end: int, after_currency: bool, well_marked: bool) -> bool:
    lead, tail = text[max(0, start - 2) : start], text[end : end + 2]
    if re.fullmatch(r"\d[:/]", lead) or re.fullmatch(r"[:/]\d", tail):
        return True
    if after_currency or well_marked:
        return False
    return bool(re.search(r"(?:[^\W\dx]|\w[-/_])\Z", lead) or re.match(r"[-_]\w|[^\W\d]\d", tail))
