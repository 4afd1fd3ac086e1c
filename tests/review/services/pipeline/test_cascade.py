"""The cascade on a site. An invoice whose total is wrong is one that any local engine has to fail."""

import io
import json
from dataclasses import replace
from decimal import Decimal

import pytest
from django.core.management import call_command
from pydantic import SecretStr

from reservo_site.claude import caps
from reservo_site.models import ClaudeControl
from reservo_site.work import jobs
from reservo_site.work.jobs import Lane
from review.queries.records import record_of
from review.services import gate
from review.services.pipeline import engines, processing
from review.services.reviewing import decisions
from review.services.suppliers import companies
from tests.support.bills import NEW_ACCOUNT, US, add_bill, bill_text, holds
from tests.support.claude_server import error, message
from tests.support.documents import add, add_case, fresh
from tests.support.scripted import CORRECT, MISMATCHED, Scripted, answers

pytestmark = pytest.mark.usefixtures("prepared")
RIGHT = message(answers(**CORRECT).model_dump())
AS_PRINTED = message(answers(**MISMATCHED).model_dump())
OUTAGE = error(529, retry_after=0)
# 900 tokens in, 40 read from the cache, 7 written to it, and 120 out.
PRICE = "0.003026"


@pytest.fixture
def claude(claude_on, configure):
    configure(engine="cascade")
    claude_on.script(AS_PRINTED)
    return claude_on


@pytest.fixture
def doubting(monkeypatch):
    unsure = CORRECT | {"vendor_name": ("Salas del Turia S.L.", "Salas del Turia", "uncertain")}
    monkeypatch.setattr(engines, "LocalEngine", lambda: Scripted(answers(**unsure)))


def wrong_bill(*args, **changes):
    return bill_text(*args, **changes).replace("121,00 €", "131,00 €")


def test_one_run_has_each_attempts_engine_and_cost(claude, reviewer, client_for):
    document = add_case("total-no-cuadra")
    record = record_of(document.pk)
    assert [(a["engine"], a["step"], a["cost"]) for a in record["attempts"]] == [
        ("local", "first", "0.000000"),
        ("claude", "second_reader", PRICE),
        ("claude", "feedback", PRICE),
    ]
    assert (record["engine"], record["status"], document.runs.get().cost) == (
        "cascade",
        "needs_review",
        Decimal("0.006051"),
    )
    page = client_for(reviewer).get(document.get_absolute_url()).text
    assert "without seeing the local engine" in page and page.count("0.0030 USD") == 2


def test_the_reviewer_is_offered_both_readings(claude, doubting, reviewer, client_for):
    claude.script(RIGHT)
    page = client_for(reviewer).get(add_case("factura-correcta").get_absolute_url()).text
    assert 'value="use:vendor_name:Salas del Turia"' in page and 'value="use:vendor_name:Salas del Turia S.L."' in page


@pytest.mark.parametrize(
    ("text", "hold"),
    [
        (wrong_bill("F-2026-031"), "duplicate"),
        (wrong_bill("F-2026-040", account=NEW_ACCOUNT), "account_changed"),
        (wrong_bill("F-2026-041", title="FACTURA PROFORMA"), "not_payable"),
    ],
    ids=lambda value: value[:20],
)
@pytest.mark.parametrize("in_child", [False, True])
def test_a_held_document_is_not_sent(claude, settings, text, hold, in_child):
    assert add_bill().status == "approved"
    settings.LOOP_IN_CHILD = in_child
    assert (holds(add(text)), claude.requests) == ([hold], [])
    add(wrong_bill("F-2026-050"))
    assert claude.requests


def test_only_a_document_that_needs_claude_moves_to_its_lane(claude, settings, monkeypatch):
    settings.LOOP_IN_CHILD = True
    lanes = []
    monkeypatch.setattr(jobs.Job, "enqueue", lambda job, row_id: lanes.append(job.lane))
    texts = wrong_bill(), wrong_bill(note="Copia"), bill_text("F-2026-040", day="20/03/2026")
    documents = [add(text, process=False) for text in texts]
    for document in documents:
        processing.process(document.pk, Lane.QUICK)
    assert [fresh(document).status for document in documents] == ["queued", "needs_review", "approved"]
    assert (lanes.count(Lane.CLAUDE), holds(documents[1]), claude.requests) == (1, ["duplicate"], [])
    processing.process(documents[0].pk, Lane.CLAUDE)
    assert record_of(documents[0].pk)["attempts"][1]["step"] == "second_reader"


def test_claude_is_told_our_companies_also_from_a_child(claude, settings, admin):
    settings.LOOP_IN_CHILD = True
    companies.add(*US, user=admin)
    add(wrong_bill())
    assert "These are our own companies" in json.dumps(claude.requests[0])


@pytest.mark.parametrize("cause", ["outage", "daily_cap", "no_key"])
def test_without_claude_the_local_result_waits_for_review(claude, configure, admin, client_for, cause):
    claude.script(OUTAGE)
    if cause == "daily_cap":
        caps.set_caps(admin, None, Decimal(0))
    elif cause == "no_key":
        configure(anthropic_api_key=None)
    assert add_case("factura-correcta").status == "approved"
    document = add_case("total-no-cuadra")
    record, run = record_of(document.pk), document.runs.get()
    assert (record["status"], record["fields"]["stated_total"], record["failure"]) == ("needs_review", "1250.00", None)
    assert (run.unanswered_code, run.failure_code, run.is_first) == (cause, "", True)
    assert "Claude" in record["unanswered"]
    assert "Claude gave no answer." in client_for(admin).get(document.get_absolute_url()).text


def test_calls_that_broke_off_are_in_the_runs_cost_and_the_days(claude, monkeypatch):
    monkeypatch.setattr("reservo_site.core.claude.FIRST_WAIT_SECONDS", 0)
    claude.script(replace(AS_PRINTED, ends_after=1))
    run = add_case("total-no-cuadra").runs.get()
    assert (run.input_tokens, run.cost) == (5 * 947, Decimal("0.009178"))
    assert (caps.today().calls, caps.today().microdollars) == (5, 5 * 1836)


def test_a_rerun_during_an_outage_leaves_the_document_reviewable(claude_on, reviewer):
    claude_on.script(RIGHT, OUTAGE)
    document = add_case("factura-correcta")
    decisions.reopen(document.pk, reviewer)
    decisions.rerun(document.pk, reviewer)
    processing.process(document.pk)
    record = record_of(document.pk)
    assert (record["status"], record["fields"]["stated_total"]) == ("needs_review", "1452.00")
    assert "did not answer" in record["unanswered"]
    assert gate.approve(document.pk, reviewer).status == "approved"


def test_a_type_keeps_to_its_own_engine(claude_server, configure, settings):
    settings.LOOP_IN_CHILD = True
    configure(anthropic_api_key=SecretStr(claude_server.key), anthropic_base_url=claude_server.url)
    ClaudeControl.objects.update_or_create(pk=1, defaults={"engine": "claude", "type_engines": {"contract": "local"}})
    claude_server.script(RIGHT)
    contract = add_case("contrato-sin-vencimiento", doc_type="auto")
    assert (contract.runs.get().engine, claude_server.requests) == ("local", [])
    assert add_case("factura-correcta", doc_type="auto").runs.get().engine == "claude"


@pytest.mark.django_db(transaction=True)
def test_extract_does_not_send_a_copy_in_the_same_batch(claude, configure, tmp_path):
    configure(engine="local")
    for name, note in {"a": "Conditions apply.\n" * 300, "b": "Copia"}.items():
        (tmp_path / f"{name}.txt").write_text(wrong_bill(note=note))
    files = sorted(map(str, tmp_path.glob("*.txt")))
    call_command("extract", *files, "--engine", "cascade", "--json", stdout=(out := io.StringIO()))
    engines_used = [{a["engine"] for a in json.loads(line)["attempts"]} for line in out.getvalue().splitlines()]
    assert engines_used == [{"local", "claude"}, {"local"}]
