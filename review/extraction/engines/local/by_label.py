"""Reads any field by the labels that its type gives it."""

import re
from collections.abc import Iterator
from decimal import Decimal

from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.engines.local.finds import Find, printed_under
from review.extraction.page.labels import Labelled, Labels
from review.extraction.page.printed_values import printed_values, significant
from review.extraction.page.rank import Rank
from review.extraction.page.source import Source, Span, within
from review.extraction.text.languages import any_of, words

MAX_CANDIDATES = 20
MAX_ITEMS = 200
BULLET = re.compile(r"(?:[-–•*·▪◦]|\d{1,3}[.)]|[a-z]\))(?: +|$)")
# How far below a line the next one of the same paragraph stands, in heights of its text.
PARAGRAPH_REACH = 0.9


def candidates(field: Field, labels: Labels) -> list[Find]:
    """Likeliest first, each value once."""
    found = sorted(_outside_rows(field, labels), key=lambda found: (not found.rank.tight, -found.rank))
    distinct: dict[str, Labelled] = {}
    for each in found:
        value = str(each.value.readings[0])
        distinct.setdefault(significant(field, value) if field.kind in TEXTUAL else value, each)
    ranked = list(distinct.values())[:MAX_CANDIDATES]
    finds = [_find(field, each, labels).sure_if(_is_clear(field, each, ranked, labels)) for each in ranked]
    return finds or list(_unpunctuated(field, labels))


def _outside_rows(field: Field, labels: Labels) -> Iterator[Labelled]:
    """A row's own period or date is not the document's."""
    return (
        found for found in printed_under(labels, field.name) if field.required or not labels.in_rows(found.label.start)
    )


def _is_clear(field: Field, found: Labelled, ranked: list[Labelled], labels: Labels) -> bool:
    """Two values under tight labels are a conflict, which the checks report. Under vague ones they are a close call."""
    tied = sum(other.rank is found.rank for other in ranked) > 1
    if found.rank.tight:
        return not (tied and field.kind in TEXTUAL and found.rank < Rank.STRONG)
    # Of a period, only one day may be printed.
    alike = {other.name for other in labels.doc_type.fields if other.kind is field.kind} - {field.name}
    is_shared = any(other.label == found.label and other.field in alike for other in labels.at(found.value.span))
    return found.rank is Rank.STRONG and not tied and not is_shared


def _find(field: Field, found: Labelled, labels: Labels) -> Find:
    find = Find.of(found, labels.source)
    if field.deducted:
        return find._replace(value=find.value.lstrip("-"))
    if field.kind is Kind.TEXT and field.shape in {None, "address"}:
        parts = [labels.source[part] for part in _paragraph(found.value.span, labels, whole=bool(field.shape))]
        return find if len(parts) == 1 else Find(" ".join(parts), " ".join(parts))
    return find


def _paragraph(first: Span, labels: Labels, whole: bool) -> Iterator[Span]:
    """A text goes on below if it breaks off. An address always does."""
    source = labels.source
    yield (part := first)
    for following in _cells_under(first, labels):
        goes_on = whole or source[part].endswith((",", "-")) or source.text[following.start].islower()
        if not goes_on or part.end != source.cell_at(part.start).end:
            return
        yield (part := following)


def _cells_under(cell: Span, labels: Labels) -> Iterator[Span]:
    """Down to the next gap or label."""
    source = labels.source
    for _ in range(MAX_ITEMS):
        if not (under := source.cell_below(cell, PARAGRAPH_REACH)):
            return
        line = source.line_at(under.start)
        if BULLET.fullmatch(source[under]) and under != line.cells[-1]:
            under = line.cells[line.cells.index(under) + 1]
        heads = any(label.start == under.start and label.end == under.end for label in within(labels.printed, under))
        is_taken = any(found.rank.tight and not found.below for found in labels.on(line.index))
        if heads or is_taken or ":" in source[under] or labels.is_header(line.index):
            return
        yield (cell := under)


def _unpunctuated(field: Field, labels: Labels) -> Iterator[Find]:
    """As in "Policy AB-123" and "[x] Urgent"."""
    source = labels.source
    for label in labels.printed:
        if (field, True) not in label.meaning.fields or source.line_at(label.start).page.origin == "xml":
            continue
        cell = source.cell_at(label.start)
        if field.kind is Kind.TEXT and not field.shape and label.start == cell.start and label.end + 1 < cell.end:
            rest = Span(label.end + 1, cell.end)
            yield Find.at(source, rest).sure_if(bool(re.fullmatch(r"\S*\d\S*", source[rest])))
        if field.kind is Kind.BOOLEAN:
            before = Span(max(source.line_at(label.start).start, label.start - 5), label.start)
            for box in printed_values(field, before, source)[-1:]:
                yield Find(str(box.readings[0]).lower(), source[Span(box.span.start, label.end)])


def parts(field: Field, labels: Labels) -> list[Find]:
    """An additive field's amounts, or their sum where that is printed too."""
    found = list({each.value.span: each for each in _outside_rows(field, labels) if each.rank.tight}.values())
    if not found:
        return candidates(field, labels)[:1]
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
        cells = [first, *_cells_under(first, labels)]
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
