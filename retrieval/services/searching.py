"""Runs the loop on a collection, and logs how it went."""

import hashlib
from dataclasses import astuple, dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts.models import User
from reservo_site.claude import connection
from retrieval.models import Collection, LoggedSearch
from retrieval.search.loop.attempts import Outcome, Reformulator, Search, Verdict
from retrieval.search.loop.claude import ClaudeReformulator, Transcript
from retrieval.search.options import Options
from retrieval.services import collections, questions
from retrieval.services.indexes import index_of


@dataclass(frozen=True)
class Request:
    collection: Collection
    query: str
    options: Options
    retry_query: str = ""
    use_claude: bool = False
    min_attempts: int = 1

    @property
    def fingerprint(self) -> str:
        writer = settings.RESERVO.model if self.use_claude else ""
        parts = (self.collection.revision, self.query, astuple(self.options), self.retry_query, writer)
        return hashlib.sha256(repr((*parts, self.min_attempts)).encode()).hexdigest()


def run(request: Request, writer: Reformulator | None = None) -> Search:
    """Logs nothing."""
    index = index_of(request.collection)
    if writer is None and request.use_claude:
        writer = ClaudeReformulator(connection.client, index, request.options.tuning)
    return request.options.search(index, request.query, request.retry_query, writer, request.min_attempts)


def ask(request: Request, user: User | None, *, reuse: bool = False) -> Search:
    """With `reuse`, Claude is not asked a second time for the same search on the same chunks."""
    earlier = LoggedSearch.objects.filter(fingerprint=request.fingerprint, transcript__isnull=False)
    stored = earlier.order_by("pk").values_list("transcript", flat=True).last() if reuse else None
    search = run(request, Transcript.from_json(stored) if stored else None)
    log(request, search, user, timezone.now())
    return search


@transaction.atomic
def log(request: Request, search: Search, user: User | None, at: datetime, *, is_sample: bool = False) -> None:
    collection, key = collections.lock(request.collection), questions.key_of(request.query)
    today = collection.searches.filter(
        user=user, question_key=key, at__date=timezone.localdate(at), is_sample=is_sample
    )
    counts = not today.exists()
    transcript = Transcript.of(search) if request.use_claude and not request.retry_query else None
    logged, is_new = today.get_or_create(
        fingerprint=request.fingerprint,
        defaults={
            "collection": collection,
            "user": user,
            "question_key": key,
            "at": at,
            "is_sample": is_sample,
            "counts": counts,
            "passed_first": search.attempts[0].verdict == Verdict.CONTENT,
            "passed": search.outcome == Outcome.PASSED,
        },
    )
    if transcript:
        logged.transcript = transcript.as_json()
        logged.save(update_fields=["transcript"])
    if is_new and not logged.passed:
        questions.note_exhausted(collection, request.query, search.returned.verdict, logged)
