"""References that send the reader to an annex for a field's value."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from review.extraction.candidates.contracts.sentences import Text
from review.extraction.checks.evidence import is_supplied
from review.extraction.doctypes.schema import Field
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source, Span
from review.extraction.text.phrases import annex_words, folded_phrases, pattern

REACH = 160
DESIGNATION = re.compile(r"\s(?:[Nn][oº°r]\.? ?)?(?:[IVX]{1,5}|\d{1,2}(?:\.\d{1,2})?|[A-Z](?:-\d)?)(?![\w/]|[.,]\d)")
POINTING = r"(?:[\s,:(-]|<points>|<point_fillers>)*"
LAST_WORD = re.compile(r"([^\W\d]+) $")


class Reference(NamedTuple):
    quote: str
    annex: str
    is_supplied: bool


@remembered
def _annexes_named(source: Source) -> list[Span]:
    return list(_mentions(Text.of(source)))


def reference_for(field: Field, cues: str, text: Text) -> Reference | None:
    """The first mention of an annex that only pointing words part from the field's label, or from one of the `cues`."""
    for annex in _annexes_named(text.source):
        quote = _pointing_to(annex, field, text)
        if not quote and cues:
            quote = _after_cue(annex, cues, text)
        if quote:
            name = " ".join(text.source[annex].split())
            return Reference(text.source[quote], name, is_supplied(name, text.source) or _is_run_in(annex, text))
    return None


def _mentions(text: Text) -> Iterator[Span]:
    """Words such as "Schedule" are also ordinary ones, so they need a number or a letter, or a pointer before them."""
    for match in annex_words().finditer(text.folded):
        designation = DESIGNATION.match(text.source.text, match.end())
        span = Span(match.start(), (designation or match).end())
        if designation or text.search(r"<points>\s+(?:\w+\s+){0,2}$", text.before(span, 30)):
            yield span


def _pointing_to(annex: Span, field: Field, text: Text) -> Span | None:
    """The passage that joins the annex to a label: "the fee is set out in Annex 2", or "Annex 2 sets out the fee"."""
    labels = _labels(field)
    for before in labels.finditer(text.folded, max(0, annex.start - REACH), annex.start):
        if _points(Span(before.end(), annex.start), text) and not _is_qualified(before.start(), text):
            return Span(before.start(), annex.end)
    pointer = text.at(r"\s+(?!in\b|en\b)<points>(?:\s|<point_fillers>)*", annex.end)
    if not pointer:
        return None
    after = labels.search(text.folded, annex.end, pointer.end() + 40)
    if after and after.start() <= pointer.end():
        return Span(annex.start, after.end())
    return None


def _after_cue(annex: Span, cues: str, text: Text) -> Span | None:
    """As in "this agreement expires on the date set out in Annex 2"."""
    lead = text.before(annex, REACH)
    if not text.search("<this_contract>", lead):
        return None
    for cue in text.all(cues, lead):
        between = Span(cue.end(), annex.start)
        if _points(between, text) and text.search("<dated>", between):
            return Span(cue.start(), annex.end)
    return None


def _points(between: Span, text: Text) -> bool:
    """Whether the span has a pointing word or a colon, and otherwise only fillers.

    A form may be in another language than its few words suggest, so all languages count.
    """
    gap = text.folded[between.start : between.end]
    if not pattern(POINTING, None).fullmatch(gap):
        return False
    return ":" in gap or bool(pattern("<points>", None).search(gap))


def _is_qualified(start: int, text: Text) -> bool:
    """Whether a word before the label changes its meaning: the "delivery date" is not the "date"."""
    word = LAST_WORD.search(text.folded[max(0, start - 30) : start])
    return word is not None and word[1] not in folded_phrases("point_fillers") | folded_phrases("also")


@lru_cache(maxsize=512)
def _labels(field: Field) -> re.Pattern[str]:
    spelled = (r"\W{1,3}".join(map(re.escape, label)) for label in sorted(field.ranked_labels(), key=len, reverse=True))
    return re.compile(rf"(?<!\w)(?:{'|'.join(spelled)})(?!\w)")


def _is_run_in(annex: Span, text: Text) -> bool:
    """Whether the annex follows in the same text. Where line ends are lost, only capitals show its heading."""
    name = text.source[annex]
    if name.isupper():
        return False
    heading = text.source.text.find(name.upper(), max(annex.end, text.closing.start))
    return heading >= 0 and text.source.line_at(heading).end - heading > 2 * REACH
