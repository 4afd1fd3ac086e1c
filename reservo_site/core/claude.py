"""Calls to Claude, with the waits between tries that a busy API asks for."""

from __future__ import annotations

import random
import threading
import time
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import TYPE_CHECKING, Any, Protocol

from reservo_site.core.messages import N_, Problem

if TYPE_CHECKING:
    from anthropic import Anthropic, APIStatusError
    from anthropic.types import Message

MAX_TRIES = 5
FIRST_WAIT_SECONDS = 1.0
JITTER = 0.25
LONGEST_WAIT_SECONDS = 300.0


class ClaudeUnavailable(Problem):
    """Claude gave no answer. Codes: no_key, bad_key, spend_limit, outage, refusal, too_long, bad_request.

    A `Guard` may raise it with codes of its own.
    """


@dataclass(frozen=True, slots=True)
class Usage:
    input_tokens: int = 0
    output_tokens: int = 0
    cache_read_tokens: int = 0
    cache_write_tokens: int = 0

    @classmethod
    def of(cls, message: Message) -> Usage:
        used = message.usage
        cached = used.cache_read_input_tokens or 0, used.cache_creation_input_tokens or 0
        return cls(used.input_tokens or 0, used.output_tokens or 0, *cached)


def text_of(message: Message) -> str:
    """The reply's text. A thinking block may come before it."""
    return "".join(block.text for block in message.content if block.type == "text")


class Guard(Protocol):
    """Stands around each request that is sent."""

    def turn(self) -> AbstractContextManager[None]:
        """Waits until the request may go, or raises ClaudeUnavailable."""

    def answered(self, usage: Usage) -> None: ...

    def refused(self, problem: ClaudeUnavailable) -> None: ...


class Unguarded:
    def turn(self) -> AbstractContextManager[None]:
        return nullcontext()

    def answered(self, usage: Usage) -> None:
        pass

    def refused(self, problem: ClaudeUnavailable) -> None:
        pass


class _PassingFault(Exception):
    def __init__(self, cause: str, asked_wait: float | None = None) -> None:
        self.cause, self.asked_wait = cause, asked_wait


# Without it, each thread that arrives during the first call's import would make a client of its own.
_making_client = threading.Lock()


@lru_cache(maxsize=8)
def _sdk_client(api_key: str, base_url: str | None, timeout: float) -> Anthropic:
    """Shared by all threads, so that documents reuse its connections and its TLS set-up."""
    import anthropic  # About a second, which offline commands should not pay.

    return anthropic.Anthropic(api_key=api_key, base_url=base_url, timeout=timeout, max_retries=0)


class Claude:
    def __init__(
        self,
        *,
        api_key: str | None,
        model: str,
        base_url: str | None = None,
        timeout: float = 300,
        sleep: Callable[[float], None] = time.sleep,
        guard: Guard | None = None,
    ) -> None:
        # Without an explicit key the SDK would search the disk for one.
        if not api_key:
            raise ClaudeUnavailable("no_key", N_("Claude is turned on, but ANTHROPIC_API_KEY is not set."))
        self.model = model
        self._sleep = sleep
        self._guard = guard or Unguarded()
        with _making_client:
            self._client = _sdk_client(api_key, base_url, timeout)

    def send(self, *, tries: int = MAX_TRIES, **request: Any) -> Message:
        """`messages.create`, sending the same request again while the fault is a passing one."""
        cause = ""
        for number in range(tries):
            try:
                return _answered(self._guarded(request))
            except _PassingFault as fault:
                cause, asked_wait = fault.cause, fault.asked_wait
            if number + 1 < tries:
                doubling = FIRST_WAIT_SECONDS * 2**number * random.uniform(1 - JITTER, 1 + JITTER)
                self._sleep(doubling if asked_wait is None else asked_wait)
        raise ClaudeUnavailable(
            "outage", N_("Claude did not answer in %(tries)s tries (%(cause)s)."), tries=tries, cause=cause
        )

    def _guarded(self, request: dict[str, Any]) -> Message:
        with self._guard.turn():
            try:
                reply = self._create(request)
            except ClaudeUnavailable as problem:
                self._guard.refused(problem)
                raise
            self._guard.answered(Usage.of(reply))
            return reply

    def _create(self, request: dict[str, Any]) -> Message:
        import anthropic

        try:
            reply = self._client.messages.create(model=self.model, **request)
        except anthropic.APIStatusError as error:
            _raise_if_lasting(error, self._client.api_key or "")
            raise _PassingFault(f"HTTP {error.status_code}", _retry_after(error)) from None
        except anthropic.APITimeoutError:
            raise _PassingFault("timeout") from None
        except (anthropic.APIConnectionError, anthropic.APIResponseValidationError, ValueError):
            raise _PassingFault("lost connection") from None
        if isinstance(reply, anthropic.types.Message) and isinstance(reply.content, list) and reply.usage:
            return reply
        raise _PassingFault("the reply was no API message")


def _answered(reply: Message) -> Message:
    if reply.stop_reason == "refusal":
        raise ClaudeUnavailable("refusal", N_("Claude refused to answer (stop reason: refusal)."))
    if reply.stop_reason == "model_context_window_exceeded":
        raise ClaudeUnavailable("too_long", N_("The text is too long for the model's context window."))
    return reply


def _raise_if_lasting(error: APIStatusError, key: str) -> None:
    status = error.status_code
    if "enforced_spend_limit_reached" in str(error.body) or status == 402:
        raise ClaudeUnavailable("spend_limit", N_("The Claude account has reached its spend limit."))
    if status in {401, 403}:
        raise ClaudeUnavailable(
            "bad_key", N_("Claude rejected the API key (HTTP %(status)s). Check ANTHROPIC_API_KEY."), status=status
        )
    if status < 500 and status not in {408, 409, 429}:
        detail = error.body.get("error") if isinstance(error.body, dict) else None
        reason = str(detail.get("message", "")) if isinstance(detail, dict) else error.response.reason_phrase
        template = N_("Claude rejected the request (HTTP %(status)s): %(reason)s")
        # A gateway may quote the request, and every user can read a failure.
        raise ClaudeUnavailable("bad_request", template, status=status, reason=reason.replace(key, "…")[:300])


def _retry_after(error: APIStatusError) -> float | None:
    """The header holds seconds or a date."""
    header = error.response.headers.get("retry-after", "")
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return None
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds >= 0 else None
