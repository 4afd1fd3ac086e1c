"""A Huey consumer for each lane, and the sweepers, as threads of this process."""

import gc
import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

from django.conf import settings
from django.db import close_old_connections
from django.utils.module_loading import autodiscover_modules

from reservo_site.claude import choices
from reservo_site.work import jobs

logger = logging.getLogger(__name__)
SHUTDOWN_SECONDS = 10
# How often an idle thread asks the embedded job store for work. Redis wakes it by itself.
QUICK_POLL_SECONDS = 0.1
POLL_SECONDS = 0.5


def _sweep_until(stop: threading.Event) -> None:
    while not stop.is_set():
        for sweep in jobs.sweepers:
            try:
                close_old_connections()
                sweep()
            except Exception:
                logger.exception("Sweeper %s failed", sweep.__name__)
        stop.wait(settings.RESERVO.sweep_seconds)


def _load_and_freeze() -> None:
    """Loads what the jobs need, and exempts it from garbage collection.

    A full collection that walks every loaded module would hold up all threads for a fifth of a second.
    """
    autodiscover_modules("jobs")
    import_module(settings.ROOT_URLCONF)
    if choices.current().uses_claude:
        import_module("anthropic.resources.messages")
    gc.freeze()


@contextmanager
def running() -> Iterator[None]:
    """Work in the background until the block ends. SIGINT and SIGTERM end it with SystemExit."""
    _load_and_freeze()
    consumers = [_started(lane) for lane in jobs.Lane]
    # The consumers have just taken these over, for a loop of their own that is not running.
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), lambda *_: sys.exit(0))
    stop = threading.Event()
    threading.Thread(target=_sweep_until, args=(stop,), name="Sweeper", daemon=True).start()
    try:
        yield
    finally:
        stop.set()
        _stop(consumers)


def _started(lane: jobs.Lane) -> Any:
    delay = QUICK_POLL_SECONDS if lane is jobs.Lane.QUICK else POLL_SECONDS
    consumer = lane.huey.create_consumer(workers=lane.threads, periodic=False, max_delay=delay, scheduler_interval=60)
    consumer.start()
    return consumer


def _stop(consumers: list[Any]) -> None:
    """No lane takes another job, and the running jobs share one deadline."""
    deadline = time.monotonic() + SHUTDOWN_SECONDS
    for consumer in consumers:
        consumer.stop_flag.set()
    for consumer in consumers:
        for _, thread in consumer.worker_threads:
            thread.join(max(0, deadline - time.monotonic()))
