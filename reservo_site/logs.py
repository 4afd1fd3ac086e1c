"""Keeps documents' text out of the log: an exception's message may quote whatever was being worked on."""

import logging
from typing import Any

from reservo_site.core.tracebacks import without_message

# By class name, so that a driver need not be installed. These speak of the machine, and an operator needs to read them.
MACHINE_FAULTS = frozenset({"OSError", "OperationalError", "InterfaceError", "RedisError", "ImportError"})


class Formatter(logging.Formatter):
    def formatException(self, ei: Any) -> str:
        error: BaseException | None = ei[1]
        chain: list[BaseException] = []
        while error is not None and error not in chain:
            chain.append(error)
            error = _cause_of(error)
        return "\nIt led to:\n".join(map(_described, reversed(chain)))


def _cause_of(error: BaseException) -> BaseException | None:
    if error.__cause__ or error.__suppress_context__:
        return error.__cause__
    return error.__context__


def _described(error: BaseException) -> str:
    is_safe = any(kind.__name__ in MACHINE_FAULTS for kind in type(error).__mro__)
    return without_message(error) + (f": {error}" if is_safe else "")
