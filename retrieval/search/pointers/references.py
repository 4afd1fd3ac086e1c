"""Finds where a text refers to something else."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Literal

from retrieval.search.text.languages import any_of, fold, ordinals
from retrieval.search.text.markup import LINK, plain

Kind = Literal["id", "link", "part", "name", "law", "contact", "above", "below"]

BACKTICKED_ID = re.compile(r"`([a-z]+(?:-[a-z]+)+)`")
ADDRESS = re.compile(r"<?\b((?:https?://|www\.)[^\s<>`]*[^\s<>.,;:)\"'`])>?")
EMAIL = re.compile(r"<?(?<![\w.+-])([\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)>?")
CODE = re.compile(r"`[^`\n]+`")
WIKI_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
FILE_NAME = re.compile(r"`?(?<![\w./-])([\w./-]{1,200}\.(?:md|txt|html?|pdf|docx))\b`?")
ORDINALS = ordinals()
ORDINAL = re.compile("|".join(ORDINALS))
ORDINAL_WORD = re.compile(rf"\b(?:{ORDINAL.pattern})\b")
ORDINAL_SIGN = re.compile(r"(?<=\d)\.?[ºª]")
# Letters and Roman numerals are told from words by their capitals, which are checked on the original text.
PART = re.compile(
    rf"(?:\b{any_of('parts')}\s+|\b{any_of('short_parts')}\.\s*(?=\d)|§+\s*)"
    rf"(?P<number>{ORDINAL.pattern}|\d+[a-z]?|[ivxl]+|[a-z])(?:\.\d+)*(?:\.?[ºª])?\b(?:\([a-z\d]+\))*"
)
_ARTICLE, _DOCUMENT = any_of("articles"), any_of("documents")
_NAME = (
    rf"(?:{_ARTICLE}\s+)?[*_]*(?P<name>[\"“«][^\"”»\n]{{3,80}}[\"”»]"
    rf"|(?:[\w'’-]+ ){{0,5}}?{_DOCUMENT}\b(?: {any_of('of')}(?: (?!{any_of('joins')}\b)[\w-]+){{1,3}})?)"
)
DIRECTS = re.compile(rf"\b(?:{any_of('see')}|{any_of('directs')})\b")
NAME = re.compile(rf"{DIRECTS.pattern}[.:]?\s+{_NAME}")
NEXT_NAME = re.compile(rf"[*_]*(?:,? {any_of('joins')}|,) {_NAME}")
# In "“we” and “us” refer to “Reservo”", quotes mark a defined term, not a title.
DEFINES = re.compile(r"[\"”»][*_,]* (?:\w+ )?$")
SEE = re.compile(rf"\b{any_of('see')}\b")
# These stand where an instruction can begin, which tells them from "you can see Madrid" and "we may contact you".
_OPENING = rf"(?:^|(?<=[.,;:?!(])|\b{any_of('please')})[ \t]*"
TITLED = re.compile(
    rf"{_OPENING}{SEE.pattern}:? (?:{_ARTICLE} )?[*_]*(?P<name>\w[^\n.,;:()*\[`]{{2,80}})", re.MULTILINE
)
NEARBY = re.compile(rf"{SEE.pattern} (?:\w+ ){{0,2}}?(?P<name>(?P<above>{any_of('above')})|{any_of('below')})\b")
CONTACT = re.compile(rf"{_OPENING}{any_of('contact')} (?P<name>(?:{_ARTICLE} )?[\w-]+)\b(?![@.]\w)", re.MULTILINE)
# HTML, Word and PDF lose the backticks around an id.
_ID = r"[a-z]+(?:-[a-z]+)+"
BARE_IDS = re.compile(
    rf"{_OPENING}{SEE.pattern}:? (?P<ids>{_ID}(?:(?:,? {any_of('joins')}|,) {_ID})*)"
    rf"(?=[.,;)]|\s*$| {any_of('joins')} )",
    re.MULTILINE,
)
LAW = re.compile(rf"\b{any_of('laws')}")
CAPITALISED = re.compile(rf"[A-ZÁÉÍÓÚÑ][\w'’-]*(?: (?:(?:{any_of('of')}|{any_of('joins')}|&) )?[A-ZÁÉÍÓÚÑ][\w'’-]*)*")
THIS = re.compile(rf"\b{any_of('this')}\s+$")
NO_NAME = re.compile(rf"\b{any_of('this')}\b|^{_DOCUMENT}$")


@dataclass(frozen=True, slots=True)
class Reference:
    kind: Kind
    label: str  # what the reader sees
    target: str
    start: int
    end: int


def looks_like_cross_reference(text: str, min_refs: int = 2) -> bool:
    """The basic rule: at least `min_refs` backticked ids like `refund-policy`."""
    return len(BACKTICKED_ID.findall(text)) >= min_refs


def with_digits(folded: str) -> str:
    """Writes "clausula septima" and "clausula 7.ª" as "clausula 7"."""
    return ORDINAL_SIGN.sub("", ORDINAL_WORD.sub(_number_of_ordinal, folded))


def _number_of_ordinal(word: re.Match[str]) -> str:
    for pattern, number in ORDINALS.items():
        if re.fullmatch(pattern, word[0]):
            return number
    return word[0]


def find_references(text: str) -> list[Reference]:
    """In the order of the text. Where two overlap, the more explicit one counts."""
    folded = fold(text)
    candidates = chain(_explicit(text), _parts(text, folded), _laws(text), _names(text, folded), _loose(text, folded))
    found: list[Reference] = []
    taken: set[int] = set()
    for reference in candidates:
        span = range(reference.start, reference.end)
        if taken.isdisjoint(span):
            taken.update(span)
            found.append(reference)
    return sorted(found, key=lambda reference: reference.start)


def _explicit(text: str) -> Iterator[Reference]:
    """Links, addresses, backticked ids and file names."""
    images: set[int] = set()  # the positions of their characters
    for link in LINK.finditer(text):
        image_sign, label, target = link.groups()
        if image_sign:
            images.update(range(*link.span()))
            continue
        kind: Kind = "contact" if target.startswith(("mailto:", "tel:")) else "link"
        yield Reference(kind, plain(label) or target, target.strip("<>"), *link.span())
    code: set[int] = set()
    for span in CODE.finditer(text):
        code.update(range(*span.span()))
    patterns: list[tuple[Kind, re.Pattern[str], set[int]]] = [
        ("link", WIKI_LINK, code),
        ("link", ADDRESS, images | code),
        ("contact", EMAIL, images | code),
        ("id", BACKTICKED_ID, images),
        ("id", FILE_NAME, images),
    ]
    for kind, pattern, ignored in patterns:
        for match in pattern.finditer(text):
            if match.start() not in ignored:
                yield Reference(kind, match[1], match[1], *match.span())


def _in_words(kind: Kind, text: str, span: tuple[int, int]) -> Reference:
    """A reference that is plain prose, so that its words are both its label and its target."""
    label = text[slice(*span)].strip('"“”«»')
    return Reference(kind, label, label, *span)


def _parts(text: str, folded: str) -> Iterator[Reference]:
    for part in PART.finditer(folded):
        number = text[slice(*part.span("number"))]
        is_number = not number.islower() or number[0].isdigit() or ORDINAL.match(part["number"])
        if is_number and not THIS.search(folded, max(0, part.start() - 12), part.start()):
            yield _in_words("part", text, part.span())


def _laws(text: str) -> Iterator[Reference]:
    for law in LAW.finditer(text):
        yield _in_words("law", text, law.span())


def _names(text: str, folded: str) -> Iterator[Reference]:
    for first in NAME.finditer(folded):
        if DEFINES.search(folded, max(0, first.start() - 20), first.start()):
            continue
        name: re.Match[str] | None = first
        while name and not NO_NAME.search(name["name"]):
            yield _in_words("name", text, name.span("name"))
            name = NEXT_NAME.match(folded, name.end())


def _loose(text: str, folded: str) -> Iterator[Reference]:
    """As in "See Late Fees", "see late-fees", "see above" and "Contact support"."""
    for match in BARE_IDS.finditer(folded):
        for bare in re.finditer(_ID, match["ids"]):
            yield _in_words("id", text, (match.start("ids") + bare.start(), match.start("ids") + bare.end()))
    for match in TITLED.finditer(folded):
        if title := CAPITALISED.match(text, *match.span("name")):
            yield _in_words("name", text, title.span())
    for match in NEARBY.finditer(folded):
        yield _in_words("above" if match["above"] else "below", text, match.span("name"))
    for match in CONTACT.finditer(folded):
        yield _in_words("contact", text, match.span("name"))
