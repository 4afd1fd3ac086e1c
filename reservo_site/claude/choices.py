"""Which engine, model and effort are in use.

Admins choose them on the settings page. They are read from the database at each use, so every process follows a change
without a restart. A variable in the environment wins, and RESERVO_ENGINE then holds for every type.
"""

from collections.abc import Mapping
from dataclasses import dataclass

from django.conf import settings

from reservo_site.models import ClaudeControl

LOCAL = "local"


@dataclass(frozen=True)
class Choices:
    engine: str
    # By type name, for the types that do not follow the site's engine.
    type_engines: Mapping[str, str]
    model: str
    # Empty leaves it to the model.
    effort: str

    def engine_for(self, type_name: str = "") -> str:
        """Without a type, the site's engine."""
        return self.type_engines.get(type_name, self.engine)

    @property
    def engines(self) -> set[str]:
        return {self.engine, *self.type_engines.values()}

    @property
    def uses_claude(self) -> bool:
        return self.engines != {LOCAL}


def is_fixed(name: str) -> bool:
    """Whether the environment sets `engine`, `model` or `effort`."""
    return name in settings.RESERVO.model_fields_set


def current() -> Choices:
    config = settings.RESERVO
    saved = ClaudeControl.objects.filter(pk=1).first() or ClaudeControl()

    def chosen(name: str) -> str:
        value: str = getattr(config, name)
        return value if is_fixed(name) else getattr(saved, name) or value

    type_engines = {} if is_fixed("engine") else saved.type_engines
    return Choices(chosen("engine"), type_engines, chosen("model"), chosen("effort"))
