"""Reads lists, amounts in parts, values by a cue, and values that follow their label with nothing between."""

import re
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from review.extraction.candidates.by_label import (
    BULLET,
    cells_under,
    leading_cue,
    outside_rows,
    paragraph_from,
    printed_under,
)
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.engines.local.finds import Find
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import significant
from review.extraction.page.source import Source, Span
from review.extraction.text.languages import any_of, words

CODE = re.compile(r"\S*\d\S*")
SEMICOLON = re.compile(r"; *")
# The comma of "Olmo, S.L." parts nothing.
COMMA = re.compile(r", +(?!(?:[A-Z]\.){2}|(?i:inc|ltd|llc|s\.?[al])\b)")
# In points: how far apart the lines of a list may start.
FLUSH = 4


def _find(field: Field, found: Labelled, labels: Labels) -> Find:
    find = Find.of(found, labels.source)
    return find._replace(value=find.value.lstrip("-")) if field.deducted else find


def cued(field: Field, labels: Labels) -> Find | None:
    """The value that the field's cues lead to."""
    if not (found := leading_cue(field, labels)):
        return None
    source, value = labels.source, as_text(found.value.readings[0])
    find = Find.at(source, found.value.span, value.lstrip("-") if field.deducted else value, found.phrase)
    if field.shape is Shape.ADDRESS:
        text = " ".join(source[line] for line in paragraph_from(found.value.span, labels, is_address=True))
        find = Find(" ".join(text.split()), text)
    return find.sure_if(found.is_clear)


def unpunctuated(field: Field, labels: Labels) -> Iterator[Find]:
    """The rest of each cell that starts with a strong label, as in "Policy AB-123". Only a code is sure."""
    if field.kind is not Kind.TEXT or field.shape:
        return
    source = labels.source
    for label in labels.printed:
        if (field, True) not in label.meaning.fields or source.line_at(label.start).page.origin == "xml":
            continue
        cell = source.cell_at(label.start)
        rest = Span(label.end + 1, cell.end)
        if label.start == cell.start and rest.start < rest.end:
            yield Find.at(source, rest).sure_if(bool(CODE.fullmatch(source[rest])))


def parts(field: Field, labels: Labels) -> list[Find]:
    """An additive field's amounts, or their sum where that is printed too."""
    labelled = list(outside_rows(field, labels))
    if not labelled:
        return []
    tight = {each.value.span: each for each in labelled if each.rank.tight}
    if tight:
        return _parts_or_sum([_find(field, each, labels) for each in tight.values()])
    clearest = max(labelled, key=lambda each: each.rank)
    return [_find(field, clearest, labels).sure_if(clearest.rank is Rank.STRONG and len(labelled) == 1)]


def _parts_or_sum(finds: list[Find]) -> list[Find]:
    if len(finds) == 2 and finds[0].value == finds[1].value:
        return [finds[0].sure_if(False)]  # Two parts, or one printed twice.
    total = sum(Decimal(find.value) for find in finds)
    for find in reversed(finds):
        if 2 * Decimal(find.value) == total:
            return [find]
    return finds


def items(field: Field, labels: Labels) -> list[Find]:
    """The items of the lists by the field's clearest labels, each once."""
    tight = [each for each in printed_under(labels, field.name) if each.rank.tight]
    best = max((each.rank for each in tight), default=Rank.NONE)
    finds: dict[str, Find] = {}
    for found in tight:
        if found.rank is not best:
            continue
        for find in _listed(found, labels):
            if key := significant(field, find.value):
                finds.setdefault(key, find)
    return list(finds.values())


def _listed(found: Labelled, labels: Labels) -> Iterator[Find]:
    """A list runs on in a text, or has a line for each item: after bullets, or in a column under the label."""
    source = labels.source
    cells = _cells_of_list(found, labels)
    is_column = found.below and len(cells) > 1
    for cell in cells:
        text = source[cell]
        if bullet := BULLET.match(text):
            yield Find(text[bullet.end() :], text)
        elif is_column:
            yield Find(text, text)
        else:
            for item in _split(text):
                yield Find(item, text)


def _cells_of_list(found: Labelled, labels: Labels) -> list[Span]:
    """A list beside its label goes on only in lines that are flush with its first, unless that breaks off."""
    source, first = labels.source, found.value.span
    if BULLET.fullmatch(source[first]):
        first = source.cell_at(first.end + 1)
    under = cells_under(first, labels)
    if found.below or source[first].endswith((",", ";")):
        return [first, *under]
    return [first, *(cell for cell in under if _stands_flush(cell, first, source))]


def _stands_flush(cell: Span, first: Span, source: Source) -> bool:
    return abs(source.boxes(cell)[0].x0 - source.boxes(first)[0].x0) < FLUSH


def _split(text: str) -> list[str]:
    """At semicolons or else at commas. Only the last item follows an "and"."""
    separator = SEMICOLON if ";" in text else COMMA
    *listed, last = separator.split(text)
    listed += _conjunction().split(last, maxsplit=1)
    stripped = [item.strip(" ,;") for item in listed]
    return [item for item in stripped if item]


@cache
def _conjunction() -> re.Pattern[str]:
    return re.compile(rf"(?:^| )(?:{any_of(words('conjunctions') - {'&'})}) ")
