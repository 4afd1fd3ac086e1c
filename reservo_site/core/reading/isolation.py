"""Runs parsers and other heavy work in child processes, so that a bad file costs one of those, and never the site.

A task may need what only the parent has. It then sends a question up the pipe and waits, with its clock stopped. A
task that uses a pool itself does so in the same way, so that the parent's pools bound all work, wherever it starts.
"""

import atexit
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any, NamedTuple, TypeVar, cast

from reservo_site.core.messages import N_, Problem
from reservo_site.core.reading.limits import Limits
from reservo_site.core.reading.model import Unreadable

T = TypeVar("T")
# The child gets no keys or passwords, only what Python and the libraries need to start.
INHERITED = ("PATH", "HOME", "LANG", "LC_", "LD_", "DYLD_", "TMP", "TEMP", "PYTHON", "SYSTEMROOT", "WINDIR")
# Each thread's buffers and arena would count against the memory cap.
FRUGAL = {"OPENBLAS_NUM_THREADS": "1", "OPENCV_FOR_THREADS_NUM": "1", "MALLOC_ARENA_MAX": "1"}


class Closed(Exception):
    """A pool was used by a thread that it is closed to."""


class Abandoned(BaseException):
    """Ends a task whose question the parent could not answer. No `except Exception` in the task stops it."""


class Question(NamedTuple):
    """It is for the named pool or, without one, for the `answer` function that the task was run with."""

    pool: str | None
    arguments: tuple[Any, ...]


class Answer(NamedTuple):
    value: Any = None
    error: BaseException | None = None


class _Died(Exception):
    pass


# In a child process, what sends a question to the parent and gives its answer.
line_to_parent: Callable[[Question], Answer] | None = None
_pools: dict[str, "Pool"] = {}


def ask_parent(*arguments: Any) -> Any:
    """In a task: what its `answer` function gives for these arguments. A Problem that it raises is raised here."""
    return _asked(Question(None, arguments))


def _asked(question: Question) -> Any:
    assert line_to_parent
    answer = line_to_parent(question)
    if answer.error:
        raise answer.error
    return answer.value


class _Child:
    def __init__(self, niceness: int) -> None:
        environment = {name: value for name, value in os.environ.items() if name.upper().startswith(INHERITED)}
        # Nothing is ever written to it. It closes when this process ends, however it ends.
        lifeline, held = os.pipe()
        self.lifeline = os.fdopen(held, "wb")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "reservo_site.core.reading.child", str(lifeline), str(niceness)],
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

    def exchange(self, messages: Iterable[Any], limits: Limits) -> list[Any]:
        """Sends the messages, and gives the task's next results. Last comes a question, an error, or None."""
        timer = threading.Timer(limits.seconds, self._time_out)
        timer.daemon = True
        timer.start()
        try:
            for message in messages:
                pickle.dump(message, self.requests)
            self.requests.flush()
            replies = [pickle.load(self.replies)]
            while not (replies[-1] is None or isinstance(replies[-1], Exception | Question)):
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
    """Up to `size` children at work, started when needed and used again. Further threads wait, off the clock.

    With a `niceness`, its children get a core only as far as other work leaves one free.
    """

    def __init__(self, size: int, name: str = "", niceness: int = 0) -> None:
        self.size, self.name, self.niceness = size, name, niceness
        self._thread = threading.local()
        self._reset()
        _pools[name] = self
        atexit.register(self.close)
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=self._reset)

    def _reset(self) -> None:
        self.places = threading.Semaphore(self.size)
        self.idle: list[_Child] = []

    @contextmanager
    def closed(self) -> Iterator[None]:
        """Within the block, this thread and the tasks that it runs get Closed instead of the pool's work."""
        self._thread.is_closed = True
        try:
            yield
        finally:
            self._thread.is_closed = False

    def run(
        self,
        limits: Limits,
        task: Callable[..., Iterable[T]],
        *arguments: Any,
        answer: Callable[..., Any] | None = None,
    ) -> list[T]:
        """What `task(*arguments)` yields. It must be importable, and never yield None. Raises Unreadable.

        `answer` runs in the calling thread whenever the task calls `ask_parent`.
        """
        if line_to_parent:
            return list(_asked(Question(self.name, (limits, task, *arguments))))
        if getattr(self._thread, "is_closed", False):
            raise Closed
        request = (limits, (task, arguments))
        with self.places:
            # A child may have been ended from outside, or for being idle, so only a new one's death counts.
            if child := self._idle_child():
                with suppress(_Died):
                    return self._ask(child, request, limits, answer)
            try:
                return self._ask(_Child(self.niceness), request, limits, answer)
            except _Died:
                message = N_("The file is damaged, or reading it needs more memory than the limit of %(limit)s MB.")
                raise Unreadable("crashed", message, limit=limits.memory_mb) from None

    def _idle_child(self) -> _Child | None:
        try:
            return self.idle.pop()
        except IndexError:
            return None

    def _ask(
        self, child: _Child, request: Iterable[Any], limits: Limits, answer: Callable[..., Any] | None
    ) -> list[Any]:
        # An error of the parent's own, met while it answered. The task is told to end, and the child is kept.
        own_error: Exception | None = None
        try:
            *results, last = child.exchange(request, limits)
            while isinstance(last, Question):
                try:
                    reply = Answer(self._answer(last, answer))
                except Problem as problem:
                    reply = Answer(error=problem)
                except Exception as error:
                    own_error, reply = error, Answer(error=Abandoned())
                *more, last = child.exchange([reply], limits)
                results += more
            if isinstance(last, MemoryError):
                raise limits.too_much_memory()
        except BaseException:
            child.stop()
            raise
        self.idle.append(child)
        if failure := own_error or last:
            raise failure
        return results

    def _answer(self, question: Question, answer: Callable[..., Any] | None) -> Any:
        """A child that waits does no work, so another may have its place meanwhile."""
        self.places.release()
        try:
            if question.pool is not None:
                return _pools[question.pool].run(*question.arguments)
            assert answer
            return answer(*question.arguments)
        finally:
            self.places.acquire()

    def close(self) -> None:
        with suppress(IndexError):
            while True:
                self.idle.pop().stop()


def _usable_cores() -> int:
    if sys.platform == "linux":
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


CORES = min(_usable_cores(), 8)
# Separate pools, so that neither a page image nor a small file waits behind a long scan.
# The parsers also run the loop. Their spare places are for long documents and replays, which must not take them all.
PARSERS = Pool(CORES + 4, "parsers")
RECOGNISERS = Pool(max(1, CORES // 2), "recognisers", niceness=5)
INTERACTIVE = Pool(max(2, min(CORES, 4)), "interactive")
