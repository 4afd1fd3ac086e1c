"""Rectangles of text that can be stacked and set side by side. Lengths are points, from the top left."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from reportlab.lib.utils import simpleSplit
from reportlab.pdfbase.pdfmetrics import stringWidth

LEFT, CENTRE, RIGHT = 0.0, 0.5, 1.0
PADDING = 4.0
BOLD = {"Helvetica": "Helvetica-Bold", "Times-Roman": "Times-Bold", "Courier": "Courier-Bold"}


class Font(NamedTuple):
    name: str
    size: float
    # The distance between two lines, in sizes.
    leading: float = 1.25

    @property
    def bold(self) -> "Font":
        return self._replace(name=BOLD.get(self.name, self.name))

    def scaled(self, factor: float) -> "Font":
        return self._replace(size=round(self.size * factor, 1))

    def width_of(self, text: str) -> float:
        return float(max(stringWidth(line, self.name, self.size) for line in text.split("\n")))


class Text(NamedTuple):
    text: str
    font: Font
    # It runs up the page's margin.
    is_turned: bool = False


class Frame(NamedTuple):
    width: float
    height: float
    is_shaded: bool = False


class Picture(NamedTuple):
    """Lines that are drawn as pixels, the first of them large."""

    lines: tuple[str, ...]
    width: float
    height: float


class Mark(NamedTuple):
    x: float
    y: float
    what: Text | Frame | Picture


@dataclass(frozen=True)
class Block:
    height: float = 0
    marks: tuple[Mark, ...] = ()

    def moved(self, right: float = 0, down: float = 0) -> "Block":
        return Block(self.height + down, tuple(Mark(x + right, y + down, what) for x, y, what in self.marks))


def paragraph(text: str, font: Font, width: float, align: float = LEFT) -> Block:
    """Wraps the text to the width."""
    marks = []
    lines = simpleSplit(text, font.name, font.size, width) if text else []
    for index, line in enumerate(lines):
        x = (width - font.width_of(line)) * align
        marks.append(Mark(x, font.size * (1 + index * font.leading), Text(line, font)))
    return Block(len(lines) * font.size * font.leading, tuple(marks))


def overlay(blocks: Iterable[Block]) -> Block:
    height, marks = 0.0, list[Mark]()
    for block in blocks:
        height = max(height, block.height)
        marks += block.marks
    return Block(height, tuple(marks))


def stack(blocks: Iterable[Block], gap: float = 0) -> Block:
    placed, top = [], 0.0
    for block in blocks:
        if block.height:
            placed.append(block.moved(down=top))
            top += block.height + gap
    return overlay(placed)


def cells(texts: Sequence[str], font: Font, widths: Sequence[float], aligns: Sequence[float]) -> Block:
    """One row of a table."""
    placed, left = [], 0.0
    for text, width, align in zip(texts, widths, aligns, strict=True):
        placed.append(paragraph(text, font, width - 2 * PADDING, align).moved(left + PADDING))
        left += width
    return overlay(placed)


def framed(block: Block, width: float, *, is_shaded: bool = False) -> Block:
    height = block.height + PADDING
    return Block(height, (Mark(0, 0, Frame(width, height, is_shaded)), *block.moved(down=PADDING / 2).marks))


def rule(width: float) -> Block:
    return Block(PADDING, (Mark(0, PADDING / 2, Frame(width, 0)),))


def picture(lines: Sequence[str], width: float, align: float = LEFT) -> Block:
    own_width, height = min(width, 190), 22 + 11 * len(lines)
    return Block(height + PADDING, (Mark((width - own_width) * align, 0, Picture(tuple(lines), own_width, height)),))
