"""Prints pages of blocks as plain text, as a mail's body or an old program's output has them."""

from collections import defaultdict
from collections.abc import Sequence

from review.training.generated.printing.blocks import Block, Text

POINTS_PER_COLUMN, POINTS_PER_LINE = 6, 6.5


def text_of(pages: Sequence[Block]) -> bytes:
    lines: list[str] = []
    for page in pages:
        rows = defaultdict(list)
        for x, y, what in page.marks:
            if isinstance(what, Text):
                rows[int(y / POINTS_PER_LINE)].append((int(x / POINTS_PER_COLUMN), what.text))
        margin = min(column for row in rows.values() for column, _ in row)
        for index in sorted(rows):
            if lines and rows.keys().isdisjoint({index - 1, index - 2}):
                lines.append("")
            line = ""
            for column, text in sorted(rows[index]):
                line = (f"{line}  " if line else "").ljust(column - margin) + text
            lines.append(line)
    return "\n".join(lines).encode()
