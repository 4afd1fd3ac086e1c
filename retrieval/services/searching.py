"""Runs the loop on a collection, and logs how it went."""

import hashlib
from collections.abc import Sequence
from dataclasses import astuple, dataclass
from datetime import datetime
from functools import cached_property

from django.db import transaction
from django.utils import timezone

from reservo_site.accounts.models import User
from reservo_site.claude import choices, connection
from reservo_site.core.messages import Message
from retrieval.models import Collection, LoggedSearch, UnansweredQuestion
from retrieval.search.index import Index
from retrieval.search.loop.attempts import Outcome, Reformulator, Search
from retrieval.search.loop.claude import ClaudeReformulator, Transcript
from retrieval.search.loop.memory import Saved
from retrieval.search.loop.retry import GivenQuery, Loop
from retrieval.search.options import Options
from retrieval.services import collections, embedding, questions
from retrieval.services.indexes import index_of


@dataclass(frozen=True)
class Request:
    collection: Collection
    query: str
    options: Options
    retry_query: str = ""
    use_claude: bool = False
    min_attempts: int = 1
    # A trial of other settings uses no saved answer, and counts in no rate or list.
    is_trial: bool = False

    @property
    def fingerprint(self) -> str:
        """A hash of everything that decides the result."""
        writer = choices.current().model if self.use_claude else ""
        asked = (self.query, astuple(self.options), self.retry_query, writer, self.min_attempts)
        return hashlib.sha256(repr((self.collection.revision, asked, self.saved)).encode()).hexdigest()

    @cached_property
    def saved(self) -> list[Saved]:
        return [] if self.is_trial else questions.learnt(self.collection)


@dataclass(frozen=True)
class Searched:
    search: Search
    index: Index
    fallback: Message | None  # why it ranked by keywords, although hybrid ranking was chosen


def run(request: Request, transcripts: Sequence[Transcript] = ()) -> Searched:
    """Logs nothing. Claude is not asked about a query for which there is a transcript."""
    index = index_of(request.collection)
    options, fallback = embedding.usable(request.options, request.collection, index)
    loop = Loop(index, options, request.saved)

    def claude_for(query: str) -> Reformulator:
        for transcript in transcripts:
            if transcript.queries[0] == query:
                return transcript
        return ClaudeReformulator(connection.client, index, options.tuning)

    if request.retry_query:
        search = loop.run(request.query, GivenQuery(request.retry_query), request.min_attempts)
    else:
        search = loop.run_in_parts(request.query, claude_for if request.use_claude else None)
    return Searched(search, index, fallback)


def ask(request: Request, user: User | None, *, reuse: bool = False) -> Searched:
    """Runs a search and logs it. With `reuse`, Claude is not asked again for the same search on the same chunks."""
    transcripts = _transcripts(request) if reuse and request.use_claude else []
    searched = run(request, transcripts)
    if not request.is_trial:
        log(request, searched.search, user, timezone.now())
    return searched


def _transcripts(request: Request) -> list[Transcript]:
    earlier = LoggedSearch.objects.filter(fingerprint=request.fingerprint, transcript__isnull=False)
    stored = earlier.order_by("pk").values_list("transcript", flat=True).last()
    return [Transcript.from_json(each) for each in stored or []]


@transaction.atomic
def log(request: Request, search: Search, user: User | None, at: datetime, *, is_sample: bool = False) -> None:
    collection, key = collections.lock(request.collection), questions.key_of(request.query)
    today = collection.searches.filter(
        user=user, question_key=key, at__date=timezone.localdate(at), is_sample=is_sample
    )
    counts = not today.exists()
    logged, is_new = today.get_or_create(
        fingerprint=request.fingerprint,
        defaults={
            "collection": collection,
            "user": user,
            "question_key": key,
            "at": at,
            "is_sample": is_sample,
            "counts": counts,
            "passed_first": search.passed_first,
            "passed": search.outcome == Outcome.PASSED,
        },
    )
    if transcripts := list(filter(None, map(Transcript.of, search.loops))):
        logged.transcript = [each.as_json() for each in transcripts]
        logged.save(update_fields=["transcript"])
    if is_new and (cause := _why_unanswered(search)):
        questions.note_exhausted(collection, request.query, cause, logged)


def _why_unanswered(search: Search) -> str | None:
    for loop in search.loops:
        if loop.outcome == Outcome.PASSED or loop.conclusion.answer:
            continue
        return UnansweredQuestion.Cause.NO_ANSWER if loop.conclusion.found_nothing else loop.returned.verdict
    return None
