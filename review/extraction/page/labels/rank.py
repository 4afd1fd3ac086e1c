"""How much a label says about the value that stands by it."""

from enum import IntEnum


class Rank(IntEnum):
    """A label is tight where no other words qualify it or stand between it and the value."""

    NONE = 0
    WEAK = 1
    WEAK_TIGHT = 2
    STRONG = 3
    STRONG_TIGHT = 4

    @staticmethod
    def of(strong: bool, tight: bool) -> "Rank":
        if strong:
            return Rank.STRONG_TIGHT if tight else Rank.STRONG
        return Rank.WEAK_TIGHT if tight else Rank.WEAK

    @property
    def tight(self) -> bool:
        return self is Rank.STRONG_TIGHT or self is Rank.WEAK_TIGHT
