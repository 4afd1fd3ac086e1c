"""Recovers headings, paragraphs, lists and tables from pages, which only know where their words stand."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise

from reservo_site.core.reading.layout import Sheet
from reservo_site.core.reading.markup import flow
from reservo_site.core.reading.markup.blocks import Block, Cell, Paragraph, Span, Table
from reservo_site.core.reading.model import Line, Page, Word

MARKER = re.compile(r"[•◦▪‣·*–\uf0b7\uf0a7-]|\d{1,2}[.)]")
LONGEST_HEADING = 100
# In heights of the body text.
LARGER = 1.14
PARAGRAPH_GAP = 0.6


def blocks_of(sheets: Sequence[Sheet]) -> list[Block]:
    pages = [sheet.page for sheet in sheets]
    furniture = _furniture(pages)
    sizes: Counter[int] = Counter()
    for line in (line for page in pages for line in page.lines):
        sizes[_size(line)] += len(line.text)
    body = max(sizes, key=sizes.__getitem__, default=1)
    larger = sorted((size for size in sizes if size > body * LARGER), reverse=True)
    known = flow.whole_words([line for page in pages for line in page.lines])
    blocks: list[Block] = []
    for sheet in sheets:
        edges = _edges(sheet.page)
        lines = [line for line in sheet.page.lines if line not in edges or _pattern(line) not in furniture]
        blocks += _PageOutline(sheet, body, larger, known).blocks(flow.in_reading_order(lines))
    return blocks


def _size(line: Line) -> int:
    heights = sorted(word.box.bottom - word.box.top for word in line.words)
    return round(heights[len(heights) // 2])


def _edges(page: Page) -> list[Line]:
    outer = (*page.lines[:2], *page.lines[-2:])
    return [line for line in outer if line.box.bottom < page.height * 0.08 or line.box.top > page.height * 0.9]


def _pattern(line: Line) -> str:
    return re.sub(r"\d+", "0", line.text)


def _furniture(pages: Sequence[Page]) -> set[str]:
    """Running heads and page numbers."""
    counts = Counter(pattern for page in pages for pattern in set(map(_pattern, _edges(page))))
    return {pattern for pattern, count in counts.items() if count >= max(3, len(pages) / 2)}


@dataclass
class _PageOutline:
    sheet: Sheet
    body: int
    larger: list[int]
    known_words: set[str]

    def blocks(self, lines: list[Line]) -> Iterator[Block]:
        for has_cells, group in groupby(lines, key=lambda line: any(word.gap for word in line.words[_lead(line) :])):
            run = list(group)
            if has_cells and len(run) > 1:
                yield Table([self._row(line) for line in run])
            else:
                yield from map(self._paragraph, self._paragraphs(run))

    def _heading(self, line: Line) -> int:
        if len(line.text) > LONGEST_HEADING or not any(map(str.isalpha, line.text)):
            return 0
        # OCR boxes vary too much in height to tell a slightly larger font.
        if _size(line) in self.larger and (self.sheet.page.origin != "ocr" or _size(line) > self.body * 1.5):
            return min(self.larger.index(_size(line)) + 1, 5)
        is_bold = all(word.box in self.sheet.bold for word in line.words) and not line.text.endswith((".", ",", ";"))
        return min(len(self.larger) + 1, 6) if is_bold else 0

    def _paragraphs(self, lines: list[Line]) -> list[list[Line]]:
        steps = [below.box.top - above.box.bottom for above, below in pairwise(lines)]
        usual = min(sorted(steps)[len(steps) // 4], self.body) if len(steps) > 2 else 0
        groups = [lines[:1]]
        for step, line in zip(steps, lines[1:], strict=True):
            is_near = step < max(usual, 0) + PARAGRAPH_GAP * _size(line)
            if is_near and self._heading(line) == self._heading(groups[-1][-1]) and _lead(line) == 1:
                groups[-1].append(line)
            else:
                groups.append([line])
        return groups

    def _paragraph(self, lines: list[Line]) -> Paragraph:
        words = flow.unbroken(lines, self.known_words)
        if heading := self._heading(lines[0]) if len(lines) < 3 else 0:
            return Paragraph(self._spans(words), heading)
        if _lead(lines[0]) == 2:
            return Paragraph(self._spans(words[1:]), marker=words[0].text if words[0].text[0].isdigit() else "-")
        return Paragraph(self._spans(words))

    def _row(self, line: Line) -> list[Cell]:
        cells: list[list[Word]] = []
        for word in line.words:
            if word.gap or not cells:
                cells.append([])
            cells[-1].append(word)
        return [Cell([Paragraph(self._spans(cell))]) for cell in cells]

    def _spans(self, words: list[Word]) -> tuple[Span, ...]:
        return tuple(Span("".join(f"{w.text} " for w in group), link) for link, group in groupby(words, self._link))

    def _link(self, word: Word) -> str:
        x, y = (word.box.x0 + word.box.x1) / 2, (word.box.top + word.box.bottom) / 2
        return next((to for box, to in self.sheet.links if box.x0 <= x <= box.x1 and box.top <= y <= box.bottom), "")


def _lead(line: Line) -> int:
    """How many words open the line whatever their spacing: a list's marker counts with the word after it."""
    return 2 if len(line.words) > 1 and MARKER.fullmatch(line.words[0].text) else 1
