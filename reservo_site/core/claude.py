"""Calls to Claude, with the waits between tries that a busy API asks for."""

from __future__ import annotations

import random
import time
from collections.abc import Callable
from dataclasses import dataclass
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING, Any

from reservo_site.core.messages import N_, Problem

if TYPE_CHECKING:
    from anthropic import APIStatusError
    from anthropic.types import Message

MAX_TRIES = 5
FIRST_WAIT_SECONDS = 1.0
JITTER = 0.25
LONGEST_WAIT_SECONDS = 300.0


class ClaudeUnavailable(Problem):
    """Claude gave no answer. Codes: no_key, bad_key, spend_limit, outage, refusal, too_long, bad_request."""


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
        return cls(used.input_tokens, used.output_tokens, *cached)


def text_of(message: Message) -> str:
    """The reply's text. A thinking block may come before it."""
    return "".join(block.text for block in message.content if block.type == "text")


class Claude:
    def __init__(
        self,
        *,
        api_key: str | None,
        model: str,
        base_url: str | None = None,
        timeout: float = 300,
        sleep: Callable[[float], None] = time.sleep,
    ) -> None:
        # Without an explicit key the SDK would search the disk for one.
        if not api_key:
            raise ClaudeUnavailable("no_key", N_("Claude is turned on, but ANTHROPIC_API_KEY is not set."))
        import anthropic  # About a second, which offline commands should not pay.

        self.model = model
        self._sleep = sleep
        self._client = anthropic.Anthropic(api_key=api_key, base_url=base_url, timeout=timeout, max_retries=0)

    def send(self, *, tries: int = MAX_TRIES, **request: Any) -> Message:
        """`messages.create`, sending the same request again while the fault is a passing one."""
        import anthropic

        cause = ""
        for number in range(tries):
            asked_wait = None
            try:
                reply = self._client.messages.create(model=self.model, **request)
                if isinstance(reply, anthropic.types.Message) and isinstance(reply.content, list) and reply.usage:
                    return _answered(reply)
                cause = "the reply was no API message"
            except anthropic.APIStatusError as error:
                _raise_if_lasting(error)
                cause, asked_wait = f"HTTP {error.status_code}", _retry_after(error)
            except anthropic.APITimeoutError:
                cause = "timeout"
            except (anthropic.APIConnectionError, anthropic.APIResponseValidationError, ValueError):
                cause = "lost connection"
            if number + 1 < tries:
                doubling = FIRST_WAIT_SECONDS * 2**number * random.uniform(1 - JITTER, 1 + JITTER)
                self._sleep(doubling if asked_wait is None else asked_wait)
        raise ClaudeUnavailable(
            "outage", N_("Claude did not answer in %(tries)s tries (%(cause)s)."), tries=tries, cause=cause
        )


def _answered(reply: Message) -> Message:
    if reply.stop_reason == "refusal":
        raise ClaudeUnavailable("refusal", N_("Claude refused to answer (stop reason: refusal)."))
    if reply.stop_reason == "model_context_window_exceeded":
        raise ClaudeUnavailable("too_long", N_("The text is too long for the model's context window."))
    return reply


def _raise_if_lasting(error: APIStatusError) -> None:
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
        raise ClaudeUnavailable("bad_request", template, status=status, reason=reason[:300])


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
