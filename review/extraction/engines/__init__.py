"""An engine reads a document. It may doubt its own answer, but only the checks can approve one."""

from collections.abc import Sequence
from typing import Protocol

from review.extraction.answers import Reply
from review.extraction.doctypes.schema import DocType
from review.extraction.feedback import Feedback
from review.extraction.page.source import Source


class Engine(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def model(self) -> str: ...

    def read(self, source: Source, doc_type: DocType, feedback: Feedback | None) -> Reply:
        """Raises a Problem if it can give no reply at all."""
        ...


class HintedEngine(Engine, Protocol):
    """An engine whose kind `takes_hints`."""

    def with_hints(self, hints: Sequence[str]) -> Engine:
        """The same engine, told these sentences about the issuer's earlier documents."""
        ...
