import json

import pytest

from retrieval.search import search_with_retry
from retrieval.search.loop.claude import ClaudeReformulator
from tests.support.claude_server import error, message

VAGUE = "What is Reservo's cancellation policy?"
ANSWER = "Pro members cancel free up to 4 hours before [cancellation-policy-001]."


def calls(*queries):
    blocks = [
        {"type": "tool_use", "id": f"call_{n}", "name": "search_docs", "input": {"query": query}}
        for n, query in enumerate(queries)
    ]
    return message(*blocks, stop_reason="tool_use")


@pytest.fixture
def ask(handbook, claude_server):
    def search(*replies):
        claude_server.script(*replies)
        return search_with_retry(handbook, VAGUE, reformulator=ClaudeReformulator(claude_server.client, handbook))

    return search


def test_claude_sees_why_the_hit_failed_searches_again_and_cites(ask, claude_server):
    search = ask(calls("pro tier cancel hours"), message(ANSWER))
    assert [attempt.query for attempt in search.attempts] == [VAGUE, "pro tier cancel hours"]
    assert (search.conclusion.answer, search.conclusion.citations) == (ANSWER, ("cancellation-policy-001",))
    report = json.loads(claude_server.requests[0]["messages"][0]["content"])
    assert (report["verdict"], report["points_to"]) == ("cross_reference", ["refund-policy", "no-show-policy"])


@pytest.mark.parametrize(
    ("reply", "notice"),
    [
        (message("It is free [cancellation-policy-001] [privacy-policy-002]."), "privacy-policy-002"),
        (message("It is free [cancellation-policy-001], says made-up-009."), "made-up-009"),
        (message("It is always free."), "cites no chunk"),
        (message("NO_ANSWER"), "found no answer"),
        (message(ANSWER, stop_reason="max_tokens"), "did not finish"),
    ],
)
def test_an_answer_that_is_not_backed_is_withheld(ask, reply, notice):
    conclusion = ask(calls("pro tier cancel hours"), reply).conclusion
    assert (conclusion.answer, conclusion.citations) == ("", ())
    assert notice in str(conclusion.notice)


@pytest.mark.parametrize("fault", [error(529), error(401), error(400), message("", stop_reason="refusal")])
def test_without_claude_the_local_reformulator_takes_over_and_says_so(ask, fault):
    search = ask(fault)
    assert search.results[0].chunk_id == "cancellation-policy-000"
    assert "fell back to the local" in search.as_json()["notice"]


def test_a_claude_that_never_stops_searching_is_stopped(ask, claude_server):
    search = ask(lambda request: calls(f"nothing{len(request['messages'])}"))
    assert (len(search.attempts), search.outcome) == (3, "exhausted")
    assert len(claude_server.requests) == 5


@pytest.mark.parametrize("bad", [VAGUE.upper(), "", 7])
def test_a_repeated_or_malformed_query_is_not_run_and_every_call_is_answered(ask, bad):
    search = ask(calls(bad), calls("pro tier cancel hours", "refund"), message(ANSWER))
    assert [attempt.query for attempt in search.attempts] == [VAGUE, "pro tier cancel hours"]
    assert search.conclusion.answer == ANSWER
