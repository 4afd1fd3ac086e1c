"""The words that a page prints beside a value, whether or not a type knows them as a label."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar
from review.extraction.page.printed_values import printed_values, supports
from review.extraction.page.source import COLUMN_REACH, Source, Span, shared_width, within
from review.extraction.text.folding import fold
from review.extraction.text.languages import words as listed_words
from review.extraction.text.printed.currencies import SIGN_PATTERN

MAX_WORDS = 5
MAX_LENGTH = 60
WORDS_FROM_PROSE = 3
LINES_UP_TO_A_HEADER = 60
MAX_VALUES = 400
LONGEST_LINK = 3
AFTER_A_COLON = re.compile(r"(?<=[^\W\d]|[.#)])\s?:\s*(\S.*)")


class Caption(NamedTuple):
    text: str
    value: Span
    # The caption and the value, as printed.
    passage: str


def of_value(field: Field, value: Scalar, source: Source) -> list[Span]:
    """Where the document prints this value."""
    found = supports(field, value, [Span(0, len(source.text))], source) if source.text else []
    return [printed.span for printed in found if not printed.implied][:MAX_VALUES]


def of_kind(field: Field, source: Source) -> list[Span]:
    """Everything printed that could be a value of this field."""
    if field.kind not in TEXTUAL:
        values = [found.span for found in printed_values(field, Span(0, len(source.text)), source)]
        return [span for span in values if field.kind is not Kind.MONEY or _looks_like_money(span, source)][:MAX_VALUES]
    is_code = field.shape in {Shape.IDENTIFIER, Shape.TAX_ID}
    texts = (span for span in _texts(source) if not within(source.dates, span) and not _looks_like_money(span, source))
    return [span for span in texts if not is_code or re.search(r"\d", source[span])][:MAX_VALUES]


def _looks_like_money(span: Span, source: Source) -> bool:
    return any(number.has_cents or number.currency for number in within(source.numbers, span))


def _texts(source: Source) -> Iterator[Span]:
    for line in source.lines:
        for index, cell in enumerate(line.cells):
            if labelled := AFTER_A_COLON.search(source.text, *cell):
                yield Span(*labelled.span(1))
            elif index and not source[cell].endswith(":"):
                yield cell
            elif coded := re.compile(r"(?<=[^\W\d]{3} )\S*\d\S*$").search(source.text, *cell):
                yield Span(*coded.span())


def beside(value: Span, source: Source) -> list[Caption]:
    """To its left and, unless that ends in a colon or shares its cell, above it."""
    line, cell = source.line_at(value.start), source.cell_at(value.start)
    if line.page.origin == "xml":
        return []
    own = _words(source, Span(cell.start, value.start))
    before = [other for other in line.cells if other.end <= cell.start]
    left = own or next(filter(None, (_words(source, other) for other in reversed(before[-2:]))), None)
    found = [Caption(source[left], value, _plain(source.text[left.start : value.end]))] if left else []
    if own or (left and ":" in source.text[left.end : value.start]):
        return found
    return found + above(value, source, lines=2)


def above(value: Span, source: Source, lines: int = LINES_UP_TO_A_HEADER, *, in_table: bool = False) -> list[Caption]:
    """The heading of its column. A table's heading stands in a line of several cells without digits."""
    here, box = source.line_at(value.start), source.boxes(value)[0]
    for line in reversed(source.lines[max(0, here.index - lines) : here.index]):
        too_far = box.top - line.line.box.bottom > COLUMN_REACH * (box.bottom - box.top)
        if line.page is not here.page or (too_far and not in_table):
            break
        if in_table and (len(line.cells) < 2 or re.search(r"\d", line.line.text)):
            continue
        for cell in line.cells:
            if shared_width(box, source.boxes(cell)[0]) > 0:
                words = None if re.search(r"\d|:.", source[cell]) else _words(source, cell)
                whole = words and words.start - cell.start < 2
                return [Caption(source[words], value, f"{source[cell]} / {source[value]}")] if words and whole else []
    return []


def says_something(caption: str) -> bool:
    """False for "al" or "of the", but not for "To" or "VAT"."""
    return not all(map(is_a_link, caption.split()))


def is_a_link(word: str) -> bool:
    """Whether it is printed as a word that only joins others in a sentence."""
    return word.islower() and (len(word) <= LONGEST_LINK or fold(word) in listed_words("connectors"))


def _words(source: Source, span: Span) -> Span | None:
    """The last run of words in the span, without the figures and currency signs around it."""
    masked = SIGN_PATTERN.sub(lambda sign: "|" * len(sign[0]), fold(source[span]))
    masked = re.sub(r"\S*\d\S*|(?<=\w{5})\.(?= )|[;:,()]| [-·] ", lambda found: "|" * len(found[0]), masked)
    runs = list(re.finditer(r"[^\W\d][^|]*[\w#]", masked))
    if not runs:
        return None
    start, end = runs[-1].span()
    words = list(re.finditer(r"\S+", runs[-1][0]))
    if len(words) > MAX_WORDS:
        start += words[-WORDS_FROM_PROSE].start()
    return Span(span.start + start, span.start + end) if end - start <= MAX_LENGTH else None


def _plain(text: str) -> str:
    return " ".join(text.split())[:200]
