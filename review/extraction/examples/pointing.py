"""From the words that an admin points at to a value."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from reservo_site.core.messages import N_
from review.extraction.corrections.parse_input import MAX_TEXT, CannotRead
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import Scalar
from review.extraction.page.labels.cues import WORD, trimmed
from review.extraction.page.labels.search import is_prose
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import Source, Span, within
from review.extraction.text.languages import words

MAX_LINES = 12
CODE = re.compile(r"(?=\S*\d)\S{4,}")
COLON = re.compile(r"(?<!\d):|:(?!\d)")


class Pointed(NamedTuple):
    spans: tuple[Span, ...]
    # More than one where the document leaves it open, as in 03/04/26.
    readings: tuple[Scalar, ...]


def value_around(word: Span, source: Source) -> Span:
    """What one click on this word most likely means: a whole date, amount, name or cell. A label means its value."""
    if figure := _figure_at(word, source):
        return figure
    cell = source.cell_at(word.start)
    colons = [colon.end() for colon in COLON.finditer(source.text, *cell)]
    start = max((end for end in colons if end <= word.start), default=cell.start)
    if source[Span(start, cell.end)].count(" ") >= 6 and _reads_as_a_sentence(Span(start, cell.end), source):
        return _name_at(word, source)
    if colons and word.start < colons[0] and (following := WORD.search(source.text, colons[0])):
        return value_around(Span(*following.span()), source)
    is_alone = start == cell.start == source.line_at(cell.start).start
    if is_alone and word.end == cell.end and CODE.fullmatch(source[word]):
        return trimmed(word, source, stop=True)
    return trimmed(Span(start, cell.end), source)


def _figure_at(word: Span, source: Source) -> Span | None:
    for date in within(source.dates, word):
        return Span(date.start, date.end)
    # The sign of "$ 1,570" is a word of its own.
    is_sign = bool(within(source.currencies, word))
    for number in within(source.numbers, Span(word.start - 2 * is_sign, word.end + 2 * is_sign)):
        if number.has_cents or number.currency or number.percent:
            return Span(number.start, number.end)
    return None


def _reads_as_a_sentence(span: Span, source: Source) -> bool:
    return sum(word.islower() for word in source[span].split()) >= 3


def _name_at(word: Span, source: Source) -> Span:
    """In running text, the capitalised words that stand together with this one."""
    near = [Span(*found.span()) for found in WORD.finditer(source.text, max(0, word.start - 80), word.end + 80)]
    first = last = next((index for index, span in enumerate(near) if span.overlaps(word)), None)
    if first is None or last is None:
        return word

    def joins(left: Span, right: Span) -> bool:
        is_parted = source[left][-1] in ",.;:)" or right.start - left.end > 1 or not is_prose(source, left.start)
        return not is_parted and source[left][0].isupper() and source[right][0].isupper()

    while first and joins(near[first - 1], near[first]):
        first -= 1
    while last + 1 < len(near) and joins(near[last], near[last + 1]):
        last += 1
    return trimmed(Span(near[first].start, near[last].end), source, stop=True)


def pieces_of(span: Span, source: Source) -> tuple[Span, ...]:
    """Running text is one piece. A text that wraps in a column has one a line, without the other columns."""
    first, last = source.line_at(span.start), source.line_at(span.end - 1)
    if last.index - first.index >= MAX_LINES or span.end - span.start > MAX_TEXT:
        raise CannotRead("too_long", N_("A value may have %(limit)s lines at most."), limit=MAX_LINES)
    if first is last or (is_prose(source, span.start) and "  " not in source[span]):
        return (span,)
    return tuple(_down_the_column(span, source))


def _down_the_column(span: Span, source: Source) -> Iterator[Span]:
    cell: Span | None = Span(span.start, source.cell_at(span.start).end)
    while cell and cell.start < span.end:
        yield Span(cell.start, min(cell.end, span.end))
        cell = source.cell_below(cell)


def text_of(spans: tuple[Span, ...], source: Source) -> str:
    return " ".join(" ".join(source[span] for span in spans).split())


def pointed_at(field: Field, span: Span, source: Source) -> Pointed:
    """The field's value in these words. Raises CannotRead."""
    pieces = pieces_of(span, source)
    text = text_of(pieces, source)
    if field.kind in TEXTUAL:
        return Pointed(pieces, (text,))
    found = printed_values(field, span, source)
    if len({value.readings for value in found}) != 1:
        several, none = N_("“%(text)s” holds more than one value."), N_("“%(text)s” holds no value for this field.")
        raise CannotRead("pointed", several if found else none, text=text[:80])
    readings = found[0].readings
    if field.deducted:
        readings = tuple(str(reading).lstrip("-") for reading in readings)
    return Pointed((found[0].span,), readings)


def is_filler(word: str) -> bool:
    """For a folded word that says nothing about a value, such as "the"."""
    return len(word) <= 3 or word in words("connectors") or word in words("conjunctions")
