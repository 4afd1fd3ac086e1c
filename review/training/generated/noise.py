"""Spoils a clean reading in the ways that OCR does, at a small part of the cost of printing and scanning it."""

import unicodedata
from dataclasses import replace

from reservo_site.core.reading import Box, Line, Reading, Word
from review.training.generated.chance import Chance

# Each character, and what OCR may take it for.
LOOK_ALIKES = dict(zip("O0Il1S5B8ecrnºG6,.:", "0OlIl5S8Bcenr°6G.,;", strict=True))
# The share of misread words that OCR itself doubts, and of the right ones.
DOUBTED_WHEN_WRONG, DOUBTED_WHEN_RIGHT = 0.6, 0.01


def as_scanned(reading: Reading, chance: Chance) -> Reading:
    error_rate = chance.choice([0.005, 0.015, 0.04])
    pages = []
    for page in reading.pages:
        lines = tuple(_spoiled_line(line, chance, error_rate) for line in page.lines)
        pages.append(replace(page, lines=lines, origin="ocr"))
    return replace(reading, pages=tuple(pages), data=None)


def _spoiled_line(line: Line, chance: Chance, error_rate: float) -> Line:
    words: list[Word] = []
    for word in line.words:
        text = _misread(word.text, chance) if chance.happens(error_rate) else word.text
        is_doubted = chance.happens(DOUBTED_WHEN_RIGHT if text == word.text else DOUBTED_WHEN_WRONG)
        if chance.happens(5 * error_rate):
            text = "".join(char for char in unicodedata.normalize("NFD", text) if not unicodedata.combining(char))
        slack = 0.12 * (word.box.bottom - word.box.top)
        box = word.box._replace(top=word.box.top - chance.uniform(0, slack), bottom=word.box.bottom + slack)
        if words and not word.gap and chance.happens(2 * error_rate):
            previous = words.pop()
            words.append(previous._replace(text=previous.text + text, box=Box.around([previous.box, box])))
        else:
            words.append(word._replace(text=text, box=box, doubtful=is_doubted))
    return Line(tuple(words))


def _misread(text: str, chance: Chance) -> str:
    index = chance.randrange(len(text))
    return text[:index] + LOOK_ALIKES.get(text[index], text[index]) + text[index + 1 :]
