"""The site's Claude client, from its settings."""

from decimal import Decimal

from django.conf import settings

from reservo_site.core.claude import Claude, Usage

CACHE_READ_PRICE = Decimal("0.1")
CACHE_WRITE_PRICE = Decimal("1.25")


def is_on() -> bool:
    """A key in the environment alone never turns Claude on."""
    return settings.RESERVO.engine == "claude"


def client() -> Claude:
    """Raises ClaudeUnavailable if there is no key."""
    config = settings.RESERVO
    return Claude(
        api_key=config.anthropic_api_key.get_secret_value() if config.anthropic_api_key else None,
        model=config.model,
        base_url=config.anthropic_base_url,
        timeout=config.claude_timeout_seconds,
    )


def cost(model: str, usage: Usage) -> Decimal | None:
    """In US dollars, or None where RESERVO_PRICES does not list the model."""
    if model not in settings.RESERVO.prices:
        return None
    price_in, price_out = settings.RESERVO.prices[model]
    cached = usage.cache_read_tokens * CACHE_READ_PRICE + usage.cache_write_tokens * CACHE_WRITE_PRICE
    return ((usage.input_tokens + cached) * price_in + usage.output_tokens * price_out) / 1_000_000
