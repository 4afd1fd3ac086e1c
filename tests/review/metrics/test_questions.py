"""The figures beyond pass rates. Each was counted from the test's own steps, without the code under test."""

import re
from datetime import UTC, datetime, timedelta
from html import unescape
from urllib.parse import urlsplit

import pytest
from django.http import QueryDict

from reservo_site import clock
from reservo_site.core.claude import Usage
from review.extraction.answers import Reply
from review.metrics import documents_for, shapes
from review.metrics.diagnosis import diagnose, next_to_fix
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.models import Trigger
from review.services import gate
from review.services.pipeline import engines, processing
from review.services.reviewing import claims, decisions, editing
from review.services.tuning import doctypes
from review.views.metrics.questions import OVERVIEW, QUESTIONS
from tests.review.metrics.script import CLAIM, OK, PERCENT, TEXT, reply
from tests.support.bills import NEW_ACCOUNT, add_bill, bill_text, pass_with_waivers
from tests.support.documents import add
from tests.support.scripted import Scripted

COUNTED_LINK = re.compile(r'href="(/documents/\?[^"]*runs=1[^"]*)">(\d+)(?: documents?)?</a>')
MISSING = reply(amount=None)


def measured(**selection):
    return shapes.to_json(Report(Selection(**selection), "week"))


def share(figure):
    return figure["count"], figure["total"]


def correct(document, user, **texts):
    editing.enter(document.pk, user, {name: editing.Typed(text) for name, text in texts.items()})
    gate.approve(document.pk, user)


@pytest.fixture
def bills(prepared, reviewer):
    """Of one supplier: an original, two copies, a changed account and a wrong total. Of another: one good invoice."""
    add_bill("F-1")
    rejected, _waiting = add_bill("F-1", note="COPIA"), add_bill("F-1", note="DUPLICADO")
    decisions.reject(rejected.pk, reviewer, "A copy")
    pass_with_waivers(add_bill("F-2", account=NEW_ACCOUNT, hundreds=2, day="20/03/2026"), reviewer)
    add(bill_text("F-3", hundreds=3, day="21/03/2026").replace("363,00", "393,00"))
    add_bill("A-7", vendor="Olmo Papeles S.L.", tax_id="B98765431", account="", hundreds=4)


def test_what_retries_rescued_and_which_fields_cause_them(ten):
    retries = measured()["retries"]
    assert (retries["count"], retries["runs"]) == (6, 5)
    assert [(each["step"], share(each["rescued"])) for each in retries["by_step"]] == [("feedback", (3, 5))]
    by_field = {each["field"]: (each["retries"], share(each["fixed"])) for each in retries["by_field"]}
    assert (by_field["rate"], by_field["amount"]) == ((3, (2, 2)), (2, (0, 2)))


def test_there_is_a_field_to_fix_although_none_is_a_hotspot(read):
    read(2, MISSING), read(2, MISSING), read(2, PERCENT, OK)
    report = Report(Selection())
    assert (report.hotspots, next_to_fix(report, diagnose(report)).field) == ([], "amount")


@pytest.mark.parametrize(("early", "late", "direction"), [(2, 11, "better"), (11, 2, "worse"), (6, 7, "unclear")])
def test_the_trend_compares_the_later_days_with_the_earlier(read, early, late, direction):
    for day, passing in (2, early), (3, late):
        for number in range(12):
            read(day, OK if number < passing else MISSING)
    trend = measured()["trend"]["first_attempt"]
    assert (trend["direction"], share(trend["before"]), share(trend["after"])) == (direction, (early, 12), (late, 12))


def test_a_guessed_type_counts_as_sent_to_review(read):
    assert read(2, OK, doc_type="auto", engine=Scripted(OK)).status == "needs_review"
    figures = measured()
    assert (figures["funnel"]["at_once"], figures["funnel"]["review"], figures["ends"]["approved_at_once"]) == (0, 1, 0)


def test_wrong_approvals_by_how_they_were_found_and_by_ground(read, reviewer, configure):
    unchanged, changed, _left_alone = read(2, OK), read(2, OK), read(2, OK)
    for document in unchanged, changed:
        decisions.reopen(document.pk, reviewer)
    gate.approve(unchanged.pk, reviewer)
    correct(changed, reviewer, amount="500.00")
    configure(spot_check_share=1)
    right, wrong = read(3, OK), read(3, OK)
    gate.approve(right.pk, reviewer)
    correct(wrong, reviewer, amount="500.00")

    figures = measured()
    assert (share(figures["wrong_approvals"]), share(figures["reopened_approvals"])) == ((1, 2), (1, 5))
    by_label = sum("label" in grounds for grounds in right.sheet.result.grounds.values())
    assert figures["by_ground"]["label"] == {
        "values": 5 * by_label,
        "wrong_in_spot_checks": {"rate": round(1 / (2 * by_label), 4), "count": 1, "total": 2 * by_label},
        "corrected_after_reopening": 1,
    }


def test_holds_by_cause_with_the_money_that_they_stopped(bills):
    holds = measured()["holds"]
    assert {cause: held["documents"] for cause, held in holds["by_cause"].items()} == {
        "duplicate": 2,
        "account_changed": 1,
    }
    assert holds["by_cause"]["duplicate"]["money"] == {"rejected": {"EUR": "121.00"}, "waiting": {"EUR": "121.00"}}


def test_pass_rates_by_supplier(bills):
    rows = {
        each["supplier"]["name"]: (share(each["post_retry"]), share(each["approved_automatically"]))
        for each in measured()["by_supplier"]
    }
    assert list(rows.items()) == [("Salas del Turia S.L.", ((4, 5), (1, 5))), ("Olmo Papeles S.L.", ((1, 1), (1, 1)))]


def test_a_reviewers_time_leaves_out_breaks_and_other_documents(read, reviewer):
    first, second = read(2, MISSING), read(2, MISSING)
    start = datetime(2026, 3, 3, 9, tzinfo=UTC)

    def after(seconds, action, document, *arguments):
        with clock.at(start + timedelta(seconds=seconds)):
            action(document.pk, reviewer, *arguments)

    after(0, claims.claim, first), after(40, claims.claim, first)
    after(3600, claims.claim, first), after(3620, decisions.reject, first, "No amount")
    after(3630, claims.claim, second), after(3650, decisions.reject, second, "No amount")
    assert measured()["review_time"] | {"median_seconds": None} == {
        "documents": 2,
        "median_seconds": None,
        "mean_seconds": (40 + 20 + 20) // 2,
    }


def test_claudes_cost_for_each_document_read_and_approved(read, configure):
    configure(prices={"priced": [2, 10]})

    def paid(answers):
        engine = Scripted(Reply(answers, usage=Usage(input_tokens=1000, output_tokens=100)))
        engine.name, engine.model = "claude", "priced"
        return engine

    read(2, engine=paid(OK)), read(2, engine=paid(MISSING)), read(2, OK), read(2, OK)
    assert measured()["claude"] == {
        "cost": "0.006000",
        "documents_read": 2,
        "cost_per_document": "0.001500",
        "cost_per_document_read": "0.003000",
        "cost_per_automatic_approval": "0.002000",
        "unanswered_runs": 0,
    }


@pytest.fixture
def fixed_by_a_new_version(read, reviewer, monkeypatch):
    """Six documents lack the amount. After an edit, four are run again, and three of those pass."""
    failed = [read(2, MISSING) for _ in range(6)]
    fields = [CLAIM.fields[0].model_copy(update={"labels": ("Amount", "Sum")}), *CLAIM.fields[1:]]
    doctypes.publish(CLAIM.revised(fields=fields), None)
    for document, answers in zip(failed, [OK, OK, OK, MISSING], strict=False):
        monkeypatch.setattr(engines, "engine", lambda *args, answers=answers: Scripted(answers))
        decisions.rerun(document.pk, reviewer)
        processing.process(document.pk)
        assert document.runs.filter(trigger=Trigger.RERUN).exists()


def test_the_page_shows_what_a_fix_did_to_the_queue(fixed_by_a_new_version, client_for, analyst):
    assert (share(measured()["passed_when_run_again"]), measured()["first_attempt_counts"]) == ((3, 4), [0, 6])
    page = " ".join(re.sub("<[^>]+>", "", client_for(analyst).get("/metrics/").text).split())
    assert "Improved" in page and "has read 4 again, and the field now passes in 3." in page


@pytest.mark.parametrize("query", ["", "reruns=1", "type=claim&field=amount", "error_type=format&by=month"])
def test_every_count_opens_exactly_its_documents(bills, ten, fixed_by_a_new_version, read, client_for, admin, query):
    read(20, PERCENT, OK, text=TEXT + "\nAgain")
    client, opened = client_for(admin), 0
    for question in QUESTIONS:
        page = client.get(f"/metrics/?{query}" if question == OVERVIEW else f"/metrics/{question}/?{query}")
        for link, count in COUNTED_LINK.findall(page.text):
            documents, description = documents_for(QueryDict(urlsplit(unescape(link)).query))
            # With reruns, a figure may count runs. The list then says how many they are.
            assert documents.count() == int(count) or f"{count} runs" in description, (question, link)
            opened += 1
    assert opened > 30
