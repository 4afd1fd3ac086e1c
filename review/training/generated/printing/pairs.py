"""The ways in which documents set labels with their values."""

from collections.abc import Sequence

from review.training.generated.printing.blocks import (
    CENTRE,
    LEFT,
    PADDING,
    RIGHT,
    Block,
    Font,
    cells,
    framed,
    overlay,
    paragraph,
    stack,
)
from review.training.generated.wording import Pair


def inline(pairs: Sequence[Pair], font: Font, width: float, align: float = LEFT) -> Block:
    """Each value follows its label after a space."""
    return stack(paragraph(f"{label} {value}", font, width, align) for label, value in pairs)


def tabbed(pairs: Sequence[Pair], fonts: tuple[Font, Font], width: float, aligns: tuple[float, float]) -> Block:
    """A column of labels and a column of values. Values that are set to the right stand far from their labels."""
    label_font, value_font = fonts
    label_width = min(max(label_font.width_of(label) for label, _ in pairs) + 10, width * 0.62)
    if aligns[0] == RIGHT:
        label_width = max(label_width, width - max(value_font.width_of(value) for _, value in pairs) - 16)
    rows = []
    for label, value in pairs:
        left = paragraph(label, label_font, label_width - 8, aligns[0])
        right = paragraph(value, value_font, width - label_width, aligns[1])
        rows.append(overlay([left, right.moved(label_width)]))
    return stack(rows)


def stacked(pairs: Sequence[Pair], fonts: tuple[Font, Font], width: float, align: float = LEFT) -> Block:
    """Each value stands under its label, and the pairs under one another."""
    both = (
        stack([paragraph(label, fonts[0], width, align), paragraph(value, fonts[1], width, align)])
        for label, value in pairs
    )
    return stack(both, gap=PADDING)


def grid(rows: Sequence[Sequence[str]], font: Font, width: float, align: float = CENTRE, *, is_ruled: bool) -> Block:
    """The first row holds the labels, and their values stand below. Type shrinks until the columns fit."""
    needed = []
    for column in zip(*rows, strict=True):
        longest_word = max(column[0].split() or [""], key=len)
        needed.append(max(font.bold.width_of(text) for text in (longest_word, *column[1:])) + 2 * PADDING + 2)
    if sum(needed) > width and font.size > 5:
        return grid(rows, font.scaled(0.9), width, align, is_ruled=is_ruled)
    widths = [each + (width - sum(needed)) / len(needed) for each in needed]
    aligns = [align] * len(widths)
    header = cells(rows[0], font.bold, widths, aligns)
    body = stack(cells(row, font, widths, aligns) for row in rows[1:])
    if is_ruled:
        return stack([framed(header, width, is_shaded=True), framed(body, width)])
    return stack([header, body])


def grids(pairs: Sequence[Pair], font: Font, width: float, align: float, *, is_ruled: bool) -> Block:
    """As many grids of one row as the pairs need."""
    across = max(2, int(width / 78))
    parts = (pairs[start : start + across] for start in range(0, len(pairs), across))
    return stack((grid(list(zip(*part, strict=True)), font, width, align, is_ruled=is_ruled) for part in parts), gap=3)
