import json

import pytest

from reservo_site.core.messages import Problem
from review.extraction.doctypes.schema import Field
from review.extraction.evaluation.suggest_labels import Target
from review.extraction.page import nearby_text
from review.services.reviewing import editing
from review.services.tuning import descriptions, suggestions
from tests.support.claim_type import claim, correct, edit, publish, working
from tests.support.claude_server import message
from tests.support.documents import add
from tests.support.scripted import case, source_of

pytestmark = pytest.mark.usefixtures("live")


def target(name, doc_type="claim", column=None):
    owner = working(doc_type).doc_type.by_name[name]
    return Target(working(doc_type).doc_type, owner, owner.column(column))


def suggested(*where):
    return [(s.label, s.corrected, s.lacking, s.helped) for s in suggestions.labels_for(target(*where))]


@pytest.mark.parametrize(
    ("text", "label"),
    [
        ("Sum sought: 300.00 EUR", "Sum sought"),
        ("Sum sought          EUR 300.00", "Sum sought"),
        ("Señal (30%)     €     300.00", "Señal"),
        ("Ref: A-17 Sum sought: $300.00", "Sum sought"),
        ("Imp. reclamado ..... 300.00", "Imp. reclamado"),
        ("Policy      Sum sought\nA-17        300.00", "Sum sought"),
        ("We are writing to ask you for a refund of 300.00 by May.", "a refund of"),
    ],
)
def test_the_words_beside_a_value(text, label):
    source = source_of(f"Claim 2026, 12.50 fee\n\n\n\n{text}")
    (span,) = nearby_text.of_value(Field(name="amount", kind="money"), "300.00", source)
    assert [found.text for found in nearby_text.beside(span, source)] == [label]


def test_the_label_beside_corrected_values_comes_first(admin):
    first, second = claim(100, "Sum sought", "Excess: 50.00 EUR"), claim(200, "SUM SOUGHT", "Excess: 50.00 EUR")
    claim(300, "Importe reclamado")
    correct(first, admin, amount="100")
    correct(second, admin, approve=False, amount="200")
    found = suggested("amount")
    assert [(label.lower(), *counts) for label, *counts in found] == [
        ("sum sought", 2, 0, 2),
        ("importe reclamado", 0, 1, 1),
    ]


@pytest.mark.parametrize("line", ["Póliza 4711 de fecha 20/03/2026", "Del 01/03/2026 al 20/03/2026"])
def test_words_that_only_join_a_sentence_are_not_suggested(admin, line):
    edit(admin, "filed", labels=["Lodged"])
    publish(admin)
    correct(claim(100, "Sum sought", line), admin, amount="100", filed="20/03/2026")
    correct(claim(200, "Sum due", "Presentada: 21/03/2026"), admin, amount="200", filed="21/03/2026")
    assert [label for label, corrected, *_ in suggested("filed") if corrected] == ["Presentada"]


def test_words_that_also_stand_on_documents_with_the_field_mean_something_else():
    claim(100, more="Excess: 50.00 EUR"), claim(200, "Sum sought", "Excess: 60.00 EUR")
    assert suggested("amount") == [("Sum sought", 0, 1, 1)]


def test_a_label_in_the_draft_is_no_longer_suggested(admin):
    claim(200, "Sum sought")
    edit(admin, "amount", labels=["sum sought"])
    assert suggested("amount") == []


def test_a_new_field_gets_labels_from_past_documents(admin):
    claim(100, more="Cover note: PX-2291"), claim(200, more="Cover note: PX-17\nSeat: 4B")
    edit(admin, "policy", kind="text", shape="identifier")
    assert suggested("policy") == [("Cover note", 0, 2, 2)]


def test_a_column_gets_the_header_above_its_corrected_cells(admin):
    document = add(case("factura-correcta").replace("Cantidad", "Jornadas").replace("1.452", "1.999"))
    rows = [editing.TypedRow(cells={"quantity": n, "amount": a}) for n, a in (("2", "700"), ("1", "500"))]
    editing.enter(document.pk, admin, {"line_items": editing.Typed(rows=rows)})
    assert [label for label, *_ in suggested("line_items", "invoice", "quantity")] == ["Jornadas"]


def test_claude_sees_the_faults_and_cannot_invent_a_label(admin, web, request):
    correct(claim(100, "Sum sought"), admin, amount="100")
    server = request.getfixturevalue("claude_on")
    server.script(
        message({"description": "The sum.", "labels": ["Sum sought", "Made up", "Claimed"], "summary": "Why"})
    )
    web.get("/doctypes/claim/fields/amount/?suggest")
    assert server.requests == []
    proposal = web.post("/doctypes/claim/fields/amount/suggestions/", {"ask_claude": ""}).context["suggested"]
    assert json.loads(proposal["value"]) == {"description": "The sum.", "labels": ["Sum sought"]}
    sent = json.loads(server.requests[0]["messages"][0]["content"])
    assert sent["corrections"] == [{"extracted": "", "reviewer": "100.00"}]
    assert "required" in sent["errors"][0]["message"]
    assert working().draft is None


def test_a_reply_that_was_cut_off_is_not_offered(request):
    claim(100, "Sum sought")
    reply = message({"description": "The", "labels": [], "summary": ""}, stop_reason="max_tokens")
    request.getfixturevalue("claude_on").script(reply)
    with pytest.raises(Problem, match="incomplete"):
        descriptions.propose(target("amount"), [], [])
