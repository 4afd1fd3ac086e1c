"""What the engine finds on a page, before it becomes an answer."""

from typing import NamedTuple

from review.extraction.answers import Answer
from review.extraction.doctypes.values import as_text
from review.extraction.page.labels.values import Labelled
from review.extraction.page.source import Source, Span

MAX_LINE_QUOTED = 120


class Find(NamedTuple):
    value: str
    quote: str
    sure: bool = True

    @classmethod
    def at(cls, source: Source, span: Span, value: str | None = None, label: Span | None = None) -> "Find":
        """The quote is wider than the value, so that the checks find this very place."""
        first, last = source.line_at(span.start), source.line_at(span.end - 1)
        if label and first.start <= label.start < span.start:
            quote = Span(label.start, span.end)
        elif last.end - first.start <= MAX_LINE_QUOTED:
            quote = Span(first.start, last.end)
        else:
            quote = span
        return cls(" ".join(source[span].split()) if value is None else value, source[quote])

    @classmethod
    def of(cls, found: Labelled, source: Source) -> "Find":
        return cls.at(source, found.value.span, as_text(found.value.readings[0]), found.label)

    def sure_if(self, sure: bool) -> "Find":
        return self._replace(sure=self.sure and sure)

    def answer(self, field: str) -> Answer:
        return Answer(field=field, status="found" if self.sure else "uncertain", quote=self.quote, value=self.value)
