"""Reads lists, amounts in parts, values by a cue, and values that follow their label with nothing between."""

import re
from collections.abc import Iterator
from decimal import Decimal

from review.extraction.candidates.by_label import BULLET, cells_under, leading_cue, outside_rows, paragraph_from
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import as_text
from review.extraction.engines.local.finds import Find, printed_under
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import significant
from review.extraction.page.source import Source, Span
from review.extraction.text.languages import any_of, words


def _find(field: Field, found: Labelled, labels: Labels) -> Find:
    find = Find.of(found, labels.source)
    return find._replace(value=find.value.lstrip("-")) if field.deducted else find


def cued(field: Field, labels: Labels) -> Find | None:
    if not (found := leading_cue(field, labels)):
        return None
    source, value = labels.source, as_text(found.value.readings[0])
    find = Find.at(source, found.value.span, value.lstrip("-") if field.deducted else value, found.phrase)
    if field.shape is Shape.ADDRESS:
        text = " ".join(source[line] for line in paragraph_from(found.value.span, labels, is_address=True))
        find = Find(" ".join(text.split()), text)
    return find.sure_if(found.is_clear)


def unpunctuated(field: Field, labels: Labels) -> Iterator[Find]:
    """As in "Policy AB-123"."""
    source = labels.source
    for label in labels.printed:
        if (field, True) not in label.meaning.fields or source.line_at(label.start).page.origin == "xml":
            continue
        cell = source.cell_at(label.start)
        if field.kind is Kind.TEXT and not field.shape and label.start == cell.start and label.end + 1 < cell.end:
            rest = Span(label.end + 1, cell.end)
            yield Find.at(source, rest).sure_if(bool(re.fullmatch(r"\S*\d\S*", source[rest])))


def parts(field: Field, labels: Labels) -> list[Find]:
    """An additive field's amounts, or their sum where that is printed too."""
    found = list({each.value.span: each for each in outside_rows(field, labels) if each.rank.tight}.values())
    if not found:
        loose = sorted(outside_rows(field, labels), key=lambda each: -each.rank)
        return [_find(field, each, labels).sure_if(each.rank is Rank.STRONG and len(loose) == 1) for each in loose[:1]]
    finds = [_find(field, each, labels) for each in found]
    if len(finds) == 2 and finds[0].value == finds[1].value:
        return [finds[0].sure_if(False)]  # Two parts, or one printed twice.
    total = sum(Decimal(find.value) for find in finds)
    return [find for find in finds if 2 * Decimal(find.value) == total][-1:] or finds


def items(field: Field, labels: Labels) -> list[Find]:
    """A list in one line, or with a line for each item."""
    source = labels.source
    found = [each for each in printed_under(labels, field.name) if each.rank.tight]
    best = max((each.rank for each in found), default=Rank.NONE)
    finds: dict[str, Find] = {}
    for each in (each for each in found if each.rank is best):
        first = each.value.span
        if BULLET.fullmatch(source[first]):
            first = source.cell_at(first.end + 1)
        cells = [first, *cells_under(first, labels)]
        is_column = each.below and len(cells) > 1
        if not each.below and not source[first].endswith((",", ";")):
            cells = [first, *(cell for cell in cells[1:] if _stands_flush(cell, first, source))]
        for cell in cells:
            bullet = BULLET.match(source[cell])
            text = source[cell][bullet.end() if bullet else 0 :]
            for item in [text] if bullet or is_column else _split(text):
                finds.setdefault(significant(field, item), Find(item, source[cell]))
    return [find for key, find in finds.items() if key]


def _stands_flush(cell: Span, first: Span, source: Source) -> bool:
    return abs(source.boxes(cell)[0].x0 - source.boxes(first)[0].x0) < 4


def _split(text: str) -> list[str]:
    """The comma of "Olmo, S.L." parts nothing, and only the last item follows an "and"."""
    listed = re.split(r"; *" if ";" in text else r", +(?!(?:[A-Z]\.){2}|(?i:inc|ltd|llc|s\.?[al])\b)", text)
    listed[-1:] = re.split(rf"(?:^| )(?:{any_of(words('conjunctions') - {'&'})}) ", listed[-1], maxsplit=1)
    return [item.strip(" ,;") for item in listed if item.strip(" ,;")]
