"""Flowing documents (HTML, DOCX) as blocks, which print as Markdown or as text with aligned columns."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import NamedTuple

from reservo_site.core.reading import cents

COLUMN_GAP = "   "
# One long cell would otherwise pad every row of its table to its own length.
WIDEST_COLUMN = 120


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
    return "\n\n".join("\n".join(lines) for block in blocks if (lines := _lines(block)))


def as_markdown(blocks: Iterable[Block]) -> str:
    parts: list[str] = []
    in_list = False
    for block in blocks:
        is_item = isinstance(block, Paragraph) and bool(block.marker) and not block.heading
        if text := _table_markdown(block) if isinstance(block, Table) else _paragraph_markdown(block):
            parts += ["\n" if in_list and is_item else "\n\n", text]
            in_list = is_item
    return "".join(parts[1:]) + "\n"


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
    first: int
    last: int
    lines: list[str]


def _table_lines(table: Table) -> list[str]:
    rows = [_placed(row) for row in table.rows]
    starts = _column_starts([cell for row in rows for cell in row])
    lines = []
    for row in rows:
        for texts in zip_longest(*(cell.lines for cell in row), fillvalue=""):
            line = ""
            for cell, text in zip(row, texts, strict=True):
                if text:
                    line = (line + COLUMN_GAP if line else "").ljust(starts[cell.first]) + text
            lines.append(line)
    return lines


def _placed(row: Sequence[Cell]) -> list[_Placed]:
    placed, column = [], 0
    for cell in row:
        lines = [line.replace("\t", COLUMN_GAP) for block in cell.blocks for line in _lines(block)]
        placed.append(_Placed(column, column + cell.columns - 1, lines))
        column += cell.columns
    return placed


def _column_starts(cells: list[_Placed]) -> list[int]:
    ending: dict[int, list[_Placed]] = {}
    for cell in cells:
        if cell.lines:
            ending.setdefault(cell.last, []).append(cell)
    starts = [0]
    for column in range(max((cell.last for cell in cells), default=0)):
        ends = (
            starts[cell.first] + min(max(map(len, cell.lines)), WIDEST_COLUMN) + len(COLUMN_GAP)
            for cell in ending.get(column, ())
        )
        starts.append(max([starts[-1], *ends]))
    return starts


def _paragraph_markdown(paragraph: Paragraph) -> str:
    if paragraph.preformatted:
        code = "\n".join(_lines(paragraph))
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
        return f"{fence}\n{code}\n{fence}" if code.strip() else ""
    text = _inline(paragraph.spans)
    if not text:
        return ""
    if paragraph.heading:
        return " ".join(["#" * min(paragraph.heading, 6), *paragraph.marker.split(), *text.split()])
    if paragraph.marker:
        return "    " * paragraph.depth + " ".join([paragraph.marker, *text.split()])
    # Text must not turn into a heading, a quotation or a code block.
    return re.sub(r"^(?=#+(?: |$)|>|```|~~~|[=-]+$)", r"\\", text, flags=re.M)


def _inline(spans: Iterable[Span]) -> str:
    lines = (" ".join(line.split()) for line in "".join(map(_span_markdown, spans)).split("\n"))
    return "\n".join(line for line in lines if line)


def _span_markdown(span: Span) -> str:
    text = re.sub(r"<(?=[A-Za-z/!?])", r"\\<", span.text)
    label = re.sub(r"([\[\]])", r"\\\1", " ".join(text.split()))
    if not span.link or not label:
        return text
    target = re.sub(r"[\s()<>]", lambda match: f"%{ord(match.group()):02X}", span.link)
    return f"{' ' * text[0].isspace()}[{label}]({target}){' ' * text[-1].isspace()}"


def _table_markdown(table: Table) -> str:
    if _is_layout(table):
        return as_markdown(block for row in table.rows for cell in row for block in cell.blocks).strip("\n")
    rows = [[text for cell in row for text in [_cell_markdown(cell)] + [""] * (cell.columns - 1)] for row in table.rows]
    rows = [row for row in rows if any(row)]
    if not rows:
        return ""
    width = max(map(len, rows))
    rows = [rows[0] + [""] * (width - len(rows[0])), ["---"] * width, *rows[1:]]
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _is_layout(table: Table) -> bool:
    """A table that only positions things: it has a single row or column, or holds tables, or headings in its body."""
    if len(table.rows) < 2 or all(len(row) < 2 for row in table.rows):
        return True
    return any(
        isinstance(block, Table) or (block.heading and index)
        for index, row in enumerate(table.rows)
        for cell in row
        for block in cell.blocks
    )


def _cell_markdown(cell: Cell) -> str:
    text = " ".join(_inline(block.spans) for block in cell.blocks if isinstance(block, Paragraph))
    return " ".join(text.split()).replace("|", r"\|")
