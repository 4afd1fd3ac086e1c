"""What the name of a business looks like, and what an address does."""

import re
from functools import cache

from review.extraction.text.languages import any_of, pattern, words

MAX_NAME_WORDS = 12
REGISTRATION_NUMBER = re.compile(r"[(\[]? ?(?:no\W*)?(?:[a-z]{2} ?)?\d{5,}[ -]*[a-z]? ?[)\]]?")
POSTCODE = re.compile(
    r"(?<![\d-])(?:\d{5}(?![\d-])|\d{4}(?:-\d{3}| ?[a-z]{2}\b| [a-z]{4}))|\b[a-z]{1,2}\d\w? \d[a-z]{2}\b"
)
HOUSE_NUMBER = re.compile(r"(?:no\b\W*|no(?=\d))?(?:[a-z]{1,2}-?){0,2}\d{1,4}[a-z]?(?:[-/&, .]|$)")
SENDER = re.compile(r"([^\W\d][^\d:]{3,60}?) ([·•|-]) [^\W\d][^·•|:]{2,40}\d ?[a-z]? \2 (?:[a-z]{1,2}-)?")
PHONE_NUMBER = re.compile(r"\+\d|(?<!\d)0\d{1,2} ?- ?\d{3,4} ?\d{3,4}|\d{9,}|\d{3}\)?[ -]\d{3}[ -]\d{4}|\w@\w|\.com\b")


@cache
def legal_form() -> re.Pattern[str]:
    """However it is dotted: SL, S.L. and S. L."""
    forms = sorted(words("legal_forms"), key=len, reverse=True)
    spelled = (r"[. ]{0,2}".join(map(re.escape, form.split())) for form in forms)
    return re.compile(rf"(?:(?<=[\s,.)])|^)(?:{'|'.join(spelled)})(?![\w/'-])\.?")


def starts_with_legal_form(folded: str) -> bool:
    """As in France: "SARL Dubois"."""
    form = pattern("leading_legal_forms").match(folded)
    return bool(
        form
        and re.fullmatch(r"(?: [^\W\d][^\s\d]*| &){1,4}", folded[form.end() :])
        and not pattern("imprint").search(folded)
    )


@cache
def _street_ending() -> re.Pattern[str]:
    return re.compile(rf"[a-z]{{3}}(?:{any_of(words('street_endings'))})\.? \d")


def is_address(folded: str) -> bool:
    if is_contact(folded) or is_registration(folded) or re.fullmatch(r"\(.*\)", folded):
        return False
    has_street = pattern("streets").search(folded)
    if not re.search(r"\d", folded):
        return bool(has_street and (has_street.start() == 0 or "," in folded))
    has_words = bool(re.search(r"[^\W\d]{2}", folded))
    starts_numbered = HOUSE_NUMBER.match(folded) and ("," in folded or folded.startswith("no"))
    is_numbered = starts_numbered or re.search(r"[a-z]{3} \d{1,4}[a-z]?,", folded)
    return bool(has_street or _street_ending().search(folded) or is_numbered or (has_words and POSTCODE.search(folded)))


def is_contact(folded: str) -> bool:
    found = pattern("contacts").search(folded)
    return bool(found and found.start() <= 2) or bool(PHONE_NUMBER.search(folded) and not POSTCODE.search(folded))


def is_registration(folded: str) -> bool:
    if REGISTRATION_NUMBER.fullmatch(folded):
        return not folded.isdigit() or len(folded) > 5
    return bool(pattern("registrations").search(folded) and re.search(r"\d{4}|\d{3} \d{3}|:", folded))


def sender_in(folded: str) -> int:
    """The length of the name in the line over a letter's window: "Tim Roth · Lindenweg 2 · 01067 Dresden"."""
    line = SENDER.match(folded)
    return line.end(1) if line and POSTCODE.match(folded, line.end()) and not is_address(line[1]) else 0


def name_in(text: str, folded: str) -> tuple[int, int] | None:
    """Where a name stands in a cell that starts with one: without "Owned by" before it or a number after it."""
    lead = re.match(rf"(?:\W*(?:{any_of(words('operators'))})|#\d+)?[\W_]*", folded)
    start = lead.end() if lead else 0
    end = len(text)
    if sender := sender_in(folded[start:]):
        return start, start + sender
    form = None if starts_with_legal_form(folded[start:]) else legal_form().search(folded, start)
    if form and not re.fullmatch(r"(?: [A-ZÀ-Þ&][^\W\d]*){1,2}", text[form.end() :]):
        end = form.end()
    elif number := re.search(rf" ?{REGISTRATION_NUMBER.pattern}$", folded):
        end = number.start()
    name = text[start:end].rstrip(" ,;*-")
    letters = sum(char.isalpha() for char in name)
    if letters < 2 or 2 * letters < len(name) or ":" in name or len(name.split()) > MAX_NAME_WORDS:
        return None
    lower = [word for word in name.split() if word.islower() and len(word) > 3]
    return None if len(lower) > 2 else (start, start + len(name))


@cache
def _no_names() -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('no_names')).replace('s+', 's*')})(?![^\W\d])")


def is_boilerplate(folded: str) -> bool:
    """A title, a greeting or a stamp. Tills often drop the spaces."""
    return bool(_no_names().search(folded))
