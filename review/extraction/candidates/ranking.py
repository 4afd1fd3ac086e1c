"""A field's candidates on one document, in the scorer's order."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

from review.extraction.scoring.scorer import Candidate, Ranked, Scorer, scorer_for

Key = Callable[[str], Hashable]


@dataclass(frozen=True)
class Ranking:
    """`weights` names the scorer. Two values with the same `key` are spellings of one."""

    weights: str
    candidates: Sequence[Candidate]
    key: Key = str

    @property
    def scorer(self) -> Scorer:
        return scorer_for(self.weights)

    @cached_property
    def ranked(self) -> list[Ranked]:
        return self.scorer.rank(self.candidates, self.key)

    @cached_property
    def best(self) -> Ranked | None:
        """The likeliest value, unless it is likelier that the document has none."""
        none = 1 - sum(each.probability for each in self.ranked)
        return self.ranked[0] if self.ranked and self.ranked[0].probability > none else None

    def probability_of(self, value: str) -> float:
        wanted = self.key(value)
        for candidate, probability in self.ranked:
            if self.key(candidate.value) == wanted:
                return probability
        return 0.0

    def spellings_of(self, value: str) -> list[Candidate]:
        wanted = self.key(value)
        return [candidate for candidate in self.candidates if self.key(candidate.value) == wanted]

    def only(self, keeps: Callable[[Candidate], bool]) -> Ranking:
        """The ranking among some of the candidates, once the others are ruled out."""
        kept = list(filter(keeps, self.candidates))
        if len(kept) == len(self.candidates):
            return self
        return Ranking(self.weights, kept, self.key)
