"""Background work. The database holds what is to be done; Huey only wakes a worker, by id.

An app declares its jobs and sweepers in its `jobs` module. Huey forgets a job as it hands it out, so every job needs a
sweeper that finds the rows whose job was lost.
"""

import logging
from collections.abc import Callable
from functools import wraps

from django.conf import settings
from django.db import close_old_connections, transaction
from huey import Huey, RedisHuey, SqliteHuey

logger = logging.getLogger(__name__)


def _open_queue() -> Huey:
    if url := settings.RESERVO.redis_url:
        return RedisHuey("reservo", url=url, results=False)
    return SqliteHuey("reservo", filename=str(settings.RESERVO.home / "jobs.sqlite3"), results=False, timeout=30)


huey = _open_queue()
sweepers: list[Callable[[], None]] = []


class Job:
    """Decorates a function that takes a row's id."""

    def __init__(self, work: Callable[[int], None]) -> None:
        @wraps(work)
        def with_fresh_connection(row_id: int) -> None:
            if not huey.immediate:
                close_old_connections()
            work(row_id)

        self._task = huey.task()(with_fresh_connection)

    def enqueue(self, row_id: int) -> None:
        """Wake a worker once the current transaction commits."""
        transaction.on_commit(lambda: self._send(row_id))

    def _send(self, row_id: int) -> None:
        try:
            self._task(row_id)
        except Exception:
            logger.exception("The job store is unavailable; a sweeper will pick up row %s", row_id)


def sweeper(sweep: Callable[[], None]) -> Callable[[], None]:
    """Have every worker process call this every few seconds."""
    sweepers.append(sweep)
    return sweep
