"""Brings a collection's index and vectors up to date after a change: in a worker, or in the command that made it."""

import logging
from collections.abc import Callable
from uuid import uuid4

from django.db.models import Q, QuerySet
from django.utils import timezone

from reservo_site.core.messages import N_, Message, Problem
from reservo_site.work import jobs, renewal
from retrieval.models import Collection, IndexJob, StoredChunk
from retrieval.search.meaning import models
from retrieval.search.options import Ranking
from retrieval.services import cache, embedding, indexes

logger = logging.getLogger(__name__)

CRASHED = Message(N_("The update failed on an internal error, which is in the server's log."))


class Cancelled(Exception):
    """The job's row is gone: the collection was deleted, or no longer ranks by meaning."""


def request(collection: Collection, *, may_download: bool = False) -> None:
    """Asks a worker for an update, unless the collection is small and has no vectors.

    Call this in the transaction that changes the collection.
    """
    chunks = StoredChunk.objects.filter(document__collection=collection)
    if collection.ranking != Ranking.HYBRID and chunks.count() < indexes.CACHED_FROM:
        return
    values: dict[str, object] = {"request": uuid4(), "failure": None}
    if may_download:
        values["may_download"] = True
    job, _ = IndexJob.objects.update_or_create(collection=collection, defaults=values)
    update_job.enqueue(job.pk)


def update(collection: Collection, on_progress: Callable[[float], None], *, may_download: bool = False) -> None:
    """Raises Problem if the collection ranks by meaning, and cannot be embedded."""
    index = indexes.index_of(collection)
    indexes.save_postings(collection, index)
    if collection.ranking == Ranking.HYBRID:
        if may_download:
            models.download(embedding.model_name(collection))
        embedding.embed(collection, index, on_progress)


def update_here(collection: Collection, on_progress: Callable[[float], None]) -> None:
    """For a command, which cannot count on a worker. It takes over the collection's job, if there is one."""
    IndexJob.objects.filter(collection=collection).delete()
    update(collection, on_progress)


def _waiting() -> QuerySet[IndexJob]:
    is_free = Q(lease_until=None) | Q(lease_until__lt=timezone.now())
    return IndexJob.objects.filter(is_free, failure__isnull=True)


def _work(pk: int) -> None:
    row = IndexJob.objects.filter(pk=pk)
    while _waiting().filter(pk=pk).update(lease_until=renewal.expiry(), percent=None):
        if (job := row.select_related("collection").first()) is None:
            return
        with renewal.renewing(row, str(job)):
            failure = _attempt(job)
        as_requested = row.filter(request=job.request)
        if failure:
            params = {name: str(value) for name, value in failure.params.items()}
            as_requested.update(failure={"template": failure.template, "params": params}, may_download=False)
        else:
            as_requested.delete()
        row.update(lease_until=None)
        if not Collection.objects.filter(pk=job.collection.pk).exists():
            cache.forget(job.collection)


def _attempt(job: IndexJob) -> Message | None:
    """Runs the job. Returns why it failed, or None."""

    def note(share: float) -> None:
        percent = int(100 * share)
        if percent != job.percent:
            job.percent = percent
            if not IndexJob.objects.filter(pk=job.pk).update(percent=percent):
                raise Cancelled

    try:
        update(job.collection, note, may_download=job.may_download)
        # The web server is often this same process, and its next search then finds everything ready.
        embedding.usable(job.collection.options, job.collection, indexes.index_of(job.collection))
    except Cancelled:
        return None
    except Problem as problem:
        return problem.message
    except Exception:
        logger.exception("The index of %s could not be updated", job.collection)
        return CRASHED
    return None


update_job = jobs.Job(_work, jobs.Lane.INDEXING)


def wake_forgotten() -> None:
    """Enqueues the waiting jobs again if their lane is idle, which means that their wake-up was lost."""
    waiting = list(_waiting().values_list("pk", flat=True))
    if waiting and jobs.Lane.INDEXING.is_idle():
        for pk in waiting:
            update_job.enqueue(pk)
