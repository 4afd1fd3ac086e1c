"""Processes many documents side by side, without a worker, and stores them in order.

Order matters, because the first copy of an invoice and the first bank account of a supplier are the trusted ones. So
each thread reads its document and runs the loop, and then waits until the document before it is stored. While it
waits, another thread reads the next document, so that one slow document does not leave the other cores idle.
"""

import threading
import time
from collections import deque
from collections.abc import Generator, Sequence
from concurrent.futures import Future
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import QuerySet

from reservo_site.compiled import Given, compiled
from reservo_site.core.reading.isolation import CORES
from review.models import Document
from review.models.documents import BUSY
from review.queries.parts import later_part_ids
from review.services.pipeline import engines, processing

POLL_SECONDS = 0.3
# So many documents that have been read may wait for their turn.
AHEAD = 2 * CORES
Done = Future[list[int]]


class _Turn:
    """Holds one of the places for reading, until its document has to wait for the one before it."""

    def __init__(self, places: threading.Semaphore, earlier: threading.Event | None, own: threading.Event) -> None:
        """The caller has acquired a place. Each event is set once its document keeps no later one waiting."""
        self.places, self.earlier, self.own = places, earlier, own
        self.has_place = True

    def end(self) -> None:
        self._give_way()
        self.own.set()

    def wait(self) -> None:
        self._give_way()
        if self.earlier:
            self.earlier.wait()

    def hand_on(self) -> None:
        """Lets the next document be stored, once the earlier ones are."""
        self.wait()
        self.own.set()

    def _give_way(self) -> None:
        if self.has_place:
            self.has_place = False
            self.places.release()


def in_order(document_ids: Sequence[int], engine: str) -> Generator[list[int]]:
    """For each document, once it is finished: its id, and those of the parts that were split from it."""
    if len(document_ids) == 1 or connection.in_atomic_block:  # Other threads would not see a caller's transaction.
        yield from map(_finish_with_parts, document_ids)
        return
    results = {document_id: Done() for document_id in document_ids}  # Copies of a file are one document.
    stored = [threading.Event() for _ in results]
    to_do = deque(zip(results, [None, *stored], stored, strict=False))
    at_once = settings.RESERVO.worker_threads if engines.kind(engine).is_remote else CORES + 1
    places = threading.Semaphore(at_once)

    def work() -> None:
        # The place is taken first, so that the earliest document never waits for one.
        while places.acquire():
            try:
                document_id, earlier, own = to_do.popleft()
            except IndexError:
                places.release()
                break
            _do(document_id, _Turn(places, earlier, own), results[document_id])
        connection.close()

    threads = [threading.Thread(target=work, name="Batch") for _ in document_ids[: at_once + AHEAD]]
    for thread in threads:
        thread.start()
    try:
        yield from (results[document_id].result() for document_id in document_ids)
    finally:
        to_do.clear()  # After an error or Ctrl-C, the documents in hand are finished and the others stay queued.
        for thread in threads:
            thread.join()


def _do(document_id: int, turn: _Turn, result: Done) -> None:
    try:
        result.set_result(_finish_with_parts(document_id, turn))
    except BaseException as error:
        result.set_exception(error)
    finally:
        turn.end()


def _finish_with_parts(document_id: int, turn: _Turn | None = None) -> list[int]:
    _finish(document_id, turn)
    if turn:
        turn.wait()  # Also after a failure or a duplicate, since the next document waits only for this one.
    parts = later_part_ids(document_id)
    for part_id in parts:
        _finish(part_id)
    return [document_id, *parts]


@compiled
def _busy(given: Given) -> QuerySet[Document, Any]:
    return Document.objects.filter(pk=given["document_id"], status__in=BUSY).values_list("pk")


def _finish(document_id: int, turn: _Turn | None = None) -> None:
    """A worker may have taken the document first, and may have been killed since."""
    await_turn = turn.wait if turn else None
    processing.process(document_id, await_turn=await_turn)
    while _busy.rows(document_id=document_id):
        if turn:
            turn.hand_on()  # Another batch may have it, and be waiting for a later document of this one.
        time.sleep(POLL_SECONDS)
        processing.requeue_interrupted()
        processing.process(document_id, await_turn=await_turn)
