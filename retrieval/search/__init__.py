"""Keyword search that reads its top hit and tries again. Plain Python: it needs neither Django nor a database."""

from retrieval.search.index import Index, Tuning, search_docs
from retrieval.search.loop.retry import search_with_retry
from retrieval.search.pointers.references import looks_like_cross_reference

__all__ = ["Index", "Tuning", "looks_like_cross_reference", "search_docs", "search_with_retry"]
