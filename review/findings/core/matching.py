"""Recognises stored findings in a new report of the same file, whose lines may have moved."""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Generic, NamedTuple, Protocol, TypeVar

from review.findings.core.alignment import align
from review.findings.core.reported import Reported

NUMBERS = re.compile(r"\b\d+\b")


class Placed(Protocol):
    @property
    def line(self) -> int | None: ...
    @property
    def column(self) -> int | None: ...
    @property
    def category(self) -> str: ...
    @property
    def pattern(self) -> str: ...
    @property
    def message(self) -> str: ...
    @property
    def snippet(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...


Stored = TypeVar("Stored", bound=Placed)
Item = TypeVar("Item", bound=Placed)


class Likeness(NamedTuple):
    """Findings with the same key are the same, unless it is None. Only some on each side may be eligible."""

    key: Callable[[Placed], Hashable | None]
    old: Callable[[Placed], object] = lambda finding: True
    new: Callable[[Reported], object] = lambda finding: True
    unique: bool = False


def _kind(finding: Placed) -> tuple[str, str]:
    return finding.pattern, "" if finding.pattern else finding.category


def _code(finding: Placed) -> str:
    return "".join(finding.snippet.split())


def _where_code_is_missing(
    key: Callable[[Placed], Hashable | None], new: Callable[[Reported], object] = lambda finding: True
) -> list[Likeness]:
    """Findings that both show their code, and differ in it, are never the same."""
    return [
        Likeness(key, old=lambda finding: not _code(finding), new=new),
        Likeness(key, new=lambda finding: not _code(finding) and new(finding)),
    ]


# Surest first.
LIKENESSES = [
    # Some tools write one placeholder as every result's fingerprint.
    Likeness(lambda f: (_kind(f), f.fingerprint) if f.fingerprint else None, unique=True),
    Likeness(lambda f: (_kind(f), f.message, _code(f))),
    Likeness(lambda f: (_kind(f), _code(f)) if _code(f) else None),
    *_where_code_is_missing(lambda f: (_kind(f), f.message)),
    # "Redefines x from line 12" changes when lines move.
    *_where_code_is_missing(lambda f: (_kind(f), NUMBERS.sub("#", f.message)), new=lambda f: f.fixed_wording),
    *_where_code_is_missing(lambda f: (_kind(f), f.line) if f.line else None, new=lambda f: not f.fixed_wording),
    # The reviewer has begun to name its patterns.
    Likeness(lambda f: (f.category, f.message, _code(f)), old=lambda f: not f.pattern),
]


class Matches(NamedTuple, Generic[Stored]):
    pairs: list[tuple[Stored, Reported]]
    new: list[Reported]


def match(stored: Sequence[Stored], reported: Sequence[Reported]) -> Matches[Stored]:
    """Both are findings of one file. Each is used at most once, so look-alikes stay as many as they are."""
    pairs: list[tuple[Stored, Reported]] = []
    for likeness in LIKENESSES:
        if not stored or not reported:
            break
        found = list(_pairs(stored, reported, likeness))
        pairs += found
        taken = {id(finding) for pair in found for finding in pair}
        stored = [finding for finding in stored if id(finding) not in taken]
        reported = [finding for finding in reported if id(finding) not in taken]
    return Matches(pairs, list(reported))


def _pairs(
    stored: Sequence[Stored], reported: Sequence[Reported], likeness: Likeness
) -> Iterator[tuple[Stored, Reported]]:
    before = _grouped([finding for finding in stored if likeness.old(finding)], likeness)
    for key, new in _grouped([finding for finding in reported if likeness.new(finding)], likeness).items():
        old = before.get(key, [])
        if old and not (likeness.unique and len(old) + len(new) > 2):
            for i, j in align([each.line or 0 for each in old], [each.line or 0 for each in new]):
                yield old[i], new[j]


def _grouped(findings: list[Item], likeness: Likeness) -> dict[Hashable, list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (each.line or 0, each.column or 0)):
        if (key := likeness.key(finding)) is not None:
            groups[key].append(finding)
    return groups
