"""Decides which lane a document belongs in.

Every document starts in the quick lane, and leaves it as soon as it shows that it is slow. For example, a scan for
Claude is parsed in the quick lane, which finds no text. It is recognised in the heavy lane, and then moves to Claude's.
It leaves before anything slow has been done, and a finished reading is stored, so little work is repeated.
In a cascade, the local attempts are made again in Claude's lane, since only there it is settled that Claude is needed.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from reservo_site.core.reading import Limits, OverLimit, Reading
from reservo_site.core.reading.isolation import RECOGNISERS, Closed
from reservo_site.limits import limits
from reservo_site.work.jobs import Lane
from review.extraction.engines import Engine
from review.extraction.engines.combined import ByType, Cascade, never_held, rebuilt
from review.extraction.engines.registry import kind_of
from review.models import Document
from review.services.pipeline import engines, files

QUICK_PAGES = 10
QUICK_CHARACTERS = 30_000


class BelongsIn(Exception):
    """The work stops, and starts again in this lane."""

    def __init__(self, lane: Lane) -> None:
        self.lane = lane


@contextmanager
def keeping_to(lane: Lane | None) -> Iterator[None]:
    """In the quick lane, any use of OCR raises BelongsIn, also a second look from inside the loop."""
    if lane is not Lane.QUICK:
        yield
        return
    try:
        with RECOGNISERS.closed():
            yield
    except Closed:
        raise BelongsIn(Lane.HEAVY) from None


def readings_of(document: Document, lane: Lane | None) -> list[Reading]:
    """Of all its files. In the quick lane, a long document raises BelongsIn."""
    stored = document.files.all()
    if lane is not Lane.QUICK:
        return [files.reading_of(file) for file in stored]
    if sum(stored.values_list("pages", flat=True)) > QUICK_PAGES:
        raise BelongsIn(Lane.HEAVY)
    try:
        readings = [files.reading_of(file, _quick_limits()) for file in stored]
    except OverLimit as problem:
        if problem.code in {"too_many_pages", "too_much_text"}:
            raise BelongsIn(Lane.HEAVY) from None
        raise
    if _characters_in(readings) > QUICK_CHARACTERS:
        raise BelongsIn(Lane.HEAVY)
    return readings


def engine_in(lane: Lane | None, document: Document) -> Engine:
    """The document's engine. In the quick and the heavy lane, a call to Claude raises BelongsIn instead."""
    engine = engines.for_documents(document.chosen_engine)
    if lane not in {Lane.QUICK, Lane.HEAVY}:
        return engine
    if not isinstance(engine, ByType | Cascade) and kind_of(engine.name).is_remote:
        raise BelongsIn(Lane.CLAUDE)
    return rebuilt(engine, lambda remote: engines.OutOfReach(remote.model, BelongsIn(Lane.CLAUDE)), never_held)


def _quick_limits() -> Limits:
    usual = limits()
    pages = min(usual.pages, QUICK_PAGES)
    return replace(usual, pages=pages, text_characters=min(usual.text_characters, QUICK_CHARACTERS))


def _characters_in(readings: Sequence[Reading]) -> int:
    return sum(len(page.text) for reading in readings for page in reading.pages)
