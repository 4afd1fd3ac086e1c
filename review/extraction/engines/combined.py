"""Engines that are made of others. They are taken apart before any reading, so each attempt names its own engine."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace

from review.extraction.answers import Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.engines import Engine
from review.extraction.engines.registry import kind_of
from review.extraction.feedback import Feedback
from review.extraction.page.source import Source
from review.extraction.results import Result

# Takes a type's name and the first engine's result, and says whether the document needs a person whatever is read.
IsHeld = Callable[[str, Result], bool]


def never_held(type_name: str, result: Result) -> bool:
    return False


@dataclass(frozen=True)
class Cascade:
    """`second` reads what `first` cannot get approved."""

    first: Engine
    second: Engine
    is_held: IsHeld = never_held
    name: str = "cascade"

    @property
    def model(self) -> str:
        return self.second.model

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        return self.first.read(source, doc_type, feedback)


@dataclass(frozen=True)
class ByType:
    """Some types have an engine of their own. A document's type is known only once it has been detected."""

    usual: Engine
    own: Mapping[str, Engine]

    @property
    def name(self) -> str:
        return self.usual.name

    @property
    def model(self) -> str:
        return self.usual.model

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        return self.engine_for(doc_type.name).read(source, doc_type, feedback)

    def engine_for(self, type_name: str, is_sure: bool = True) -> Engine:
        """A guessed type gets a local engine if any type has one, since its real type may have to stay local."""
        if not is_sure:
            for engine in (self.usual, *self.own.values()):
                if not kind_of(engine.name).is_remote:
                    return engine
        return self.own.get(type_name, self.usual)


def rebuilt(engine: Engine, remote: Callable[[Engine], Engine], is_held: IsHeld) -> Engine:
    """The same combination, with another engine in place of each remote one, and another test for holds."""
    if isinstance(engine, ByType):
        own = {name: rebuilt(each, remote, is_held) for name, each in engine.own.items()}
        return ByType(rebuilt(engine.usual, remote, is_held), own)
    if isinstance(engine, Cascade):
        return replace(engine, second=rebuilt(engine.second, remote, is_held), is_held=is_held)
    return remote(engine) if kind_of(engine.name).is_remote else engine
