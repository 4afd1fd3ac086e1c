"""Runs parsers in child processes, so that a bad file costs one of those, and never the site."""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import IO, Any, TypeVar, cast

from reservo_site.core.messages import N_
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.model import Unreadable

T = TypeVar("T")
# The child gets no keys or passwords, only what Python and the libraries need to start.
INHERITED = ("PATH", "HOME", "LANG", "LC_", "LD_", "DYLD_", "TMP", "TEMP", "PYTHON", "SYSTEMROOT", "WINDIR")
# Each thread's buffers and arena would count against the memory cap.
FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "MALLOC_ARENA_MAX": "1"}


class _Died(Exception):
    pass


class _Child:
    def __init__(self) -> None:
        environment = {name: value for name, value in os.environ.items() if name.upper().startswith(INHERITED)}
        # Nothing is ever written to it. It closes when this process ends, however it ends.
        lifeline, held = os.pipe()
        self.lifeline = os.fdopen(held, "wb")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reservo_site.core.reading.child", str(lifeline)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment | FRUGAL | {"PYTHONPATH": os.pathsep.join(path or os.curdir for path in sys.path)},
            # Ctrl-C is for the parent, which may want to finish the file.
            start_new_session=True,
            pass_fds=[lifeline] if sys.platform == "linux" else [],
        )
        os.close(lifeline)
        self.requests, self.replies = cast(IO[bytes], self.process.stdin), cast(IO[bytes], self.process.stdout)
        self.timed_out = False

    def ask(self, task: Callable[..., Any], arguments: tuple[Any, ...], limits: Limits) -> list[Any]:
        """The task's results, and last the error that ended it, or None."""
        timer = threading.Timer(limits.seconds, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            pickle.dump(limits, self.requests)
            pickle.dump((task, arguments), self.requests)
            self.requests.flush()
            replies = [pickle.load(self.replies)]
            while not (replies[-1] is None or isinstance(replies[-1], Exception)):
                replies.append(pickle.load(self.replies))
            return replies
        except (OSError, EOFError, pickle.UnpicklingError) as error:
            raise limits.too_slow() if self.timed_out else _Died from error
        finally:
            timer.cancel()
            timer.join()
            self.timed_out = False

    def _time_out(self) -> None:
        self.timed_out = True
        self.process.kill()

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()
        for pipe in (self.requests, self.replies, self.lifeline):
            with suppress(OSError):
                pipe.close()


class Pool:
    """Up to `size` children, started when needed and used again. Further threads wait, off the clock."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._reset()
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self.places = threading.Semaphore(self.size)
        self.idle: list[_Child] = []

    def run(self, limits: Limits, task: Callable[..., Iterable[T]], *arguments: Any) -> list[T]:
        """What `task(*arguments)` yields. It must be importable, and never yield None. Raises Unreadable."""
        with self.places:
            # A child may have been ended from outside, or for being idle, so only a new one's death counts.
            with suppress(_Died, IndexError):
                return self._ask(self.idle.pop(), task, arguments, limits)
            try:
                return self._ask(_Child(), task, arguments, limits)
            except _Died:
                message = N_("The file is damaged, or reading it needs more memory than the limit of %(limit)s MB.")
                raise Unreadable("crashed", message, limit=limits.memory_mb) from None

    def _ask(self, child: _Child, task: Callable[..., Any], arguments: tuple[Any, ...], limits: Limits) -> list[Any]:
        try:
            *results, error = child.ask(task, arguments, limits)
            if isinstance(error, MemoryError):
                raise limits.too_much_memory()
        except BaseException:
            child.stop()
            raise
        self.idle.append(child)
        if error:
            raise error
        return results

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().stop()


_CORES = os.cpu_count() or 1
# Apart, so that neither a page image nor a small file waits behind a long scan.
PARSERS = Pool(max(2, min(_CORES, 8)))
RECOGNISERS = Pool(max(1, min(_CORES // 2, 4)))
INTERACTIVE = Pool(max(2, min(_CORES, 4)))
