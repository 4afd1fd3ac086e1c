"""Follows a field's cues to its values. A cue names words of the document and says where the value stands from them."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Cue, Field, Shape
from review.extraction.page.analysis import remembered
from review.extraction.page.cells import cell_at
from review.extraction.page.labels.search import is_prose, tokens_of
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, Span, Spanned, within
from review.extraction.text.folding import bare, tokens

MAX_PLACES = 50
# How far from its phrase a value is looked for, in characters.
REACH = 300
WORD = re.compile(r"\S+")
LETTERS = re.compile(r"[^\W\d_]+")
# What stands around a text without being part of it.
LEADING, TRAILING = " \n.:,;#=-–)\"”»'", ' \n:,;(-–"“«'
CODES = frozenset({Shape.IDENTIFIER, Shape.TAX_ID})


class Cued(NamedTuple):
    phrase: Span
    value: Printed
    # Its cue is confirmed, and the page shows where the value ends.
    is_clear: bool


@remembered
def cued_values(source: Source, field: Field) -> list[Cued]:
    """In the order of the field's cues."""
    return [found for cue in field.cues for found in follow(cue, field, source)]


def follow(cue: Cue, field: Field, source: Source) -> Iterator[Cued]:
    for phrase in places_of(source, cue.phrase):
        region = _region(cue, phrase, source)
        if region is None:
            continue
        if field.kind is not Kind.TEXT:
            value = _figure_in(region, cue, field, source)
            if value:
                yield Cued(phrase, value, cue.confirmed)
        elif text := _text_in(region, cue, field, source):
            span, is_whole = text
            yield Cued(phrase, Printed(span, (" ".join(source[span].split()),)), cue.confirmed and is_whole)


@remembered
def places_of(source: Source, phrase: str) -> list[Span]:
    """Whatever its case, accents, punctuation and line breaks."""
    wanted, printed = tokens(phrase), tokens_of(source)
    starts = _starts_by_word(source).get(wanted[0], ()) if wanted else ()
    runs = (printed[start : start + len(wanted)] for start in starts)
    spans = (Span(run[0].start, run[-1].end) for run in runs if tuple(token.word for token in run) == wanted)
    return list(islice(spans, MAX_PLACES))


@remembered
def _starts_by_word(source: Source) -> dict[str, list[int]]:
    starts = defaultdict(list)
    for index, token in enumerate(tokens_of(source)):
        starts[token.word].append(index)
    return starts


def _region(cue: Cue, phrase: Span, source: Source) -> Span | None:
    """The text on the cue's side of its phrase."""
    if cue.side == "after":
        return Span(phrase.end, min(phrase.end + REACH, len(source.text)))
    if cue.side == "before":
        return Span(max(0, phrase.start - REACH), phrase.start)
    cell = cell_at(source, phrase.start)
    if bare(cell.text) != bare(cue.phrase):
        return None  # A word of a sentence heads nothing.
    other = cell.below if cue.side == "below" else cell.above
    return other.span if other else None


def _figure_in(region: Span, cue: Cue, field: Field, source: Source) -> Printed | None:
    values = figures_in(region, field, source)
    if cue.side == "before":
        values.reverse()
    if len(values) <= cue.skip:
        return None
    value = values[cue.skip]
    return value if words_between(region, value.span, cue.side, source) <= cue.reach else None


def figures_in(region: Span, field: Field, source: Source) -> list[Printed]:
    """The values of a kind other than text. Where some amounts have cents or a currency, a bare number is no amount."""
    values = [value for value in printed_values(field, region, source) if region.start <= value.span.start]
    if field.kind is not Kind.MONEY:
        return values
    amounts = [v for v in values if any(n.has_cents or n.currency for n in within(source.numbers, v.span))]
    return amounts or values


def words_between(region: Span, value: Span, side: str, source: Source) -> int:
    """From the phrase to the value. The month of a date and the code of a currency are no words."""
    between = Span(value.end, region.end) if side == "before" else Span(region.start, value.start)
    figures: list[Spanned] = [*within(source.dates, between), *within(source.currencies, between)]
    words = (Span(*word.span()) for word in LETTERS.finditer(source.text, *between))
    return sum(not any(word.overlaps(figure) for figure in figures) for word in words)


def _text_in(region: Span, cue: Cue, field: Field, source: Source) -> tuple[Span, bool] | None:
    """With whether it is known to be whole."""
    region = trimmed(region, source)
    if region.start >= region.end:
        return None
    if cue.until:
        ends = (place for place in places_of(source, cue.until) if region.start < place.start < region.end)
        if not (end := next(ends, None)):
            return None
        span = trimmed(Span(region.start, end.start), source)
        return (span, True) if not cue.words or len(source[span].split()) <= cue.words else None
    run = _run_before(region, source) if cue.side == "before" else _run_after(region, source)
    if not cue.words:
        span = trimmed(Span(run.start, source.cell_at(run.start).end), source)
        # A cell with a colon is the next label, and running text does not end with its line.
        return None if ":" in source[source.cell_at(run.start)][-2:] else (span, not _runs_on(span, source))
    return _counted(run, cue, field, source)


def _counted(run: Span, cue: Cue, field: Field, source: Source) -> tuple[Span, bool] | None:
    """So many words, or as many as a known text has. A code is one word, but a name may have more than before."""
    words = [Span(*word.span()) for word in WORD.finditer(source.text, *run)]

    def nearest(count: int) -> Span:
        chosen = words[-count:] if cue.side == "before" else words[:count]
        return trimmed(Span(chosen[0].start, chosen[-1].end), source, stop=True)

    for known in sorted(cue.known, key=len, reverse=True):
        if bare(source[span := nearest(len(known.split()))]) == bare(known):
            return span, True
    span = nearest(cue.words)
    if field.shape in CODES:
        return (span, cue.words == 1) if re.search(r"\d", source[span]) else None
    is_no_name = source[span].islower() and any(map(str.isupper, "".join(cue.known)))
    return (span, False) if bare(source[span]) and not is_no_name else None


def _run_after(region: Span, source: Source) -> Span:
    """The first cell. Running text goes on in the next line."""
    cell = source.cell_at(region.start)
    if _runs_on(cell, source) and cell.end + 1 < region.end:
        return Span(region.start, min(source.cell_at(cell.end + 1).end, region.end))
    return Span(region.start, min(cell.end, region.end))


def _run_before(region: Span, source: Source) -> Span:
    cell = source.cell_at(region.end - 1)
    if cell.start - 2 > region.start and _runs_on(above := source.cell_at(cell.start - 2), source):
        return Span(max(above.start, region.start), region.end)
    return Span(max(cell.start, region.start), region.end)


def _runs_on(span: Span, source: Source) -> bool:
    return is_prose(source, span.start) and source.text[span.end : span.end + 1] == "\n" and source[span][-1:] != "."


def trimmed(span: Span, source: Source, *, stop: bool = False) -> Span:
    """Without the punctuation around it. With `stop`, also without a full stop that is no abbreviation's."""
    text = source[span]
    start = span.start + len(text) - len(text.lstrip(LEADING))
    text = text.lstrip(LEADING).rstrip(TRAILING)
    if stop and re.search(r"(?:\w{4}|\d)\.$", text):
        text = text[:-1]
    return Span(start, start + len(text))
