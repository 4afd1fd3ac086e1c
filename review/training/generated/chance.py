"""Seeded random choices."""

import random
import string
from collections.abc import Mapping, Sequence
from typing import TypeVar

T = TypeVar("T")
ALPHABETS = {
    "9": string.digits,
    "N": string.digits[1:],
    "A": string.ascii_uppercase,
    "H": string.digits + "ABCDEF",
    "X": string.ascii_letters + string.digits + "+/",
}


class Chance(random.Random):
    def happens(self, probability: float) -> bool:
        return self.random() < probability

    def weighted(self, weights: Mapping[T, float]) -> T:
        return self.choices(list(weights), list(weights.values()))[0]

    def some(self, options: Sequence[T], least: int, most: int) -> list[T]:
        """Different options, in random order."""
        return self.sample(options, min(self.randint(least, most), len(options)))

    def shuffled(self, options: Sequence[T]) -> list[T]:
        return self.sample(options, len(options))

    def characters(self, pattern: str) -> str:
        """Each key of ALPHABETS in the pattern becomes one of its characters: "A-N99" may give "K-407"."""
        return "".join(self.choice(ALPHABETS.get(character, character)) for character in pattern)
