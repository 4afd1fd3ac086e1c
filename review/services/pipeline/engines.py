"""Sets up the site's engines, and has them work on assignments."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from django.conf import settings

from reservo_site.claude import choices, connection
from reservo_site.core.claude import ClaudeUnavailable
from reservo_site.core.reading import Page, render_page
from reservo_site.limits import limits
from review.extraction import assignment
from review.extraction.answers import Reply
from review.extraction.engines import Engine
from review.extraction.engines.claude.engine import ClaudeEngine
from review.extraction.engines.combined import ByType, Cascade, IsHeld, never_held, rebuilt
from review.extraction.engines.local import LocalEngine
from review.extraction.engines.registry import KINDS, EngineKind, kind_of
from review.services.pipeline import isolated


@dataclass(frozen=True)
class OutOfReach:
    """Stands for Claude where it cannot be called. Only a document that does need it meets the reason."""

    model: str
    reason: Exception
    name: str = "claude"

    def with_hints(self, hints: Sequence[str]) -> Self:
        return self

    def read(self, *arguments: Any) -> Reply:
        raise self.reason


def _claude() -> Engine:
    return ClaudeEngine(connection.client(), render=_render)


def _render(data: bytes, page: Page) -> bytes:
    return render_page(data, page, limits=limits())


def _cascade() -> Engine:
    return Cascade(LocalEngine(), _claude())


_MAKERS: dict[str, Callable[[], Engine]] = {"local": LocalEngine, "claude": _claude, "cascade": _cascade}
NAMES = tuple(KINDS)


def name_for(type_name: str = "") -> str:
    """The engine in use for a type or, without one, for the site."""
    return choices.current().engine_for(type_name)


def engine(name: str = "") -> Engine:
    """The named engine, or else the site's. Raises ClaudeUnavailable if Claude has no key."""
    return _MAKERS[name or name_for()]()


def for_documents(name: str = "") -> Engine:
    """The named engine, or else the site's with those of its types. A missing key shows once Claude is needed."""
    chosen = choices.current()

    def made(each: str) -> Engine:
        try:
            return engine(each)
        except ClaudeUnavailable as problem:
            missing = OutOfReach(chosen.model, problem)
            return Cascade(LocalEngine(), missing) if each == "cascade" else missing

    if name or len(chosen.engines) == 1:
        return made(name or chosen.engine)
    by_name = {each: made(each) for each in chosen.engines}
    return ByType(by_name[chosen.engine], {type_name: by_name[each] for type_name, each in chosen.type_engines.items()})


def kind(name: str = "") -> EngineKind:
    """Of the named engine, or else of the site's."""
    return kind_of(name or name_for())


def carry_out(work: assignment.Assignment, chosen: Engine, is_held: IsHeld = never_held) -> assignment.Outcome:
    """Call this outside a transaction. A cascade does not ask Claude about a document that `is_held`."""
    work = replace(work, limits=limits())
    if settings.LOOP_IN_CHILD:
        return isolated.outcome_of(work, chosen, limits(), is_held)
    return assignment.carry_out(work, rebuilt(chosen, lambda same: same, is_held))
