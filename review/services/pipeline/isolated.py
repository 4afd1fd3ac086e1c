"""Carries out an assignment in a child process, under the same time and memory caps as parsing.

The web process then stays free for pages, and several documents use several cores. A remote engine needs the key and
the caps in the database, so it stays in the parent, and the child asks for each of its replies. It asks likewise
whether the site holds the document.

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
from review.extraction.engines.combined import IsHeld, never_held, rebuilt
from review.extraction.page.knowledge import Knowledge
from review.extraction.page.source import Source
from review.extraction.results import Result


class Crash(Exception):
    """The loop raised an exception in the child. This has its name and traceback, but not its message."""

    def __init__(self, kind: str, trace: str) -> None:
        super().__init__(kind, trace)
        self.kind, self.trace = kind, trace


def outcome_of(assignment: Assignment, engine: Engine, limits: Limits, is_held: IsHeld = never_held) -> Outcome:
    """Raises Crash, or a Problem that names the limit."""
    keeper = _EngineKeeper(is_held)
    for_child = rebuilt(engine, keeper.keep, _is_held_in_parent)
    (outcome,) = PARSERS.run(limits, _in_child, assignment, for_child, answer=keeper.answer)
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
    # Its place among the engines that the parent keeps.
    index: int
    hints: tuple[str, ...] = ()

    def with_hints(self, hints: Sequence[str]) -> Self:
        return replace(self, hints=tuple(hints))

    def read(self, source: Source, *arguments: Any) -> Reply:
        reply: Reply = ask_parent("read", self.index, self.hints, source.readings, source.knowledge, *arguments)
        return reply


def _is_held_in_parent(type_name: str, result: Result) -> bool:
    return bool(ask_parent("is_held", type_name, result))


class _EngineKeeper:
    """The parent's side. It keeps the source between attempts, and with it the page images that were drawn."""

    def __init__(self, is_held: IsHeld) -> None:
        self.is_held = is_held
        self.engines: list[Engine] = []
        self.source: Source | None = None

    def keep(self, engine: Engine) -> Engine:
        self.engines.append(engine)
        return _EngineInParent(engine.name, engine.model, len(self.engines) - 1)

    def answer(self, question: str, *arguments: Any) -> Reply | bool:
        return self.is_held(*arguments) if question == "is_held" else self._read(*arguments)

    def _read(
        self, index: int, hints: tuple[str, ...], readings: tuple[Reading, ...], known: Knowledge, *arguments: Any
    ) -> Reply:
        if self.source is None or self.source.readings != readings:
            self.source = Source(readings, known)
        engine = self.engines[index]
        if hints:
            engine = cast(HintedEngine, engine).with_hints(hints)
        return engine.read(self.source, *arguments)
