"""From loose words to lines."""

from collections.abc import Iterable

from reservo_site.core.reading.model import Line, Word

# In heights of the text. A space is about 0.3, or 0.6 in a monospaced font.
CELL_GAP = 0.7
SAME_LINE = 0.45


def lines_of(words: Iterable[Word]) -> tuple[Line, ...]:
    rows: list[list[Word]] = []
    for word in sorted(words, key=_middle):
        first = rows[-1][0] if rows else None
        if first and _middle(word) - _middle(first) <= SAME_LINE * min(_height(word), _height(first)):
            rows[-1].append(word)
        else:
            rows.append([word])
    return tuple(_line(row) for row in rows)


def _line(row: list[Word]) -> Line:
    words: list[Word] = []
    for word in sorted(row, key=lambda word: word.box.x0):
        gap = bool(words) and word.box.x0 - words[-1].box.x1 > CELL_GAP * min(_height(word), _height(words[-1]))
        words.append(word._replace(gap=gap))
    return Line(tuple(words))


def _middle(word: Word) -> float:
    return (word.box.top + word.box.bottom) / 2


def _height(word: Word) -> float:
    return word.box.bottom - word.box.top
