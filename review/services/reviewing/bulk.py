"""One decision for many documents. Each goes through the same service as it would alone."""

import time
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import QuerySet

from review.models import Document
from review.services.reviewing.claims import Refused

# Few enough that reviewers and workers never wait long for SQLite's single writer.
BATCH = 25
PAUSE_SECONDS = 0.02
SECONDS_A_REQUEST = 3.0


@dataclass
class Progress:
    done: int = 0
    # By the code of the refusal.
    refused: Counter[str] = field(default_factory=Counter)
    last_id: int = 0
    remaining: int = 0


def apply(documents: QuerySet[Document], decide: Callable[[int], object], after: int = 0) -> Progress:
    """In order of id, for a few seconds. While some remain, call it again with `after` set to the last id."""
    progress, deadline = Progress(last_id=after), time.monotonic() + SECONDS_A_REQUEST
    ids = list(documents.filter(pk__gt=after).order_by("pk").values_list("pk", flat=True))
    for start in range(0, len(ids), BATCH):
        if start > 0:
            if time.monotonic() >= deadline:
                progress.remaining = len(ids) - start
                break
            time.sleep(PAUSE_SECONDS)
        _decide_batch(documents, ids[start : start + BATCH], decide, progress)
    return progress


@transaction.atomic
def _decide_batch(
    documents: QuerySet[Document], ids: list[int], decide: Callable[[int], object], progress: Progress
) -> None:
    # Locked, then matched again: a document may have been decided since the ids were read.
    list(Document.objects.filter(pk__in=ids).order_by("pk").select_for_update().values_list("pk"))
    matching = set(documents.filter(pk__in=ids).values_list("pk", flat=True))
    for document_id in ids:
        if document_id not in matching:
            progress.refused["stale"] += 1
            continue
        try:
            decide(document_id)
            progress.done += 1
        except Refused as refusal:
            progress.refused[refusal.code] += 1
    progress.last_id = ids[-1]
