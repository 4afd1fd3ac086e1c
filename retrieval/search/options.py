"""Everything about a search that people can set."""

from dataclasses import dataclass
from enum import StrEnum


class Ranking(StrEnum):
    KEYWORDS = "keywords"
    HYBRID = "hybrid"


@dataclass(frozen=True, slots=True)
class Tuning:
    min_refs: int = 2
    k1: float = 1.5
    b: float = 0.6
    ranking: str = Ranking.KEYWORDS

    def __post_init__(self) -> None:
        if not (self.min_refs >= 1 and 0 <= self.k1 < float("inf") and 0 <= self.b <= 1):
            raise ValueError("min_refs must be at least 1, k1 at least 0, and b between 0 and 1")
        Ranking(self.ranking)


DEFAULT_TUNING = Tuning()


@dataclass(frozen=True, slots=True)
class Options:
    k: int = 3
    max_attempts: int = 3
    min_refs: int = DEFAULT_TUNING.min_refs
    k1: float = DEFAULT_TUNING.k1
    b: float = DEFAULT_TUNING.b
    ranking: str = str(DEFAULT_TUNING.ranking)

    @property
    def tuning(self) -> Tuning:
        return Tuning(self.min_refs, self.k1, self.b, self.ranking)


DEFAULT_OPTIONS = Options()
