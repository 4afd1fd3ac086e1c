"""Turns candidates' features into probabilities, by weights that were fitted on labelled documents.

A reader lists every value that a field could plausibly have, and describes each by named features, such as
`{"label:strong": 1, "lines_from_top": 0.2}`. A candidate's score is the sum of its features times their weights.
One more option always takes part, that none of them is right, and it scores 0. A softmax over the scores gives
probabilities, and candidates with the same value pool theirs. So a value is probable only if it looks right and
nothing else does.

Each kind of choice, such as that of the vendor's name, has weights of its own in `weights/NAME.json`.
"""

import json
import math
from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import repeat
from operator import mul
from typing import NamedTuple

from review.extraction.page.source import Span

Features = Mapping[str, float]


@dataclass(frozen=True)
class Candidate:
    """`value` is in its stored form. It has several `spans` where it wraps or is printed in parts."""

    value: str
    spans: tuple[Span, ...]
    features: Features
    label: Span | None = None


class Ranked(NamedTuple):
    candidate: Candidate
    probability: float


@dataclass(frozen=True)
class Scorer:
    """A value whose probability reaches `threshold` has the ground `score`. Above 1, none does."""

    weights: Mapping[str, float]
    threshold: float = 2.0

    def score(self, features: Features) -> float:
        weights = map(self.weights.get, features, repeat(0.0))
        total: float = sum(map(mul, weights, features.values()))
        return total

    def rank(self, candidates: Sequence[Candidate], key: Callable[[str], Hashable] = str) -> list[Ranked]:
        """The best candidate of each value, likeliest first. Values with the same `key` are one value."""
        scores = [self.score(candidate.features) for candidate in candidates]
        highest = max([0.0, *scores])
        odds = [math.exp(score - highest) for score in scores]
        all_odds = sum(odds) + math.exp(-highest)
        pooled: dict[Hashable, Ranked] = {}
        for index in sorted(range(len(candidates)), key=lambda index: -scores[index]):
            value = key(candidates[index].value)
            best, probability = pooled.get(value, Ranked(candidates[index], 0.0))
            pooled[value] = Ranked(best, probability + odds[index] / all_odds)
        return sorted(pooled.values(), key=lambda ranked: -ranked.probability)


# Training puts each fold's scorers here, in place of the shipped ones.
on_trial: dict[str, Scorer] = {}


def scorer_for(name: str) -> Scorer:
    return on_trial.get(name) or _shipped(name)


@cache
def _shipped(name: str) -> Scorer:
    stored = json.loads(files(__package__).joinpath(f"weights/{name}.json").read_text("utf-8"))
    return Scorer(stored["weights"], stored["threshold"])
