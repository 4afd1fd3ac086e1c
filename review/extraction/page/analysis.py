"""Keeps what has been worked out about a document, so that readers and checks work it out once."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Concatenate, ParamSpec, TypeVar


class Analysed:
    """Something that `remembered` functions work on. Their results live as long as it does."""

    def __init__(self) -> None:
        self._remembered: dict[tuple[object, ...], Any] = {}

    def forget(self) -> None:
        self._remembered = {}


_UNKNOWN: Any = object()
Subject = TypeVar("Subject", bound=Analysed)
Arguments = ParamSpec("Arguments")
Outcome = TypeVar("Outcome")


def remembered(
    work: Callable[Concatenate[Subject, Arguments], Outcome],
) -> Callable[Concatenate[Subject, Arguments], Outcome]:
    """Runs `work` once for each subject and each set of further arguments, which must be hashable.

    Callers share the result, so they must not change it.
    """

    @wraps(work)
    def recall(subject: Subject, /, *arguments: Arguments.args, **named: Arguments.kwargs) -> Outcome:
        key = (work, arguments, *named.items()) if named else (work, arguments)
        outcome: Outcome = subject._remembered.get(key, _UNKNOWN)
        if outcome is _UNKNOWN:
            outcome = subject._remembered[key] = work(subject, *arguments, **named)
        return outcome

    return recall
