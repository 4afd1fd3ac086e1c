"""A collection's documents and headings, for finding what a reference leads to."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from posixpath import commonprefix, dirname, join, normpath, splitext
from typing import Literal
from urllib.parse import unquote

from retrieval.search.documents.chunking import Chunk
from retrieval.search.documents.sources import SUFFIXES
from retrieval.search.pointers.references import PART, Reference, with_digits
from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.languages import fold

EXTERNAL = re.compile(r"[a-z][a-z\d+.-]*:|//|www\.", re.IGNORECASE)
# A repeated heading's anchor is numbered, as in `#fees-1`.
ANCHOR_NUMBER = re.compile(r"-\d+$")

State = Literal["found", "missing", "no_section", "outside"]


@dataclass(frozen=True, slots=True)
class Destination:
    """`missing` is something that should be in the collection; `outside` may well be elsewhere."""

    state: State
    positions: Sequence[int] = ()


def _found_or(otherwise: State, positions: list[int]) -> Destination:
    return Destination("found", positions) if positions else Destination(otherwise)


def slug(text: str) -> str:
    """Only letters and digits, since every site generator treats the rest differently."""
    return re.sub(r"[\W_]+", "", fold(text))


@dataclass
class Names:
    """The ids of documents, by what a reference may call them."""

    by_slug: dict[str, list[str]] = field(default_factory=dict)
    by_terms: dict[frozenset[str], str] = field(default_factory=dict)
    by_part: dict[str, str] = field(default_factory=dict)  # such as "annexb"


class Outline:
    def __init__(self, chunks: Sequence[Chunk], analyzer: Analyzer) -> None:
        self._chunks, self._analyzer = chunks, analyzer
        self._paths = {chunk.doc_id: chunk.path for chunk in chunks if chunk.path}
        self.documents: dict[str, list[int]] = {}
        for position, chunk in enumerate(chunks):
            self.documents.setdefault(chunk.doc_id, []).append(position)

    @cached_property
    def _names(self) -> Names:
        """Made when the first reference is followed, since it takes a while in a large collection."""
        names = Names()
        for doc_id, positions in self.documents.items():
            first = self._chunks[positions[0]]
            name = _stem(doc_id)
            names.by_slug.setdefault(slug(name), []).append(doc_id)
            for text in (first.title, name):
                names.by_terms.setdefault(self._terms(text), doc_id)
                if part := PART.match(re.sub(r"[-_]", " ", fold(text))):
                    names.by_part.setdefault(slug(part[0]), doc_id)
        # Of several top headings, the first is no title, but people may still call the document by it.
        for doc_id, positions in self.documents.items():
            first = self._chunks[positions[0]]
            top_heading = first.parents[0] if first.parents else first.heading
            names.by_terms.setdefault(self._terms(top_heading), doc_id)
        names.by_terms.pop(frozenset(), None)
        return names

    def follow(self, reference: Reference, origin: int) -> Destination:
        """Where a reference in the chunk at `origin` leads."""
        doc_id = self._chunks[origin].doc_id
        match reference.kind:
            case "id" | "link":
                return self._link(reference, doc_id)
            case "contact":
                return Destination("outside")
            case "law":
                return _found_or("outside", self._name(reference, doc_id))
            case "above":
                return self._neighbour(origin - 1, doc_id)
            case "below":
                return self._neighbour(origin + 1, doc_id)
            case "part":
                return _found_or("missing", self._part(reference.target, doc_id))
            case "name":
                return _found_or("missing", self._name(reference, doc_id))

    def _neighbour(self, position: int, doc_id: str) -> Destination:
        if position in self.documents[doc_id]:
            return Destination("found", [position])
        return Destination("no_section")

    def _terms(self, text: str) -> frozenset[str]:
        return frozenset(self._analyzer.terms(text))

    def _under(self, doc_id: str, is_wanted: Callable[[str], object]) -> list[int]:
        """The document's chunks that stand under a wanted heading, at any depth."""
        positions = []
        for position in self.documents[doc_id]:
            chunk = self._chunks[position]
            if any(map(is_wanted, (*chunk.parents, chunk.heading))):
                positions.append(position)
        return positions

    def _link(self, reference: Reference, origin: str) -> Destination:
        path, _, anchor = unquote(reference.target).partition("#")
        path = path.partition("?")[0].rstrip("/")
        doc_id = self._file(path, origin) if path else origin
        if EXTERNAL.match(path) and not self._is_online_copy(reference, doc_id):
            return Destination("outside")
        if doc_id is None:
            doc_id = self._page_of_folder(path, origin) or self._names.by_terms.get(self._terms(reference.label))
        if doc_id is None:
            # The link is broken, but a file that was given a longer name is still worth a retry.
            return Destination("missing", self._longer_name(self._terms(_stem(path))))
        if not anchor:
            return Destination("found", self.documents[doc_id])
        if section := self._anchored(doc_id, anchor):
            return Destination("found", section)
        return Destination("no_section", self.documents[doc_id] if path else ())

    def _anchored(self, doc_id: str, anchor: str) -> list[int]:
        """The chunks under the heading that an anchor names. The title's anchor names the whole document."""
        names = {slug(anchor), slug(ANCHOR_NUMBER.sub("", anchor))}
        if section := self._under(doc_id, lambda heading: slug(heading) in names):
            return section
        positions = self.documents[doc_id]
        title = self._chunks[positions[0]].title
        return positions if slug(title) in names else []

    def _is_online_copy(self, reference: Reference, doc_id: str | None) -> bool:
        """An address on the web counts as a document here only if the link's text names that document too."""
        if doc_id is None or "-" not in doc_id:
            return False
        return bool(self._terms(reference.label) & self._terms(_stem(doc_id)))

    def _file(self, path: str, origin: str) -> str | None:
        """Of files with one name, the one that the path leads to, or else whose folders fit it best, or the nearest."""
        folder = dirname(self._paths.get(origin, origin))
        wanted = slug(dirname(normpath(join(folder, path))))

        def fit(doc_id: str) -> tuple[bool, int, int]:
            own = dirname(self._paths.get(doc_id, doc_id))
            ending = commonprefix([own.split("/")[::-1], dirname(path).split("/")[::-1]])
            beginning = commonprefix([own.split("/"), folder.split("/")])
            return slug(own) == wanted, len(ending), len(beginning)

        return max(self._names.by_slug.get(slug(_stem(path)), ()), key=fit, default=None)

    def _page_of_folder(self, path: str, origin: str) -> str | None:
        """A link to `../it/` leads to the index or README file there."""
        for name in ("index", "readme"):
            page = self._file(f"{path}/{name}", origin)
            if page and slug(_stem(dirname(self._paths.get(page, page)))) == slug(_stem(path)):
                return page
        return None

    def _part(self, label: str, origin: str) -> list[int]:
        """The chunks of a numbered part. An annex may be a file of its own.

        "Clause 7.2" is under a heading "Clause 7.2" or "7.2", or else under "Clause 7" or "7".
        """
        part = PART.match(with_digits(fold(label)))
        assert part, "the reference was found by this pattern"
        name = part.string[: part.start("number")].strip(". \n")
        word = rf"(?:{re.escape(name[:4])}\w*\.?|{re.escape(name[:3])}\.)"  # A heading may cut it short.
        numbers = re.sub(r"\(.*", "", part.string[part.start("number") :]).split(".")
        own_file = self.documents.get(self._names.by_part.get(slug(label), ""))
        for depth in range(len(numbers), 0, -1):
            number = re.escape(".".join(numbers[:depth]))
            named = re.compile(rf"{word}\s*{number}(?!\w)")
            bare = re.compile(rf"{number}(?:[.):]|(?<=\d)\s)")
            if found := self._headed(origin, named) or own_file or self._headed(origin, bare):
                return found
        return []

    def _headed(self, doc_id: str, pattern: re.Pattern[str]) -> list[int]:
        return self._under(doc_id, lambda heading: pattern.match(with_digits(fold(heading))))

    def _name(self, reference: Reference, origin: str) -> list[int]:
        terms = self._terms(reference.label)
        if doc_id := self._names.by_terms.get(terms):
            return self.documents[doc_id]

        def is_named(heading: str) -> bool:
            own = self._terms(heading)
            return bool(own) and own <= terms and len(terms - own) < 2  # "the Refunds section" has one word more.

        return self._under(origin, is_named) or self._longer_name(terms)

    def _longer_name(self, terms: frozenset[str]) -> list[int]:
        """The only document whose name or title has these terms and more."""
        if len(terms) < 2:
            return []
        longer = {doc_id for title, doc_id in self._names.by_terms.items() if terms < title}
        return self.documents[longer.pop()] if len(longer) == 1 else []


def _stem(path: str) -> str:
    name = path.rpartition("/")[2]
    stem, suffix = splitext(name)
    return stem if suffix.lower() in SUFFIXES else name
