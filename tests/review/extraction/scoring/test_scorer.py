import math

import pytest

from review.extraction.scoring.scorer import Candidate, Scorer
from review.training.fitting import NEVER, Case, Choice, Guess, Task, fit, threshold_for
from review.training.specimens import Specimen


def candidate(value, **features):
    return Candidate(value, (), features)


def test_equal_values_pool_their_probability_and_none_takes_its_share():
    scorer = Scorer({"bold": math.log(2)})
    ranked = scorer.rank([candidate("a"), candidate("b", bold=1), candidate("A", bold=1)], key=str.lower)
    assert [each.candidate.value for each in ranked] == ["A", "b"]
    assert [each.probability for each in ranked] == pytest.approx([3 / 6, 2 / 6])


def cases(count):
    for index in range(count):
        options = [candidate("right", any=1, labelled=1, **{f"only_in_{index}": 1}), candidate("wrong", any=1)]
        yield Case(Specimen("", None, None, {}, layout=str(index)), Choice(options, [True, False]), 1.0)


def test_the_fit_learns_what_layouts_share_and_nothing_that_only_one_shows():
    weights = fit(Task("test", list), list(cases(10)))
    assert weights.keys() == {"any", "labelled"}
    assert Scorer(weights).rank([candidate("x", any=1), candidate("y", any=1, labelled=1)])[0].candidate.value == "y"


def test_learning_without_the_right_candidate_makes_a_lone_wrong_one_less_likely():
    plain, wary = (fit(Task("test", list, weight_without_right=weight), list(cases(10))) for weight in (0, 1))
    lone = [candidate("wrong", any=1)]
    assert Scorer(wary).rank(lone)[0].probability < Scorer(plain).rank(lone)[0].probability / 2


def test_the_threshold_is_the_lowest_that_keeps_errors_within_the_tolerated_share():
    guesses = [Guess(0.99, True)] * 9 + [Guess(0.97, False), Guess(0.95, True), Guess(0.93, False), Guess(0.9, True)]
    assert [threshold_for(guesses, share) for share in (0, 0.1, 0.2, None)] == [0.99, 0.95, 0.9, NEVER]
