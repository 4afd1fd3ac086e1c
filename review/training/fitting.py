"""Finds the weights under which the right candidates are likeliest, and the threshold for trusting them."""

from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray
from scipy import optimize, sparse

from review.extraction.scoring.scorer import Candidate, Scorer
from review.training.specimens import Specimen

# A feature that fewer layouts show would only learn those layouts.
MIN_LAYOUTS = 3
# A threshold that no probability reaches.
NEVER = 2.0
Vector = NDArray[np.float64]


@dataclass(frozen=True)
class Choice:
    """One decision on one document. With no candidate right, the right answer is "none of them"."""

    candidates: Sequence[Candidate]
    is_right: Sequence[bool]
    key: Callable[[str], Hashable] = str
    # Where the product does more than take the best candidate: whether its answer is right, or None if it is doubted.
    verdict: Callable[[Candidate], bool | None] | None = None


@dataclass(frozen=True)
class Task:
    """How to fit `weights/NAME.json`."""

    name: str
    choices: Callable[[Specimen], Iterable[Choice]]
    # How hard the weights are pulled towards `priors`, which are 0 unless given.
    penalty: float = 0.15
    priors: Mapping[str, float] = field(default_factory=dict)
    # The share of values above the threshold that may be wrong. With None, the score is never a ground.
    tolerated_errors: float | None = 0.01
    # Nearly every labelled document has, say, a date. So that the best of several wrong candidates does not look
    # likely, each choice is also learned without its right candidates, with this weight.
    weight_without_right: float = 0.0
    # However few errors the real cases show, no lower probability is trusted.
    lowest_threshold: float = 0.85


@dataclass(frozen=True)
class Case:
    specimen: Specimen
    choice: Choice
    weight: float


@dataclass(frozen=True)
class Guess:
    """What a scorer that had not seen the layout made of a case."""

    probability: float
    is_right: bool


def fit(task: Task, cases: Sequence[Case]) -> dict[str, float]:
    """Minimises the cases' negative log-likelihood, as in a conditional logit model, plus an L2 penalty."""
    cases = [*cases, *_without_right(cases, task.weight_without_right)]
    names = _common_features(cases, task.priors)
    matrix, starts, is_right = _as_arrays(cases, names)
    case_of_row = np.repeat(np.arange(len(cases)), np.diff([*starts, len(is_right)]))
    case_weights = np.array([case.weight for case in cases])
    priors = np.array([task.priors.get(name, 0.0) for name in names])

    def log_sum(scores: Vector) -> Vector:
        highest = np.maximum.reduceat(scores, starts)
        sums: Vector = highest + np.log(np.add.reduceat(np.exp(scores - highest[case_of_row]), starts))
        return sums

    def loss(weights: Vector) -> tuple[float, Vector]:
        scores = matrix @ weights
        right_scores = np.where(is_right, scores, -np.inf)
        of_all, of_right = log_sum(scores), log_sum(right_scores)
        excess = np.exp(scores - of_all[case_of_row]) - np.exp(right_scores - of_right[case_of_row])
        drift = weights - priors
        value = case_weights @ (of_all - of_right) + task.penalty * (drift @ drift) / 2
        return float(value), matrix.T @ (excess * case_weights[case_of_row]) + task.penalty * drift

    best = optimize.minimize(loss, priors, jac=True, method="L-BFGS-B", options={"maxiter": 300}).x
    return {name: round(float(weight), 3) for name, weight in zip(names, best, strict=True)}


def _without_right(cases: Sequence[Case], weight: float) -> Iterator[Case]:
    """Each case again with only its wrong candidates. Other spellings of a right value go too."""
    if not weight:
        return
    for case in cases:
        choice = case.choice
        right = {choice.key(each.value) for each in compress(choice.candidates, choice.is_right)}
        wrong = [each for each in choice.candidates if choice.key(each.value) not in right]
        if right and wrong:
            yield Case(case.specimen, Choice(wrong, [False] * len(wrong)), case.weight * weight)


def _common_features(cases: Sequence[Case], priors: Mapping[str, float]) -> list[str]:
    shown: dict[str, set[str]] = {}
    for case in cases:
        names = shown.setdefault(case.specimen.layout, set())
        for candidate in case.choice.candidates:
            names.update(name for name, amount in candidate.features.items() if amount)
    layouts = Counter(name for names in shown.values() for name in names)
    return sorted({name for name, count in layouts.items() if count >= MIN_LAYOUTS} | set(priors))


def _as_arrays(cases: Sequence[Case], names: Sequence[str]) -> tuple[sparse.csr_matrix, list[int], NDArray[np.bool_]]:
    """A row for each candidate. Each case starts with an empty row, which stands for "none of them"."""
    column_of = {name: column for column, name in enumerate(names)}
    rows, columns, amounts, starts, is_right = [], [], [], [], list[bool]()
    for case in cases:
        starts.append(len(is_right))
        is_right.append(not any(case.choice.is_right))
        for candidate, right in zip(case.choice.candidates, case.choice.is_right, strict=True):
            for name, amount in candidate.features.items():
                if name in column_of:
                    rows.append(len(is_right))
                    columns.append(column_of[name])
                    amounts.append(float(amount))
            is_right.append(right)
    matrix = sparse.csr_matrix((amounts, (rows, columns)), shape=(len(is_right), len(names)))
    return matrix, starts, np.array(is_right)


def guess(scorer: Scorer, choice: Choice) -> Guess:
    """A guess of "none of them" has probability 0, since no threshold applies to it."""
    ranked = scorer.rank(choice.candidates, choice.key)
    if not ranked or ranked[0].probability < 1 - sum(each.probability for each in ranked):
        return Guess(0.0, not any(choice.is_right))
    best, probability = ranked[0]
    is_right = any(candidate is best for candidate in compress(choice.candidates, choice.is_right))
    if not choice.verdict:
        return Guess(probability, is_right)
    verdict = choice.verdict(best)
    return Guess(0.0, is_right) if verdict is None else Guess(probability, verdict)


def threshold_for(guesses: Iterable[Guess], tolerated_errors: float | None, lowest: float = 0.85) -> float:
    """The lowest probability above which no more than the tolerated share of guesses is wrong."""
    if tolerated_errors is None:
        return NEVER
    threshold, wrong = NEVER, 0
    likely = [each for each in guesses if each.probability >= lowest]
    for count, each in enumerate(sorted(likely, key=lambda each: -each.probability), start=1):
        if not each.is_right:
            wrong += 1
        elif wrong <= tolerated_errors * count:
            threshold = round(each.probability, 4)
    return threshold
