import json
from pathlib import Path

import pytest

from reservo_site.core.reading import read
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.loop import run
from review.extraction.page.source import Source

CASES = Path(__file__).parents[4] / "cases"
GOLD = [json.loads(line) for line in (CASES / "gold.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("gold", GOLD, ids=lambda gold: gold["file"])
def test_each_case_gets_its_expected_outcome(gold):
    source = Source([read((CASES / gold["file"]).read_bytes(), gold["file"])])
    done, expected = run(source, built_in(gold["doc_type"]), LocalEngine()), gold["expect"]
    assert {name: done.result.values[name] for name in gold["fields"]} == gold["fields"]
    assert sorted({error.type for error in done.result.errors}) == expected["error_types"]
    assert done.outcome == expected["status"]
    assert len(done.attempts) == expected.get("attempts", len(done.attempts))
