from dataclasses import replace

import pytest

from reservo_site.config import Config
from reservo_site.core.claude import Claude, ClaudeUnavailable, Usage, text_of
from tests.support.claude_server import HANG_UP, Reply, error, message

REQUEST = {"max_tokens": 10, "messages": [{"role": "user", "content": "Hello"}]}


def failure(server, client=None, **request):
    with pytest.raises(ClaudeUnavailable) as raised:
        (client or server.client()).send(**REQUEST | request)
    return raised.value


def test_the_text_is_found_after_a_thinking_block(claude_server):
    claude_server.script(message("Hi"))
    reply = claude_server.client().send(**REQUEST)
    assert text_of(reply) == "Hi"
    assert Usage.of(reply) == Usage(900, 120, 40, 7)


def test_an_overloaded_api_gets_five_tries_of_the_same_body_with_doubling_waits(claude_server):
    claude_server.script(error(529))
    assert failure(claude_server).code == "outage"
    assert claude_server.requests == [claude_server.requests[0]] * 5
    assert len(claude_server.waits) == 4
    for wait, middle in zip(claude_server.waits, [1, 2, 4, 8], strict=True):
        assert 0.75 * middle <= wait <= 1.25 * middle


@pytest.mark.parametrize("fault", [error(408), error(409), error(429), error(500), HANG_UP, Reply({"hello": 1})])
def test_a_passing_fault_is_tried_again(claude_server, fault):
    claude_server.script(fault, message("Hi"))
    assert text_of(claude_server.client().send(**REQUEST)) == "Hi"
    assert len(claude_server.requests) == 2


@pytest.mark.parametrize(("header", "wait"), [("7", 7), ("0", 0), ("86400", 300)])
def test_retry_after_sets_the_wait(claude_server, header, wait):
    claude_server.script(error(429, retry_after=header), message("Hi"))
    claude_server.client().send(**REQUEST)
    assert claude_server.waits == [wait]


@pytest.mark.parametrize(
    ("reply", "code"),
    [
        (error(429, "enforced_spend_limit_reached", "rate_limit_error"), "spend_limit"),
        (error(429, "Limit reached", "rate_limit_error", "contract_spend_limit_reached"), "spend_limit"),
        (error(400, "You have reached your specified API usage limits."), "spend_limit"),
        (error(400, "You have reached your specified workspace API usage limits."), "spend_limit"),
        (error(400, "Your credit balance is too low to access the Anthropic API."), "spend_limit"),
        (error(400, "prompt is too long: 1200000 tokens > 1000000 maximum"), "too_long"),
        (error(413, "Request exceeds the maximum size"), "too_long"),
        (error(403, "Not allowed", "permission_error"), "forbidden"),
        (error(500, x_should_retry="false"), "outage"),
        (error(404, "no such model"), "bad_request"),
        (message("", stop_reason="refusal"), "refusal"),
        (message("", stop_reason="model_context_window_exceeded"), "too_long"),
    ],
)
def test_a_lasting_fault_fails_at_once(claude_server, reply, code):
    claude_server.script(reply)
    assert failure(claude_server).code == code
    assert len(claude_server.requests) == 1


def test_a_bad_key_is_named_and_not_shown(claude_server):
    problem = failure(claude_server, claude_server.client(api_key="wrong-key"))
    assert problem.code == "bad_key"
    assert "wrong-key" not in str(problem)


def test_without_a_key_no_client_is_made(claude_server):
    with pytest.raises(ClaudeUnavailable, match="ANTHROPIC_API_KEY"):
        claude_server.client(api_key=None)


def test_a_rejected_request_gives_the_apis_reason(claude_server):
    assert "thinking cannot be turned off" in str(failure(claude_server, thinking={"type": "disabled"}))


def test_a_refused_address_is_named_and_the_key_is_not_blamed(claude_server):
    claude_server.script(error(403, "Refused", "permission_error", "ip_not_in_allowed_range"))
    said = str(failure(claude_server))
    assert "IP address" in said and "key" not in said


def test_a_reply_may_take_longer_than_the_timeout_while_it_keeps_coming(claude_server):
    claude_server.script(replace(message(*"abcde"), pause=0.1))  # 26 events
    assert text_of(claude_server.client(timeout=2).send(**REQUEST)) == "abcde"
    assert len(claude_server.requests) == 1


@pytest.mark.parametrize(
    "ending", [{}, {"last_event": error(529, kind="overloaded_error").body}, {"last_event": {"type": "message_delta"}}]
)
def test_a_reply_that_breaks_off_is_never_used_but_is_counted(claude_server, ending):
    claude_server.script(replace(message("x" * 600), ends_after=6, **ending), message("Hi"))
    reply = claude_server.client().send(**REQUEST)
    assert text_of(reply) == "Hi"
    assert Usage.of(reply) == Usage(1800, 100 + 120, 80, 14)


def test_a_reply_that_stalls_is_counted_in_the_failure(claude_server):
    claude_server.script(replace(message("Hi"), pause=3))
    problem = failure(claude_server, claude_server.client(timeout=1), tries=1)
    assert (problem.code, problem.usage) == ("outage", Usage(900, 1, 40, 7))


def test_the_effort_joins_the_other_output_options(claude_server):
    claude_server.script(message("Hi"))
    form = {"type": "json_schema", "schema": {"type": "string"}}
    claude_server.client(effort="low").send(**REQUEST, output_config={"format": form})
    claude_server.client().send(**REQUEST)
    assert [request.get("output_config") for request in claude_server.requests] == [
        {"format": form, "effort": "low"},
        None,
    ]


def test_an_empty_base_url_is_ignored(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_BASE_URL", "")
    assert Config().anthropic_base_url is None
    assert Claude(api_key="dummy", model="m")._client.base_url.host == "api.anthropic.com"  # Nothing is sent.
