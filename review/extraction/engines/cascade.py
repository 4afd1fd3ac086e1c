"""Engines that are made of others. The loop takes them apart, and each attempt names the one that made it."""

from collections.abc import Callable
from dataclasses import dataclass

from review.extraction.answers import Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.engines import Engine
from review.extraction.feedback import Feedback
from review.extraction.page.source import Source
from review.extraction.results import Result

# Takes a type's name and the first engine's result. It says whether the site holds the document, whatever is read.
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
