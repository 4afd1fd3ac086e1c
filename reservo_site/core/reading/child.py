"""The process that `isolation` starts. It does one task after another, within their limits."""

import gc
import os
import pickle
import re
import select
import signal
import sys
import traceback
from functools import partial
from typing import IO

from reservo_site.core.messages import N_
from reservo_site.core.reading import isolation
from reservo_site.core.reading.limits import MB, Limits
from reservo_site.core.reading.model import Unreadable

IDLE_SECONDS = 300
# How libraries written in C say that they got no memory.
NO_MEMORY = re.compile(r"alloc|memory", re.I)


def serve(lifeline: int, niceness: int) -> None:
    if sys.platform != "win32":
        os.nice(niceness)
    # A service manager sends this to every process at once, and the parent may still want its answer.
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    _end_with(lifeline)
    # Words are many small objects without cycles, which the collector would walk again and again.
    gc.set_threshold(100_000)
    replies = os.fdopen(os.dup(1), "wb")
    # What parsers print must reach neither the replies nor the log, since it may quote a document.
    for descriptor in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
    while True:
        _end_in(IDLE_SECONDS)
        limits = pickle.load(sys.stdin.buffer)
        _end_in(limits.seconds + 2)
        _cap_memory(limits)
        isolation.line_to_parent = partial(_ask, replies, limits)
        pickle.dump(_work(replies), replies)
        replies.flush()


def _work(replies: IO[bytes]) -> Exception | None:
    try:
        task, arguments = pickle.load(sys.stdin.buffer)
        for result in task(*arguments):
            replies.write(pickle.dumps(result))
    except isolation.Abandoned:
        return None
    except Exception as error:
        return _problem(error)
    return None


def _ask(replies: IO[bytes], limits: Limits, question: isolation.Question) -> isolation.Answer:
    """The clock stops while the parent works, and starts anew with its answer."""
    replies.write(pickle.dumps(question))
    replies.flush()
    _end_in(0)
    answer: isolation.Answer = pickle.load(sys.stdin.buffer)
    _end_in(limits.seconds + 2)
    return answer


def _problem(error: Exception) -> Exception:
    cause = error.__cause__ or error
    if isinstance(cause, MemoryError) or (not isinstance(cause, Unreadable) and NO_MEMORY.search(str(cause))):
        return MemoryError()
    if isinstance(error, Unreadable):
        return error.with_traceback(None)
    place = traceback.extract_tb(error.__traceback__)[-1].name
    message = N_("The file is damaged and cannot be read (%(fault)s).")
    return Unreadable("unexpected", message, fault=f"{type(error).__name__} in {place}")


def _end_with(lifeline: int) -> None:
    """Linux ends the process the moment that the pipe closes. Elsewhere it ends with its task, or its time."""
    if sys.platform == "linux":
        import fcntl

        signal.signal(signal.SIGIO, signal.SIG_DFL)
        fcntl.fcntl(lifeline, fcntl.F_SETOWN, os.getpid())
        fcntl.fcntl(lifeline, fcntl.F_SETFL, os.O_ASYNC)
        waiting = select.poll()
        waiting.register(lifeline)
        if waiting.poll(0):
            sys.exit()


def _end_in(seconds: int) -> None:
    """The kernel ends the process, so this holds even where a parser never lets another thread run. 0 is never."""
    if sys.platform != "win32":
        signal.alarm(seconds)


def _cap_memory(limits: Limits) -> None:
    if sys.platform == "linux":
        import resource

        ceiling = resource.getrlimit(resource.RLIMIT_DATA)[1]
        wanted = limits.memory_mb * MB
        resource.setrlimit(resource.RLIMIT_DATA, (wanted if ceiling < 0 else min(wanted, ceiling), ceiling))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))


if __name__ == "__main__":
    serve(int(sys.argv[1]), int(sys.argv[2]))
