"""The value that a person points at on a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reservo_site.core.messages import N_
from reservo_site.core.reading import Box
from review.extraction.checks.evidence import place_of
from review.extraction.corrections.parse_input import CannotRead, to_person
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import CODE_SHAPES, Field
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, SourceLine, Span
from review.extraction.results import Place

MAX_SHOWN = 80
# What is printed against a code without being part of it.
NUMBER_SIGN = re.compile(r"(?i)^(?:#|№|n\.?[°º]|n[or]\.)[.: ]*(?=\w)")


@dataclass(frozen=True)
class Pointed:
    """The boxes of some words. With `cell`, the words around them count too, up to the next gap."""

    file: int
    page: int
    boxes: Sequence[Box]
    cell: bool = False


def pick(field: Field, pointed: Pointed, source: Source) -> tuple[str, Place]:
    """The value as a person would type it, and its place. Part of a number or a date stands for the whole.

    Raises CannotRead.
    """
    pieces = _pieces(pointed, source)
    if not pieces:
        raise CannotRead("no_words", N_("There are no words at that place."))
    words = " ".join(" ".join(source[piece] for piece in pieces).split())
    if field.kind in TEXTUAL:
        return _picked_text(field, words, pieces, source)

    by_span = {}
    for piece in pieces:
        for printed in printed_values(field, piece, source):
            by_span[printed.span] = printed
    found = only_value(list(by_span.values()), words)
    value = found.readings[0]
    place = place_of(value, found.span, [found.span], source)
    if len(found.readings) > 1:
        return source[found.span], place  # It is then as ambiguous as if it had been typed.
    if field.deducted:
        value = str(value).lstrip("-")
    return to_person(field, value, source.conventions), place


def only_value(found: Sequence[Printed], words: str) -> Printed:
    """The value among those found in the words that were pointed at. Raises CannotRead unless they all agree."""
    if not found:
        raise CannotRead("pointed", N_("“%(text)s” holds no value for this field."), text=words[:MAX_SHOWN])
    if len({value.readings for value in found}) > 1:
        raise CannotRead("pointed", N_("“%(text)s” holds more than one value."), text=words[:MAX_SHOWN])
    return found[0]


def _picked_text(field: Field, words: str, pieces: list[Span], source: Source) -> tuple[str, Place]:
    text = words.rstrip(",;:")
    if field.shape in CODE_SHAPES:
        text = NUMBER_SIGN.sub("", text).rstrip(".")
    place = place_of(text, Span(pieces[0].start, pieces[-1].end), pieces, source)
    boxes = []
    for piece in pieces:
        boxes += [tuple(box.rounded()) for box in source.boxes(piece)]
    return text, place.model_copy(update={"boxes": tuple(boxes)})


def _pieces(pointed: Pointed, source: Source) -> list[Span]:
    """The text that was pointed at, as one span for each line."""
    pieces = []
    for line in source.lines:
        if (line.file, line.page.number) != (pointed.file, pointed.page):
            continue
        words = _words_in(pointed.boxes, line)
        if not words:
            continue
        first, last = words[0], words[-1]
        if pointed.cell:
            first, last = source.cell_at(first.start), source.cell_at(last.start)
        pieces.append(Span(first.start, last.end))
    return pieces


def _words_in(boxes: Sequence[Box], line: SourceLine) -> list[Span]:
    """The words of the line whose centres lie in one of the boxes."""
    line_box = line.line.box
    near = [box for box in boxes if box.top <= line_box.bottom and line_box.top <= box.bottom]
    spans = []
    for word, offset in zip(line.line.words, line.line.offsets, strict=True):
        if any(_holds_centre(box, word.box) for box in near):
            start = line.start + offset
            spans.append(Span(start, start + len(word.text)))
    return spans


def _holds_centre(outer: Box, inner: Box) -> bool:
    x, y = (inner.x0 + inner.x1) / 2, (inner.top + inner.bottom) / 2
    return outer.x0 <= x <= outer.x1 and outer.top <= y <= outer.bottom
