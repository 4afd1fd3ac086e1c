"""Finds the values that stand by a printed label: beside it or, failing that, under it.

In "Fecha de emisión: 04/03/26  Vencimiento: 03/04/26", the first label's text ends where the second label starts, so
it has one date. Nothing stands between the two, which makes the label tight.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from functools import cache
from typing import NamedTuple

from babel.dates import get_day_names

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field, Shape
from review.extraction.page.cells import cell_askew, cell_at
from review.extraction.page.identifiers import accounts, heads_a_code
from review.extraction.page.labels.context import included_before, is_about_another
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import is_prose
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import COLUMN_REACH, Source, Span, within
from review.extraction.page.ticks import group_of, has_options
from review.extraction.text.folding import fold
from review.extraction.text.languages import languages, words
from review.extraction.text.printed.currencies import SIGN_PATTERN
from review.extraction.text.printed.durations import durations_in

MAX_WORDS_BETWEEN = 3
PROSE_REACH = 80
MOST_STACKED_DATES = 2
# How far under its label a figure may stand, in heights of the text.
FIGURE_REACH = 4.5
IDENTIFIER = re.compile(
    r"(?:[A-Z]{1,4} )?[^\W_][\w./-]*(?:(?:[+#]|\(\d+\))\w[\w./-]*)*(?:(?<=-) \w[\w./-]*)?(?<![./-])"
)
# Some countries print theirs in groups: FR 32 123 456 789, NL 8104.33.941 B01.
GROUPED_TAX_ID = re.compile(r"(?:[A-Z]{2,3} ?)?U?\d[\d.]{0,10}(?: \d{1,5}){1,5}(?: ?B ?\d\d)?(?![\w/-]|[.,]\d)")
PERIOD = (roles.PERIOD_START, roles.PERIOD_END)
UNTIL = re.compile(r" *(?:to|through|until|al?|au|bis|t/m|hasta(?: el)?):? +(?=\d|$)")
SLASH = re.compile(r"\.? ?/ ?")
# The values by a label, whether nothing stands between, and whether they stand below it.
Found = tuple[list[Printed], bool, bool]
# A label that is no field's can stand by a value of any kind.
ANY_KIND = tuple(Field(name="other", kind=kind) for kind in (Kind.DATE, Kind.MONEY, Kind.TEXT))


@dataclass
class Meaning:
    """The fields that have a label, each with whether it is a strong one. None means one of `other_labels`."""

    fields: list[tuple[Field, bool]] = field(default_factory=list)


class Label(NamedTuple):
    start: int
    end: int
    meaning: Meaning


class Labelled(NamedTuple):
    field: str | None
    label: Span
    value: Printed
    rank: Rank
    below: bool


class ValueFinder:
    """`printed` are all of a type's labels on the pages, in their order. A label is named by its index there."""

    def __init__(self, source: Source, printed: Sequence[Label]) -> None:
        self.source, self.printed = source, printed

    def values_of(self, index: int) -> Iterator[Labelled]:
        label = self.printed[index]
        span = Span(label.start, label.end)
        if included := self._included_tax(label):
            yield included
            return
        if self._qualifies(index):
            return
        fields = [] if is_about_another(span, label.meaning.fields, self.source) else label.meaning.fields
        owners = fields or [(any_kind, True) for any_kind in ANY_KIND]
        for owner, strong in owners:
            sharing = _sharing(owner, [other for other, _ in owners])
            start, (values, tight, below) = self._by(index, owner)
            if not values or (below and not strong and owner.kind is Kind.MONEY and self._is_in_a_row(values[0])):
                continue
            tight = tight and self._starts_phrase(start) and len(sharing) in {1, len(values)}
            if 1 < len(sharing) <= len(values):
                # Fields of one kind that share a label take its values in turn, as in "Period: 1/4/26 to 30/4/26".
                value = values[sharing.index(owner)]
            elif owner.kind is Kind.MONEY:
                value, is_last = self._amount_among(values, owner)
                tight = tight and is_last
            else:
                value = values[0]
            rank = Rank((Rank.STRONG if strong else Rank.WEAK) + tight)
            yield Labelled(owner.name if fields else None, span, value, rank, below)

    def _by(self, index: int, owner: Field) -> tuple[int, Found]:
        """The values by a label, with where its phrase starts. "Invoice date / Delivery date" is one phrase."""
        if has_options(owner) and (ticked := self._ticked(index, owner)):
            return self.printed[index].start, ticked
        first, last = (index - self._is_slashed(index - 1), index + self._is_slashed(index))
        if first < last:
            pair = Span(self.printed[first].start, self.printed[last].end)
            found = self._beside(last, owner) or self._below(pair, owner) or self._askew(pair, owner)
            is_translated = all(owner in dict(self.printed[at].meaning.fields) for at in (first, last))
            is_own = is_translated or owner.kind is Kind.DATE or (owner.kind in TEXTUAL and index == first)
            if found and len(found[0]) == 1 and is_own:
                return pair.start, found
        span = Span(self.printed[index].start, self.printed[index].end)
        found = self._beside(index, owner) or self._below(span, owner) or self._askew(span, owner)
        return span.start, found or ([], False, False)

    def _included_tax(self, label: Label) -> Labelled | None:
        """Web shops print the tax before its name: "Total 30.00 (includes 5.00 VAT)"."""
        if not any(owner.name == roles.TAX for owner, _ in label.meaning.fields):
            return None
        amount = included_before(label.start, self.source)
        owner = next(owner for owner, _ in label.meaning.fields if owner.name == roles.TAX)
        values = printed_values(owner, amount, self.source) if amount else []
        if not values:
            return None
        return Labelled(roles.TAX, Span(label.start, label.end), values[0], Rank.STRONG_TIGHT, below=False)

    def _askew(self, label: Span, owner: Field) -> Found | None:
        """The value to the right of a label that has nothing in its own line. See `cell_askew`."""
        source = self.source
        cell = cell_at(source, label.start)
        if cell.right or cell.has_digits or not cell.line.page.has_image:
            return None
        if _strangers(source.folded[cell.span.start : label.start] + " " + source.folded[label.end : cell.span.end]):
            return None
        if not (beside := cell_askew(cell)):
            return None
        if owner.shape in {Shape.IDENTIFIER, Shape.TAX_ID}:
            code = self._text_in(beside.span, owner)
            return ([code], True, False) if code and code.span == beside.span else None
        values = [] if owner.kind in TEXTUAL else self._values_in(beside.span, owner)
        if not values or _strangers(source.folded[beside.span.start : values[0].span.start]):
            return None
        return self._run_of(values), True, False

    def _ticked(self, index: int, owner: Field) -> Found | None:
        label = self.printed[index]
        group = group_of(Span(label.start, label.end), self.reach_of(index), owner, self.source)
        if not group:
            return None
        values = [Printed(group.answer.span, (group.answer.value,))] if group.answer else []
        return values, True, False

    def reach_of(self, index: int) -> int:
        """Where the text that belongs to a label ends: at the next label, or with its line."""
        return self._stop(index, self.source.line_at(self.printed[index].end - 1).end)

    def _is_slashed(self, index: int) -> bool:
        """Whether only a slash parts this label from the next."""
        if not 0 <= index < len(self.printed) - 1:
            return False
        return bool(SLASH.fullmatch(self.source.text, self.printed[index].end, self.printed[index + 1].start))

    def _is_in_a_row(self, value: Printed) -> bool:
        """A vague label over a line with words heads a table's column."""
        line = self.source.line_at(value.span.start)
        return any(len(word) > 3 for word in _strangers(self.source.folded[line.start : value.span.start]))

    def _qualifies(self, index: int) -> bool:
        """In "Sum (excl. VAT) 100" the amount is not the VAT."""
        label, source = self.printed[index], self.source
        cell = source.cell_at(label.start)
        before, after = source.folded[cell.start : label.start], source.folded[label.end : cell.end]
        follows_label = index > 0 and self.printed[index - 1].start >= cell.start
        return follows_label and before.count("(") > before.count(")") and bool(re.match(r"[^(\d]*\)", after))

    def _amount_among(self, values: list[Printed], owner: Field) -> tuple[Printed, bool]:
        """The last in a row, and whether it is. A total is never the smaller one, as the tax in "Total 9.00 0.54"."""
        values = self._with_cents(values) or values
        largest = max(reversed(values), key=lambda value: abs(Decimal(str(value.readings[0]))))
        chosen = largest if owner.name == "stated_total" else values[-1]
        return chosen, chosen is values[-1]

    def _with_cents(self, values: list[Printed]) -> list[Printed]:
        """In "Total 12.00 3" the 3 counts items."""
        return [v for v in values if any(n.has_cents or n.currency for n in within(self.source.numbers, v.span))]

    def _starts_phrase(self, start: int) -> bool:
        source = self.source
        before = source.text[source.cell_at(start).start : start]
        if source.text[start - 1 : start] == "\n" and is_prose(source, start - 2) and source.text[start].islower():
            before = source.text[start - 2] + " "  # Running text goes on from the line above.
        return not re.search(r"[^\W\d](?:\.? ?[(\"“]?|[-/'])$", before) or bool(re.search(r"(?:\d\S*|€) $", before))

    def _beside(self, index: int, owner: Field) -> Found | None:
        label, source = self.printed[index], self.source
        end = source.line_at(label.end - 1).end
        if owner.kind not in TEXTUAL and is_prose(source, label.start) and not self._closes_with_figure(label, end):
            end = min(max(end, label.end + PROSE_REACH), len(source.text))
        if owner.kind in TEXTUAL and owner.shape is not Shape.DURATION:
            text = self._text_beside(label, end, owner)
            return ([text], True, False) if text else None
        values = self._values_in(Span(label.end, self._stop(index, end)), owner)
        if not values:
            return None
        last_day = self._last_day_below(values[0], owner) if len(values) == 1 else []
        between = source.folded[label.end : values[0].span.start]
        strangers = _strangers(between)
        between = re.sub(r"\([^()]*\)", "()", between)
        # In "Order no. 4711  04/03/26" the label has its value already.
        if owner.kind is Kind.DATE and re.search(r"\d{3}\S*  ", between):
            return None
        # A word in a cell of its own is another heading, and a full stop ends the sentence.
        if len(_strangers(between)) > MAX_WORDS_BETWEEN or (
            strangers and re.search(r"  [^\W\d]{3}.*  |[a-z]{4}\.\s", between)
        ):
            return None
        return self._run_of(values) + last_day, not strangers and "\n" not in between, False

    def _last_day_below(self, first: Printed, owner: Field) -> list[Printed]:
        """A period may wrap: "del 01/10/2026" over "al 31/10/2026"."""
        under = cell_at(self.source, first.span.start).next if owner.name in PERIOD else None
        return self._values_in(under.span, owner)[:1] if under and UNTIL.match(under.folded) else []

    def _closes_with_figure(self, label: Label, end: int) -> bool:
        """A long label with its amount at the end of the line is no running text."""
        numbers = within(self.source.numbers, Span(label.end, end))
        return bool(numbers) and numbers[-1].has_cents and end - numbers[-1].end <= 2

    def _stop(self, index: int, end: int) -> int:
        """Where the next label takes over. One in brackets, or in a range of dates, does not."""
        for following in self.printed[index + 1 : index + 8]:
            if following.start >= end:
                break
            between = self.source.folded[self.printed[index].end : following.start]
            is_connector = self.source.folded[following.start : following.end] in words("connectors")
            if between.count("(") <= between.count(")") and not is_connector:
                return following.start
        return end

    def _run_of(self, values: list[Printed]) -> list[Printed]:
        """Those that follow the first with no more than a short word between, and not in brackets of their own."""
        run = values[:1]
        for value in values[1:]:
            between = self.source.folded[run[-1].span.end : value.span.start]
            has_long_word = any(len(word) > 3 for word in _strangers(between)) and not UNTIL.fullmatch(between)
            if "(" in between or "\n" in between or has_long_word:
                break
            run.append(value)
        return run

    def _values_in(self, span: Span, owner: Field) -> list[Printed]:
        if owner.shape is Shape.DURATION:
            found = durations_in(self.source.folded[span.start : span.end], span.start)
            return [Printed(Span(printed.start, printed.end), (str(printed),)) for printed in found]
        return [value for value in printed_values(owner, span, self.source) if value.span.start >= span.start]

    def _text_beside(self, label: Label, end: int, owner: Field) -> Printed | None:
        gap = re.compile(r"[ .:#)º°=-]*(?:\([A-Z]{2}\) )?").match(self.source.text, label.end, end)
        assert gap  # It also matches nothing.
        is_code = owner.shape in {Shape.IDENTIFIER, Shape.TAX_ID, Shape.IBAN}
        if owner.shape is Shape.NAME and gap.end() < end and self._heads_a_column(label, gap.end()):
            return None
        if gap.end() >= end or not (is_code or ":" in gap[0] or "  " in gap[0]):
            return None
        if is_code and "  " in gap[0] and heads_a_code(*(cell_at(self.source, at) for at in (label.start, gap.end()))):
            return None
        return self._text_in(Span(gap.end(), self.source.cell_at(gap.end()).end), owner)

    def _heads_a_column(self, label: Label, beside: int) -> bool:
        """Whether the text beside a party's heading is far off, and so starts the other party's block."""
        heading, other = cell_at(self.source, label.start), cell_at(self.source, beside)
        return heading.next is not None and other.box.x0 - heading.box.x1 > heading.line.page.width / 5

    def _text_in(self, cell: Span, owner: Field) -> Printed | None:
        """The cell up to the next label with a colon. A cell that is a label holds no value."""
        for label in within(self.printed, cell):
            after = self.source.text[label.end : label.end + 2]
            if ":" in after or (label.start <= cell.start and label.end >= cell.end - 1):
                cell = Span(cell.start, max(cell.start, label.start))
                break
        text = self.source[cell].rstrip(" ,;-")
        account = next((found for found in accounts(self.source) if found.span.start == cell.start), None)
        if account and owner.shape in {Shape.IDENTIFIER, Shape.IBAN}:
            return Printed(account.span, (self.source[account.span],))
        if owner.shape in {Shape.IDENTIFIER, Shape.TAX_ID, Shape.IBAN}:
            code = (owner.shape is Shape.TAX_ID and GROUPED_TAX_ID.match(text)) or IDENTIFIER.match(text)
            is_date = code and any(
                d.start <= cell.start and d.end >= cell.start + code.end() for d in within(self.source.dates, cell)
            )
            text = code[0] if code and re.search(r"\d", code[0]) and not is_date else ""
        is_label = text.endswith(":") or self.source.text.startswith("  :", cell.end)
        return Printed(Span(cell.start, cell.start + len(text)), (text,)) if text and not is_label else None

    def _below(self, label: Span, owner: Field) -> Found | None:
        source = self.source
        cell = source.cell_at(label.start)
        if _strangers(source.folded[cell.start : label.start] + " " + source.folded[label.end : cell.end]):
            return None
        if within(source.numbers, cell):
            return None
        if not (under := source.cell_below(cell, COLUMN_REACH if owner.kind in TEXTUAL else FIGURE_REACH)):
            return None
        if owner.kind in TEXTUAL and owner.shape is not Shape.DURATION:
            text = self._text_in(under, owner)
            # Under the title "Invoice", the 12 of "12 Pier Street" is no number.
            if (
                text
                and owner.shape is Shape.IDENTIFIER
                and re.match(r",? [^\W\d]{3}", source.text[text.span.end : under.end])
            ):
                text = text if within(source.dates, under) else None
            return ([text], True, True) if text else None
        values = self._values_in(under, owner)
        if not values or _strangers(source.folded[under.start : values[0].span.start]):
            return None
        # In "Total / Tax  21,00" the amount belongs to the label at its side. A date does not belong to a title.
        line = source.line_at(under.start)
        before = Span(line.cells[max(0, line.cells.index(under) - 1)].start, under.start)
        at_its_side = [found for found in within(self.printed, before) if found.end >= before.end - 4]
        if owner.kind is not Kind.RATE and any(_may_take(found, owner.kind) for found in at_its_side):
            return None
        if owner.kind is Kind.DATE and owner.required and len(self._column_from(under, owner)) > MOST_STACKED_DATES:
            return None  # It heads the dates of a list's rows.
        if owner.kind is Kind.MONEY and len(column := self._column_from(under, owner)) > 1:
            # It heads a column or, where text boxes were saved one after the other, ends a stack of labels.
            is_stack = len(source.line_at(cell.start).cells) == len(line.cells) == 1
            return (column[-1:], False, True) if is_stack else None
        return self._run_of(values), True, True

    def _column_from(self, cell: Span, owner: Field) -> list[Printed]:
        """The amounts that stand alone in this cell and in those right under it."""
        column: list[Printed] = []
        under: Span | None = cell
        while under and not _strangers(self.source.folded[under.start : under.end]):
            beside = self.source.folded[self.source.line_at(under.start).start : under.start]
            if len(values := self._values_in(under, owner)) != 1 or (column and self._ends_in_label(beside, under)):
                break
            column += values
            under = self.source.cell_below(under)
        return column

    def _ends_in_label(self, beside: str, cell: Span) -> bool:
        return any(
            found.end >= cell.start - 4 for found in within(self.printed, Span(cell.start - len(beside), cell.start))
        )


def _sharing(owner: Field, owners: list[Field]) -> list[Field]:
    """The fields of this one's kind that divide a label's values between them."""
    if owner.name in roles.BORROWS_LABELS:
        return [owner]
    return [other for other in owners if other.kind is owner.kind and other.name not in roles.BORROWS_LABELS]


def _strangers(folded: str) -> list[str]:
    """Words that are neither a currency, nor a connector such as "of", nor padding such as "amount"."""
    found = re.findall(r"[^\W\d_]+", SIGN_PATTERN.sub(" ", folded))
    return [word for word in found if word not in _fillers()]


@cache
def _fillers() -> frozenset[str]:
    weekdays = (fold(day) for language in languages() for day in get_day_names("wide", locale=language).values())
    return words("connectors") | words("label_padding") | frozenset(weekdays)


def _may_take(label: Label, kind: Kind) -> bool:
    owners = [owner for owner, _ in label.meaning.fields]
    return kind is not Kind.DATE or not owners or any(owner.kind is kind for owner in owners)
