"""How one document writes its numbers and dates."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from babel.numbers import get_territory_currencies

from review.extraction.text.languages import any_of, language_of, languages, meanings, pattern
from review.extraction.text.printed.currencies import PrintedCurrency
from review.extraction.text.printed.dates import PrintedDate
from review.extraction.text.printed.numbers import PrintedNumber, readings_of

US_STATES = (
    "AL AK AZ AR CA CO CT DC DE FL GA HI ID IL IN IA KS KY LA ME MD MA MI MN MS MO MT NE NV NH NJ NM NY NC ND OH OK "
    "OR PA RI SC SD TN TX UT VT VA WA WV WI WY"
)
US_STATE_NAMES = (
    "alabama|alaska|arizona|arkansas|california|colorado|connecticut|delaware|florida|georgia|hawaii|idaho|illinois|"
    "indiana|iowa|kansas|kentucky|louisiana|maine|maryland|massachusetts|michigan|minnesota|mississippi|missouri|"
    "montana|nebraska|nevada|hampshire|jersey|new mexico|york|carolina|dakota|ohio|oklahoma|oregon|pennsylvania|"
    "rhode island|tennessee|texas|utah|vermont|virginia|washington|wisconsin|wyoming"
)
_STATE = rf"(?: (?:{'|'.join(US_STATES.split())})|, {{1,2}}(?i:{'|'.join(US_STATES.split())})| (?i:{US_STATE_NAMES}))"
US_ADDRESS = re.compile(
    rf"{_STATE}[,.]?  ?\d{{5}}(?:-\d{{4}})?(?! ?[A-ZÀ-Ý][a-zà-ÿ]|\d)|\bU\.?S\.?A\b|\b(?i:united states)\b"
)
NORTH_AMERICAN_PHONE = re.compile(r"(?<![\d-])(?:\([2-9]\d\d\) ?|[2-9]\d\d[-.])[2-9]\d\d[-.]\d{4}(?![\d-])")
# Their countries put the year first, or use more than one order.
OPEN_CURRENCIES = {code for land in ("CA", "JP", "CN", "KR", "TW", "ZA") for code in get_territory_currencies(land)}


@dataclass(frozen=True)
class Conventions:
    """None means that the document leaves it open."""

    decimal: str | None = None
    date_order: str | None = None
    language: str | None = None
    # Where the order is open, the document looks North American, so the month is likelier to come first.
    leans_month_first: bool = False


MACHINE = Conventions(".", "ymd", "en")


def conventions_of(
    text: str,
    folded: str,
    numbers: Sequence[PrintedNumber],
    dates: Sequence[PrintedDate],
    currencies: Sequence[PrintedCurrency],
) -> Conventions:
    """From what is printed unambiguously, then from the language, currency and country."""
    language = language_of(folded)
    codes = named_currencies(folded, currencies, numbers)
    orders = _orders_shown(dates) or _orders_implied(text, folded, language, codes)
    decimal = _decimal_shown(numbers) or _decimal_implied(folded, language, codes)
    order = orders.pop() if len(orders) == 1 else None
    looks_american = "$" in text or bool(pattern("us_till_words").search(folded))
    return Conventions(decimal, order, language, leans_month_first=not order and looks_american)


def named_currencies(folded: str, currencies: Sequence[PrintedCurrency], numbers: Sequence[PrintedNumber]) -> set[str]:
    """Those whose sign can mean only one. Two letters count only by an amount: "RM" is also short for "room"."""
    by_amounts = {at for number in numbers if number.has_cents for at in (number.start, number.end)}
    named = set()
    for currency in currencies:
        sign = folded[currency.start : currency.end]
        is_priced = not by_amounts.isdisjoint(range(currency.start - 1, currency.end + 2))
        if len(currency.codes) == 1 and (is_priced or len(sign) != 2 or not sign.isalpha()):
            named.add(currency.codes[0])
    return named


def local_dollar(text: str, folded: str) -> str | None:
    """The dollar or peso of the one country that the document names, unless it has an address in the US too."""
    lands = meanings("dollar_places")
    named = {lands[" ".join(land.split())] for land in re.findall(rf"\b(?:{any_of(lands)})\b", folded)}
    return named.pop() if len(named) == 1 and not US_ADDRESS.search(text) else None


def _decimal_shown(numbers: Sequence[PrintedNumber]) -> str | None:
    """Amounts count for more than section numbers such as 2.1."""
    votes = {",": 0, ".": 0}
    for number in numbers:
        if (number.has_cents or number.currency) and len(marks := readings_of(number.digits)) == 1:
            votes[next(iter(marks))] += 3 if number.currency else 1
    likelier, other = sorted(votes, key=lambda mark: -votes[mark])
    return likelier if votes[likelier] > 2 * votes[other] else None


def _decimal_implied(folded: str, language: str | None, codes: set[str]) -> str | None:
    if codes & {"MXN", "CHF"} or pattern("decimal_point_places").search(folded):
        return "."
    if language == "en" and "EUR" in codes:
        return None
    if language:
        return str(languages()[language]["decimal"])
    return "." if codes and codes <= {"USD", "GBP", "INR", "MYR", "AUD", "SGD", "JPY"} else None


def _orders_shown(dates: Sequence[PrintedDate]) -> set[str]:
    plain = {printed.by_order[""] for printed in dates if "" in printed.by_order}
    figures = [{o: day for o, day in printed.by_order.items() if o in {"dmy", "mdy"}} for printed in dates]
    forced = {order for orders in figures if len(orders) == 1 for order in orders}
    # The same day may also be printed in a form that cannot be misread.
    echoed = {o for orders in figures if len(set(orders.values())) > 1 for o, day in orders.items() if day in plain}
    year_first = (printed.by_order for printed in dates if printed.by_order.get("ymd") in plain)
    if any(sum(day in plain for day in orders.values()) == 1 for orders in year_first):
        return {"ymd"}
    return forced or echoed


def _orders_implied(text: str, folded: str, language: str | None, codes: set[str]) -> set[str]:
    if language and (order := languages()[language]["date_order"]):
        return {order}
    orders = {"mdy" if code == "USD" else "dmy" for code in codes - OPEN_CURRENCIES}
    is_canadian = "CAD" in codes or local_dollar(text, folded) == "CAD"
    if US_ADDRESS.search(text) or (NORTH_AMERICAN_PHONE.search(text) and not is_canadian):
        orders.add("mdy")
    if pattern("places").search(folded):
        orders.add("dmy")
    return orders
