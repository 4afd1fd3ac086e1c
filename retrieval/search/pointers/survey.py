"""A whole collection's pointer-only chunks and broken references."""

import re
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reservo_site.core.messages import N_, Message
from retrieval.search.pointers.references import Reference
from retrieval.search.text.languages import any_of, fold

if TYPE_CHECKING:
    from retrieval.search.index import Index

VAGUE = re.compile(rf"{any_of('vague')}\b")
MISSING = Message(N_("Not in this collection"))
NO_SECTION = Message(N_("The document has no such section"))


@dataclass(frozen=True, slots=True)
class Broken:
    position: int
    reference: Reference
    cause: Message


@dataclass(frozen=True, slots=True)
class Survey:
    pointers: list[int]
    broken: list[Broken]


def survey(index: "Index", min_refs: int) -> Survey:
    positions = range(len(index.chunks))
    pointers = [at for at in positions if index.check(at, min_refs).is_pointer]
    return Survey(pointers, [broken for at in positions for broken in broken_in(index, at, min_refs)])


def broken_in(index: "Index", position: int, min_refs: int) -> list[Broken]:
    """A link always counts. Other references count where the reader is sent there: `utf-eight` may be no document."""
    check = index.check(position, min_refs)
    found, targets = {}, set(check.targets)
    for reference in check.references:
        # Names and "see below" are found by their wording, which is too unsure amid other text.
        is_sure = reference.kind in {"id", "part"} or (check.is_pointer and not VAGUE.match(fold(reference.label)))
        if reference.kind == "link" or (is_sure and reference in targets):
            state = index.outline.follow(reference, position).state
            if state in {"missing", "no_section"}:
                found[reference.target] = Broken(position, reference, MISSING if state == "missing" else NO_SECTION)
    return list(found.values())
