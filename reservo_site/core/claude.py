"""Streamed calls to Claude, with the waits between tries that a busy API asks for.

The SDK could try again by itself. It is done here because each try must pass the caps, and a spend limit is an HTTP 429
that must not be tried again.
"""

from __future__ import annotations

import os
import random
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import astuple, dataclass, replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

from reservo_site.core import claude_faults
from reservo_site.core.messages import N_, Problem

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.lib.streaming import MessageStream
    from anthropic.types import Message

MAX_TRIES = 5
FIRST_WAIT_SECONDS = 1.0
JITTER = 0.25
API_URL = "https://api.anthropic.com"
CHARACTERS_A_TOKEN = 3


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @classmethod
    def of(cls, message: Message) -> Usage:
        used = message.usage
        return cls(
            input_tokens=used.input_tokens or 0,
            output_tokens=used.output_tokens or 0,
            cache_read_tokens=used.cache_read_input_tokens or 0,
            cache_write_tokens=used.cache_creation_input_tokens or 0,
        )

    def __add__(self, other: Usage) -> Usage:
        return Usage(*(one + another for one, another in zip(astuple(self), astuple(other), strict=True)))


class ClaudeUnavailable(Problem):
    """Claude gave no answer. Codes: no_key, bad_key, forbidden, spend_limit, outage, refusal, too_long, bad_request.

    A `Guard` may raise it with codes of its own.
    """

    # The tokens that the failed tries used.
    usage = Usage()


def text_of(message: Message) -> str:
    """The reply's text. A thinking block may come before it."""
    return "".join(block.text for block in message.content if block.type == "text")


class Guard(Protocol):
    """Is consulted before each request is sent, and told how it ended."""

    def turn(self) -> AbstractContextManager[None]:
        """Waits until the request may go, or raises ClaudeUnavailable."""

    def answered(self, usage: Usage) -> None:
        """Also called for a reply that broke off, with what it had used by then."""

    def refused(self, problem: ClaudeUnavailable) -> None: ...


class Unguarded:
    def turn(self) -> AbstractContextManager[None]:
        return nullcontext()

    def answered(self, usage: Usage) -> None:
        pass

    def refused(self, problem: ClaudeUnavailable) -> None:
        pass


class _TransientFault(Exception):
    def __init__(self, cause: str, asked_wait: float | None = None) -> None:
        self.cause, self.asked_wait = cause, asked_wait


# Without it, each thread that arrives during the first call's import would make a client of its own.
_making_client = threading.Lock()


@lru_cache(maxsize=8)
def _sdk_client(api_key: str, base_url: str, timeout: float) -> Anthropic:
    """Shared by all threads, so that documents reuse its connections and its TLS set-up."""
    import anthropic  # About a second, which offline commands should not pay.

    return anthropic.Anthropic(api_key=api_key, base_url=base_url, timeout=timeout, max_retries=0)


class Claude:
    """`timeout` is the longest silence within a reply, not the time for all of it."""

    def __init__(
        self,
        *,
        api_key: str | None,
        model: str,
        base_url: str | None = None,
        timeout: float = 300,
        sleep: Callable[[float], None] = time.sleep,
        guard: Guard | None = None,
        effort: str = "",
    ) -> None:
        # Without an explicit key the SDK would search the disk for one.
        if not api_key:
            template = N_("There is no API key for Claude. Enter one on the settings page, or set ANTHROPIC_API_KEY.")
            raise ClaudeUnavailable("no_key", template)
        self.model = model
        self._effort = effort
        self._sleep = sleep
        self._guard = guard or Unguarded()
        # Left to itself, the SDK would take an empty ANTHROPIC_BASE_URL for an address.
        address = base_url or os.environ.get("ANTHROPIC_BASE_URL") or API_URL
        with _making_client:
            self._client = _sdk_client(api_key, address, timeout)

    def send(self, *, tries: int = MAX_TRIES, **request: Any) -> Message:
        """Sends the same request again after a transient fault. The reply's usage includes tries that broke off."""
        if self._effort:
            request["output_config"] = {**request.get("output_config", {}), "effort": self._effort}
        spent: list[Usage] = []
        try:
            reply = self._send_with_retries(request, tries, spent)
        except ClaudeUnavailable as problem:
            problem.usage = sum(spent, Usage())
            raise
        total, used = sum(spent, Usage()), reply.usage
        used.input_tokens, used.output_tokens = total.input_tokens, total.output_tokens
        used.cache_read_input_tokens = total.cache_read_tokens
        used.cache_creation_input_tokens = total.cache_write_tokens
        return reply

    def _send_with_retries(self, request: dict[str, Any], tries: int, spent: list[Usage]) -> Message:
        cause = ""
        for number in range(tries):
            try:
                return _checked(self._send_once(request, spent))
            except _TransientFault as fault:
                cause, asked_wait = fault.cause, fault.asked_wait
            if number + 1 < tries:
                doubling = FIRST_WAIT_SECONDS * 2**number * random.uniform(1 - JITTER, 1 + JITTER)
                self._sleep(doubling if asked_wait is None else asked_wait)
        raise ClaudeUnavailable(
            "outage", N_("Claude did not answer in %(tries)s tries (%(cause)s)."), tries=tries, cause=cause
        )

    def _send_once(self, request: dict[str, Any], spent: list[Usage]) -> Message:
        def count(usage: Usage) -> None:
            spent.append(usage)
            self._guard.answered(usage)

        with self._guard.turn():
            try:
                return self._stream(request, count)
            except ClaudeUnavailable as problem:
                self._guard.refused(problem)
                raise

    def _stream(self, request: dict[str, Any], count: Callable[[Usage], None]) -> Message:
        import anthropic

        try:
            with self._client.messages.stream(model=self.model, **request) as stream:
                return _read_to_end(stream, count)
        except anthropic.APIStatusError as error:
            if lasting := claude_faults.lasting_cause(error, self._client.api_key or ""):
                code, message = lasting
                raise ClaudeUnavailable(code, message.template, **message.params) from None
            raise _TransientFault(f"HTTP {claude_faults.status_of(error)}", claude_faults.asked_wait(error)) from None
        except anthropic.APITimeoutError:
            raise _TransientFault("timeout") from None
        except anthropic.APIConnectionError:
            raise _TransientFault("lost connection") from None


def _read_to_end(stream: MessageStream[Any], count: Callable[[Usage], None]) -> Message:
    """A reply is paid for from its first event on, so its usage is counted however it ends."""
    import anthropic

    reply: Message | None = None
    try:
        for event in stream:
            if event.type == "message_start" and event.message.usage:
                reply = stream.current_message_snapshot
    except anthropic.APIError:
        raise
    except Exception:  # The SDK passes on whatever its HTTP library or a garbled event raises.
        raise _TransientFault("the reply broke off") from None
    finally:
        if reply:
            count(_usage_so_far(reply))
    if reply is None:
        raise _TransientFault("the reply was no API message")
    if reply.stop_reason is None:
        raise _TransientFault("the reply broke off")
    return reply


def _usage_so_far(reply: Message) -> Usage:
    """The API counts the output only at its end. For a reply that broke off, it is estimated from what arrived."""
    usage = Usage.of(reply)
    if reply.stop_reason is not None:
        return usage
    written = 0
    for block in reply.content or ():
        written += len(getattr(block, "text", "") or getattr(block, "thinking", ""))
    return replace(usage, output_tokens=max(usage.output_tokens, written // CHARACTERS_A_TOKEN))


def _checked(reply: Message) -> Message:
    if reply.stop_reason == "refusal":
        raise ClaudeUnavailable("refusal", N_("Claude refused to answer (stop reason: refusal)."))
    if reply.stop_reason == "model_context_window_exceeded":
        raise ClaudeUnavailable("too_long", claude_faults.TOO_LONG_MESSAGE)
    return reply
