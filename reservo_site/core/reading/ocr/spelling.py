"""What a strip says: its letters, how sure each is, and where the spaces between them are."""

import re
import unicodedata
from dataclasses import dataclass
from itertools import groupby, pairwise
from statistics import median
from typing import NamedTuple

import cv2
import numpy as np

from reservo_site.core.reading.ocr import networks
from reservo_site.core.reading.ocr.networks import Odds, Pixels
from reservo_site.core.reading.ocr.strips import Strip

HEIGHT = 48
WIDEST = 3200
# The recogniser gives odds for every step of this many pixels.
STEP = 8
SURE = 0.9
DOUBTED = 0.85
# Stretches and heights of further looks at a strip that the first look left in doubt.
LOOKS = ((1.3, 1.0), (1.0, 0.85))
# In letters: the blank that makes a space which the recogniser half heard, or did not hear at all.
HEARD_BLANK = 0.15
UNHEARD_BLANK = 0.45
NARROW = set("iIlj1.,:;'-")
LOOK_ALIKES = dict(zip("0158OolISB", ("Oo", "lI", "S", "B", "0", "0", "1", "1", "5", "8"), strict=True))

# "RMO.08" and "1O.5O" are amounts, but "NO.32" is none.
AMOUNT = re.compile(r"(?:[\d$€£][\dO]*|(?<=[A-Z][A-MO-Z])O)[.,][\dO]{2}$")
# "150 00" may be an amount whose point was too faint.
LOST_POINT = re.compile(r"(?:^|\D )\d+ \d\d$")


@dataclass
class _Letter:
    text: str
    first: int
    last: int
    odds: Odds
    sureness: float

    @property
    def x(self) -> float:
        return (self.first + self.last + 1) / 2 * STEP


class Spelled(NamedTuple):
    """A word. `start` and `end` run from 0 to 1 along its strip, and `pitch` is a letter's share of that."""

    text: str
    start: float
    end: float
    pitch: float
    sureness: float


def words_in(pixels: Pixels, strip: Strip) -> list[Spelled]:
    looks = [_look(pixels, strip, 1.0)]
    for stretch, height in LOOKS:
        if all(word.sureness >= SURE for word in looks[-1]):
            break
        looks.append(_look(pixels, strip._replace(height=strip.height * height), stretch))
    best = max(looks, key=merit)
    words = [_compared(word, looks) for word in best]
    if LOST_POINT.search(" ".join(word.text for word in words)):
        words[-2:] = [word._replace(sureness=min(word.sureness, DOUBTED)) for word in words[-2:]]
    return words


def merit(words: list[Spelled]) -> float:
    return sum(len(word.text) * word.sureness for word in words)


def _compared(word: Spelled, looks: list[list[Spelled]]) -> Spelled:
    """A word that another look read differently stays in doubt."""
    agreed = all(word.text in "".join(other.text for other in look) for look in looks)
    return word if agreed else word._replace(sureness=min(word.sureness, DOUBTED))


def _look(pixels: Pixels, strip: Strip, stretch: float) -> list[Spelled]:
    width = min(max(round(HEIGHT * stretch * strip.length / strip.height), 2 * STEP), WIDEST)
    cut = strip.cut(pixels, width, HEIGHT)
    # It was trained on strips padded with grey.
    odds = networks.run("rec", np.pad(cut, ((0, 0), (0, 2 * STEP + -width % STEP)), constant_values=127))
    letters = _letters(odds)
    if not letters:
        return []
    pitch = median([b.x - a.x for a, b in pairwise(letters)] or [HEIGHT / 2])
    ink = _inked_columns(cut)
    words = []
    for word, start, end in _split(letters, odds, ink, pitch):
        _settle_look_alikes(word)
        seen = "".join(letter.text for letter in word)
        text = with_zeros(seen)
        sureness = min(_sureness(word, odds), 1 if text == seen else DOUBTED)
        words.append(Spelled(text, start / width, end / width, pitch / width, sureness))
    return words


def _letters(odds: Odds) -> list[_Letter]:
    letters, step = [], 0
    for index, run in groupby(odds.argmax(axis=1)):
        steps = len(list(run))
        if text := networks.alphabet()[index].strip():
            peak = odds[step + odds[step : step + steps, index].argmax()]
            # It often picks the full-width forms of Chinese print for plain punctuation.
            text = unicodedata.normalize("NFKC", text) if "！" <= text <= "～" else text
            letters.append(_Letter(text, step, step + steps - 1, peak, float(peak[index]) + _twin_odds(peak, index)))
        step += steps
    return letters


def _twin_odds(odds: Odds, index: int) -> float:
    """The odds of the character's other width, which do not speak against it."""
    letter = networks.alphabet()[index]
    twin = chr(ord(letter[0]) + (0xFEE0 if letter.isascii() else -0xFEE0 if "！" <= letter <= "～" else 0))
    return _odds_of(odds, twin) if twin != letter else 0


def _odds_of(odds: Odds, letter: str) -> float:
    index = networks.indexes().get(letter)
    return float(odds[index]) if index else 0


def _sureness(word: list[_Letter], odds: Odds) -> float:
    """The weakest letter's odds, lowered where a further one, such as a faint decimal point, may have been missed."""
    sureness = min(letter.sureness for letter in word)
    for left, right in pairwise(word):
        harmless = list({0, -1, int(left.odds.argmax()), int(right.odds.argmax())})
        sureness = float(odds[left.last + 1 : right.first, harmless].sum(axis=1).min(initial=sureness))
    return sureness


def _settle_look_alikes(word: list[_Letter]) -> None:
    """Where the recogniser wavers between 0 and O, or 1 and l, the rest of the word decides. The doubt stays."""
    for letter in word:
        if letter.sureness < SURE and letter.text in LOOK_ALIKES:
            others = [other.text.isdigit() for other in word if other is not letter and other.text.isalnum()]
            rival = max(LOOK_ALIKES[letter.text], key=lambda text: _odds_of(letter.odds, text))
            if len(others) > 1 and set(others) == {rival.isdigit()} and _odds_of(letter.odds, rival) > 0.03:
                letter.text = rival


def _inked_columns(cut: Pixels) -> Pixels:
    """Rules and neighbouring lines touch the edges, so only the middle counts."""
    grey = cut[HEIGHT // 5 : -HEIGHT // 5]
    dark = cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1]
    ink = dark if dark[:, [0, 1, -2, -1]].mean() + dark.mean() < 1.1 else 1 - dark
    inked: Pixels = ink[ink.mean(axis=1) < 0.9].any(axis=0)
    return inked


def _widest_blank(ink: Pixels, start: float, end: float) -> tuple[float, float]:
    first = int(start)
    edges = np.flatnonzero(np.diff(np.concatenate(([1], ink[first : int(end) + 1], [1])))).reshape(-1, 2) + first
    middle = (start + end) / 2
    return max(
        ((float(a), float(b)) for a, b in edges), key=lambda blank: blank[1] - blank[0], default=(middle, middle)
    )


def _split(letters: list[_Letter], odds: Odds, ink: Pixels, pitch: float) -> list[tuple[list[_Letter], float, float]]:
    """Each word with its first and last pixel."""
    blanks = [_widest_blank(ink, a.x, b.x) for a, b in pairwise(letters)]
    usual = median([end - start for start, end in blanks] or [0])
    start, word, words = max(letters[0].x - pitch * 0.6, 0), letters[:1], []
    for (left, right), blank in zip(pairwise(letters), blanks, strict=True):
        heard = float(odds[left.last : right.first + 1, -1].max())
        if _is_space(left, right, heard, (blank[1] - blank[0] - usual) / pitch, pitch):
            words.append((word, start, min(max(blank[0], left.x + 1), left.x + pitch)))
            start, word = max(min(blank[1], right.x - 1), right.x - pitch), []
        word.append(right)
    return [*words, (word, start, max(min(letters[-1].x + pitch * 0.6, len(ink)), start + 1))]


def _is_space(left: _Letter, right: _Letter, heard: float, blank: float, pitch: float) -> bool:
    """`heard` is the recogniser's odds of a space, and `blank` the paper beyond the usual, in letters."""
    pair = left.text + right.text
    if heard > 0.5:
        return True
    # A point or a 1 leaves much of its place empty, and a space inside a number changes its value.
    if all(letter.isdigit() or letter in ".,:/-'" for letter in pair):
        return blank > 0.9 and right.x - left.x > 1.7 * pitch
    if set(pair) & NARROW:
        blank -= 0.25
    return blank > (HEARD_BLANK if heard > 0.1 else UNHEARD_BLANK) and right.x - left.x > 1.25 * pitch


def with_zeros(word: str) -> str:
    return AMOUNT.sub(lambda amount: amount.group().replace("O", "0"), word)
