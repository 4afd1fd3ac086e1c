"""Plain text, laid out on a grid so that its columns have boxes like a PDF's."""

import re

from reservo_site.core.reading.model import CHAR_WIDTH, LINE_HEIGHT, Box, Line, Page, Word


def pages_of(text: str) -> tuple[Page, ...]:
    """A form feed starts a new page."""
    parts = text.rstrip().lstrip("\f").split("\f")
    return tuple(_page(number, part) for number, part in enumerate(parts, start=1))


def _page(number: int, text: str) -> Page:
    rows = [row.replace("\t", " \t").expandtabs(8) for row in text.split("\n")]
    lines = tuple(_line(index, row) for index, row in enumerate(rows) if row.strip())
    width = max((line.box.x1 for line in lines), default=CHAR_WIDTH)
    return Page(number, width, len(rows) * LINE_HEIGHT, lines, "text")


def _line(index: int, row: str) -> Line:
    words: list[Word] = []
    end = 0
    for match in re.finditer(r"\S+", row):
        box = Box(match.start() * CHAR_WIDTH, index * LINE_HEIGHT, match.end() * CHAR_WIDTH, (index + 1) * LINE_HEIGHT)
        words.append(Word(match.group(), box, gap=bool(words) and match.start() - end > 1))
        end = match.end()
    return Line(tuple(words))
