"""Search that reads its top hit and tries again. Plain Python: it needs neither Django nor a database."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from retrieval.search.index import Index
    from retrieval.search.loop.retry import search_with_retry
    from retrieval.search.options import Tuning
    from retrieval.search.pointers.references import looks_like_cross_reference
    from retrieval.search.ranking import search_docs

__all__ = ["Index", "Tuning", "looks_like_cross_reference", "search_docs", "search_with_retry"]

_MODULES = {
    "Index": "index",
    "Tuning": "options",
    "looks_like_cross_reference": "pointers.references",
    "search_docs": "ranking",
    "search_with_retry": "loop.retry",
}


def __getattr__(name: str) -> Any:
    """Imports a public name on first use. Every command loads this package, and most need none of its libraries."""
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
