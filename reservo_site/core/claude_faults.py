"""What an error from Claude's API means: a lasting cause that someone must remove, or a reason to try again."""

from __future__ import annotations

import re
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import TYPE_CHECKING

from reservo_site.core.messages import N_, Message

if TYPE_CHECKING:
    from anthropic import APIStatusError

LONGEST_WAIT_SECONDS = 300.0
MAX_REASON = 300
TRANSIENT_STATUSES = frozenset({408, 409, 429})
# An error inside a stream comes under HTTP 200, and only its type tells what it is.
STATUS_OF_TYPE = {
    "invalid_request_error": 400,
    "authentication_error": 401,
    "billing_error": 402,
    "permission_error": 403,
    "rate_limit_error": 429,
    "overloaded_error": 529,
}
# A limit that the customer has set, an empty balance and a long prompt have no error code, only these words.
SPEND_LIMIT = re.compile(r"spend[ _]limit|API usage limits|credit balance is too low", re.IGNORECASE)
TOO_LONG = re.compile(r"prompt is too long|context (window|limit)", re.IGNORECASE)
TOO_LONG_MESSAGE = N_("The text is too long for the model's context window.")


def status_of(error: APIStatusError) -> int:
    if error.status_code >= 400:
        return error.status_code
    return STATUS_OF_TYPE.get(str(error.type), 500)


def lasting_cause(error: APIStatusError, key: str) -> tuple[str, Message] | None:
    """Its code and sentence, or None if the same request may succeed later."""
    status, said = status_of(error), str(error.body)
    if _is_spend_limit(status, said):
        return "spend_limit", Message(N_("The Claude account has reached its spend limit."))
    if _may_retry(error):
        return None
    if status == 413 or TOO_LONG.search(said):
        return "too_long", Message(TOO_LONG_MESSAGE)
    if status == 401:
        template = N_("Claude rejected the API key (HTTP 401). Check it on the settings page, or in ANTHROPIC_API_KEY.")
        return "bad_key", Message(template)
    if "ip_not_in_allowed_range" in said:
        template = N_("The Claude account does not allow calls from this machine's IP address (HTTP 403).")
        return "forbidden", Message(template)
    # A gateway may quote the request, and every user can read a failure.
    reason = str(error.api_message or error.response.reason_phrase).replace(key, "…")[:MAX_REASON]
    facts = {"status": status, "reason": reason}
    if status == 403:
        return "forbidden", Message(N_("The Claude account does not allow this call (HTTP 403): %(reason)s"), facts)
    template = N_("Claude rejected the request (HTTP %(status)s): %(reason)s")
    code = "outage" if _is_transient(status) else "bad_request"
    return code, Message(template, facts)


def _is_spend_limit(status: int, said: str) -> bool:
    return status == 402 or (status < 500 and bool(SPEND_LIMIT.search(said)))


def _is_transient(status: int) -> bool:
    return status >= 500 or status in TRANSIENT_STATUSES


def _may_retry(error: APIStatusError) -> bool:
    """The server's own advice goes before what the status suggests."""
    advice = error.response.headers.get("x-should-retry")
    if advice in {"true", "false"}:
        return advice == "true"
    return _is_transient(status_of(error))


def asked_wait(error: APIStatusError) -> float | None:
    """The header `Retry-After` holds seconds or a date."""
    header = error.response.headers.get("retry-after", "")
    try:
        seconds = float(header)
    except ValueError:
        try:
            seconds = (parsedate_to_datetime(header) - datetime.now(UTC)).total_seconds()
        except (ValueError, TypeError):
            return None
    return min(seconds, LONGEST_WAIT_SECONDS) if seconds >= 0 else None
