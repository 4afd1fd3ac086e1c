"""A run's errors, and its values' grounds, as short texts, so that equal runs can be counted together."""

from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from review.extraction.loop import Attempt

UNUSABLE = "!"
# In the place of a ground: for an optional value that had none, and for a field that was given as absent.
NO_GROUND, ABSENT = "none", "absent"


class Step(NamedTuple):
    """An attempt: its errors as (field, type), where an empty field means the whole reply or document."""

    errors: frozenset[tuple[str, str]]
    usable: bool = True


def steps_of(attempts: Iterable[Attempt]) -> list[Step]:
    return [
        Step(frozenset((error.field or "", error.type.value) for error in attempt.errors), attempt.result is not None)
        for attempt in attempts
    ]


def write(steps: Iterable[Step]) -> str:
    """`vat_rate:format|` failed once and then passed. Field names hold none of the separators."""
    return "|".join(("" if step.usable else UNUSABLE) + " ".join(sorted(map(":".join, step.errors))) for step in steps)


def read(trace: str) -> list[Step]:
    return [_step(text) for text in trace.split("|")]


@lru_cache(maxsize=8192)
def _step(text: str) -> Step:
    errors = (error.partition(":")[::2] for error in text.removeprefix(UNUSABLE).split())
    return Step(frozenset(errors), not text.startswith(UNUSABLE))


def write_grounds(grounds: Mapping[str, Iterable[str]]) -> str:
    """`stated_total:sum stated_total:qr due_date:none `. Each pair ends in a space, so a search finds whole names."""
    return "".join(f"{field}:{ground} " for field, own in grounds.items() for ground in list(own) or [NO_GROUND])


def read_grounds(text: str) -> list[tuple[str, str]]:
    """As (field, ground)."""
    return [pair.partition(":")[::2] for pair in text.split()]
