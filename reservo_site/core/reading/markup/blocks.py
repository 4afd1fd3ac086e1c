"""Flowing documents (HTML, DOCX) as blocks, which print as Markdown or as text with aligned columns."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, zip_longest
from typing import NamedTuple

from reservo_site.core.reading import cents

COLUMN_GAP = "   "
# One long cell would otherwise pad every row of its table to its own length.
WIDEST_COLUMN = 120
# Where text would turn into a heading, a quotation or a code block.
BLOCK_SYNTAX = re.compile(r"^(?=#+(?: |$)|>|```|~~~|[=-]+$)", re.M)
TAG_OPENING = re.compile(r"<(?=[A-Za-z/!?])")
BRACKET = re.compile(r"([\[\]])")
UNSAFE_IN_LINK = re.compile(r"[\s()<>]")


class Span(NamedTuple):
    text: str
    link: str = ""


@dataclass(frozen=True)
class Paragraph:
    spans: tuple[Span, ...]
    heading: int = 0
    # "-" or "2.", for an item of a list.
    marker: str = ""
    depth: int = 0
    preformatted: bool = False


class Cell(NamedTuple):
    blocks: Sequence["Block"]
    columns: int = 1


@dataclass(frozen=True)
class Table:
    rows: Sequence[Sequence[Cell]]


Block = Paragraph | Table


def before_raised(before: Sequence[Span], raised: str, after: str) -> str:
    """A decimal mark for raised cents, or a space for a footnote mark, so that neither becomes further digits."""
    text = "".join(span.text for span in before[-4:])
    if (mark := cents.mark_between(text, raised, after)) is not None:
        return mark
    return " " if text[-1:].isdigit() and raised[:1].isdigit() else ""


def as_text(blocks: Iterable[Block]) -> str:
    parts = []
    for block in blocks:
        if lines := _lines(block):
            parts.append("\n".join(lines))
    return "\n\n".join(parts)


def as_markdown(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    in_list = False
    for block in blocks:
        text = _table_markdown(block) if isinstance(block, Table) else _paragraph_markdown(block)
        if not text:
            continue
        is_item = _is_list_item(block)
        if parts:
            parts.append("\n" if in_list and is_item else "\n\n")
        parts.append(text)
        in_list = is_item
    return "".join(parts) + "\n"


def _is_list_item(block: Block) -> bool:
    return isinstance(block, Paragraph) and bool(block.marker) and not block.heading


def _lines(block: Block) -> list[str]:
    if isinstance(block, Table):
        return _table_lines(block)
    text = "".join(span.text for span in block.spans)
    if block.preformatted:
        return text.strip("\n").split("\n")
    lines = [line.strip(" ") for line in text.split("\n") if line.strip() or "\f" in line]
    if lines and block.marker:
        lines[0] = f"{'  ' * block.depth}{block.marker} {lines[0]}"
    return lines


class _Placed(NamedTuple):
    """A cell's lines, with the first and the last column that it spans."""

    first: int
    last: int
    lines: list[str]


def _table_lines(table: Table) -> list[str]:
    rows = [_placed(row) for row in table.rows]
    starts = _column_starts(list(chain.from_iterable(rows)))
    lines = []
    for row in rows:
        for texts in zip_longest(*(cell.lines for cell in row), fillvalue=""):
            lines.append(_aligned(row, texts, starts))
    return lines


def _aligned(row: Sequence[_Placed], texts: Sequence[str], starts: list[int]) -> str:
    """One line of a row, with each cell's text at the start of its column."""
    line = ""
    for cell, text in zip(row, texts, strict=True):
        if not text:
            continue
        if line:
            line += COLUMN_GAP
        line = line.ljust(starts[cell.first]) + text
    return line


def _placed(row: Sequence[Cell]) -> list[_Placed]:
    placed, column = [], 0
    for cell in row:
        lines = []
        for block in cell.blocks:
            lines += [line.replace("\t", COLUMN_GAP) for line in _lines(block)]
        placed.append(_Placed(column, column + cell.columns - 1, lines))
        column += cell.columns
    return placed


def _column_starts(cells: list[_Placed]) -> list[int]:
    """In characters. A column starts after the widest of the cells that end in the column before it."""
    ending: dict[int, list[_Placed]] = {}
    for cell in cells:
        if cell.lines:
            ending.setdefault(cell.last, []).append(cell)
    last_column = max((cell.last for cell in cells), default=0)
    starts = [0]
    for column in range(last_column):
        start = starts[-1]
        for cell in ending.get(column, ()):
            width = min(max(map(len, cell.lines)), WIDEST_COLUMN)
            start = max(start, starts[cell.first] + width + len(COLUMN_GAP))
        starts.append(start)
    return starts


def _paragraph_markdown(paragraph: Paragraph) -> str:
    if paragraph.preformatted:
        return _fenced("\n".join(_lines(paragraph)))
    text = _inline(paragraph.spans)
    if not text:
        return ""
    if paragraph.heading:
        return " ".join(["#" * min(paragraph.heading, 6), *paragraph.marker.split(), *text.split()])
    if paragraph.marker:
        return "    " * paragraph.depth + " ".join([paragraph.marker, *text.split()])
    return BLOCK_SYNTAX.sub(r"\\", text)


def _fenced(code: str) -> str:
    if not code.strip():
        return ""
    longest_run = max(map(len, re.findall("`+", code)), default=0)
    fence = "`" * max(3, longest_run + 1)
    return f"{fence}\n{code}\n{fence}"


def _inline(spans: Iterable[Span]) -> str:
    text = "".join(map(_span_markdown, spans))
    lines = [" ".join(line.split()) for line in text.split("\n")]
    return "\n".join(filter(None, lines))


def _span_markdown(span: Span) -> str:
    text = TAG_OPENING.sub(r"\\<", span.text)
    if not span.link or not text.strip():
        return text
    label = BRACKET.sub(r"\\\1", " ".join(text.split()))
    target = UNSAFE_IN_LINK.sub(lambda match: f"%{ord(match.group()):02X}", span.link)
    before = " " if text[0].isspace() else ""
    after = " " if text[-1].isspace() else ""
    return f"{before}[{label}]({target}){after}"


def _table_markdown(table: Table) -> str:
    if _is_layout(table):
        return as_markdown(_blocks_in(table.rows)).strip("\n")
    rows = [texts for texts in map(_row_markdown, table.rows) if any(texts)]
    if not rows:
        return ""
    width = max(map(len, rows))
    header, *body = rows
    header += [""] * (width - len(header))
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, ["---"] * width, *body))


def _row_markdown(row: Sequence[Cell]) -> list[str]:
    """A text for each column. Markdown has no spanning cells, so empty ones follow such a cell."""
    texts = []
    for cell in row:
        texts.append(_cell_markdown(cell))
        texts += [""] * (cell.columns - 1)
    return texts


def _blocks_in(rows: Iterable[Sequence[Cell]]) -> Iterator[Block]:
    for row in rows:
        for cell in row:
            yield from cell.blocks


def _is_layout(table: Table) -> bool:
    """A table that only positions things: it has a single row or column, or holds tables, or headings in its body."""
    if len(table.rows) < 2 or all(len(row) < 2 for row in table.rows):
        return True
    header, *body = table.rows
    if any(isinstance(block, Table) for block in _blocks_in([header])):
        return True
    return any(isinstance(block, Table) or block.heading for block in _blocks_in(body))


def _cell_markdown(cell: Cell) -> str:
    text = " ".join(_inline(block.spans) for block in cell.blocks if isinstance(block, Paragraph))
    return " ".join(text.split()).replace("|", r"\|")
