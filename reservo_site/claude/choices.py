"""Which engine, model and effort are in use.

Admins choose them on the settings page. They are read from the database at each use, so every process follows a change
without a restart. A variable in the environment wins, and RESERVO_ENGINE then holds for every type.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from django.conf import settings
from django.db import transaction

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.claude import caps
from reservo_site.models import ClaudeControl

LOCAL = "local"
# The site knows no document types. An app adds a function here that gives the titles of its own, by name.
type_listers: list[Callable[[], Mapping[str, str]]] = []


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
        configured: str = getattr(config, name)
        if is_fixed(name):
            return configured
        return getattr(saved, name) or configured

    type_engines = {} if is_fixed("engine") else saved.type_engines
    return Choices(chosen("engine"), type_engines, chosen("model"), chosen("effort"))


def type_titles() -> dict[str, str]:
    titles: dict[str, str] = {}
    for lister in type_listers:
        titles.update(lister())
    return titles


@transaction.atomic
def save(user: User, chosen: Choices) -> None:
    """What the environment sets is left as it was saved, and holds again once the variable is gone."""
    row = ClaudeControl.objects.select_for_update().get(pk=caps.control().pk)
    now = current()
    for name in ("engine", "model", "effort"):
        before, after = getattr(now, name), getattr(chosen, name)
        if before != after and not is_fixed(name):
            audit.record(user, "engine_changed", row, field=name, before=before, after=after)
            setattr(row, name, after)
    if not is_fixed("engine"):
        for name in sorted({*now.type_engines, *chosen.type_engines}):
            before, after = now.type_engines.get(name), chosen.type_engines.get(name)
            if before != after:
                audit.record(user, "type_engine_changed", row, field=name, before=before, after=after)
        row.type_engines = dict(chosen.type_engines)
    row.save()
