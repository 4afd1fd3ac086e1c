"""Finds where a text refers to something else."""

import re
from dataclasses import dataclass
from typing import Literal

from retrieval.search.languages import any_of, fold
from retrieval.search.markup import LINK, plain

Kind = Literal["id", "link", "part", "name"]

BACKTICKED_ID = re.compile(r"`([a-z]+(?:-[a-z]+)+)`")
ADDRESS = re.compile(r"<?\b((?:https?://|www\.)[^\s<>]*[^\s<>.,;:)\"'])>?")
WIKI_LINK = re.compile(r"\[\[([^\[\]|]+)(?:\|[^\[\]]*)?\]\]")
FILE_NAME = re.compile(r"`?(?<![\w./-])([\w./-]{1,200}\.(?:md|txt|html?|pdf|docx))\b`?")
# Letters and Roman numerals are told from words by their capitals, which are checked on the original text.
PART = re.compile(rf"(?:\b{any_of('parts')}\s+|§+\s*)(?P<number>\d+[a-z]?|[ivxl]+|[a-z])(?:\.\d+)*\b(?:\([a-z\d]+\))*")
_ARTICLE, _DOCUMENT = any_of("articles"), any_of("documents")
_NAME = (
    rf"(?:{_ARTICLE}\s+)?[*_]*(?P<name>[\"“«][^\"”»\n]{{3,80}}[\"”»]"
    rf"|(?:[\w'’-]+ ){{0,5}}?{_DOCUMENT}\b(?: {any_of('of')}(?: (?!{any_of('joins')}\b)[\w-]+){{1,3}})?)"
)
DIRECTS = re.compile(rf"\b(?:{any_of('see')}|{any_of('directs')})\b")
NAME = re.compile(rf"{DIRECTS.pattern}[.:]?\s+{_NAME}")
NEXT_NAME = re.compile(rf"[*_]*(?:,? {any_of('joins')}|,) {_NAME}")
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


def find_references(text: str) -> list[Reference]:
    """In the order of the text. Where two overlap, the more explicit one counts."""
    found: list[Reference] = []
    for reference in (*_explicit(text), *_in_words(text)):
        if all(reference.end <= other.start or other.end <= reference.start for other in found):
            found.append(reference)
    return sorted(found, key=lambda reference: reference.start)


def _explicit(text: str) -> list[Reference]:
    found = [
        Reference("link", plain(link[2]) or link[3], link[3].strip("<>"), *link.span())
        for link in LINK.finditer(text)
        if not link[1] and not link[3].startswith(("mailto:", "tel:"))
    ]
    images = [image.span() for image in LINK.finditer(text) if image[1]]
    patterns: list[tuple[Kind, re.Pattern[str]]] = [
        ("link", WIKI_LINK),
        ("link", ADDRESS),
        ("id", BACKTICKED_ID),
        ("id", FILE_NAME),
    ]
    for kind, pattern in patterns:
        for match in pattern.finditer(text):
            if not any(start <= match.start() < end for start, end in images):
                found.append(Reference(kind, match[1], match[1], *match.span()))
    return found


def _in_words(text: str) -> list[Reference]:
    folded, found = fold(text), []
    for part in PART.finditer(folded):
        number = text[slice(*part.span("number"))]
        is_number = not number.islower() or number[0].isdigit()
        if is_number and not THIS.search(folded[max(0, part.start() - 12) : part.start()]):
            label = text[slice(*part.span())]
            found.append(Reference("part", label, label, *part.span()))
    for first in NAME.finditer(folded):
        name: re.Match[str] | None = first
        while name and not NO_NAME.search(name["name"]):
            label = text[slice(*name.span("name"))].strip('"“”«»')
            found.append(Reference("name", label, label, *name.span("name")))
            name = NEXT_NAME.match(folded, name.end())
    return found
