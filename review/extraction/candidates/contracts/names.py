"""Where the name of a company or a person begins and ends.

A name runs over capitalised words and the small words that join them, and stops after its legal form or at a full stop.
In "Bank of Tarn, N.A. of Leeds", it is "Bank of Tarn, N.A.".
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review.extraction.candidates.contracts.forms import is_a_form_word, legal_form
from review.extraction.candidates.contracts.sentences import Text
from review.extraction.page.source import Span
from review.extraction.text.folding import bare, fold
from review.extraction.text.printed.places import places_in

MAX_WORDS = 12
WORD = re.compile(r"&|\([^\W\d][\w. ]{1,18}\)|\w(?:[\w'’&+/@!-]|\.(?=\w))*(?:\.|(?<=\b[A-Z]) \.)?")
GAP = re.compile(r"\s{1,3}")
# Short forms that take no dot, so that one after them ends the sentence.
UNDOTTED_FORMS = {"gmbh", "llc", "ag", "sarl", "sas"}
ORDINARY_WORDS = {"corporation", "company", "limited"}
CAPITALISED_WORDS = re.compile(r"(?:\s[A-ZÀ-Ý][\w-]*){0,3}")
ADDRESS = re.compile(r"\s(?:[A-Z][A-Za-z.]*\s){0,2}\d")
POSTCODE = re.compile(r",?\s+\d{5}")
MORE_OF_A_NAME = re.compile(r" (?:(?:of|OF) [A-Z]|[A-Z][a-z]+,? (?:L|Inc))")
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
    if word[0] == "(" or not any(map(str.isalpha, word)):
        return False
    return not word.islower() or bool(re.match(r"[a-z]+\d|\w{3,}\.[a-z]{2}", word))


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
        if folded not in {"of", "for"}:
            return True
        return not _follows_a_person(word, text) and not ADDRESS.match(text.source.text, word.end())
    if folded[0] == "(":  # As in "Yew (Europe) Limited".
        return _leads_to_form(word, text)
    is_and = text.is_a("also", folded) and len(folded) <= 3
    return is_and and not _is_only_and(word, text) and _leads_to_form(word, text)


def _follows_a_person(word: re.Match[str], text: Text) -> bool:
    """In "Ann Lee of Leeds" a place follows the name, but in "Bank of Leeds" it is part of it."""
    follows_an_institution = text.search(r"<institutions>\s+$", Span(max(0, word.start() - 30), word.start()))
    return not follows_an_institution and not _leads_to_form(word, text)


def _is_only_and(word: re.Match[str], text: Text) -> bool:
    """The one "and" after "between" parts two names. With a later one, it may be inside "Stone and Webb LLP"."""
    span = Span(*word.span())
    has_another = text.search(r"[),]\s*<also>\s", text.after(span, 400))
    return not has_another and bool(text.search("<between>", text.before(span, 80)))


def _leads_to_form(word: re.Match[str], text: Text) -> bool:
    """Whether a legal form follows within three capitalised words."""
    following = CAPITALISED_WORDS.match(text.source.text, word.end())
    end = following.end() if following else word.end()
    form = legal_form().search(text.folded, word.end(), end + 25)
    return form is not None and form.start() <= end and _is_a_form(form, text)


def _after_forms(end: int, text: Text) -> int:
    """Past "Co., Ltd." and the like."""
    first = end
    while (form := legal_form().match(text.folded, end)) and _is_a_form(form, text):
        printed = text.source.text[form.start() : form.end()]
        if end > first and printed.islower() and bare(printed) != "plc":
            break
        is_whole_word = len(re.findall(r"\w+", form[0])[-1]) > 4 or form[0].strip(" ,.") in UNDOTTED_FORMS
        end = form.start() + len(form[0].rstrip(" .")) if is_whole_word else form.end()
    return end


def _is_a_form(form: re.Match[str], text: Text) -> bool:
    """Not in "a Texas company", "Acme, incorporated in Ohio", "Bray, Co. Wicklow" or "Denver, CO 80202"."""
    printed = text.source.text[form.start() : form.end()].strip(" ,.\n")
    is_a_state = printed.isupper() and len(printed) == 2 and "," in form[0] and POSTCODE.match(text.folded, form.end())
    if printed in ORDINARY_WORDS or is_a_state:
        return False
    if len(bare(printed)) <= 2 and not printed.isupper() and printed not in {"Co", "Oy", "e.V", "e.K"}:
        return False
    if len(printed) > 4 and printed.isalpha() and (printed.islower() or "," in form[0]):
        return not text.at(r"\s+(?!<also>)[a-z]{2}", form.end())
    return not (form[0].startswith(", co.") and re.match(r" (?!L)[A-Z][a-z]", text.source.text[form.end() :][:3]))


def _goes_on(end: int, text: Text) -> bool:
    """As "Acme Company Holdings LLC" and "Acme Corporation of America" do."""
    if text.source.text[end - 1] == "." or not text.search(r"<institutions>$", Span(max(0, end - 15), end)):
        return False
    return bool(MORE_OF_A_NAME.match(text.source.text, end))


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
    if all(text.is_a("roles", word) or is_a_form_word(word) for word in words) or len(name.key) < 2:
        return False
    place = next(places_in(text.folded, name.start, name.end, text.language), None)
    if place and place.start == name.start:
        ends_an_address = text.at(r"\s+<also>\s", place.end)
        if ends_an_address or not _has_own_words(Span(place.end, name.end), text):
            return False
    return name.is_company or not any(text.is_a("offices", word) for word in words)


def _has_own_words(span: Span, text: Text) -> bool:
    """Unlike the rest of "Delaware Limited Liability Company"."""
    words = re.findall(r"\w+", text.folded[span.start : span.end])
    return any(not (text.is_a("institutions", word) or word in {"limited", "liability"}) for word in words)
