"""Recognises stored findings in a later report of the same file, whose lines may have moved.

The findings are compared in rounds, from the surest likeness to the weakest. In each round both sides are grouped by
that likeness's key, such as the pattern with the code. The findings of groups with equal keys are paired by their
lines, and what stays unpaired goes on to the next round.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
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


def _always(finding: Placed) -> bool:
    return True


class Likeness(NamedTuple):
    """Findings with the same key are the same, unless the key is None."""

    key: Callable[[Placed], Hashable | None]
    # Which stored and which reported findings take part.
    old: Callable[[Placed], bool] = _always
    new: Callable[[Reported], bool] = _always
    # Whether a key counts only if just one finding on each side has it.
    unique: bool = False


def _kind(finding: Placed) -> tuple[str, str]:
    """The pattern, or the category of a finding without one."""
    if finding.pattern:
        return finding.pattern, ""
    return "", finding.category


def _code(finding: Placed) -> str:
    return "".join(finding.snippet.split())


def _by_fingerprint(finding: Placed) -> Hashable | None:
    return (_kind(finding), finding.fingerprint) if finding.fingerprint else None


def _by_message_and_code(finding: Placed) -> Hashable:
    return _kind(finding), finding.message, _code(finding)


def _by_code(finding: Placed) -> Hashable | None:
    code = _code(finding)
    return (_kind(finding), code) if code else None


def _by_message(finding: Placed) -> Hashable:
    return _kind(finding), finding.message


def _by_message_without_numbers(finding: Placed) -> Hashable:
    """A message such as "Redefines x from line 12" changes when lines move."""
    return _kind(finding), NUMBERS.sub("#", finding.message)


def _by_line(finding: Placed) -> Hashable | None:
    return (_kind(finding), finding.line) if finding.line else None


def _by_all_but_pattern(finding: Placed) -> Hashable:
    return finding.category, finding.message, _code(finding)


def _where_code_is_missing(
    key: Callable[[Placed], Hashable | None], new: Callable[[Reported], bool] = _always
) -> list[Likeness]:
    """Findings that both show their code, and differ in it, are never the same."""
    return [
        Likeness(key, old=lambda finding: not _code(finding), new=new),
        Likeness(key, new=lambda finding: not _code(finding) and new(finding)),
    ]


# Surest first.
LIKENESSES = [
    # Some tools write one placeholder as every result's fingerprint.
    Likeness(_by_fingerprint, unique=True),
    Likeness(_by_message_and_code),
    Likeness(_by_code),
    *_where_code_is_missing(_by_message),
    *_where_code_is_missing(_by_message_without_numbers, new=lambda finding: finding.fixed_wording),
    *_where_code_is_missing(_by_line, new=lambda finding: not finding.fixed_wording),
    # The reviewer has begun to name its patterns.
    Likeness(_by_all_but_pattern, old=lambda finding: not finding.pattern),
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
        taken = set()
        for old, new in _pairs(stored, reported, likeness):
            pairs.append((old, new))
            taken |= {id(old), id(new)}
        stored = [finding for finding in stored if id(finding) not in taken]
        reported = [finding for finding in reported if id(finding) not in taken]
    return Matches(pairs, list(reported))


def _pairs(
    stored: Sequence[Stored], reported: Sequence[Reported], likeness: Likeness
) -> Iterator[tuple[Stored, Reported]]:
    before = _grouped(filter(likeness.old, stored), likeness)
    after = _grouped(filter(likeness.new, reported), likeness)
    for key, new in after.items():
        if key not in before:
            continue
        old = before[key]
        if likeness.unique and (len(old), len(new)) != (1, 1):
            continue
        for i, j in align(_lines(old), _lines(new)):
            yield old[i], new[j]


def _lines(findings: Sequence[Placed]) -> list[int]:
    return [finding.line or 0 for finding in findings]


def _grouped(findings: Iterable[Item], likeness: Likeness) -> dict[Hashable, list[Item]]:
    groups: dict[Hashable, list[Item]] = defaultdict(list)
    for finding in sorted(findings, key=lambda each: (each.line or 0, each.column or 0)):
        if (key := likeness.key(finding)) is not None:
            groups[key].append(finding)
    return groups
