"""What the playground measures: pass rates over time, and how settings do on the saved questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, timedelta

from django.db.models import Count, Q
from django.db.models.functions import TruncDate
from django.utils import timezone
from rapidfuzz import fuzz

from reservo_site.core import periods
from reservo_site.core.rates import Rate
from retrieval.models import Collection, SavedQuestion
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Hit, Index
from retrieval.search.options import Options

DAYS_SHOWN = {"day": 60, "week": 365, "month": 3 * 365}
# Out of 100: how alike a chunk under another heading must be to count as the saved one, edited.
SAME_TEXT = 85


@dataclass(frozen=True)
class PassRates:
    periods: list[date]
    first: list[Rate]
    after_retries: list[Rate]


def total(rates: Sequence[Rate]) -> Rate:
    return Rate(sum(rate.count for rate in rates), sum(rate.total for rate in rates))


def pass_rates(collection: Collection, by: periods.Period) -> PassRates:
    today = timezone.localdate()
    start = periods.start_of(today - timedelta(days=DAYS_SHOWN[by] - 1), by)
    days = (
        collection.searches.filter(counts=True, at__date__gte=start)
        .values(day=TruncDate("at"))
        .annotate(asked=Count("pk"), first=Count("pk", Q(passed_first=True)), last=Count("pk", Q(passed=True)))
    )
    asked, first, last = Counter[date](), Counter[date](), Counter[date]()
    for day in days.values_list("day", "asked", "first", "last"):
        for counter, count in zip((asked, first, last), day[1:], strict=True):
            counter[periods.start_of(day[0], by)] += count
    shown = periods.between(min(asked), today, by) if asked else []
    return PassRates(shown, [Rate(first[p], asked[p]) for p in shown], [Rate(last[p], asked[p]) for p in shown])


def right_chunk(index: Index, saved: SavedQuestion) -> Chunk | None:
    """The saved chunk as it is now: found by its heading or its text, since its id may have passed to another."""
    chunks = [index.chunks[at] for at in index.outline.documents.get(saved.doc_id, ())]
    alike = {chunk: fuzz.ratio(chunk.text, saved.chunk_text) for chunk in chunks}
    candidates = [chunk for chunk in chunks if chunk.heading == saved.chunk_heading or alike[chunk] >= SAME_TEXT]

    def likeness(chunk: Chunk) -> tuple[bool, float, bool]:
        return chunk.heading == saved.chunk_heading, alike[chunk], chunk.chunk_id == saved.chunk_id

    return max(candidates, key=likeness, default=None)


@dataclass(frozen=True)
class Ranks:
    """Where the right chunk stood, counting from 1, if it was among the hits."""

    first_attempt: int | None
    final: int | None

    @property
    def credit(self) -> float:
        return 1 / self.final if self.final else 0


@dataclass(frozen=True)
class Trial:
    """A saved question under each of the settings that are compared. Without its chunk it is not run."""

    question: SavedQuestion
    chunk: Chunk | None
    ranks: list[Ranks]

    @property
    def change(self) -> float:
        return self.ranks[-1].credit - self.ranks[0].credit if self.ranks else 0


@dataclass(frozen=True)
class Score:
    options: Options
    first_attempt: Rate
    final: Rate
    among_hits: Rate


def run_saved(collection: Collection, index: Index, compared: Sequence[Options]) -> tuple[list[Trial], list[Score]]:
    """Always with the local reformulator, so that a difference comes from the settings alone."""
    trials = []
    for question in collection.saved.order_by("pk"):
        chunk = right_chunk(index, question)
        ranks = [_ranks(index, options, question.text, chunk) for options in compared] if chunk else []
        trials.append(Trial(question, chunk, ranks))
    run = [trial for trial in trials if trial.chunk]
    return trials, [_score(options, [trial.ranks[n] for trial in run]) for n, options in enumerate(compared)]


def _ranks(index: Index, options: Options, question: str, chunk: Chunk) -> Ranks:
    def rank(hits: list[Hit]) -> int | None:
        return next((number for number, hit in enumerate(hits, start=1) if hit.chunk_id == chunk.chunk_id), None)

    search = options.search(index, question)
    return Ranks(rank(search.attempts[0].results), rank(search.results))


def _score(options: Options, ranks: list[Ranks]) -> Score:
    counts = (
        sum(r.first_attempt == 1 for r in ranks),
        sum(r.final == 1 for r in ranks),
        sum(bool(r.final) for r in ranks),
    )
    return Score(options, *(Rate(count, len(ranks)) for count in counts))
