"""Sets up the site's engines, and has them work on assignments."""

from collections.abc import Callable
from dataclasses import replace

from django.conf import settings

from reservo_site.claude import choices, connection
from reservo_site.core.reading import Page, render_page
from reservo_site.limits import limits
from review.extraction import assignment
from review.extraction.engines import Engine
from review.extraction.engines.cascade import Cascade
from review.extraction.engines.claude.engine import ClaudeEngine
from review.extraction.engines.local import LocalEngine
from review.extraction.engines.registry import KINDS, EngineKind, kind_of
from review.services.pipeline import isolated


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


def kind(name: str = "") -> EngineKind:
    """Of the named engine, or else of the site's."""
    return kind_of(name or name_for())


def carry_out(work: assignment.Assignment, chosen: Engine) -> assignment.Outcome:
    """Call this outside a transaction."""
    work = replace(work, limits=limits())
    if settings.LOOP_IN_CHILD:
        return isolated.outcome_of(work, chosen, limits())
    return assignment.carry_out(work, chosen)
