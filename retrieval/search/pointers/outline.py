"""A collection's documents and headings, for finding what a reference leads to."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from posixpath import commonprefix, splitext
from typing import Literal
from urllib.parse import unquote

from retrieval.search.documents.chunking import Chunk
from retrieval.search.documents.sources import SUFFIXES
from retrieval.search.pointers.references import PART, Reference, with_digits
from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.languages import fold

EXTERNAL = re.compile(r"[a-z][a-z\d+.-]*:|//|www\.", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Destination:
    """`missing` is something that should be in the collection; `outside` may well be elsewhere."""

    state: Literal["found", "missing", "no_section", "outside"]
    positions: Sequence[int] = ()


def slug(text: str) -> str:
    """Only letters and digits, since every site generator treats the rest differently."""
    return re.sub(r"[\W_]+", "", fold(text))


class Outline:
    def __init__(self, chunks: Sequence[Chunk], analyzer: Analyzer) -> None:
        self._chunks, self._analyzer = chunks, analyzer
        self.documents: dict[str, list[int]] = {}
        for position, chunk in enumerate(chunks):
            self.documents.setdefault(chunk.doc_id, []).append(position)
        self._by_slug: dict[str, list[str]] = defaultdict(list)
        self._by_terms: dict[frozenset[str], str] = {}
        self._by_part: dict[str, str] = {}
        for doc_id, (first, *_) in self.documents.items():
            name = _stem(doc_id)
            self._by_slug[slug(name)].append(doc_id)
            for text in (chunks[first].title, name):
                self._by_terms.setdefault(self._terms(text), doc_id)
                if part := PART.match(re.sub(r"[-_]", " ", fold(text))):
                    self._by_part.setdefault(slug(part[0]), doc_id)
        self._by_terms.pop(frozenset(), None)

    def follow(self, reference: Reference, origin: int) -> Destination:
        """Where a reference in the chunk at `origin` leads."""
        doc_id = self._chunks[origin].doc_id
        if reference.kind in {"id", "link"}:
            return self._link(reference, doc_id)
        if reference.kind == "contact":
            return Destination("outside")
        if reference.kind in {"above", "below"}:
            beside = origin + (1 if reference.kind == "below" else -1)
            return Destination("found", [beside]) if beside in self.documents[doc_id] else Destination("no_section")
        positions = self._part(reference.target, doc_id) if reference.kind == "part" else self._name(reference, doc_id)
        return Destination("found", positions) if positions else Destination("missing")

    def _terms(self, text: str) -> frozenset[str]:
        return frozenset(self._analyzer.terms(text))

    def _under(self, doc_id: str, is_it: Callable[[str], object]) -> list[int]:
        """The chunks under a heading."""
        chunks = self._chunks
        return [at for at in self.documents[doc_id] if any(map(is_it, (*chunks[at].parents, chunks[at].heading)))]

    def _link(self, reference: Reference, origin: str) -> Destination:
        path, _, anchor = unquote(reference.target).partition("#")
        path = path.partition("?")[0].rstrip("/")
        doc_id = self._file(path, origin) if path else origin
        if EXTERNAL.match(path):
            # An address on the web counts as a document here only if its text is that document's title too.
            if doc_id is None or not self._terms(reference.label) & self._terms(_stem(doc_id)) or "-" not in doc_id:
                return Destination("outside")
        elif doc_id is None and (doc_id := self._by_terms.get(self._terms(reference.label))) is None:
            # The link is broken, but a file that was given a longer name is still worth a retry.
            return Destination("missing", self._longer_name(self._terms(_stem(path))))
        if not anchor:
            return Destination("found", self.documents[doc_id])
        names = {slug(anchor), slug(re.sub(r"-\d+$", "", anchor))}  # A repeated heading's anchor is numbered.
        if section := self._under(doc_id, lambda heading: slug(heading) in names):
            return Destination("found", section)
        if slug(self._chunks[self.documents[doc_id][0]].title) in names:
            return Destination("found", self.documents[doc_id])
        return Destination("no_section", self.documents[doc_id] if path else ())

    def _file(self, path: str, origin: str) -> str | None:
        """Of files with one name, the one whose folders fit the path best, and then the nearest."""

        def fit(doc_id: str) -> tuple[int, int]:
            ending = commonprefix([doc_id.split("/")[-2::-1], path.split("/")[-2::-1]])
            return len(ending), len(commonprefix([doc_id.split("/")[:-1], origin.split("/")[:-1]]))

        return max(self._by_slug.get(slug(_stem(path)), ()), key=fit, default=None)

    def _part(self, label: str, origin: str) -> list[int]:
        """ "Clause 7.2" is under a heading "Clause 7.2" or "7.2", or else under "7". An annex may be a file."""
        part = PART.match(with_digits(fold(label)))
        assert part, "the reference was found by this pattern"
        name = part.string[: part.start("number")].strip(". \n")
        word = rf"(?:{re.escape(name[:4])}\w*\.?|{re.escape(name[:3])}\.)"  # A heading may cut it short.
        numbers = re.sub(r"\(.*", "", part.string[part.start("number") :]).split(".")
        for depth in range(len(numbers), 0, -1):
            number = re.escape(".".join(numbers[:depth]))
            named = re.compile(rf"{word}\s*{number}(?!\w)")
            bare = re.compile(rf"{number}(?:[.):]|(?<=\d)\s)")
            if found := self._headed(origin, named) or self.documents.get(self._by_part.get(slug(label), "")):
                return found
            if found := self._headed(origin, bare):
                return found
        return []

    def _headed(self, doc_id: str, pattern: re.Pattern[str]) -> list[int]:
        return self._under(doc_id, lambda heading: pattern.match(with_digits(fold(heading))))

    def _name(self, reference: Reference, origin: str) -> list[int]:
        terms = self._terms(reference.label)
        if doc_id := self._by_terms.get(terms):
            return self.documents[doc_id]
        # "the Refunds section" has one word more than its heading.
        if section := self._under(
            origin, lambda text: (own := self._terms(text)) and own <= terms and len(terms - own) < 2
        ):
            return section
        return self._longer_name(terms)

    def _longer_name(self, terms: frozenset[str]) -> list[int]:
        """The only document whose name or title has these terms and more."""
        longer = {doc_id for title, doc_id in self._by_terms.items() if len(terms) > 1 and terms < title}
        return self.documents[longer.pop()] if len(longer) == 1 else []


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    stem, suffix = splitext(name)
    return stem if suffix.lower() in SUFFIXES else name
