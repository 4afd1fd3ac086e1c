"""Finds labels in a text, however they are abbreviated or padded: "Total Amt (Inclusive of GST)"."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from operator import itemgetter
from typing import Generic, NamedTuple, TypeVar

from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import extractOne

from review.extraction.page.analysis import remembered
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.source import Source, Span, within
from review.extraction.text.folding import TOKEN, word_of
from review.extraction.text.languages import meanings, words

M = TypeVar("M")
Key = tuple[str, ...]
WITHIN_LABEL = re.compile(r"[^\w\s]{0,2}[ \n]?[^\w\s]{0,2}(?: [^\w\s])?| \(?[€$£]\)? ")
SHORTEST_MISREAD_WORD = 5
SPACES_IN_PROSE = 6
# In characters: the first line of a label that wraps.
LONGEST_HALF = 30
# Under the title "Factura", the "Nº" of "Nº de pedido: 17" starts a label of its own.
GOES_ON = re.compile(r"[.º°]* ?(?:[^\W\d][a-zà-ÿ]|[^\W\d][^\d:]*:|[^\d]+$)")


class Token(NamedTuple):
    start: int
    end: int
    word: str


def key_of(label: Sequence[str]) -> Key:
    """A label of one word is taken to the letter: "no" alone is not "number"."""
    if len(label) == 1:
        return tuple(label)
    first, *inner, last = (meanings("abbreviations").get(word, word) for word in label)
    return first, *(word for word in inner if word not in words("label_padding")), last


@remembered
def tokens_of(source: Source) -> list[Token]:
    return [Token(*match.span(), word_of(match[0])) for match in TOKEN.finditer(source.folded)]


def _tokens_in(span: Span, source: Source) -> list[Token]:
    tokens = tokens_of(source)
    return tokens[bisect_left(tokens, (span.start,)) : bisect_left(tokens, (span.end,))]


def is_prose(source: Source, offset: int) -> bool:
    return source[source.cell_at(offset)].count(" ") >= SPACES_IN_PROSE


class Vocabulary(Generic[M]):
    def __init__(self, known: dict[Key, M]) -> None:
        self.known = known
        self._beginnings = {label[:length] for label in known for length in range(1, len(label))}
        self._spelled, self._padding = meanings("abbreviations"), words("label_padding")
        firsts = {label[0] for label in known}
        self._firsts = firsts | {short for short, word in self._spelled.items() if word in firsts}
        self._long_words = sorted({word for label in known for word in label if len(word) >= SHORTEST_MISREAD_WORD})

    def find(self, source: Source, span: Span | None = None) -> Iterator[tuple[Span, M]]:
        """The longest label wins, so that "Due date" is not "Date"."""
        tokens = _tokens_in(span, source) if span else tokens_of(source)
        if source.has_scans:
            tokens = [self._respelled(token, source) for token in tokens]
        resume = 0
        for first, token in enumerate(tokens):
            if token.word not in self._firsts or first < resume:
                continue
            if longest := self._longest(tokens, first, source):
                last, label = longest
                yield Span(token.start, tokens[last].end), self.known[label]
                resume = last + 1

    def find_also_wrapped(self, source: Source) -> list[tuple[Span, M]]:
        """Also the labels that a narrow box breaks into two lines, as in "Total" over "factura".

        Such a label stands at its second half, since its value is beside or under that. It takes the place of what
        either half would mean alone.
        """
        found = dict(self.find(source))
        halves: list[Span] = []
        wrapped: dict[Span, M] = {}
        for upper in self._first_halves(source):
            if ending := self._ending_under(upper):
                lower, meaning = ending
                halves += [upper.span, lower]
                wrapped[lower] = meaning
        if not wrapped:
            return list(found.items())
        halves.sort()
        whole = {span: meaning for span, meaning in found.items() if not within(halves, span)}
        return sorted((whole | wrapped).items(), key=itemgetter(0))

    def _first_halves(self, source: Source) -> Iterator[Cell]:
        """The cells that begin as a label does, and have no value in them or beside them."""
        for token in tokens_of(source):
            if token.word not in self._firsts:
                continue
            if source.cell_at(token.start).start != token.start:
                continue
            cell = cell_at(source, token.start)
            if len(cell.text) > LONGEST_HALF or cell.has_digits or ":" in cell.text:
                continue
            if not (cell.right and cell.right.has_digits):
                yield cell

    def _ending_under(self, upper: Cell) -> tuple[Span, M] | None:
        lower = upper.next
        # Plain text may list a box's labels first, one under the other, and all their values after them.
        if not lower or not (lower.line.page.has_image or lower.has_digits):
            return None
        head = _tokens_in(upper.span, upper.source)
        tokens = head + _tokens_in(lower.span, upper.source)
        longest = self._longest(tokens, 0, upper.source, line_break=len(head))
        if not longest or longest[0] < len(head):
            return None
        last, label = longest
        if GOES_ON.match(upper.source.text, tokens[last].end, lower.span.end):
            return None
        return Span(tokens[len(head)].start, tokens[last].end), self.known[label]

    def _respelled(self, token: Token, source: Source) -> Token:
        """OCR reads "Totai" for "Total". A longer word, such as "Totals", is another word."""
        word = token.word
        if len(word) < SHORTEST_MISREAD_WORD or source.line_at(token.start).page.origin != "ocr":
            return token
        near = extractOne(word, self._long_words, scorer=Levenshtein.distance, score_cutoff=1)
        return token._replace(word=near[0]) if near and not word.startswith(near[0]) else token

    def _longest(self, tokens: list[Token], first: int, source: Source, line_break: int = 0) -> tuple[int, Key] | None:
        """The longest label from this token on, with its last token. It may wrap before the token `line_break`."""
        word = tokens[first].word
        longest: tuple[int, Key] | None = (first, (word,)) if (word,) in self.known else None
        label: Key = (self._spelled.get(word, word),)
        for index in range(first + 1, len(tokens)):
            if label not in self._beginnings:
                break
            if index != line_break and not _joined(source, tokens[index - 1].end, tokens[index].start):
                break
            word = self._spelled.get(tokens[index].word, tokens[index].word)
            if (*label, word) in self.known:
                longest = index, (*label, word)
            if word not in self._padding:
                label = (*label, word)
        return longest


def _joined(source: Source, start: int, end: int) -> bool:
    """A label goes on in the next line only in running text."""
    between = source.text[start:end]
    return bool(WITHIN_LABEL.fullmatch(between)) and ("\n" not in between or is_prose(source, start - 1))
