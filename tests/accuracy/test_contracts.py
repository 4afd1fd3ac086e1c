"""Floors for generated contracts of a seed that the weights are not fitted on."""

import pytest

from review.extraction import loop
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation.matching import is_right
from review.training import generated
from tests.support.contract_mistakes import outcomes_of_mistakes

SEED = 2027
KEY_FIELDS = ("parties", "effective_date", "expiration_date")


@pytest.fixture(scope="module")
def runs():
    specimens = generated.contract_specimens(50, SEED)
    return [(each, loop.run(each.source, each.doc_type, LocalEngine())) for each in specimens]


def misses(specimen, done):
    values = done.result.values
    fields = specimen.doc_type.fields
    return {field.name for field in fields if not is_right(field, specimen.fields[field.name], values[field.name])}


def test_contracts_are_read_and_approved_rightly(runs):
    approved = [misses(*run) for run in runs if run[1].outcome == "approved"]
    assert sum(len(misses(*run)) for run in runs) <= 18
    assert len(approved) >= 9
    assert sum(not wrong.isdisjoint(KEY_FIELDS) for wrong in approved) == 0


def test_another_engines_plausible_mistakes_are_not_approved(runs):
    outcomes = []
    for specimen, done in runs:
        if done.outcome == "approved" and not misses(specimen, done):
            outcomes += outcomes_of_mistakes(specimen.source, specimen.doc_type)
    assert len(outcomes) > 40
    assert outcomes.count("approved") == 0
