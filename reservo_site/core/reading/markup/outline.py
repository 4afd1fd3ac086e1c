"""Recovers headings, paragraphs, lists and tables from pages, which only know where their words stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, groupby, pairwise

from reservo_site.core.reading.layout import Sheet
from reservo_site.core.reading.markup import flow
from reservo_site.core.reading.markup.blocks import Block, Cell, Paragraph, Span, Table
from reservo_site.core.reading.model import Line, Page, Word

MARKER = re.compile(r"[•◦▪‣·*–\uf0b7\uf0a7-]|\d{1,2}[.)]")
LONGEST_HEADING = 100
MOST_HEADING_LINES = 2
DIGITS = re.compile(r"\d+")
# Running heads stand above and below these shares of the page's height.
HEAD_ENDS, FOOT_STARTS = 0.08, 0.9
# In heights of the body text. OCR boxes vary too much in height to tell a slightly larger font.
LARGER = 1.14
LARGER_IN_OCR = 1.5
PARAGRAPH_GAP = 0.6


def blocks_of(sheets: Sequence[Sheet]) -> list[Block]:
    pages = [sheet.page for sheet in sheets]
    all_lines = list(chain.from_iterable(page.lines for page in pages))
    running_heads = _running_heads(pages)
    body, larger = _font_sizes(all_lines)
    known = flow.whole_words(all_lines)
    blocks: list[Block] = []
    for sheet in sheets:
        lines = flow.in_reading_order(_without(running_heads, sheet.page))
        blocks += _PageOutline(sheet, body, larger, known).blocks(lines)
    return blocks


def _font_sizes(lines: Sequence[Line]) -> tuple[int, list[int]]:
    """The size of the body text, which has the most characters, and the clearly larger sizes, largest first."""
    characters: Counter[int] = Counter()
    for line in lines:
        characters[_size(line)] += len(line.text)
    body = max(characters, key=characters.__getitem__, default=1)
    return body, sorted((size for size in characters if size > body * LARGER), reverse=True)


def _size(line: Line) -> int:
    heights = sorted(word.box.bottom - word.box.top for word in line.words)
    return round(heights[len(heights) // 2])


def _edges(page: Page) -> list[Line]:
    """The lines that may be running heads."""
    top, bottom = page.height * HEAD_ENDS, page.height * FOOT_STARTS
    outer = (*page.lines[:2], *page.lines[-2:])
    return [line for line in outer if line.box.bottom < top or line.box.top > bottom]


def _pattern(line: Line) -> str:
    return DIGITS.sub("0", line.text)


def _running_heads(pages: Sequence[Page]) -> set[str]:
    """The patterns of the lines that repeat at the top or the bottom of most pages, such as page numbers."""
    counts: Counter[str] = Counter()
    for page in pages:
        counts.update(set(map(_pattern, _edges(page))))
    return {pattern for pattern, count in counts.items() if count >= max(3, len(pages) / 2)}


def _without(running_heads: set[str], page: Page) -> list[Line]:
    left_out = [line for line in _edges(page) if _pattern(line) in running_heads]
    return [line for line in page.lines if line not in left_out]


@dataclass
class _PageOutline:
    sheet: Sheet
    body: int
    larger: list[int]
    known_words: set[str]

    def blocks(self, lines: list[Line]) -> Iterator[Block]:
        for has_cells, group in groupby(lines, key=_has_cells):
            run = list(group)
            if has_cells and len(run) > 1:
                yield Table([self._row(line) for line in run])
            else:
                yield from map(self._paragraph, self._paragraphs(run))

    def _heading(self, line: Line) -> int:
        """The line's level as a heading, or 0. Larger type ranks by its size, and bold type below all of that."""
        if len(line.text) > LONGEST_HEADING or not any(map(str.isalpha, line.text)):
            return 0
        size = _size(line)
        if self._is_larger(size):
            return min(self.larger.index(size) + 1, 5)
        is_bold = all(word.box in self.sheet.bold for word in line.words)
        if is_bold and not line.text.endswith((".", ",", ";")):
            return min(len(self.larger) + 1, 6)
        return 0

    def _is_larger(self, size: int) -> bool:
        if self.sheet.page.origin == "ocr" and size <= self.body * LARGER_IN_OCR:
            return False
        return size in self.larger

    def _paragraphs(self, lines: list[Line]) -> list[list[Line]]:
        steps = [below.box.top - above.box.bottom for above, below in pairwise(lines)]
        usual = self._usual_step(steps)
        groups = [[lines[0]]]
        for step, line in zip(steps, lines[1:], strict=True):
            is_near = step < usual + PARAGRAPH_GAP * _size(line)
            if is_near and self._heading(line) == self._heading(groups[-1][-1]) and not _opens_item(line):
                groups[-1].append(line)
            else:
                groups.append([line])
        return groups

    def _usual_step(self, steps: list[float]) -> float:
        """The space between the lines of one paragraph: the lower quartile of all steps."""
        if len(steps) < 3:
            return 0
        quartile = sorted(steps)[len(steps) // 4]
        return max(0, min(quartile, self.body))

    def _paragraph(self, lines: list[Line]) -> Paragraph:
        words = flow.unbroken(lines, self.known_words)
        if len(lines) <= MOST_HEADING_LINES and (heading := self._heading(lines[0])):
            return Paragraph(self._spans(words), heading)
        if _opens_item(lines[0]):
            marker, *others = words
            is_numbered = marker.text[0].isdigit()
            return Paragraph(self._spans(others), marker=marker.text if is_numbered else "-")
        return Paragraph(self._spans(words))

    def _row(self, line: Line) -> list[Cell]:
        cells: list[list[Word]] = []
        for word in line.words:
            if word.gap or not cells:
                cells.append([])
            cells[-1].append(word)
        return [Cell([Paragraph(self._spans(cell))]) for cell in cells]

    def _spans(self, words: list[Word]) -> tuple[Span, ...]:
        spans = []
        for link, group in groupby(words, self._link):
            spans.append(Span("".join(f"{word.text} " for word in group), link))
        return tuple(spans)

    def _link(self, word: Word) -> str:
        x, y = (word.box.x0 + word.box.x1) / 2, (word.box.top + word.box.bottom) / 2
        for box, target in self.sheet.links:
            if box.x0 <= x <= box.x1 and box.top <= y <= box.bottom:
                return target
        return ""


def _opens_item(line: Line) -> bool:
    return len(line.words) > 1 and bool(MARKER.fullmatch(line.words[0].text))


def _has_cells(line: Line) -> bool:
    """Whether it has a wide gap, other than the one after a list's marker."""
    start = 2 if _opens_item(line) else 1
    return any(word.gap for word in line.words[start:])
