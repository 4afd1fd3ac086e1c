"""The site's Claude client, from its settings."""

import time
from decimal import Decimal
from functools import partial

from django.conf import settings

from reservo_site.claude import caps, choices, keys
from reservo_site.core.claude import Claude, Usage

CACHE_READ_PRICE = Decimal("0.1")
CACHE_WRITE_PRICE = Decimal("1.25")
TEST_TIMEOUT_SECONDS = 20


def is_on(type_name: str = "") -> bool:
    """Whether Claude may be sent documents of this type or, without one, anything else. A key alone never says so."""
    return choices.current().engine_for(type_name) != choices.LOCAL


def has_key() -> bool:
    return bool(keys.current())


def is_available(type_name: str = "") -> bool:
    return is_on(type_name) and has_key()


def client() -> Claude:
    """Its calls obey the admins' caps. Raises ClaudeUnavailable if there is no key."""
    config, chosen = settings.RESERVO, choices.current()
    return Claude(
        api_key=keys.current(),
        model=chosen.model,
        effort=chosen.effort,
        base_url=config.anthropic_base_url,
        timeout=config.claude_timeout_seconds,
        guard=caps.Caps(partial(cost, chosen.model)),
    )


def try_connection() -> float:
    """Send one short request without any document, and give the seconds it took. Raises ClaudeUnavailable."""
    caps.resume()
    connected, started = client(), time.monotonic()
    greeting = [{"role": "user", "content": "Answer with the word OK."}]
    connected.send(tries=1, max_tokens=64, messages=greeting, timeout=TEST_TIMEOUT_SECONDS)
    return time.monotonic() - started


def cost(model: str, usage: Usage) -> Decimal | None:
    """In US dollars, or None where RESERVO_PRICES does not list the model."""
    if model not in settings.RESERVO.prices:
        return None
    price_in, price_out = settings.RESERVO.prices[model]
    cached = usage.cache_read_tokens * CACHE_READ_PRICE + usage.cache_write_tokens * CACHE_WRITE_PRICE
    return ((usage.input_tokens + cached) * price_in + usage.output_tokens * price_out) / 1_000_000
