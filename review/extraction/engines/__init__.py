"""An engine reads a document. It never judges its own work."""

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
