"""Where a document's work is done: in which lane, and in a child process."""

import io

import pytest
from PIL import Image

from reservo_site.core.reading import Limits
from reservo_site.core.reading.isolation import PARSERS, RECOGNISERS, Closed
from reservo_site.work import jobs
from reservo_site.work.jobs import Lane
from review.queries.records import record_of
from review.services.pipeline import engines, processing
from tests.support import child_engines
from tests.support.claude_server import message
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import CASES, CORRECT, answers, case

pytestmark = pytest.mark.usefixtures("prepared")


@pytest.fixture(autouse=True)
def in_child(settings):
    settings.LOOP_IN_CHILD = True


@pytest.fixture
def woken(monkeypatch):
    lanes = []
    monkeypatch.setattr(jobs.Job, "enqueue", lambda job, row_id: lanes.append(job.lane))
    return lanes


def use(monkeypatch, engine):
    monkeypatch.setattr(engines, "engine", lambda name: engine)


def after(lane, document):
    processing.process(document.pk, lane)
    return fresh(document).status


@pytest.mark.parametrize("name", ["factura-correcta", "total-no-cuadra"])
def test_a_child_gives_the_same_result_as_this_process(settings, name):
    path = CASES / f"{name}.txt"
    there = record_of(add(path.read_bytes(), doc_type="auto").pk)
    settings.LOOP_IN_CHILD = False
    here = record_of(add(path.read_bytes() + b"\n", doc_type="auto").pk)
    assert (there["fields"], there["evidence"]) == (here["fields"], here["evidence"])


def test_a_short_document_ends_in_the_quick_lane(woken):
    assert after(Lane.QUICK, add_case("factura-correcta", process=False)) == "approved"
    assert not {Lane.HEAVY, Lane.CLAUDE} & set(woken)


@pytest.mark.parametrize("padding", ["\fPage\n" * 11, "Conditions apply.\n" * 2000], ids=["pages", "text"])
def test_a_long_document_moves_to_the_heavy_lane(woken, padding):
    document = add(case("factura-correcta") + padding, process=False)
    assert (after(Lane.QUICK, document), woken, fresh(document).interruptions) == ("queued", [Lane.HEAVY], 0)
    assert after(Lane.HEAVY, document) in {"approved", "needs_review"}


def test_a_scan_leaves_the_quick_lane_before_any_ocr(woken):
    Image.new("L", (200, 300), "grey").save(picture := io.BytesIO(), "PNG")
    document = add(picture.getvalue(), "scan.png", process=False)
    assert (after(Lane.QUICK, document), woken) == ("queued", [Lane.HEAVY])


def test_a_second_look_moves_a_document_to_the_heavy_lane(woken, monkeypatch):
    use(monkeypatch, child_engines.UsesOcr())
    document = add_case("factura-correcta", process=False)
    assert (after(Lane.QUICK, document), woken) == ("queued", [Lane.HEAVY])
    assert after(Lane.HEAVY, document) == "approved"


def test_claude_is_called_only_in_its_own_lane_and_from_the_parent(woken, claude_on):
    claude_on.script(message("no JSON"), message(answers(**CORRECT).model_dump()))
    document = add_case("factura-correcta", process=False)
    assert (after(Lane.QUICK, document), woken, claude_on.requests) == ("queued", [Lane.CLAUDE], [])
    assert after(Lane.CLAUDE, document) == "approved"
    assert (document.runs.get().attempt_count, document.runs.get().cost > 0) == (2, True)


def test_claudes_refusal_reaches_the_loop_in_the_child(claude_on):
    claude_on.key = "another key"
    document = add_case("factura-correcta")
    assert (document.failure_code, document.runs.get().failure_code) == ("bad_key", "bad_key")


@pytest.mark.parametrize(
    ("engine", "code"),
    [(child_engines.Hangs(), "too_slow"), (child_engines.Greedy(), "too_much_memory")],
    ids=["time", "memory"],
)
def test_the_loop_has_the_caps_of_a_parser(monkeypatch, configure, engine, code):
    document = add_case("factura-correcta", process=False)
    processing.routing.readings_of(document, None)
    use(monkeypatch, engine)
    configure(max_reading_seconds=1 if code == "too_slow" else 60)
    assert (after(None, document), fresh(document).failure_code) == ("failed", code)


def test_a_crash_in_the_child_is_logged_without_the_documents_text(monkeypatch, caplog):
    use(monkeypatch, child_engines.Crashes())
    assert add_case("factura-correcta").failure_code == "internal"
    assert "child_engines.py" in caplog.text
    assert "Turia" not in caplog.text


def test_a_child_whose_question_cannot_be_answered_is_used_again():
    (before,) = PARSERS.run(Limits(), child_engines.own_id)
    with RECOGNISERS.closed(), pytest.raises(Closed):
        PARSERS.run(Limits(), child_engines.recognisers_id)
    assert PARSERS.run(Limits(), child_engines.own_id) == [before]
    assert PARSERS.run(Limits(), child_engines.recognisers_id) == RECOGNISERS.run(Limits(), child_engines.own_id)
