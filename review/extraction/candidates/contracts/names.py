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
# As "i3" and "acme.com".
LOWER_CASE_BRAND = re.compile(r"[a-z]+\d|\w{3,}\.[a-z]{2}")
LOWER_CASE_WORD = re.compile(r"\b[a-zà-ÿ]{2,}\b")
ANY_WORD = re.compile(r"\w+")
# The start of the name after ", Co.", unless that may be "Ltd".
COUNTY = re.compile(r" (?!L)[A-Z][a-z]")
# The only forms of two letters that are not written in capitals.
SHORT_FORMS = {"Co", "Oy", "e.V", "e.K"}
LONGEST_SHORT_FORM = 4
SHORTEST_RUNNING_LINE = 60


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

    @property
    def has_several_words(self) -> bool:
        return " " in self.printed


def name_at(offset: int, text: Text) -> Name | None:
    """The name that starts exactly here."""
    end, is_company = _end_of_name(offset, text)
    if suffix := SUFFIX.match(text.source.text, end):
        end = suffix.end()
    if end <= offset:
        return None
    printed = " ".join(text.source.text[offset:end].split()).replace(" .", ".")
    name = Name(offset, end, printed, is_company)
    return name if _is_proper(name, text) else None


def _end_of_name(start: int, text: Text) -> tuple[int, bool]:
    """Walks over the words of a name. Gives the end of the last that can end one, and whether it has a legal form."""
    end, is_company = start, False
    word = WORD.match(text.source.text, start)
    if not word or not _belongs(word, text):
        return end, is_company
    for _ in range(MAX_WORDS):
        if _is_capitalised(word[0]) or word[0].startswith("("):
            end = word.end() - 1 if _ends_sentence(word[0]) else word.end()
        has_taken_word = end >= word.end() - 1
        if has_taken_word and (end_of_forms := _after_forms(end, text)) > end:
            end, is_company = end_of_forms, True
            if not _goes_on(end, text):
                break
        word = _next_word(word, start, end, text)
        if not word:
            break
    return end, is_company


def _next_word(word: re.Match[str], start: int, end: int, text: Text) -> re.Match[str] | None:
    """The word that carries on the name which runs from `start` to `end` so far, if any does."""
    gap = GAP.match(text.source.text, max(end, word.end()))
    if not gap or _ends_sentence(word[0]) or _breaks(gap, start, text):
        return None
    following = WORD.match(text.source.text, gap.end())
    if following and (_belongs(following, text) or _joins(following, text)):
        return following
    return None


def companies_in(span: Span, text: Text) -> Iterator[Name]:
    """The names with a legal form."""
    end = span.start
    for word in WORD.finditer(text.source.text, span.start, span.end):
        if word.start() < end or not _is_capitalised(word[0]):
            continue
        name = name_at(word.start(), text)
        if name and name.is_company:
            end = name.end
            yield name


def _is_capitalised(word: str) -> bool:
    """`eBay`, `i3`, `3M` and `acme.com` count."""
    if word[0] == "(" or not any(map(str.isalpha, word)):
        return False
    return not word.islower() or bool(LOWER_CASE_BRAND.match(word))


def _ends_sentence(word: str) -> bool:
    """Whether it ends in a full stop, and not in the dot of an initial or a short form."""
    return word.endswith(".") and len(word.rstrip(" .").rpartition(".")[2]) > 2


def _belongs(word: re.Match[str], text: Text) -> bool:
    """Whether the word can be part of a name by itself. A short number can, as in "Fund 21 LLC"."""
    folded = fold(word[0])
    is_initial = len(folded) == 2 and folded.endswith(".")
    if not is_initial and text.is_a("not_names", folded.rstrip(".")):
        return False
    if word[0].isdigit():
        return len(word[0]) < 5 and _leads_to_form(word, text)
    return _is_capitalised(word[0])


def _joins(word: re.Match[str], text: Text) -> bool:
    """Whether the word can stand between two parts of a name, as "of" and "&" do."""
    folded = fold(word[0])
    if folded == "the":
        return text.folded.endswith("of", 0, word.start() - 1)
    if folded == "&" or text.is_a("joiners", folded):
        if folded in {"of", "for"}:
            return not _follows_a_person(word, text) and not ADDRESS.match(text.source.text, word.end())
        return True
    if folded.startswith("("):  # As in "Yew (Europe) Limited".
        return _leads_to_form(word, text)
    if text.is_a("also", folded) and len(folded) <= len("and"):
        return not _is_only_and(word, text) and _leads_to_form(word, text)
    return False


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
    """Moves the end of a name past the legal forms that follow it, such as "Co., Ltd."."""
    first = end
    while (form := legal_form().match(text.folded, end)) and _is_a_form(form, text):
        printed = text.source.text[form.start() : form.end()]
        is_a_further_form = end > first
        if is_a_further_form and printed.islower() and bare(printed) != "plc":
            break
        end = form.end() if _takes_a_dot(form[0]) else form.start() + len(form[0].rstrip(" ."))
    return end


def _takes_a_dot(form: str) -> bool:
    """The dot after "Inc" is part of the name, but the one after "Corporation" or "GmbH" ends the sentence."""
    last_word = ANY_WORD.findall(form)[-1]
    return len(last_word) <= LONGEST_SHORT_FORM and form.strip(" ,.") not in UNDOTTED_FORMS


def _is_a_form(form: re.Match[str], text: Text) -> bool:
    """Whether what looks like a legal form is one here."""
    printed = text.source.text[form.start() : form.end()].strip(" ,.\n")
    follows_a_comma = "," in form[0]
    if printed in ORDINARY_WORDS:  # "a Texas company"
        return False
    if printed.isupper():
        may_be_a_state = follows_a_comma and len(printed) == 2
        if may_be_a_state and POSTCODE.match(text.folded, form.end()):  # "Denver, CO 80202"
            return False
    elif len(bare(printed)) <= 2 and printed not in SHORT_FORMS:  # "as", "sa"
        return False
    is_a_whole_word = len(printed) > LONGEST_SHORT_FORM and printed.isalpha()
    if is_a_whole_word and (printed.islower() or follows_a_comma):  # "Acme, incorporated in Ohio"
        return not text.at(r"\s+(?!<also>)[a-z]{2}", form.end())
    if form[0].startswith(", co."):  # "Bray, Co. Wicklow"
        return not COUNTY.match(text.source.text, form.end())
    return True


def _goes_on(end: int, text: Text) -> bool:
    """Whether a name goes on after its legal form, as "Acme Company Holdings LLC" and "Acme Company of Ohio" do."""
    if text.source.text[end - 1] == "." or not text.search(r"<institutions>$", Span(max(0, end - 15), end)):
        return False
    return bool(MORE_OF_A_NAME.match(text.source.text, end))


def _breaks(gap: re.Match[str], start: int, text: Text) -> bool:
    """A name goes on in the next line or cell only in running text."""
    if gap[0] == " ":
        return False
    line = text.source.line_at(gap.start())
    lead = text.source.text[max(line.start, start - 80) : gap.start()]
    return len(line.line.text) < SHORTEST_RUNNING_LINE or not LOWER_CASE_WORD.search(lead)


def _is_proper(name: Name, text: Text) -> bool:
    """False for a role such as "the Company", for a place, and for an office such as "Vice President"."""
    if len(name.key) < 2:
        return False
    words = ANY_WORD.findall(fold(name.printed))
    if all(text.is_a("roles", word) or is_a_form_word(word) for word in words):
        return False
    if _is_a_place(name, text):
        return False
    return name.is_company or not any(text.is_a("offices", word) for word in words)


def _is_a_place(name: Name, text: Text) -> bool:
    place = next(places_in(text.folded, name.start, name.end, text.language), None)
    if not place or place.start != name.start:
        return False
    ends_an_address = text.at(r"\s+<also>\s", place.end)
    return bool(ends_an_address) or not _has_own_words(Span(place.end, name.end), text)


def _has_own_words(span: Span, text: Text) -> bool:
    """False for words that any company may have, such as "Limited Liability Company" after "Delaware"."""
    words = ANY_WORD.findall(text.folded[span.start : span.end])
    return any(not (text.is_a("institutions", word) or word in {"limited", "liability"}) for word in words)
