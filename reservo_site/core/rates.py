from dataclasses import dataclass
from math import sqrt

Z_95 = 1.959964


@dataclass(frozen=True, slots=True)
class Rate:
    """A share that keeps its counts. Without a total there is no rate, which is not the same as 0%."""

    count: int
    total: int

    @property
    def value(self) -> float | None:
        return self.count / self.total if self.total else None

    @property
    def rounded(self) -> float | None:
        """As JSON output gives it."""
        return round(self.count / self.total, 4) if self.total else None

    @property
    def interval(self) -> tuple[float, float] | None:
        """The 95% Wilson score interval."""
        if not self.total:
            return None
        share, spread = self.count / self.total, Z_95**2 / self.total
        centre = share + spread / 2
        half = sqrt(spread * share * (1 - share) + spread**2 / 4)
        return max(0.0, (centre - half) / (1 + spread)), min(1.0, (centre + half) / (1 + spread))
