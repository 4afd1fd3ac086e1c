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


class Reference(NamedTuple):
    quote: str
    annex: str
    is_supplied: bool


@remembered
def _annexes_named(source: Source) -> list[Span]:
    return list(_mentions(Text.of(source)))


def reference_for(field: Field, cues: str, text: Text) -> Reference | None:
    """One with nothing but pointing words between the annex and the field's label, or one of the `cues`."""
    for annex in _annexes_named(text.source):
        quote = _pointing_to(annex, field, text)
        if not quote and cues:
            quote = _after_cue(annex, cues, text)
        if quote:
            name = " ".join(text.source[annex].split())
            return Reference(text.source[quote], name, is_supplied(name, text.source) or _is_run_in(annex, text))
    return None


def _mentions(text: Text) -> Iterator[Span]:
    """ "Schedule" and its like are also ordinary words, so they need a number, a capital or a pointer before them."""
    for match in annex_words().finditer(text.folded):
        designation = DESIGNATION.match(text.source.text, match.end())
        span = Span(match.start(), (designation or match).end())
        if designation or text.search(r"<points>\s+(?:\w+\s+){0,2}$", text.before(span, 30)):
            yield span


def _pointing_to(annex: Span, field: Field, text: Text) -> Span | None:
    labels = _labels(field)
    for label in labels.finditer(text.folded, max(0, annex.start - REACH), annex.start):
        if _points(Span(label.end(), annex.start), text) and not _is_qualified(label.start(), text):
            return Span(label.start(), annex.end)
    lead = text.at(r"\s+(?!in\b|en\b)<points>(?:\s|<point_fillers>)*", annex.end)
    if lead and (named := labels.search(text.folded, annex.end, lead.end() + 40)) and named.start() <= lead.end():
        return Span(annex.start, named.end())
    return None


def _after_cue(annex: Span, cues: str, text: Text) -> Span | None:
    """As in "this agreement expires on the date set out in Annex 2"."""
    lead = text.before(annex, REACH)
    if not text.search("<this_contract>", lead):
        return None
    for cue in text.all(cues, lead):
        if _points(Span(cue.end(), annex.start), text) and text.search("<dated>", Span(cue.end(), annex.start)):
            return Span(cue.start(), annex.end)
    return None


def _points(between: Span, text: Text) -> bool:
    """A form may be in another language than its few words suggest, so all languages count."""
    gap = text.folded[between.start : between.end]
    return bool(pattern(POINTING, None).fullmatch(gap) and (pattern("<points>", None).search(gap) or ":" in gap))


def _is_qualified(start: int, text: Text) -> bool:
    """The "delivery date" is not the "date"."""
    word = re.search(r"([^\W\d]+) $", text.folded[max(0, start - 30) : start])
    return word is not None and word[1] not in folded_phrases("point_fillers") | folded_phrases("also")


@lru_cache(maxsize=512)
def _labels(field: Field) -> re.Pattern[str]:
    spelled = (r"\W{1,3}".join(map(re.escape, label)) for label in sorted(field.ranked_labels(), key=len, reverse=True))
    return re.compile(rf"(?<!\w)(?:{'|'.join(spelled)})(?!\w)")


def _is_run_in(annex: Span, text: Text) -> bool:
    """Text that has lost its line ends shows a heading only by its capitals."""
    name = text.source[annex]
    at = text.source.text.find(name.upper(), max(annex.end, text.closing.start)) if not name.isupper() else -1
    return at >= 0 and text.source.line_at(at).end - at > 2 * REACH
