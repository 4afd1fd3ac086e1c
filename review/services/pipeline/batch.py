"""Processes many documents side by side, without a worker, and stores them in order.

Order matters, because the first copy of an invoice and the first bank account of a supplier are the trusted ones. So
each thread reads its document and runs the loop, and then waits until the document before it is stored.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import partial

from django.conf import settings
from django.db import connection

from reservo_site.core.reading.isolation import CORES
from review.models import Document
from review.models.documents import BUSY
from review.queries.parts import later_parts
from review.services.pipeline import engines, processing

POLL_SECONDS = 0.3
Done = Future[list[int]]


def in_order(document_ids: Sequence[int], engine: str) -> Generator[list[int]]:
    """For each document, once it is finished: its id, and those of the parts that were split from it."""
    if len(document_ids) == 1 or connection.in_atomic_block:  # Other threads would not see a caller's transaction.
        yield from map(_finish_with_parts, document_ids)
        return
    results = [Done() for _ in document_ids]
    to_do = deque(range(len(document_ids)))

    def work() -> None:
        with suppress(IndexError):
            while True:
                index = to_do.popleft()
                _do(document_ids[index], results[max(index - 1, 0) : index], results[index])
        connection.close()

    count = settings.RESERVO.worker_threads if engines.kind(engine).is_remote else CORES + 1
    threads = [threading.Thread(target=work, name="Batch") for _ in document_ids[:count]]
    for thread in threads:
        thread.start()
    try:
        yield from (result.result() for result in results)
    finally:
        to_do.clear()  # After an error or Ctrl-C, the documents in hand are finished and the others stay queued.
        for thread in threads:
            thread.join()


def _do(document_id: int, earlier: list[Done], result: Done) -> None:
    try:
        result.set_result(_finish_with_parts(document_id, partial(wait, earlier)))
    except BaseException as error:
        result.set_exception(error)


def _finish_with_parts(document_id: int, await_turn: Callable[[], object] | None = None) -> list[int]:
    _finish(document_id, await_turn)
    if await_turn:
        await_turn()  # Also after a failure or a duplicate, since the next document waits only for this one.
    parts = [part.pk for part in later_parts(document_id)]
    for part_id in parts:
        _finish(part_id)
    return [document_id, *parts]


def _finish(document_id: int, await_turn: Callable[[], object] | None = None) -> None:
    """A worker may have taken the document first, and may have been killed since."""
    processing.process(document_id, await_turn=await_turn)
    while Document.objects.filter(pk=document_id, status__in=BUSY).exists():
        time.sleep(POLL_SECONDS)
        processing.requeue_interrupted()
        processing.process(document_id, await_turn=await_turn)
