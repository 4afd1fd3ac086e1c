"""Whether the page's own text, at some place, says a given value."""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from review.extraction.doctypes.kinds import NUMERIC, TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.doctypes.values import Scalar, stored
from review.extraction.page.analysis import remembered
from review.extraction.page.identifiers import serial_numbers
from review.extraction.page.source import Source, Span, shared_width, within
from review.extraction.page.ticks import groups_of, is_denied
from review.extraction.text.conventions import local_dollar, named_currencies
from review.extraction.text.folding import bare, fold, squeeze
from review.extraction.text.languages import pattern
from review.extraction.text.printed.dates import PrintedDate
from review.extraction.text.printed.durations import durations_in
from review.extraction.text.printed.numbers import PrintedNumber
from review.extraction.text.printed.places import places_in

LINES_UNDER_A_PERCENT_SIGN = 6
MAX_WRAPPED_LINES = 8
EVERY_CHARACTER = re.compile(r".")
LETTER_OR_DIGIT = re.compile(r"[^\W_]")
LETTER_DIGIT_OR_DECIMAL_MARK = re.compile(r"[^\W_]|(?<=\d)[.,](?=\d)")


class Printed(NamedTuple):
    """A whole value on the page. It has several readings where the document's conventions leave it open."""

    span: Span
    readings: tuple[Scalar, ...]
    # The page allows this reading without stating it.
    implied: bool = False
    # Where a wrapped text goes on after other cells.
    rest: tuple[Span, ...] = ()


def printed_values(field: Field, span: Span, source: Source) -> list[Printed]:
    """The values of the field's kind that the span touches, each widened to its whole. Not for text."""
    if field.kind in NUMERIC:
        return [found for number in within(source.numbers, span) if (found := as_kind(field, number, source))]
    if field.kind is Kind.DATE:
        return [_as_date(printed, source) for printed in within(source.dates, span)]
    if field.kind is Kind.CURRENCY:
        return [Printed(Span(c.start, c.end), _meant(c.codes, source)) for c in within(source.currencies, span)]
    if field.kind is Kind.CHOICE:
        found_choices = [found for choice in field.choices for found in _texts(field, choice, [span], source)]
        whole = [p for p in found_choices if not any(_inside(p.span, other.span) for other in found_choices)]
        return _chosen(field, whole, span, source)
    return _chosen(field, list(_booleans(span, source)), span, source) if field.kind is Kind.BOOLEAN else []


def _chosen(field: Field, options: list[Printed], span: Span, source: Source) -> list[Printed]:
    """Of a form's options only the ticked one is stated, and a denied one never is."""
    groups = within(groups_of(source, field), span)
    ticked = [group.answer for group in groups if group.answer and group.answer.span.overlaps(span)]
    plain = [option for option in options if not within(groups, option.span) and not is_denied(option.span, source)]
    return sorted(plain + [Printed(option.span, (option.value,)) for option in ticked])


def supports(field: Field, value: Scalar, pieces: Sequence[Span], source: Source) -> list[Printed]:
    """Where the pieces say this value."""
    if field.kind in TEXTUAL:
        return [
            *(Printed(span, (value,)) for span in _durations(field, str(value), pieces, source)),
            *_texts(field, str(value), pieces, source),
            *_with_series(field, str(value), pieces, source),
            *(Printed(span, (value,)) for span in _places(field, str(value), pieces, source)),
        ]
    printed = [found for piece in pieces for found in printed_values(field, piece, source)]
    if matching := [_as_claimed(field, found, value) for found in printed if says(field, found, value)]:
        return matching
    if field.kind is Kind.CURRENCY:
        coded = (m for p in pieces for m in re.compile(rf"\b{value}\b").finditer(source.text, p.start, p.end))
        return [Printed(Span(*match.span()), (value,)) for match in coded]
    if field.kind in {Kind.CHOICE, Kind.BOOLEAN} and not printed:
        return _judged(field, value, pieces[0], source)
    return []


def down_a_column(field: Field, value: Scalar, pieces: Sequence[Span], source: Source) -> list[Printed]:
    """A passage that is quoted line by line has other columns between the lines of a text that wraps."""
    if field.kind not in TEXTUAL:
        return []
    first, last = source.line_at(min(pieces).start), source.line_at(max(pieces).end - 1)
    lines = source.lines[first.index : min(last.index, first.index + MAX_WRAPPED_LINES) + 1]
    for start in (cell for line in lines[:-1] for cell in line.cells if source[cell].split()[-1] in str(value)):
        box, cells = source.boxes(start)[0], [start]
        for line in (line for line in lines if line.start > start.start):
            below = (cell for cell in line.cells if shared_width(box, source.boxes(cell)[0]) > 0)
            cells.append(next(below, line.cells[0]))
        if found := supports(field, value, cells, source):
            return found
    return []


def says(field: Field, printed: Printed, value: object) -> bool:
    if field.deducted:
        return str(value).lstrip("-") in {str(reading).lstrip("-") for reading in printed.readings}
    return value in printed.readings


def as_kind(field: Field, number: PrintedNumber, source: Source) -> Printed | None:
    return _as_kind(source, field.kind, number)


@remembered
def _as_kind(source: Source, kind: Kind, number: PrintedNumber) -> Printed | None:
    values = number.readings(source.conventions_at(number.start).decimal)
    if kind is Kind.RATE:
        values = _rates(number, values, source)
    elif kind is Kind.MONEY and not number.is_amount:
        return None
    readings = tuple(stored(kind, value) for value in values)
    return Printed(Span(number.start, number.end), readings) if readings else None


def _as_date(printed: PrintedDate, source: Source) -> Printed:
    conventions = source.conventions_at(printed.start)
    days = printed.readings(conventions.date_order)
    likeliest_first = reversed(days) if conventions.leans_month_first else days
    return Printed(Span(printed.start, printed.end), tuple(day.isoformat() for day in likeliest_first))


def _as_claimed(field: Field, printed: Printed, value: Scalar) -> Printed:
    """A bare $ is taken for US dollars. For any other dollar, a person should look."""
    if field.kind is Kind.CURRENCY and len(printed.readings) > 1:
        return Printed(printed.span, (value,), implied=value != "USD")
    return printed


def _rates(number: PrintedNumber, values: tuple[Decimal, ...], source: Source) -> tuple[Decimal, ...]:
    index = source.line_at(number.start).index
    above = source.lines[max(0, index - LINES_UNDER_A_PERCENT_SIGN) : index + 1]
    is_percent = number.percent or any(re.search(r"(?<![\d ])%|(?<!\d) %", line.line.text) for line in above)
    rates = (abs(value) / 100 if is_percent and (number.percent or value >= 1) else value for value in values)
    return () if number.currency else tuple(rate for rate in rates if 0 <= rate < 1 or (rate == 1 and is_percent))


def _meant(codes: tuple[str, ...], source: Source) -> tuple[str, ...]:
    """A sign that several currencies share means the one that the document names, or else its country's."""
    if len(codes) == 1:
        return codes
    return tuple(code for code in codes if code in _named_currencies(source)) or codes


@remembered
def _named_currencies(source: Source) -> set[str | None]:
    named: set[str | None] = {*named_currencies(source.folded, source.currencies, source.numbers)}
    return named or {local_dollar(source.text, source.folded)}


def _booleans(span: Span, source: Source) -> Iterator[Printed]:
    for topic, value in (("yes", True), ("no", False)):
        for match in pattern(topic).finditer(source.folded, span.start, span.end):
            closes = re.match(r"[.,;]|  |\n|$", source.folded[match.end() : match.end() + 2])
            if closes or not match[0].isalpha():
                yield Printed(Span(*match.span()), (value,))


def _judged(field: Field, value: Scalar, span: Span, source: Source) -> list[Printed]:
    """A sentence can state a choice or a yes without the word. Code cannot confirm that, but can see a denial."""
    denied = any(pattern(topic).search(source.folded, span.start, span.end) for topic in ("negations", "no"))
    return [] if value is True and denied else [Printed(span, (value,), implied=True)]


def _inside(inner: Span, outer: Span) -> bool:
    return inner != outer and outer.start <= inner.start and inner.end <= outer.end


def _durations(field: Field, value: str, pieces: Sequence[Span], source: Source) -> Iterator[Span]:
    folded = fold(value)
    claimed = list(durations_in(folded))
    if field.shape is Shape.DURATION and len(claimed) == 1 and claimed[0].end - claimed[0].start == len(folded):
        start = max(0, pieces[0].start - 20)
        for printed in durations_in(source.folded[start : pieces[-1].end + 20], start):
            if str(printed) == str(claimed[0]) and any(piece.overlaps(printed) for piece in pieces):
                yield Span(printed.start, printed.end)


def _with_series(field: Field, value: str, pieces: Sequence[Span], source: Source) -> Iterator[Printed]:
    """ "Serie: A  Folio: 12" says "A 12", and "A-12" too."""
    for series, number in serial_numbers(source) if field.shape is Shape.IDENTIFIER else ():
        if any(piece.overlaps(number) for piece in pieces) and bare(value) == bare(source[series] + source[number]):
            yield Printed(number, (value,), rest=(series,))


def _places(field: Field, value: str, pieces: Sequence[Span], source: Source) -> Iterator[Span]:
    """ "English law" names England."""
    for piece in pieces if field.shape is Shape.PLACE else ():
        printed = places_in(source.folded, *piece, source.conventions.language)
        yield from (Span(place.start, place.end) for place in printed if bare(place.name) == bare(value))


def significant(field: Field, text: str) -> str:
    """Two texts that are equal in this form are the same value."""
    return "".join(_significant_characters(field).findall(squeeze(text)))


def _significant_characters(field: Field) -> re.Pattern[str]:
    if field.shape is Shape.IDENTIFIER:
        return EVERY_CHARACTER
    if field.shape in {Shape.TAX_ID, Shape.IBAN, Shape.ADDRESS}:
        return LETTER_OR_DIGIT
    return LETTER_DIGIT_OR_DECIMAL_MARK


def _texts(field: Field, value: str, pieces: Sequence[Span], source: Source) -> Iterator[Printed]:
    offsets = [at for piece in pieces for at in source.squeezed_offsets(piece)]
    squeezed = "".join(squeeze(source[piece]) for piece in pieces)
    kept = [match.start() for match in _significant_characters(field).finditer(squeezed)]
    printed, wanted = "".join(squeezed[index] for index in kept), significant(field, value)
    at = printed.find(wanted) if wanted else -1
    while at >= 0:
        covered = [offsets[index] for index in kept[at : at + len(wanted)]]
        if _is_whole(field, covered[0], covered[-1] + 1, source.text):
            parts = ([offset for offset in covered if piece.start <= offset < piece.end] for piece in pieces)
            first, *rest = (Span(part[0], part[-1] + 1) for part in parts if part)
            yield Printed(first, (value,), rest=tuple(rest))
        at = printed.find(wanted, at + 1)


def _is_whole(field: Field, start: int, end: int, text: str) -> bool:
    """`2026-03` is not the number `F-2026-031`, nor `Olmo` the name `Olmos`."""
    before, after = text[max(0, start - 3) : start + 1], text[end - 1 : end + 3]
    if field.shape is Shape.TAX_ID:
        before = re.sub(r"(?<![A-Za-z])[A-Z]{2}(?=.$)", " ", before)  # The country prefix may be left off.
    if field.shape is Shape.IBAN:
        before = before.replace("BAN", "   ")  # Its label may have lost the space.
    if field.shape in {Shape.IDENTIFIER, Shape.TAX_ID}:
        goes_back = r"(?:[^\Wºo]|\w[-/]|\d\.)\w$" if field.shape is Shape.IDENTIFIER else r"(?:[^\Wº]|\d[-./])\w$"
        return not re.search(goes_back, before) and not re.match(r"\w(?:\w|[-/.]\w|-\s\w)", after)
    joined = r"[^\W\d_]{2}|\d[.,]?\d"
    return not re.search(f"(?:{joined})$", before) and not re.match(joined, after)
