"""Where the name of a company or a person begins and ends."""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from review.extraction.engines.local.contract.phrases import folded_phrases
from review.extraction.engines.local.contract.sentences import Text
from review.extraction.page.source import Span
from review.extraction.text.folding import bare, fold
from review.extraction.text.printed.places import places_in

MAX_WORDS = 12
WORD = re.compile(r"&|\([^\W\d][\w. ]{1,18}\)|\w(?:[\w'’&+/@!-]|\.(?=\w))*(?:\.|(?<=\b[A-Z]) \.)?")
GAP = re.compile(r"\s{1,3}")
SUFFIX = re.compile(r",? (?:Jr|Sr|II|III|IV)\b\.?")


class Name(NamedTuple):
    start: int
    end: int
    printed: str
    is_company: bool

    @property
    def span(self) -> Span:
        return Span(self.start, self.end)

    @property
    def key(self) -> str:
        return bare(self.printed)


@cache
def _legal_form() -> re.Pattern[str]:
    """Scans and careless typing put spaces around the dots."""
    forms = sorted(folded_phrases("legal_forms"), key=lambda form: (-len(form), form))
    spelled = (
        re.escape(form).replace(r"\.\ ", r"\.").replace(r"\.", r" ?\. ?").replace(r"\ ", r"\s") for form in forms
    )
    return re.compile(rf"(?: ?,\s{{0,3}}|\s{{1,3}})(?:{'|'.join(spelled)})(?![\w-]|\.\w)(?: ?\.)?")


def name_at(offset: int, text: Text) -> Name | None:
    """The name that starts exactly here."""
    end, at, is_company = offset, offset, False
    for count in range(MAX_WORDS):
        word = WORD.match(text.source.text, at)
        if not word or not (_belongs(word, count, text) or (count and _joins(word, text))):
            break
        if _is_capitalised(word[0]) or word[0][0] == "(":
            end = word.end() - _stops(word[0])
        if (formed := _after_forms(end, text)) > end and end >= word.end() - 1:
            end, is_company = formed, True
            if not _goes_on(end, text):
                break
        gap = GAP.match(text.source.text, max(end, word.end()))
        if not gap or _stops(word[0]) or _breaks(gap, offset, text):
            break
        at = gap.end()
    if suffix := SUFFIX.match(text.source.text, end):
        end = suffix.end()
    name = Name(offset, end, " ".join(text.source.text[offset:end].split()).replace(" .", "."), is_company)
    return name if end > offset and _is_proper(name, text) else None


def companies_in(span: Span, text: Text) -> Iterator[Name]:
    """The names with a legal form."""
    end = span.start
    for word in WORD.finditer(text.source.text, span.start, span.end):
        name = name_at(word.start(), text) if word.start() >= end and _is_capitalised(word[0]) else None
        if name and name.is_company:
            end = name.end
            yield name


def _is_capitalised(word: str) -> bool:
    """`eBay`, `i3`, `3M` and `acme.com` count."""
    return (
        word[0] != "("
        and any(map(str.isalpha, word))
        and (not word.islower() or bool(re.match(r"[a-z]+\d|\w{3,}\.[a-z]{2}", word)))
    )


def _stops(word: str) -> bool:
    """Whether it ends in a full stop, and not in the dot of an initial or a short form."""
    return word.endswith(".") and len(word.rstrip(" .").rpartition(".")[2]) > 2


def _belongs(word: re.Match[str], count: int, text: Text) -> bool:
    folded = fold(word[0])
    is_initial = len(folded) == 2 and folded.endswith(".")
    if not is_initial and text.is_a("not_names", folded.rstrip(".")):
        return False
    return _is_capitalised(word[0]) or (word[0].isdigit() and len(word[0]) < 5 and _leads_to_form(word, text))


def _joins(word: re.Match[str], text: Text) -> bool:
    folded = fold(word[0])
    if folded == "the":
        return text.folded.endswith("of", 0, word.start() - 1)
    if folded == "&" or text.is_a("joiners", folded):
        return folded not in {"of", "for"} or not _follows_a_person(word, text)
    # "Galen (Chemicals) Limited", and "Johnson and Sons Ltd" unless "and" parts two names.
    is_and = text.is_a("also", folded) and len(folded) <= 3
    return (folded[0] == "(" or (is_and and not _is_only_and(word, text))) and _leads_to_form(word, text)


def _follows_a_person(word: re.Match[str], text: Text) -> bool:
    """In "Ann Lee of Leeds" a place follows the name, but in "Bank of Leeds" it is part of it."""
    return not text.search(r"<institutions>\s+$", Span(max(0, word.start() - 30), word.start())) and not _leads_to_form(
        word, text
    )


def _is_only_and(word: re.Match[str], text: Text) -> bool:
    rest = text.after(Span(*word.span()), 400)
    return not text.search(r"[),]\s*<also>\s", rest) and bool(
        text.search("<between>", text.before(Span(*word.span()), 80))
    )


def _leads_to_form(word: re.Match[str], text: Text) -> bool:
    following = re.compile(r"(?:\s[A-ZÀ-Ý][\w-]*){0,3}").match(text.source.text, word.end())
    assert following  # It also matches nothing.
    form = _legal_form().search(text.folded, word.end(), following.end() + 25)
    return bool(form and form.start() <= following.end())


def _after_forms(end: int, text: Text) -> int:
    """Past "Co., Ltd." and the like."""
    first = end
    while (form := _legal_form().match(text.folded, end)) and _is_a_form(form, text):
        if end > first and text.source.text[form.start() : form.end()].islower():
            break
        is_whole_word = len(re.findall(r"\w+", form[0])[-1]) > 4 or form[0].strip(" ,.") in {
            "gmbh",
            "llc",
            "ag",
            "sarl",
            "sas",
        }
        end = form.start() + len(form[0].rstrip(" .")) if is_whole_word else form.end()
    return end


def _is_a_form(form: re.Match[str], text: Text) -> bool:
    """Not in "a Texas company", "Acme, incorporated in Ohio" or "Bray, Co. Wicklow"."""
    printed = text.source.text[form.start() : form.end()].strip(" ,.\n")
    if printed.islower() and (len(printed) < 3 or printed in {"corporation", "company", "limited"}):
        return False
    if len(printed) > 4 and printed.isalpha() and (printed.islower() or "," in form[0]):
        return not text.at(r"\s+(?!<also>)[a-z]{2}", form.end())
    return not (form[0].startswith(", co.") and re.match(r" (?!L)[A-Z][a-z]", text.source.text[form.end() :][:3]))


def _goes_on(end: int, text: Text) -> bool:
    """As "Acme Company Holdings LLC" and "Acme Corporation of America" do."""
    if text.source.text[end - 1] == "." or not text.search(r"<institutions>$", Span(max(0, end - 15), end)):
        return False
    return bool(re.compile(r" (?:of [A-Z]|OF [A-Z]|[A-Z][a-z]+,? (?:L|Inc))").match(text.source.text, end))


def _breaks(gap: re.Match[str], start: int, text: Text) -> bool:
    """A name goes on in the next line or cell only in running text."""
    if gap[0] == " ":
        return False
    line = text.source.line_at(gap.start())
    lead = text.source.text[max(line.start, start - 80) : gap.start()]
    return len(line.line.text) < 60 or not re.search(r"\b[a-zà-ÿ]{2,}\b", lead)


def _is_proper(name: Name, text: Text) -> bool:
    """Not a role such as "the Company", an office or a place."""
    words = re.findall(r"\w+", fold(name.printed))
    if all(text.is_a("roles", word) or word in folded_phrases("legal_forms") for word in words) or len(name.key) < 2:
        return False
    place = next(places_in(text.folded, name.start, name.end, text.language), None)
    if place and place.start == name.start and not _has_own_words(Span(place.end, name.end), text):
        return False
    return name.is_company or not any(text.is_a("offices", word) for word in words)


def _has_own_words(span: Span, text: Text) -> bool:
    """Unlike the rest of "Delaware Limited Liability Company"."""
    words = re.findall(r"\w+", text.folded[span.start : span.end])
    return any(not (text.is_a("institutions", word) or word in {"limited", "liability"}) for word in words)
