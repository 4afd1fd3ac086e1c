"""Everything about a search that people can set."""

from dataclasses import dataclass

from retrieval.search.index import DEFAULT_TUNING, Index, Tuning
from retrieval.search.loop.attempts import Reformulator, Search
from retrieval.search.loop.retry import search_with_retry


@dataclass(frozen=True, slots=True)
class Options:
    k: int = 3
    max_attempts: int = 3
    min_refs: int = DEFAULT_TUNING.min_refs
    k1: float = DEFAULT_TUNING.k1
    b: float = DEFAULT_TUNING.b

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.min_refs, self.k1, self.b)

    def search(
        self, index: Index, query: str, retry_query: str = "", writer: Reformulator | None = None, min_attempts: int = 1
    ) -> Search:
        cap = max(self.max_attempts, min_attempts)
        return search_with_retry(
            index, query, retry_query, self.k, cap, tuning=self.tuning, reformulator=writer, min_attempts=min_attempts
        )


DEFAULT_OPTIONS = Options()
