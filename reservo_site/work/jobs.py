"""Background work. The database holds what is to be done; Huey only wakes a worker, by id.

Work runs in lanes. Each lane is a Huey queue with threads of its own, so that one kind of work never waits for another.
An app declares its jobs and sweepers in its `jobs` module. Huey forgets a job as it hands it out, so every job needs a
sweeper that finds the rows whose job was lost.
"""

import logging
import threading
from collections.abc import Callable
from enum import StrEnum
from typing import TYPE_CHECKING, Any, NamedTuple

from django.conf import settings
from django.db import close_old_connections, transaction

from reservo_site.core.reading.isolation import CORES, RECOGNISERS

if TYPE_CHECKING:
    from huey import Huey

logger = logging.getLogger(__name__)
WEBHOOK_THREADS = 4
BACKGROUND_THREADS = 3


class Lane(StrEnum):
    # Every document starts here. Short ones that need neither OCR nor Claude also end here.
    QUICK = "quick"
    # Scans and long documents.
    HEAVY = "heavy"
    CLAUDE = "claude"
    REPLAYS = "replays"
    WEBHOOKS = "webhooks"
    # Rebuilding a search index, which can take many minutes.
    INDEXING = "indexing"
    # Whatever else may be slow, such as fetching mail.
    BACKGROUND = "background"

    @property
    def threads(self) -> int:
        """In each process."""
        calls = settings.RESERVO.worker_threads
        return {
            Lane.QUICK: min(calls, max(2, CORES)),
            # One more than OCR can serve, so that it has the next page while a document is being checked.
            Lane.HEAVY: min(calls, RECOGNISERS.size + 1),
            Lane.CLAUDE: calls,
            Lane.REPLAYS: max(1, calls // 2),
            Lane.WEBHOOKS: WEBHOOK_THREADS,
            Lane.INDEXING: 1,
            Lane.BACKGROUND: BACKGROUND_THREADS,
        }[self]

    @property
    def huey(self) -> "Huey":
        return _queue_of(self).huey

    def is_idle(self) -> bool:
        """Whether no job waits for a thread. Some may be running."""
        return not self.huey.pending_count()


class _Queue(NamedTuple):
    huey: "Huey"
    # Takes the name of a job and the id of a row.
    send: Callable[[str, int], Any]


sweepers: list[Callable[[], None]] = []
_work_by_name: dict[str, Callable[[int], None]] = {}
_queues: dict[Lane, _Queue] = {}
_opening = threading.Lock()


def _queue_of(lane: Lane) -> _Queue:
    """Opened at its first use, since most commands need none."""
    with _opening:
        if lane not in _queues:
            huey = _open_huey(f"reservo-{lane}")
            _queues[lane] = _Queue(huey, huey.task()(_run))
        return _queues[lane]


def _open_huey(name: str) -> "Huey":
    from huey import RedisHuey, SqliteHuey

    options = {"results": False, "immediate": settings.JOBS_RUN_AT_ONCE}
    if url := settings.RESERVO.redis_url:
        return RedisHuey(name, url=url, **options)
    return SqliteHuey(name, filename=str(settings.RESERVO.home / "jobs.sqlite3"), timeout=30, **options)


def _run(name: str, row_id: int) -> None:
    if not settings.JOBS_RUN_AT_ONCE:
        close_old_connections()
    _work_by_name[name](row_id)


class Job:
    """A function that takes a row's id, and the lane that it runs in."""

    def __init__(self, work: Callable[[int], None], lane: Lane = Lane.BACKGROUND) -> None:
        self.name, self.lane = f"{work.__module__}.{work.__qualname__} in {lane}", lane
        _work_by_name[self.name] = work

    def enqueue(self, row_id: int) -> None:
        """Wake a worker once the current transaction commits."""
        transaction.on_commit(lambda: self._send(row_id))

    def _send(self, row_id: int) -> None:
        try:
            _queue_of(self.lane).send(self.name, row_id)
        except Exception:
            logger.exception("The job store is unavailable; a sweeper will pick up row %s", row_id)


def sweeper(sweep: Callable[[], None]) -> Callable[[], None]:
    """Have every worker process call this every few seconds."""
    sweepers.append(sweep)
    return sweep
