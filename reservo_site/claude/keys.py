"""The API key: the environment's, or else the one that an admin has saved for the API's present address."""

from django.conf import settings

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.claude import caps
from reservo_site.secret_files import SecretFile

_FILE = SecretFile("claude-key")


def _account() -> list[object]:
    return [settings.RESERVO.anthropic_base_url]


def is_fixed() -> bool:
    """Whether the environment has one."""
    return bool(settings.RESERVO.anthropic_api_key)


def current() -> str | None:
    if fixed := settings.RESERVO.anthropic_api_key:
        return fixed.get_secret_value()
    return _FILE.saved_for(_account())


def save(user: User, key: str) -> None:
    _FILE.save(_account(), key)
    audit.record(user, "api_key_saved", caps.control())


def remove(user: User) -> None:
    _FILE.forget()
    audit.record(user, "api_key_removed", caps.control())
