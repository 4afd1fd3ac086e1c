"""The amounts that a page prints, and the labels that they stand by."""

import re
from decimal import Decimal
from typing import NamedTuple

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.values import Label
from review.extraction.page.source import Source, SourceLine, Span, Spanned, shared_width, within
from review.extraction.page.table_headers import is_aligned
from review.extraction.text.languages import pattern, words
from review.extraction.text.printed.currencies import SIGN_PATTERN
from review.extraction.text.printed.numbers import PrintedNumber

WHOLE_AMOUNT = re.compile(r"[1-9][\d., ]{0,8}")
WORD = re.compile(r"[^\W\d_]{3,}")
# How many lines over a figure its column's heading may stand.
HEADING_REACH = 5
SHORTEST_GROUPED_CODE = 10
# Their labels vouch for a figure without cents. After a tax's label, such a figure is its rate.
MAY_LACK_CENTS = {roles.SUBTOTAL, roles.TOTAL, roles.DISCOUNT, roles.CHARGE}


class Figure(NamedTuple):
    value: Decimal
    span: Span
    line: int
    rank: Rank = Rank.NONE
    label: Span | None = None

    @property
    def unsigned(self) -> "Figure":
        return self._replace(value=abs(self.value))


def figure_of(number: PrintedNumber, source: Source) -> Figure:
    return _figure(source, number)


@remembered
def _figure(source: Source, number: PrintedNumber) -> Figure:
    value = number.readings(source.conventions_at(number.start).decimal)[0]
    return Figure(value, Span(number.start, number.end), source.line_at(number.start).index)


def looks_like_money(number: PrintedNumber, source: Source) -> bool:
    """Where amounts are printed with cents, a bare 3 is a count."""
    if not number.is_amount:
        return False
    if number.has_fine_cents and not source.text[number.start - 1].isalpha():
        return True
    if number.has_cents or number.currency:
        return True
    return not prints_cents(source) and not _is_a_code(number, source)


def _is_a_code(number: PrintedNumber, source: Source) -> bool:
    """A tax ID or a telephone number may be grouped like an amount: "DE 288 270 772", "76.030.731-9"."""
    if len(number.digits) < SHORTEST_GROUPED_CODE:
        return False
    before = Span(source.line_at(number.start).start, number.start)
    return says("contacts", before, source) or says("registrations", before, source)


@remembered
def prints_cents(source: Source) -> bool:
    return sum(each.has_cents and not each.percent for each in source.numbers) > 1


def amounts_in(span: Spanned, source: Source) -> list[Figure]:
    return _amounts_between(source, span.start, span.end)


@remembered
def _amounts_between(source: Source, start: int, end: int) -> list[Figure]:
    numbers = within(source.numbers, Span(start, end))
    return [figure_of(number, source) for number in numbers if looks_like_money(number, source)]


@remembered
def printed_lines(source: Source) -> list[SourceLine]:
    """Without the page that shows an e-invoice's XML, which is read on its own."""
    return [line for line in source.lines if line.page.origin != "xml"]


def says(topic: str, span: Spanned, source: Source) -> bool:
    """Whether a word of this list stands there."""
    return _says(source, topic, span.start, span.end)


@remembered
def _says(source: Source, topic: str, start: int, end: int) -> bool:
    return bool(pattern(topic).search(source.folded, start, end))


def follows_tax_on(figure: Figure, source: Source) -> bool:
    """Whether it is a base by its words, as in "VAT 20% on 32.50"."""
    before = source.folded[source.lines[figure.line].start : figure.span.start]
    rest = before.rpartition("%")[2]
    after_rate = rest.split("  ")[0].split()
    return "%" in before and not words("tax_on").isdisjoint(after_rate) and not re.search(r"\d", rest)


def has_words(span: Spanned, source: Source) -> bool:
    """A currency's name is no word."""
    return bool(WORD.search(SIGN_PATTERN.sub(" ", source.folded[span.start : span.end])))


@remembered
def figures_under(labels: Labels, field: str | None) -> list[Figure]:
    """In reading order, each with the clearest of the field's labels that it stands by."""
    source = labels.source
    clearest: dict[Span, Figure] = {}
    for found in sorted(labels.by_field[field], key=lambda found: found.rank):
        numbers = [n for n in within(source.numbers, found.value.span) if n.start == found.value.span.start]
        if not numbers or source.line_at(found.label.start).page.origin == "xml":
            continue
        figure = figure_of(numbers[0], source)
        may_lack_cents = found.rank.tight and field in MAY_LACK_CENTS
        if looks_like_money(numbers[0], source):
            clearest[figure.span] = figure._replace(rank=found.rank, label=found.label)
        elif may_lack_cents and WHOLE_AMOUNT.fullmatch(numbers[0].digits):
            clearest[figure.span] = figure._replace(rank=Rank(found.rank - 1), label=found.label)
    return sorted(clearest.values(), key=lambda figure: figure.span)


@remembered
def fields_near(labels: Labels, span: Span) -> frozenset[str]:
    """The money fields that the words around a figure hint at, more loosely than a label that it stands by.

    That is the nearest label to its left, unless another amount comes between, or else the heading of its column.
    Under "Dto. P.P. 2%" a figure may be the discount, although the words after "Dto." make that no label of it.
    """
    source = labels.source
    line = source.line_at(span.start)
    earlier = [figure.span.end for figure in amounts_in(line, source) if figure.span.end <= span.start]
    beside = within(labels.printed, Span(max(earlier, default=line.start), span.start))
    if named := [names for label in beside if (names := _money_fields(label))]:
        return named[-1]
    return _heading_over(span, line, labels)


def _heading_over(span: Span, line: SourceLine, labels: Labels) -> frozenset[str]:
    source = labels.source
    has_columns = is_aligned(line, source)
    is_bare = not has_words(line, source)
    if not is_bare and len(amounts_in(line, source)) < 2:
        return frozenset()
    for above in reversed(source.lines[max(0, line.index - HEADING_REACH) : line.index]):
        if above.page is not line.page or amounts_in(above, source):
            if len(amounts_in(above, source)) < 2:
                break
            continue
        headings = [label for label in within(labels.printed, above) if _money_fields(label)]
        if has_columns and (len(above.cells) > 1 or len(line.cells) > 1):
            box = source.boxes(span)[0]
            headings = [h for h in headings if shared_width(box, source.boxes(_heading_of(h, headings, source))[0]) > 0]
        elif len(above.cells) == len(line.cells):
            cell = above.cells[line.cells.index(source.cell_at(span.start))]
            headings = [heading for heading in headings if cell.overlaps(heading)]
        else:
            headings = []
        if headings:
            return _money_fields(headings[0])
    return frozenset()


def _heading_of(label: Label, headings: list[Label], source: Source) -> Span:
    """Its whole cell, unless narrow columns have run together."""
    cell = source.cell_at(label.start)
    return cell if sum(cell.overlaps(other) for other in headings) == 1 else Span(label.start, label.end)


def _money_fields(label: Label) -> frozenset[str]:
    return frozenset(field.name for field, _ in label.meaning.fields if field.kind is Kind.MONEY)
