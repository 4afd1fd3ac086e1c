"""The first engine is scripted, so that no test needs the local engine to fail."""

import json

import pytest

from review.extraction import loop
from review.extraction.corrections.edits import Edit, apply
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.claude.engine import ClaudeEngine
from review.extraction.engines.combined import ByType, Cascade
from review.extraction.engines.local import LocalEngine
from tests.support.claude_server import error, message
from tests.support.scripted import CORRECT, MISMATCHED, NORTE, SUR, Scripted, answers, case, codes, row, source_of

# Two codes, and no label that says which is the invoice's number.
TEXT = case("factura-correcta").replace("Número de factura: F-2026-031", "Expediente F-2026-031\nLote F-2026-977")
NUMBER, OTHER = ("F-2026-031", "F-2026-031"), ("F-2026-977", "F-2026-977")


def said(**changes):
    return answers(**CORRECT | {"invoice_number": NUMBER} | changes)


DOUBTING = said(invoice_number=(*NUMBER, "uncertain"))


@pytest.fixture
def cascade(claude_server):
    def run(first, *replies, text=TEXT, doc_type="invoice", cap=3, **options):
        claude_server.script(*(message(r.model_dump()) if hasattr(r, "model_dump") else r for r in replies))
        local = Scripted(first) if first else LocalEngine()
        engine = Cascade(local, ClaudeEngine(claude_server.client()), **options)
        return loop.run(source_of(text), built_in(doc_type).model_copy(update={"max_attempts": cap}), engine)

    return run


def steps(done):
    return [(attempt.engine, attempt.step) for attempt in done.attempts]


def test_what_passes_locally_is_never_sent(cascade, claude_server):
    done = cascade(None, text=case("factura-correcta"))
    assert (done.outcome, steps(done), claude_server.requests) == ("approved", [("local", "first")], [])


def test_agreement_is_a_ground_that_neither_engine_has_alone(cascade, claude_server):
    alone = loop.run(source_of(TEXT), built_in("invoice"), Scripted(said()))
    assert codes(alone.result) == {("invoice_number", "no_ground")}
    done = cascade(DOUBTING, said())
    assert (done.outcome, steps(done)) == ("approved", [("scripted", "first"), ("claude", "second_reader")])
    assert done.result.grounds["invoice_number"] == ("second_reader",)


def test_claudes_first_request_is_the_one_it_would_get_alone(cascade, claude_server):
    cascade(DOUBTING, said())
    loop.run(source_of(TEXT), built_in("invoice"), ClaudeEngine(claude_server.client()))
    assert claude_server.requests[0] == claude_server.requests[1]


def test_a_disagreement_names_both_values_and_a_person_settles_it(cascade):
    done = cascade(DOUBTING, said(invoice_number=OTHER))
    (doubt,) = done.result.errors
    assert doubt.render() == "The local engine read F-2026-031 here, and Claude read F-2026-977."
    assert (done.outcome, done.stop, len(done.attempts)) == ("needs_review", "not_fixable", 2)
    assert not apply(done.result, {"invoice_number": Edit(value="F-2026-031")}, built_in("invoice")).errors


def test_a_disagreement_stops_a_reading_that_would_pass_alone(cascade):
    first = answers(**CORRECT | {"vendor_name": ("Salas del Turia S.L.", "Salas del Turia", "uncertain")})
    done = cascade(first, answers(**CORRECT), text=case("factura-correcta"))
    assert (codes(done.result), done.stop) == ({("vendor_name", "readers_disagree")}, "not_fixable")


@pytest.mark.parametrize(
    ("answer", "code"), [((*NUMBER, "uncertain"), "close_call"), (None, "only_first_reader")], ids=["unsure", "absent"]
)
def test_claudes_doubt_is_no_agreement(cascade, answer, code):
    done = cascade(said(), said(invoice_number=answer))
    assert codes(done.result) == {("invoice_number", code)}
    assert (done.result.values["invoice_number"], done.result.grounds["invoice_number"]) == ("F-2026-031", ())


def test_a_retry_carries_claudes_own_answer_and_nothing_of_the_first_engines(cascade, claude_server):
    wrong_form = said(invoice_number=OTHER, vat_rate=("IVA 21%", "21%"))
    done = cascade(DOUBTING, wrong_form, said())
    feedback = json.dumps(claude_server.requests[1]["messages"][0]["content"][-1])
    assert "rate_format" in feedback and "F-2026-977" in feedback and "F-2026-031" not in feedback
    assert steps(done)[2] == ("claude", "feedback")
    assert codes(done.result) == {("invoice_number", "no_ground")}, "a value reached by feedback has no second reader"


def test_a_sum_decides_between_two_readings_and_the_other_stays_in_view(cascade):
    first = answers(**CORRECT | {"rows": (NORTE,)})
    done = cascade(first, answers(**CORRECT), text=case("factura-correcta"))
    assert (done.outcome, len(done.result.values["line_items"])) == ("approved", 2)
    assert [warning.code for warning in done.result.warnings] == ["rows_disagree"]


def test_claude_cannot_make_a_wrong_invoice_add_up_by_leaving_out_a_row(cascade):
    text = case("total-no-cuadra").replace("1.250,00", "700,00")
    wrong = MISMATCHED | {"stated_total": ("Total 700,00 €", "700.00")}
    done = cascade(answers(**wrong), answers(**wrong | {"rows": (NORTE,)}), text=text)
    assert ("line_items", "rows_disagree") in codes(done.result)


def test_cells_are_compared_one_by_one_and_wording_only_warns(cascade):
    shorter = row(SUR.quote, "Sala Sur", "1", "500.00", "500.00")
    done = cascade(DOUBTING, said(rows=(NORTE, shorter)))
    assert done.outcome == "approved"
    assert [(w.code, w.row, w.column) for w in done.result.warnings] == [("readers_disagree", 1, "description")]


@pytest.mark.parametrize(("cap", "calls"), [(1, 0), (2, 1), (3, 2)])
def test_both_engines_share_one_cap(cascade, claude_server, cap, calls):
    done = cascade(DOUBTING, *(said(vat_rate=("IVA 21%", rate)) for rate in ("21%", "21", "21 %")), cap=cap)
    assert (len(done.attempts), len(claude_server.requests), done.outcome) == (cap, calls, "needs_review")


@pytest.mark.parametrize(
    ("text", "doc_type"),
    [
        (case("contrato-con-anexo"), "contract"),
        (case("dos-fechas"), "invoice"),
        (case("total-no-cuadra").replace("FACTURA", "FACTURA PROFORMA"), "invoice"),
    ],
    ids=["missing annex", "conflict", "pro forma"],
)
def test_claude_is_not_asked_where_no_reading_could_be_approved(cascade, claude_server, text, doc_type):
    done = cascade(None, text=text, doc_type=doc_type)
    assert done.result.errors and claude_server.requests == []


def test_a_held_document_runs_as_with_the_local_engine(cascade, claude_server):
    text = case("total-no-cuadra")
    done = cascade(None, text=text, is_held=lambda *_: True)
    alone = loop.run(source_of(text), built_in("invoice"), LocalEngine())
    assert (steps(done), done.result, claude_server.requests) == (steps(alone), alone.result, [])


@pytest.mark.parametrize(("reply", "cause"), [(error(529), "outage"), (message("No JSON"), None)])
def test_without_a_usable_answer_the_first_result_stands(cascade, reply, cause):
    done = cascade(DOUBTING, reply)
    assert (done.outcome, done.result) == ("needs_review", done.attempts[0].result)
    assert (done.unanswered and done.unanswered.code) == cause


def test_a_guessed_type_stays_on_the_machine_if_any_type_does(claude_server):
    local, claude = LocalEngine(), ClaudeEngine(claude_server.client())
    engines = ByType(claude, {"contract": local})
    chosen = [engines.engine_for("invoice"), engines.engine_for("contract"), engines.engine_for("invoice", False)]
    assert chosen == [claude, local, local]
