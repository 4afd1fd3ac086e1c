"""Breaks up lines that hold more numbers than any printed line can.

Readers look along a number's line for its label, so a line of n numbers costs n × n. A data dump with 4,000 amounts on
one line is therefore read as if it were wrapped, with about 20 numbers on each piece. Other lines are left as they are.
"""

import re
from collections.abc import Iterator

from reservo_site.core.reading import Line, Word

MOST_NUMBERS = 100
NUMBERS_A_PIECE = 20
NUMBER = re.compile(r"\d+(?:[.,]\d+)*")
# Up to a piece's worth of numbers, each with what stands before it.
PIECE_OF_WORD = re.compile(rf"(?:\D*+{NUMBER.pattern}){{1,{NUMBERS_A_PIECE}}}|\D+")


def uncrowded(lines: tuple[Line, ...]) -> Iterator[Line]:
    for line in lines:
        if len(line.text) > MOST_NUMBERS and len(NUMBER.findall(line.text)) > MOST_NUMBERS:
            yield from _pieces(line)
        else:
            yield line


def _pieces(line: Line) -> Iterator[Line]:
    words: list[Word] = []
    count = 0
    for word in _short_words(line):
        if count >= NUMBERS_A_PIECE:
            yield Line(tuple(words))
            words, count = [], 0
        words.append(word)
        count += len(NUMBER.findall(word.text))
    yield Line(tuple(words))


def _short_words(line: Line) -> Iterator[Word]:
    """Numbers that only semicolons separate are one word. Its parts all keep the box of the whole."""
    for word in line.words:
        if len(NUMBER.findall(word.text)) <= NUMBERS_A_PIECE:
            yield word
        else:
            yield from (word._replace(text=part) for part in PIECE_OF_WORD.findall(word.text))
