"""The fields that are behind most of a type's trouble."""

from collections.abc import Iterable, Iterator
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
    type_of_field: dict[str, str] = {}
    for version in sorted({*tally.versions, *reviews.approved}):
        doc_type = tally.types[version]
        type_of_field |= dict.fromkeys(doc_type.by_name, doc_type.name)
    found: list[Hotspot] = []
    for field, type_name in type_of_field.items():
        found += _of_field(type_name, field, tally, reviews)
    return ranked(found)


def _of_field(doc_type: str, field: str, tally: Tally, reviews: Reviews) -> Iterator[Hotspot]:
    shares = tally.behind_retries(field), tally.behind_failures(field), reviews.behind_corrections(field)
    for cause, share in zip(CAUSES, shares, strict=True):
        if share.total >= FEWEST and share.count * 2 > share.total:
            yield Hotspot(doc_type, field, cause, share)


def ranked(hotspots: Iterable[Hotspot]) -> list[Hotspot]:
    return sorted(hotspots, key=lambda spot: (-(spot.share.value or 0), CAUSES.index(spot.cause), -spot.share.count))
