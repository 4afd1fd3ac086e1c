"""The value that a person points at on a page."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from reservo_site.core.messages import N_
from reservo_site.core.reading import Box
from review.extraction.checks.evidence import place_of
from review.extraction.corrections.parse_input import CannotRead, to_person
from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import Source, Span
from review.extraction.results import Place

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
    """As a person would type it. Part of a number or a date stands for the whole, with its sign."""
    if not (pieces := _pieces(pointed, source)):
        raise CannotRead("no_words", N_("There are no words at that place."))
    words = " ".join(" ".join(source[piece] for piece in pieces).split())
    if field.kind in TEXTUAL:
        text = words.rstrip(",;:")
        text = NUMBER_SIGN.sub("", text).rstrip(".") if field.shape in {Shape.IDENTIFIER, Shape.TAX_ID} else text
        place = place_of(text, Span(pieces[0].start, pieces[-1].end), pieces, source)
        boxes = tuple(box.rounded() for piece in pieces for box in source.boxes(piece))
        return text, place.model_copy(update={"boxes": tuple(map(tuple, boxes))})
    found = list({value.span: value for piece in pieces for value in printed_values(field, piece, source)}.values())
    if len({value.readings for value in found}) != 1:
        several, none = N_("“%(text)s” holds more than one value."), N_("“%(text)s” holds no value for this field.")
        raise CannotRead("pointed", several if found else none, text=words[:80])
    span, (value, *others) = found[0].span, found[0].readings
    place = place_of(value, span, [span], source)
    if others:
        return source[span], place  # It is then as ambiguous as if it had been typed.
    value = str(value).lstrip("-") if field.deducted else value
    return to_person(field, value, source.conventions), place


def _pieces(pointed: Pointed, source: Source) -> list[Span]:
    """One for each line."""
    pieces = []
    for line in source.lines:
        if (line.file, line.page.number) != (pointed.file, pointed.page):
            continue
        near = [box for box in pointed.boxes if box.top <= line.line.box.bottom and line.line.box.top <= box.bottom]
        spans = [
            Span(line.start + offset, line.start + offset + len(word.text))
            for word, offset in zip(line.line.words, line.line.offsets, strict=True)
            if any(_holds_centre(box, word.box) for box in near)
        ]
        if pointed.cell:
            spans = [source.cell_at(span.start) for span in spans]
        if spans:
            pieces.append(Span(spans[0].start, spans[-1].end))
    return pieces


def _holds_centre(outer: Box, inner: Box) -> bool:
    x, y = (inner.x0 + inner.x1) / 2, (inner.top + inner.bottom) / 2
    return outer.x0 <= x <= outer.x1 and outer.top <= y <= outer.bottom
