"""What the retrieval loop records, and what it asks of a reformulator."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from itertools import chain, zip_longest
from typing import Protocol

from reservo_site.core.messages import Message
from retrieval.search.index import Index
from retrieval.search.loop.topic import doubt_about
from retrieval.search.ranking import Hit


class Verdict(StrEnum):
    CONTENT = "content"
    CROSS_REFERENCE = "cross_reference"
    OFF_TOPIC = "off_topic"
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
    saved_as: str | None = None  # the saved question whose right chunk is the top hit

    @cached_property
    def doubt(self) -> Message | None:
        """Why the verdict is `off_topic`."""
        if not self.results or self.saved_as or self.results[0].cross_reference:
            return None
        return doubt_about(self.results[0])

    @property
    def verdict(self) -> Verdict:
        if not self.results:
            return Verdict.NO_MATCH
        if self.results[0].cross_reference and not self.saved_as:
            return Verdict.CROSS_REFERENCE
        return Verdict.OFF_TOPIC if self.doubt else Verdict.CONTENT

    def as_json(self) -> dict[str, object]:
        return {
            "query": self.query,
            "verdict": self.verdict,
            "doubt": str(self.doubt) if self.doubt else None,
            "saved_as": self.saved_as,
            "results": [hit.as_json() for hit in self.results],
        }


@dataclass(frozen=True)
class Conclusion:
    """An answer whose citations were all retrieved, or a notice of why there is none."""

    answer: str = ""
    citations: tuple[str, ...] = ()
    notice: Message | None = None
    fell_back: bool = False
    found_nothing: bool = False  # Claude read the hits, and says that they do not answer the question.


class Reformulator(Protocol):
    """Writes the retries of one search, and its conclusion."""

    def propose(self, attempts: Sequence[Attempt]) -> Proposal | None:
        """The next query, after the last attempt failed, or None if there is nothing better to try."""

    def conclude(self, attempts: Sequence[Attempt]) -> Conclusion: ...


@dataclass(frozen=True)
class Search:
    """A question in several parts has a search for each, and one attempt of its own, for the question as a whole."""

    attempts: list[Attempt]
    stop_reason: Message
    conclusion: Conclusion
    parts: list["Search"] = field(default_factory=list)

    @property
    def query(self) -> str:
        return self.attempts[0].query

    @property
    def loops(self) -> list["Search"]:
        """Its parts, or else itself."""
        return self.parts or [self]

    @property
    def returned(self) -> Attempt:
        """The attempt that passed, or else the last with hits. Scores of different queries cannot be compared."""
        for attempt in reversed(self.attempts):
            if attempt.verdict == Verdict.CONTENT:
                return attempt
        for attempt in reversed(self.attempts):
            if attempt.results:
                return attempt
        return self.attempts[-1]

    @property
    def results(self) -> list[Hit]:
        """With parts: each part's best hit, the best for the whole question, each part's second, and so on."""
        if not self.parts:
            return self.returned.results
        rankings = [*(part.results for part in self.parts), self.attempts[0].results]
        merged: dict[str, Hit] = {}
        for hit in chain.from_iterable(zip_longest(*rankings)):
            if hit is not None:
                merged.setdefault(hit.chunk_id, hit)
        limit = max(len(self.parts), *map(len, rankings))
        return list(merged.values())[:limit]

    @property
    def outcome(self) -> Outcome:
        if self.parts:
            passed = all(part.outcome == Outcome.PASSED for part in self.parts)
        else:
            overruled = self.conclusion.found_nothing and not self.returned.saved_as
            passed = self.returned.verdict == Verdict.CONTENT and not overruled
        return Outcome.PASSED if passed else Outcome.EXHAUSTED

    @property
    def passed_first(self) -> bool:
        first_verdicts = {loop.attempts[0].verdict for loop in self.loops}
        return self.outcome == Outcome.PASSED and first_verdicts == {Verdict.CONTENT}

    def as_json(self) -> dict[str, object]:
        return {
            "query": self.query,
            "outcome": self.outcome,
            "results": [hit.as_json() for hit in self.results],
            "attempts": [attempt.as_json() for attempt in self.attempts],
            "parts": [part.as_json() for part in self.parts],
            "answer": self.conclusion.answer or None,
            "citations": list(self.conclusion.citations),
            "notice": str(self.conclusion.notice) if self.conclusion.notice else None,
        }


def was_tried(index: Index, query: str, attempts: Sequence[Attempt]) -> bool:
    """Compared after analysis: case, order, stop words and word endings make no new query."""
    terms = set(index.analyzer.terms(query))
    return any(terms == set(index.analyzer.terms(attempt.query)) for attempt in attempts)
