"""Prints pages of blocks as plain text, as a mail's body or an old program's output has them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain

from review.training.generated.printing.blocks import Block, Text

POINTS_PER_COLUMN = 6
POINTS_PER_LINE = 6.5
# The texts of one line, each with the column in which it starts.
Row = list[tuple[int, str]]


def text_of(pages: Sequence[Block]) -> bytes:
    lines: list[str] = []
    for page in pages:
        rows = _rows(page)
        margin = min(column for column, _ in chain.from_iterable(rows.values()))
        for index in sorted(rows):
            follows_a_gap = index - 1 not in rows and index - 2 not in rows
            if lines and follows_a_gap:
                lines.append("")
            lines.append(_line(rows[index], margin))
    return "\n".join(lines).encode()


def _rows(page: Block) -> dict[int, Row]:
    """The page's texts, by the number of their line."""
    rows = defaultdict(list)
    for x, y, what in page.marks:
        if isinstance(what, Text):
            rows[int(y / POINTS_PER_LINE)].append((int(x / POINTS_PER_COLUMN), what.text))
    return rows


def _line(row: Row, margin: int) -> str:
    """Each text starts in its column, but at least two spaces after the one before."""
    line = ""
    for column, text in sorted(row):
        if line:
            line += "  "
        line = line.ljust(column - margin) + text
    return line
