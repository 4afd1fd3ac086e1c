import pytest

from reservo_site.core.claude import ClaudeUnavailable, Usage, text_of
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
