"""How much a label says about the value that stands by it."""

from enum import IntEnum


class Rank(IntEnum):
    """A label is tight where no other words qualify it or stand between it and the value."""

    NONE = 0
    WEAK = 1
    WEAK_TIGHT = 2
    STRONG = 3
    STRONG_TIGHT = 4

    @property
    def tight(self) -> bool:
        return self in {Rank.WEAK_TIGHT, Rank.STRONG_TIGHT}
