"""A collection's pointer-only chunks and broken references."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

from reservo_site.core.messages import N_, Message
from retrieval.search.documents.chunking import Chunk
from retrieval.search.pointers.checks import Check, check_text
from retrieval.search.pointers.outline import Outline
from retrieval.search.pointers.references import Reference
from retrieval.search.text.analysis import Analyzer
from retrieval.search.text.languages import any_of, fold

VAGUE = re.compile(rf"{any_of('vague')}\b")
CAUSES = {
    "missing": Message(N_("Not in this collection")),
    "no_section": Message(N_("The document has no such section")),
}


@dataclass(frozen=True, slots=True)
class Broken:
    position: int
    reference: Reference
    cause: Message


@dataclass(frozen=True, slots=True)
class Survey:
    pointers: list[int]
    broken: list[Broken]


class Pointers:
    """Checks each chunk when it is first asked about, and remembers the result."""

    def __init__(self, chunks: Sequence[Chunk], analyzer: Analyzer) -> None:
        self._chunks = chunks
        self._analyzer = analyzer
        self.check = lru_cache(maxsize=200_000)(self._check)
        self.survey = lru_cache(maxsize=2)(self._survey)

    @cached_property
    def outline(self) -> Outline:
        return Outline(self._chunks, self._analyzer)

    def broken_in(self, position: int, min_refs: int) -> list[Broken]:
        check = self.check(position, min_refs)
        found = {}
        for reference in check.references:
            if not _must_lead_somewhere(reference, check):
                continue
            if cause := CAUSES.get(self.outline.follow(reference, position).state):
                found[reference.target] = Broken(position, reference, cause)
        return list(found.values())

    def _check(self, position: int, min_refs: int) -> Check:
        return check_text(self._chunks[position].text, min_refs)

    def _survey(self, min_refs: int) -> Survey:
        pointers, broken = [], []
        for position in range(len(self._chunks)):
            if self.check(position, min_refs).is_pointer:
                pointers.append(position)
            broken += self.broken_in(position, min_refs)
        return Survey(pointers, broken)


def _must_lead_somewhere(reference: Reference, check: Check) -> bool:
    """A link always must. Other references must where the reader is sent there: `utf-eight` may be no document."""
    if reference.kind == "link":
        return True
    if reference not in check.targets:
        return False
    if reference.kind in {"id", "part"}:
        return True
    # Names and "see below" are found by their wording, which is too unsure amid other text.
    return check.is_pointer and not VAGUE.match(fold(reference.label))
