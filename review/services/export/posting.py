"""One HTTP POST to a webhook's address, with one deadline for all of it."""

import asyncio
import ssl
from dataclasses import dataclass
from datetime import timedelta
from email.utils import parsedate_to_datetime
from functools import cache

from django.utils import timezone

DEADLINE_SECONDS: float = 15
LONGEST_RETRY_AFTER = timedelta(days=1)


@dataclass(frozen=True)
class Answer:
    # For the log: "HTTP 204", or why there was no answer.
    text: str
    status: int | None = None
    retry_after: timedelta | None = None
    timed_out: bool = False

    @property
    def is_accepted(self) -> bool:
        return self.status is not None and 200 <= self.status < 300


def post(url: str, body: bytes, headers: dict[str, str]) -> Answer:
    """A client's own timeouts start anew with each byte, so the deadline is kept by cancelling a coroutine."""
    import httpx2

    async def send() -> Answer:
        # Documents go only to the address that an admin set, so no redirect is followed. The reply's body is not read.
        async with (
            asyncio.timeout(DEADLINE_SECONDS),
            httpx2.AsyncClient(follow_redirects=False, timeout=None, verify=_trusted()) as client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            status = response.status_code
            return Answer(f"HTTP {status}", status, _wait_in(response.headers.get("Retry-After", "")))

    try:
        return asyncio.run(send())
    except TimeoutError:
        return Answer(f"No answer within {DEADLINE_SECONDS:g} s", timed_out=True)
    except httpx2.ConnectError as error:
        return Answer(f"No connection: {error}"[:200])
    except (httpx2.HTTPError, httpx2.InvalidURL, OSError, ValueError) as error:
        return Answer(type(error).__name__)


@cache
def _trusted() -> ssl.SSLContext:
    """The machine's certificates, which include a company's own."""
    return ssl.create_default_context()


def _wait_in(header: str) -> timedelta | None:
    """`Retry-After` holds seconds or a date."""
    try:
        wait = timedelta(seconds=int(header)) if header.isdecimal() else parsedate_to_datetime(header) - timezone.now()
    except OverflowError:
        return LONGEST_RETRY_AFTER
    except (TypeError, ValueError):
        return None
    return min(wait, LONGEST_RETRY_AFTER)
