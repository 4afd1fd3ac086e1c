"""What the retrieval loop records, and what it asks of a reformulator."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Protocol

from reservo_site.core.messages import Message
from retrieval.search.index import Hit, Index


class Verdict(StrEnum):
    CONTENT = "content"
    CROSS_REFERENCE = "cross_reference"
    NO_MATCH = "no_match"


class Outcome(StrEnum):
    PASSED = "passed"
    EXHAUSTED = "exhausted"


@dataclass(frozen=True)
class Proposal:
    query: str
    reason: Message


@dataclass(frozen=True)
class Attempt:
    query: str
    results: list[Hit]
    reason: Message | None = None  # where a retry's query came from

    @property
    def verdict(self) -> Verdict:
        if not self.results:
            return Verdict.NO_MATCH
        return Verdict.CROSS_REFERENCE if self.results[0].cross_reference else Verdict.CONTENT

    def as_json(self) -> dict[str, object]:
        return {"query": self.query, "verdict": self.verdict, "results": [hit.as_json() for hit in self.results]}


@dataclass(frozen=True)
class Conclusion:
    """An answer whose citations were all retrieved, or a notice of why there is none."""

    answer: str = ""
    citations: tuple[str, ...] = ()
    notice: Message | None = None
    fell_back: bool = False


class Reformulator(Protocol):
    """Serves one search."""

    def propose(self, attempts: Sequence[Attempt]) -> Proposal | None:
        """The next query, after the last attempt failed, or None if there is nothing better to try."""

    def conclude(self, attempts: Sequence[Attempt]) -> Conclusion: ...


@dataclass(frozen=True)
class Search:
    attempts: list[Attempt]
    stop_reason: Message
    conclusion: Conclusion

    @property
    def returned(self) -> Attempt:
        """The attempt that passed, or else the last with hits. Scores of different queries cannot be compared."""
        return max(reversed(self.attempts), key=lambda tried: (tried.verdict == Verdict.CONTENT, bool(tried.results)))

    @property
    def results(self) -> list[Hit]:
        return self.returned.results

    @property
    def outcome(self) -> Outcome:
        return Outcome.PASSED if self.returned.verdict == Verdict.CONTENT else Outcome.EXHAUSTED

    def as_json(self) -> dict[str, object]:
        return {
            "query": self.attempts[0].query,
            "outcome": self.outcome,
            "results": [hit.as_json() for hit in self.results],
            "attempts": [attempt.as_json() for attempt in self.attempts],
            "answer": self.conclusion.answer or None,
            "citations": list(self.conclusion.citations),
            "notice": str(self.conclusion.notice) if self.conclusion.notice else None,
        }


def was_tried(index: Index, query: str, attempts: Sequence[Attempt]) -> bool:
    """Compared after analysis: case, order, stop words and word endings make no new query."""
    terms = set(index.analyzer.terms(query))
    return any(terms == set(index.analyzer.terms(attempt.query)) for attempt in attempts)
