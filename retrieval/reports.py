"""What the playground measures: pass rates over time, and how settings do on the saved questions."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from datetime import date, timedelta

from django.db.models import Count, Q
from django.db.models.functions import TruncDate
from django.utils import timezone
from django.utils.formats import localize

from reservo_site.core import periods
from reservo_site.core.messages import N_, Message
from reservo_site.core.rates import Rate
from retrieval.models import Collection, SavedQuestion
from retrieval.search.documents.chunking import Chunk
from retrieval.search.index import Index
from retrieval.search.loop.memory import position_of
from retrieval.search.loop.retry import Loop
from retrieval.search.options import Options
from retrieval.search.ranking import Hit
from retrieval.services.questions import as_saved

DAYS_SHOWN = {"day": 60, "week": 365, "month": 3 * 365}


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
    for day in days:
        period = periods.start_of(day["day"], by)
        asked[period] += day["asked"]
        first[period] += day["first"]
        last[period] += day["last"]
    shown = periods.between(min(asked), today, by) if asked else []
    return PassRates(
        periods=shown,
        first=[Rate(first[period], asked[period]) for period in shown],
        after_retries=[Rate(last[period], asked[period]) for period in shown],
    )


def right_chunk(index: Index, saved: SavedQuestion) -> Chunk | None:
    position = position_of(index, as_saved(saved))
    return None if position is None else index.chunks[position]


@dataclass(frozen=True)
class Ranks:
    """Where the right chunk stood, counting from 1, if it was among the hits."""

    first_attempt: int | None
    final: int | None

    @property
    def label(self) -> Message:
        if self.final is None:
            return Message(N_("Missed"))
        if self.final > 1:
            return Message(N_("Rank %(rank)s"), {"rank": self.final})
        return Message(N_("First") if self.first_attempt == 1 else N_("First after a retry"))

    @property
    def tone(self) -> str:
        """The colour of the label's badge."""
        if self.final is None:
            return "danger"
        return "ok" if self.final == 1 else "warn"

    @property
    def credit(self) -> float:
        """The reciprocal rank."""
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

    @property
    def description(self) -> Message:
        template = N_("k %(k)s · cap %(cap)s · min_refs %(min_refs)s · k1 %(k1)s · b %(b)s")
        values = {name: localize(value) for name, value in asdict(self.options).items()}
        return Message(template, values | {"cap": self.options.max_attempts})


def run_saved(collection: Collection, index: Index, compared: Sequence[Options]) -> tuple[list[Trial], list[Score]]:
    """With the local reformulator and without the saved answers, so that a difference comes from the settings alone."""
    trials = []
    for question in collection.saved.order_by("pk"):
        chunk = right_chunk(index, question)
        ranks = [_ranks(index, options, question.text, chunk) for options in compared] if chunk else []
        trials.append(Trial(question, chunk, ranks))
    run = [trial for trial in trials if trial.chunk]
    scores = []
    for number, options in enumerate(compared):
        scores.append(_score(options, [trial.ranks[number] for trial in run]))
    return trials, scores


def _ranks(index: Index, options: Options, question: str, chunk: Chunk) -> Ranks:
    search = Loop(index, options).run_in_parts(question)
    return Ranks(_rank_of(chunk, search.attempts[0].results), _rank_of(chunk, search.results))


def _rank_of(chunk: Chunk, hits: list[Hit]) -> int | None:
    for rank, hit in enumerate(hits, start=1):
        if hit.chunk_id == chunk.chunk_id:
            return rank
    return None


def _score(options: Options, ranks: list[Ranks]) -> Score:
    first_ranks = [each.first_attempt for each in ranks]
    final_ranks = [each.final for each in ranks]
    asked = len(ranks)
    return Score(
        options,
        first_attempt=Rate(first_ranks.count(1), asked),
        final=Rate(final_ranks.count(1), asked),
        among_hits=Rate(asked - final_ranks.count(None), asked),
    )
