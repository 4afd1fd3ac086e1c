"""The fields that are behind most of a type's trouble."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from reservo_site.core.rates import Rate
from review.metrics.people import Reviews
from review.metrics.tallies import Tally

Cause = Literal["retries", "failures", "corrections"]
CAUSES: tuple[Cause, ...] = ("retries", "failures", "corrections")
FEWEST = 5


@dataclass(frozen=True)
class Hotspot:
    doc_type: str
    field: str
    cause: Cause
    share: Rate


def find(tally: Tally, reviews: Reviews) -> list[Hotspot]:
    """The largest share first. Both must be of the same document type."""
    versions = sorted({*tally.versions, *reviews.approved})
    fields = {name: tally.types[pk].name for pk in versions for name in tally.types[pk].by_name}
    return ranked(spot for name, doc_type in fields.items() for spot in _of_field(doc_type, name, tally, reviews))


def _of_field(doc_type: str, field: str, tally: Tally, reviews: Reviews) -> Iterator[Hotspot]:
    shares = tally.behind_retries(field), tally.behind_failures(field), reviews.behind_corrections(field)
    for cause, share in zip(CAUSES, shares, strict=True):
        if share.total >= FEWEST and share.count * 2 > share.total:
            yield Hotspot(doc_type, field, cause, share)


def ranked(hotspots: Iterator[Hotspot]) -> list[Hotspot]:
    return sorted(hotspots, key=lambda spot: (-(spot.share.value or 0), CAUSES.index(spot.cause), -spot.share.count))
