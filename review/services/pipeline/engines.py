from collections.abc import Sequence

from django.conf import settings

from reservo_site.claude import connection
from reservo_site.core.reading import Page, render_page
from reservo_site.limits import limits
from review.extraction.engines import Engine
from review.extraction.engines.claude.engine import ClaudeEngine
from review.extraction.engines.local import LocalEngine

NAMES = ("local", "claude")


def engine(name: str = "", hints: Sequence[str] = ()) -> Engine:
    """The named engine, or else the site's. Raises ClaudeUnavailable if Claude has no key."""
    if (name or settings.RESERVO.engine) == "claude":
        return ClaudeEngine(connection.client(), hints, _render)
    return LocalEngine()


def _render(data: bytes, page: Page) -> bytes:
    return render_page(data, page, limits=limits())
