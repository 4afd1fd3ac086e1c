"""From a value's place to anchors, and from an anchor to the value in another document."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Literal, NamedTuple

from review.extraction.doctypes.kinds import TEXTUAL
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar, as_text
from review.extraction.lessons.model import Anchor, Spot
from review.extraction.page.analysis import remembered
from review.extraction.page.printed_values import printed_values, significant, supports
from review.extraction.page.source import Source, SourceLine, Span, Spanned, within
from review.extraction.text.folding import bare, tokens

MAX_PLACES = 30
MAX_LABEL_WORDS = 5
MAX_LABEL_LENGTH = 80
LINES_ABOVE = 5
SAME_TEXT_PLAY, SPOT_PLAY = 2.5, 0.8
RECURRING = {Shape.NAME, Shape.ADDRESS, Shape.TAX_ID}
CODES = {Shape.IDENTIFIER, Shape.TAX_ID}
LABEL_WORD = re.compile(r"[^\W\d_]+|#")
VALUE_START = re.compile(r"(?<![^\s:#.°º])[^\W_]")


class Sighting(NamedTuple):
    """A value that an anchor leads to. It is `clear` if everything is as it was in the corrected document."""

    span: Span
    value: str
    clear: bool


class Caption(NamedTuple):
    how: Literal["beside", "below"]
    label: str
    skipped: int


def places_of(field: Field, value: Scalar, source: Source) -> list[Span]:
    """On the printed pages of the document itself."""
    spans = (found.span for found in supports(field, value, [_own(source)], source) if found.span != _own(source))
    return list(islice(spans, MAX_PLACES)) if source.lines else []


def anchors_at(field: Field, span: Span, value: Scalar, source: Source) -> list[Anchor]:
    """Those that lead back to the value in this very document."""
    spot, printed = Spot.of(span, source), source[span]
    base = Anchor(how="spot", spot=spot)
    if field.kind in TEXTUAL:
        words = 0 if _fills_cell(span, source) and field.shape not in CODES else len(printed.split())
        base = base.model_copy(update={"words": words, "form": _form(field, printed)})
    anchors = [base.model_copy(update={"how": "same", "text": str(value)})] if field.shape in RECURRING else []
    for caption in _captions(span.start, source):
        anchor = base.model_copy(update=caption._asdict())
        found = _by_label(field, anchor, source)
        turn = next((turn for turn, other in enumerate(found) if same(field, other.value, value)), None)
        if turn is not None:
            anchors.append(anchor.model_copy(update={"turn": turn, "turns": len(found)}))
    sighted = None if anchors else follow(field, base, source)
    return [base] if sighted and same(field, sighted.value, value) else anchors


def follow(field: Field, anchor: Anchor, source: Source) -> Sighting | None:
    if anchor.how == "same":
        spans = places_of(field, anchor.text, source)
        span = next((s for s in spans if anchor.spot.lines_from(Spot.of(s, source)) <= SAME_TEXT_PLAY), None)
        return span and Sighting(
            span, anchor.text, field.shape in CODES or _fills_cell(span, source) != bool(anchor.words)
        )
    if anchor.how == "spot":
        near = [found for found in _at_spot(field, anchor, source) if found.clear or field.kind not in TEXTUAL]
        return near[0]._replace(clear=near[0].clear and len(near) == 1) if near else None
    if not (found := _by_label(field, anchor, source)):
        return None
    chosen = found[-1] if anchor.turn + 1 == anchor.turns > 1 else found[min(anchor.turn, len(found) - 1)]
    return chosen._replace(clear=chosen.clear and len(found) == anchor.turns)


def same(field: Field, one: object, other: object) -> bool:
    if one is None or other is None:
        return one is other
    if field.kind in TEXTUAL:
        return significant(field, str(one)) == significant(field, str(other))
    return as_text(one) == as_text(other)


def _own(source: Source) -> Span:
    lines = _own_lines(source)
    return Span(0, lines[-1].end if lines else 0)


@remembered
def _own_lines(source: Source) -> list[SourceLine]:
    return [line for line in source.lines if not line.file and line.page.origin != "xml"]


def _by_label(field: Field, anchor: Anchor, source: Source) -> list[Sighting]:
    """The different values that have the anchor's caption, in reading order."""
    label, lines = tokens(anchor.label), _own_lines(source)
    reach = range(1, LINES_ABOVE + 1) if anchor.how == "below" else (0,)
    labelled = (line.index for line in lines if bare(anchor.label) in bare(line.line.text))
    found: dict[str, Sighting] = {}
    for index in sorted({at + step for at in labelled for step in reach if at + step < len(lines)}):
        for sighting in _values(field, anchor, lines[index], source):
            captions = _captions(sighting.span.start, source)
            if any(c.how == anchor.how and tokens(c.label) == label and c.skipped == anchor.skipped for c in captions):
                found.setdefault(sighting.value, sighting)
    return list(found.values())


def _at_spot(field: Field, anchor: Anchor, source: Source) -> list[Sighting]:
    def distance(sighting: Sighting) -> float:
        return anchor.spot.lines_from(Spot.of(sighting.span, source))

    lines = _own_lines(source)
    lines = [line for line in lines if line.page.number == anchor.spot.page or line.page is lines[-1].page]
    near = (line for line in lines if anchor.spot.lines_from(Spot.of(Span(line.start, line.end), source)) <= SPOT_PLAY)
    found = (sighting for line in near for sighting in _values(field, anchor, line, source))
    starting = (s for s in found if field.shape in CODES or field.kind not in TEXTUAL or _starts_cell(s.span, source))
    return sorted((sighting for sighting in starting if distance(sighting) <= SPOT_PLAY), key=distance)


def _values(field: Field, anchor: Anchor, line: SourceLine, source: Source) -> Iterator[Sighting]:
    if field.kind not in TEXTUAL:
        for printed in printed_values(field, Span(line.start, line.end), source):
            value = as_text(printed.readings[0])
            yield Sighting(printed.span, value.lstrip("-") if field.deducted else value, True)
        return
    for start in (match.start() for match in VALUE_START.finditer(source.text, line.start, line.end)):
        words = source.text[start : source.cell_at(start).end].split(" ")
        text = " ".join(words[: anchor.words or None]).rstrip(",;:-" + "." * (field.shape in CODES))
        # Free text that shared its cell with other words may have another length now.
        is_bounded = field.shape in CODES or (not anchor.words and ":" not in text)
        if field.shape not in CODES or re.search(r"\d", text):
            yield Sighting(Span(start, start + len(text)), text, is_bounded and _form(field, text) == anchor.form)


def _form(field: Field, text: str) -> str:
    """`F-2026/031` and `G-2027/9` have one form."""
    if field.shape not in CODES:
        return ""
    return re.sub(r"[^\W_]+", lambda run: "A" if run[0].isalpha() else "9", text)


def _fills_cell(span: Span, source: Source) -> bool:
    return not bare(source.text[span.end : source.cell_at(span.end - 1).end])


def _starts_cell(span: Span, source: Source) -> bool:
    return source.cell_at(span.start).start == span.start


def _captions(offset: int, source: Source) -> Iterator[Caption]:
    """The words before the place and, unless they share its cell, the cell above it."""
    line, cell = source.line_at(offset), source.cell_at(offset)
    if beside := _words_before(Span(line.start, offset), source):
        yield Caption("beside", source[beside], _count(Span(beside.end, offset), source))
        if beside.start >= cell.start:
            return
    if (above := cell_above(cell, source)) and is_caption(source[above]):
        yield Caption("below", source[above].rstrip(": "), _count(Span(cell.start, offset), source))


def _words_before(lead: Span, source: Source) -> Span | None:
    """The last run of words. A currency sign or a month's name is none."""
    values: list[Spanned] = [*within(source.currencies, lead), *within(source.dates, lead)]
    words = [Span(*word.span()) for word in LABEL_WORD.finditer(source.folded, *lead)]
    words = [word for word in words if not any(word.overlaps(value) for value in values)]
    run = words[-1:]
    for word in reversed(words[-MAX_LABEL_WORDS:-1]):
        if re.search(r"  |[\w:]", source.text[word.end : run[0].start]):
            break
        run.insert(0, word)
    return Span(run[0].start, run[-1].end) if run and run[-1].end - run[0].start <= MAX_LABEL_LENGTH else None


def _count(span: Span, source: Source) -> int:
    return sum(found.end <= span.end for kind in (source.numbers, source.dates) for found in within(kind, span))


def is_caption(text: str) -> bool:
    words = LABEL_WORD.findall(text)
    return 0 < len(words) <= MAX_LABEL_WORDS and len(text) <= MAX_LABEL_LENGTH and not re.search(r"\d", text)


def cell_above(cell: Span, source: Source) -> Span | None:
    index = source.line_at(cell.start).index
    above = (other for line in reversed(source.lines[max(0, index - LINES_ABOVE) : index]) for other in line.cells)
    return next((other for other in above if source.cell_below(other) == cell), None)
