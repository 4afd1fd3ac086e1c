"""Finds the cues that lead to a field's marked values.

Each marked value suggests some cues: the words before it, after it, above it and below it, at several lengths. Every
one is followed in all the examples. One that leads to a wrong value in any marked example is dropped. Of the rest, the
one that is right most often is kept, then the best for the examples that are still left, and so on.

For "cover runs from 3 June 2024 to 2 June 2025", the end date suggests "the first date after 'to'" and "the second date
after 'cover runs from'". The first is dropped if any example has "to" before another date.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from typing import Literal, NamedTuple

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import MAX_CUES, Cue, Field
from review.extraction.examples.marks import Example, Mark
from review.extraction.examples.pointing import is_filler
from review.extraction.page import nearby_text
from review.extraction.page.cells import cell_at
from review.extraction.page.labels import cues
from review.extraction.page.labels.search import is_prose, tokens_of
from review.extraction.page.source import Source, Span, Spanned, within
from review.extraction.text.folding import bare, tokens

Side = Literal["after", "before", "below", "above"]
LONGEST_PHRASE, BEST_PHRASE = 5, 3
RUNS_TRIED = 3
# A phrase with more words between it and its value is probably about something else.
NEAR = 6
OTHER_PLACES = 6
# Another document may have this many words more between the phrase and its value, or in a text.
SPARE_WORDS, SPARE_WORDS_IN_A_TEXT = 2, 5
MOST_SKIPPED, MOST_WORDS, MOST_KNOWN, LONGEST_TEXT = 3, 30, 50, 200


class _Trial(NamedTuple):
    cue: Cue
    # The indexes of the examples on which it is right.
    right: frozenset[int]
    # Whether a marked place suggested it, and not another place with the same value.
    is_pointed_at: bool
    # On how many unmarked examples it leads to one value. The words of a good cue are in those too.
    recurs: int


def cues_for(field: Field, examples: Sequence[Example], unsettled: Collection[int]) -> list[Cue]:
    """For the examples with these indexes, which the field's labels do not settle."""
    known = _known_texts(field, examples)
    suggested: dict[Cue, bool] = {}
    for index in unsettled:
        for cue, is_pointed_at in _suggested(field, examples[index]):
            is_counted = bool(cue.words) and not cue.until and field.shape not in cues.CODES
            whole = cue.model_copy(update={"known": known}) if is_counted else cue
            suggested[whole] = is_pointed_at or suggested.get(whole, False)
    trials = [trial for cue, pointed in suggested.items() if (trial := _tried(cue, pointed, field, examples))]
    left, chosen = set(unsettled), list[Cue]()
    for trial in sorted(trials, key=_merit, reverse=True):
        if trial.right & left and len(chosen) < MAX_CUES:
            chosen.append(trial.cue.model_copy(update={"confirmed": len(trial.right) > 1}))
            left -= trial.right
    return chosen


def _known_texts(field: Field, examples: Sequence[Example]) -> tuple[str, ...]:
    values = (mark.value for example in examples if (mark := example.mark_of(field)))
    texts = dict.fromkeys(value for value in values if isinstance(value, str) and len(value) <= LONGEST_TEXT)
    return tuple(texts)[:MOST_KNOWN]


def _tried(cue: Cue, is_pointed_at: bool, field: Field, examples: Sequence[Example]) -> _Trial | None:
    """None if it misleads."""
    right, recurs = set(), 0
    for index, example in enumerate(examples):
        found = {each.value.readings for each in cues.follow(cue, field, example.source)}
        mark = example.mark_of(field)
        if mark is None:
            recurs += len(found) == 1
        elif not all(is_marked(field, mark, readings, example.source) for readings in found):
            return None
        elif found:
            right.add(index)
    return _Trial(cue, frozenset(right), is_pointed_at, recurs)


def is_marked(field: Field, mark: Mark, readings: Sequence[object], source: Source) -> bool:
    """Labels and cues lead to the first line of a text that wraps in its column."""
    if len(mark.spans) > 1:
        return bare(str(readings[0])) == bare(source[mark.spans[0]])
    unsigned = [str(reading).lstrip("-") for reading in readings] if field.deducted else readings
    return any(mark.agrees_with(field, reading) for reading in unsigned)


def _merit(trial: _Trial) -> tuple[object, ...]:
    cue = trial.cue
    has_an_end = bool(cue.until) or not cue.words
    length = len(tokens(cue.phrase))
    return (
        len(trial.right),
        trial.is_pointed_at,
        cue.reach <= NEAR,
        trial.recurs,
        has_an_end,
        cue.side in {"after", "below"},
        nearby_text.says_something(cue.phrase),
        length > 1,
        -cue.skip,
        -cue.reach,
        -abs(length - BEST_PHRASE),
        nearby_text.says_something(cue.until),
        -len(cue.until),
    )


def _suggested(field: Field, example: Example) -> Iterator[tuple[Cue, bool]]:
    mark, source = example.mark_of(field), example.source
    if not mark or not mark.spans:
        return
    # Another field's value will be different in the next document, so no phrase may hold it.
    values = [span for other in example.marks.values() for span in other.spans]
    texts = (other.value for other in example.marks.values() if isinstance(other.value, str))
    values += (span for text in texts for span in cues.places_of(source, text))
    others = [span for span in nearby_text.of_value(field, mark.value, source) if not span.overlaps(mark.spans[0])]
    for span in (mark.spans[0], *others[:OTHER_PLACES]):
        for side, phrase, region in _phrases(field, span, source, values):
            make = _text_cues if field.kind is Kind.TEXT else _figure_cues
            for cue in make(Cue(phrase=phrase, side=side), field, span, region, source):
                yield cue, span == mark.spans[0]


def _phrases(field: Field, span: Span, source: Source, values: Sequence[Span]) -> Iterator[tuple[Side, str, Span]]:
    """Each with the region between it and the far end of the value."""
    runs_before = _runs(Span(max(0, span.start - cues.REACH // 2), span.start), source, values)
    for run in runs_before[-RUNS_TRIED:]:
        for length in range(1, min(len(run), LONGEST_PHRASE) + 1):
            if phrase := _phrase(run[-length:], source):
                yield "after", phrase, Span(run[-1].end, span.end)
    for run in _runs(Span(span.end, span.end + cues.REACH // 4), source, values)[:1]:
        for length in range(1, min(len(run), LONGEST_PHRASE) + 1):
            if phrase := _phrase(run[:length], source):
                yield "before", phrase, Span(span.start, run[0].start)
    cell = cell_at(source, span.start)
    sides: tuple[Side, Side] = ("below", "above")
    for side, heading in zip(sides, (cell.above, cell.below), strict=True):
        if not heading or heading.has_digits or any(value.overlaps(heading.span) for value in values):
            continue
        if tokens(heading.text) and len(heading.text) <= LONGEST_TEXT and nearby_text.says_something(heading.text):
            yield side, heading.text, Span(cell.span.start, span.end)


def _runs(region: Span, source: Source, values: Sequence[Span]) -> list[list[Span]]:
    """The runs of words in the region. A figure, another value or the end of a cell ends one."""
    figures: list[Spanned] = [*within(source.dates, region), *within(source.currencies, region), *values]
    runs: list[list[Span]] = [[]]
    for token in within(tokens_of(source), region):
        word = Span(token.start, token.end)
        gap = source.text[runs[-1][-1].end : word.start] if runs[-1] else ""
        if "  " in gap or ("\n" in gap and not is_prose(source, runs[-1][-1].start)):
            runs.append([])
        is_inside = region.start <= word.start and word.end <= region.end
        if token.word.isalpha() and is_inside and not any(word.overlaps(figure) for figure in figures):
            runs[-1].append(word)
        else:
            runs.append([])
    return [run for run in runs if run]


def _phrase(words: Sequence[Span], source: Source) -> str:
    """Empty for one or two words that could stand anywhere."""
    text = " ".join(source.text[words[0].start : words[-1].end].split())
    is_telling = len(words) >= BEST_PHRASE or not all(map(is_filler, tokens(text)))
    return text if is_telling and len(text) <= LONGEST_TEXT else ""


def _figure_cues(cue: Cue, field: Field, span: Span, region: Span, source: Source) -> Iterator[Cue]:
    skipped = sum(not value.span.overlaps(span) for value in cues.figures_in(region, field, source))
    between = cues.words_between(region, span, cue.side, source)
    if skipped <= MOST_SKIPPED and between <= MOST_WORDS:
        yield cue.model_copy(update={"skip": skipped, "reach": between and between + SPARE_WORDS})


def _text_cues(cue: Cue, field: Field, span: Span, region: Span, source: Source) -> Iterator[Cue]:
    """A text stands right by its phrase. What differs is how its other end is found."""
    count = len(source[span].split())
    if bare(source[region]) != bare(source[span]) or count > MOST_WORDS:
        return
    yield cue.model_copy(update={"words": count})
    if cue.side == "before":
        return
    rest = Span(span.end, source.cell_at(span.end - 1).end)
    if not re.search(r"\w", source[rest]):
        yield cue
    for run in _runs(Span(span.end, span.end + cues.REACH // 4), source, ())[:1]:
        if not bare(source.text[span.end : run[0].start]) and (run[0].start < rest.end or is_prose(source, span.start)):
            for length in range(1, min(len(run), BEST_PHRASE) + 1):
                until = " ".join(source.text[run[0].start : run[length - 1].end].split())
                yield cue.model_copy(update={"until": until, "words": count + SPARE_WORDS_IN_A_TEXT})
