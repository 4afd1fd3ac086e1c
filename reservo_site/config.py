"""What an operator can set in the environment. Code reads it as `settings.RESERVO`."""

from decimal import Decimal
from pathlib import Path
from typing import Literal
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path
from pydantic import Field, PositiveInt, SecretStr, ValidationError, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict
from tzlocal import get_localzone_name

from reservo_site.core.reading import Limits


def machine_time_zone() -> str:
    try:
        return get_localzone_name() or "UTC"
    except (ZoneInfoNotFoundError, ValueError):
        return "UTC"


class Config(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RESERVO_", env_ignore_empty=True, hide_input_in_errors=True)

    home: Path = Field(default_factory=lambda: user_data_path("reservo-review", appauthor=False))
    url: str | None = None
    time_zone: str = Field(default_factory=machine_time_zone)
    admin_password: SecretStr | None = None
    database_url: str | None = Field(default=None, validation_alias="DATABASE_URL")
    redis_url: str | None = Field(default=None, validation_alias="REDIS_URL")

    # Admins choose these three, and the key, on the settings page unless they are set here. See `claude.choices`.
    engine: Literal["local", "claude", "cascade"] = "local"
    model: str = "claude-sonnet-5-6"
    effort: Literal["", "low", "medium", "high", "xhigh", "max"] = ""
    anthropic_api_key: SecretStr | None = Field(default=None, validation_alias="ANTHROPIC_API_KEY")
    anthropic_base_url: str | None = Field(default=None, validation_alias="ANTHROPIC_BASE_URL")
    claude_timeout_seconds: float = Field(default=300, gt=0)
    # US dollars per million tokens, in and out.
    prices: dict[str, tuple[Decimal, Decimal]] = {"claude-sonnet-5-6": (Decimal(2), Decimal(10))}

    # For hybrid search: a model's name on Hugging Face, or a folder. The default depends on a collection's language.
    embedding_model: str | None = None

    web_threads: PositiveInt = 8
    worker_threads: PositiveInt = 4
    lease_seconds: PositiveInt = 30
    sweep_seconds: float = Field(default=5, gt=0)
    max_interruptions: PositiveInt = 3

    watch_folder: Path | None = None
    watch_settle_seconds: float = Field(default=10, ge=0)
    mailbox_seconds: PositiveInt = 60

    claim_minutes: PositiveInt = 15
    spot_check_share: float = Field(default=0.05, ge=0, le=1)

    max_request_mb: PositiveInt = 1000
    max_findings_mb: PositiveInt = 100
    max_query_characters: PositiveInt = 10_000
    max_file_mb: PositiveInt = Limits.file_mb
    max_pages: PositiveInt = Limits.pages
    max_megapixels: PositiveInt = Limits.megapixels
    max_text_characters: PositiveInt = Limits.text_characters
    max_unpacked_mb: PositiveInt = Limits.unpacked_mb
    max_unpacked_files: PositiveInt = Limits.unpacked_files
    max_nesting: PositiveInt = Limits.nesting
    max_reading_seconds: PositiveInt = Limits.seconds
    max_reading_memory_mb: PositiveInt = Limits.memory_mb

    @field_validator("home")
    @classmethod
    def absolute_home(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @field_validator("watch_folder")
    @classmethod
    def folder_outside_home(cls, folder: Path | None, info: ValidationInfo) -> Path | None:
        if folder is None:
            return None
        folder = folder.expanduser().resolve()
        if folder == info.data.get("home"):
            raise ValueError("give another folder than RESERVO_HOME")
        return folder

    @field_validator("url")
    @classmethod
    def web_address(cls, url: str | None) -> str | None:
        if url is None:
            return None
        parts = urlsplit(url)
        if parts.scheme not in {"http", "https"} or not parts.hostname or parts.path.strip("/"):
            raise ValueError("give an address without a path, such as https://review.example.com")
        return f"{parts.scheme}://{parts.netloc}"

    @field_validator("time_zone")
    @classmethod
    def known_time_zone(cls, name: str) -> str:
        try:
            ZoneInfo(name)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            raise ValueError(f"{name!r} is no time zone; give a name such as Europe/Madrid") from None
        return name


def load_config() -> Config:
    try:
        return Config()
    except ValidationError as error:
        problems = (f"RESERVO_{str(e['loc'][0]).upper()}: {e['msg']}" for e in error.errors())
        raise ImproperlyConfigured("; ".join(problems)) from None
    except ValueError as error:
        raise ImproperlyConfigured(str(error)) from None
