"""A document as sentences, with an opening and a closing."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from review.extraction.candidates.contracts.forms import is_a_form_word
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source, Span, Spanned, within
from review.extraction.text.phrases import folded_phrases, pattern

OPENING_LENGTH = 2500
CLOSING_LENGTH = 1500
HEADING_LENGTH = 70
LONGEST_SENTENCE = 900
WORDS_IN_RUNNING_TEXT = 7
RUNNING_SHARE = 0.5
SHORT_LINE = 45
# "This Agreement" or "The term of this Agreement", after a number, a heading or a clause that ends in a comma.
SUBJECT = (
    r"(?:[\W\d]|\([a-z]\)){0,20}(?:[^,.:\n]{0,120}[,:\n]\s*)??"
    r"(?:(?:\w+\s+){0,2}<term_headings>\s+\w+\s+)?<this_contract>"
)
# As in "This Agreement is made on 1 May between".
PREAMBLE = r"<this_contract>[^.]{0,200}?<made>[^.]{0,150}?<between>"
# A capitalised word after this is part of a sentence or a defined term, and no heading.
NOT_BEFORE_A_HEADING = re.compile(r"[a-z][ \n]$|[\"“]$")
INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
NEXT_CLAUSE = re.compile(r"\.\n\d\d?\. ")
FULL_STOP = re.compile(r"(?<![^\s(])(\S{0,40}?)\.[\"”’)]?\s+(?=[A-ZÀ-Ý\d(§\"“])")


class Text:
    """Get one with `Text.of`. Searches take a template, as `phrases.pattern` does, and run on the folded text."""

    def __init__(self, source: Source) -> None:
        self.source, self.folded = source, source.folded
        self.language = source.conventions.language or "en"

    @staticmethod
    @remembered
    def of(source: Source) -> Text:
        return Text(source)

    def search(self, template: str, span: Spanned) -> re.Match[str] | None:
        return pattern(template, self.language).search(self.folded, span.start, span.end)

    def all(self, template: str, span: Spanned | None = None) -> Iterator[re.Match[str]]:
        span = span or Span(0, len(self.folded))
        return pattern(template, self.language).finditer(self.folded, span.start, span.end)

    def at(self, template: str, offset: int) -> re.Match[str] | None:
        return pattern(template, self.language).match(self.folded, offset)

    def is_a(self, topic: str, word: str) -> bool:
        return word in folded_phrases(topic, self.language)

    def before(self, span: Spanned, reach: int = LONGEST_SENTENCE) -> Span:
        """What precedes it in its sentence."""
        return Span(max(self.sentence_at(span.start).start, span.start - reach), span.start)

    def after(self, span: Spanned, reach: int = LONGEST_SENTENCE) -> Span:
        return Span(span.end, min(self.sentence_at(span.end - 1).end, span.end + reach))

    def around(self, span: Spanned) -> Span:
        return Span(self.before(span).start, self.after(span).end)

    def sentence_at(self, offset: int) -> Span:
        index = bisect_right(self._starts, offset)
        end = self._starts[index] if index < len(self._starts) else len(self.folded)
        return Span(self._starts[index - 1], end)

    def is_about_the_contract(self, span: Spanned) -> bool:
        """Whether its sentence starts with the contract, unlike "The warranty under this Agreement"."""
        return bool(self.at(SUBJECT, self.sentence_at(span.start).start))

    def is_under(self, topic: str, span: Spanned) -> bool:
        """Whether its sentence comes straight after a heading with one of the topic's phrases, or begins with one."""
        start = self.sentence_at(span.start).start
        window = Span(max(0, start - HEADING_LENGTH), min(span.start, start + HEADING_LENGTH))
        for match in self.all(f"<{topic}>", window):
            lead = self.source.text[max(0, match.start() - 3) : match.start()]
            is_heading = self.source.text[match.start()].isupper() and not NOT_BEFORE_A_HEADING.search(lead)
            if is_heading and not NEXT_CLAUSE.search(self.source.text, match.end(), span.start):
                return True
        return False

    @cached_property
    def _starts(self) -> list[int]:
        """Where sentences start: after a full stop, after a heading, and with each file."""
        starts = {0}
        for stop in FULL_STOP.finditer(self.source.text):
            if self._ends_sentence(stop):
                starts.add(stop.end())
        for above, line in pairwise(self.source.lines):
            follows_a_heading = line.line.text[0].isupper() and _may_be_a_heading(above.line.text)
            if follows_a_heading or above.file != line.file:
                starts.add(line.start)
        return sorted(starts)

    def _ends_sentence(self, stop: re.Match[str]) -> bool:
        word = self.folded[stop.start(1) : stop.end(1)]
        if word.isdigit():
            return not any(stop.end() < printed.end for printed in within(self.source.dates, Span(*stop.span())))
        if INITIALS.fullmatch(word) or is_a_form_word(word):
            return bool(self.at(r"<this_contract>|<recitals>|\d+\.", stop.end()))
        return not (self.is_a("abbreviations", word) or self.is_a("honorifics", word))

    @cached_property
    def is_running(self) -> bool:
        """Whether most of the document is sentences, and not a form or a table."""
        sizes = [self.source[cell].count(" ") + 1 for line in self.source.lines for cell in line.cells]
        return sum(size for size in sizes if size >= WORDS_IN_RUNNING_TEXT) > RUNNING_SHARE * sum(sizes)

    @cached_property
    def opening(self) -> Span:
        """The title and the preamble, up to the recitals. A cover or a table of contents may stand before them."""
        preamble = self.search(PREAMBLE, Span(0, 8 * OPENING_LENGTH))
        start = preamble.start() if preamble else 0
        if recitals := self.search("<recitals>", Span(start, start + OPENING_LENGTH)):
            return Span(0, recitals.start())
        # A late preamble that has recitals only before it is not the document's own.
        if start > OPENING_LENGTH and self.search("<recitals>[^.]{40}", Span(0, start)):
            return Span(0, OPENING_LENGTH)
        return Span(0, start + OPENING_LENGTH // 2)

    @cached_property
    def _signing(self) -> re.Match[str] | None:
        return self.search(r"<closing>|/s/", Span(len(self.folded) // 4, len(self.folded)))

    @property
    def is_signed(self) -> bool:
        return self._signing is not None

    @cached_property
    def closing(self) -> Span:
        """Where the parties sign, or else the document's end. Annexes may follow it."""
        length = len(self.folded)
        if not self._signing:
            return Span(max(length - CLOSING_LENGTH // 2, length * 2 // 3), length)
        start = self._signing.start()
        if self._signing[0] == "/s/":  # The signer's company stands above.
            start = max(0, start - 150)
        return Span(start, min(length, start + CLOSING_LENGTH))


def _may_be_a_heading(line: str) -> bool:
    if len(line) >= SHORT_LINE or line.endswith((",", ":")):
        return False
    return not line.split()[-1].islower()
