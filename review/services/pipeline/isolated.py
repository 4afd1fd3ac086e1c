"""Carries out an assignment in a child process, under the same time and memory caps as parsing.

The web process then stays free for pages, and several documents use several cores. A remote engine needs the key and
the caps in the database, so it stays in the parent, and the child asks for each of its replies.

The child imports this module, which therefore must not import Django.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, cast

from reservo_site.core.reading import Limits, Reading
from reservo_site.core.reading.isolation import PARSERS, ask_parent
from reservo_site.core.tracebacks import without_message
from review.extraction.answers import Reply
from review.extraction.assignment import Assignment, Outcome, carry_out
from review.extraction.engines import Engine, HintedEngine
from review.extraction.engines.registry import kind_of
from review.extraction.page.source import Source


class Crash(Exception):
    """The loop raised an exception in the child. This has its name and traceback, but not its message."""

    def __init__(self, kind: str, trace: str) -> None:
        super().__init__(kind, trace)
        self.kind, self.trace = kind, trace


def outcome_of(assignment: Assignment, engine: Engine, limits: Limits) -> Outcome:
    """Raises Crash, or a Problem that names the limit."""
    keeper = _EngineKeeper(engine)
    if kind_of(engine.name).is_remote:
        engine = _EngineInParent(engine.name, engine.model)
    (outcome,) = PARSERS.run(limits, _in_child, assignment, engine, answer=keeper.read)
    if isinstance(outcome, Outcome):
        return outcome
    raise Crash(*outcome)


def _in_child(assignment: Assignment, engine: Engine) -> Iterator[Outcome | tuple[str, str]]:
    try:
        yield carry_out(assignment, engine)
    except MemoryError:
        raise
    except Exception as error:
        yield type(error).__name__, without_message(error)


@dataclass(frozen=True)
class _EngineInParent:
    """Stands in the child for an engine that stays in the parent."""

    name: str
    model: str
    hints: tuple[str, ...] = ()

    def with_hints(self, hints: Sequence[str]) -> Self:
        return replace(self, hints=tuple(hints))

    def read(self, source: Source, *arguments: Any) -> Reply:
        reply: Reply = ask_parent(self.hints, source.readings, *arguments)
        return reply


class _EngineKeeper:
    """The parent's side. It keeps the source between attempts, and with it the page images that were drawn."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.source: Source | None = None

    def read(self, hints: tuple[str, ...], readings: tuple[Reading, ...], *arguments: Any) -> Reply:
        if self.source is None or self.source.readings != readings:
            self.source = Source(readings)
        engine = cast(HintedEngine, self.engine).with_hints(hints) if hints else self.engine
        return engine.read(self.source, *arguments)
