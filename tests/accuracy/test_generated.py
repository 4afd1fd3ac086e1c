"""Floors for accuracy, so that a change of weights or readers cannot regress unseen.

The weights are fitted on another seed. Each floor is a little under what the product gives: raise it after a gain.
"""

import pytest

from review.extraction.doctypes.schema import BUILT_IN, built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.evaluation import gold
from review.extraction.evaluation.accuracy import Evaluation, Summary
from review.training import generated

SEED = 2027
DOCUMENTS = 100


@pytest.fixture(scope="module")
def summary(tmp_path_factory):
    folder = tmp_path_factory.mktemp("generated")
    generated.write_folder(folder, DOCUMENTS, SEED)
    doc_types = {name: built_in(name) for name in BUILT_IN}
    evaluation = Evaluation(LocalEngine(), list(doc_types.values()))
    examples = gold.load(folder / gold.GOLD_FILE, doc_types)
    return Summary("generated", [evaluation.of(example) for example in examples])


def test_fields_are_read_rightly(summary):
    assert summary.accuracy.value >= 0.96
    floors = {"vendor_name": 0.92, "invoice_number": 0.91, "issue_date": 0.96, "stated_total": 0.97}
    assert {name: rate for name, rate in summary.by_field.items() if rate.value < floors.get(name, 0.85)} == {}


def test_enough_documents_are_approved_and_hardly_any_wrongly(summary):
    assert summary.approved.value >= 0.52
    assert summary.wrong_key_approved.count <= 1
