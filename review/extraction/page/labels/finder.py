"""Finds the values that stand by a printed label: beside it or, failing that, under it.

In "Fecha de emisión: 04/03/26  Vencimiento: 03/04/26", the first label's text ends where the second label starts, so
it has one date. Nothing stands between the two, which makes the label tight.
"""

import re
from collections.abc import Iterator, Sequence
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.page.labels.below import values_below
from review.extraction.page.labels.beside import end_of_reach, values_askew, values_beside
from review.extraction.page.labels.context import included_before, is_about_another
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import is_prose
from review.extraction.page.labels.stretches import has_long_word
from review.extraction.page.labels.values import Found, Label, Labelled
from review.extraction.page.printed_values import Printed, printed_values
from review.extraction.page.source import Source, Span, within
from review.extraction.page.ticks import group_of, has_options

# A label that is no field's can stand by a value of any kind.
ANY_KIND = tuple((Field(name="other", kind=kind), True) for kind in (Kind.DATE, Kind.MONEY, Kind.TEXT))
SLASH = re.compile(r"\.? ?/ ?")
CLOSES_BRACKET = re.compile(r"[^(\d]*\)")
ENDS_IN_WORD = re.compile(r"[^\W\d](?:\.? ?[(\"“]?|[-/'])$")
ENDS_IN_VALUE = re.compile(r"(?:\d\S*|€) $")


class ValueFinder:
    """`printed` are all of a type's labels on the pages, in their order. A label is named by its index there."""

    def __init__(self, source: Source, printed: Sequence[Label]) -> None:
        self.source, self.printed = source, printed

    def values_of(self, index: int) -> Iterator[Labelled]:
        """One value for each field that has the label, if there is one of its kind."""
        label = self.printed[index]
        if included := self._included_tax(label):
            yield included
            return
        if self._only_qualifies(index):
            return
        span = Span(label.start, label.end)
        fields = label.meaning.fields
        if is_about_another(span, label.meaning, self.source):
            fields = []
        owners = fields or ANY_KIND
        for owner, strong in owners:
            start, found = self._by(index, span, owner)
            if found and not self._heads_a_column(found, owner, strong):
                value, is_tight = self._ranked(found, start, owner, _sharing(owner, owners))
                yield Labelled(owner.name if fields else None, span, value, Rank.of(strong, is_tight), found.is_below)

    def reach_of(self, index: int) -> int:
        """Where the text that belongs to a label ends: at the next label, or with its line."""
        line = self.source.line_at(self.printed[index].end - 1)
        return end_of_reach(index, line.end, self.source, self.printed)

    # Labels that lead to no value of their own

    def _only_qualifies(self, index: int) -> bool:
        """Whether it stands in brackets after another label. In "Sum (excl. VAT) 100" the amount is not the VAT."""
        label, source = self.printed[index], self.source
        cell = source.cell_at(label.start)
        if index == 0 or self.printed[index - 1].start < cell.start:
            return False
        before = source.folded[cell.start : label.start]
        return before.count("(") > before.count(")") and bool(CLOSES_BRACKET.match(source.folded[label.end : cell.end]))

    def _heads_a_column(self, found: Found, owner: Field, strong: bool) -> bool:
        """A vague label over an amount that has words before it heads a table's column."""
        if strong or not found.is_below or owner.kind is not Kind.MONEY:
            return False
        start = found.values[0].span.start
        return has_long_word(self.source.folded[self.source.line_at(start).start : start])

    # Where the values stand

    def _included_tax(self, label: Label) -> Labelled | None:
        """Web shops print the tax before its name: "Total 30.00 (includes 5.00 VAT)"."""
        for owner, _ in label.meaning.fields:
            if owner.name != roles.TAX:
                continue
            amount = included_before(label.start, self.source)
            if amount and (values := printed_values(owner, amount, self.source)):
                return Labelled(roles.TAX, Span(label.start, label.end), values[0], Rank.STRONG_TIGHT, below=False)
        return None

    def _by(self, index: int, label: Span, owner: Field) -> tuple[int, Found | None]:
        """The values by a label, with where its phrase starts. "Invoice date / Delivery date" is one phrase."""
        if has_options(owner) and (group := group_of(label, self.reach_of(index), owner, self.source)):
            ticked = group.answer
            return label.start, Found([Printed(ticked.span, (ticked.value,))]) if ticked else None
        first, last = self._phrase_around(index)
        if first < last and self._shares_in_phrase(owner, index, first, last):
            phrase = Span(self.printed[first].start, self.printed[last].end)
            found = self._near(last, phrase, owner)
            if found and len(found.values) == 1:
                return phrase.start, found
        return label.start, self._near(index, label, owner)

    def _near(self, last: int, phrase: Span, owner: Field) -> Found | None:
        """`last` is the index of the phrase's last label."""
        return (
            values_beside(last, owner, self.source, self.printed)
            or values_below(phrase, owner, self.source, self.printed)
            or values_askew(phrase, owner, self.source, self.printed)
        )

    def _phrase_around(self, index: int) -> tuple[int, int]:
        """The first and the last of this label and the neighbours that only a slash parts from it."""
        text, labels = self.source.text, self.printed
        first = last = index
        if index > 0 and SLASH.fullmatch(text, labels[index - 1].end, labels[index].start):
            first -= 1
        if index + 1 < len(labels) and SLASH.fullmatch(text, labels[index].end, labels[index + 1].start):
            last += 1
        return first, last

    def _shares_in_phrase(self, owner: Field, index: int, first: int, last: int) -> bool:
        """Each label takes a phrase's date, and the first takes its text. Any value goes to a field that has both."""
        if owner.kind is Kind.DATE or (owner.kind in TEXTUAL and index == first):
            return True
        return all(owner in dict(self.printed[at].meaning.fields) for at in (first, last))

    # Which of them is the field's, and how clearly

    def _ranked(self, found: Found, start: int, owner: Field, sharing: list[Field]) -> tuple[Printed, bool]:
        """The owner's value, and whether the label whose phrase starts at `start` is tight for it."""
        value, is_plain = self._choose(found.values, owner, sharing)
        return value, found.is_tight and is_plain and self._starts_phrase(start)

    def _choose(self, values: list[Printed], owner: Field, sharing: list[Field]) -> tuple[Printed, bool]:
        """The owner's value, and whether the choice is plain.

        Fields of one kind that share a label take its values in turn, as in "Period: 1/4/26 to 30/4/26".
        """
        is_plain = len(sharing) in {1, len(values)}
        if 1 < len(sharing) <= len(values):
            return values[sharing.index(owner)], is_plain
        if owner.kind is Kind.MONEY and len(values) > 1:
            amount, is_last = self._amount_among(values, owner)
            return amount, is_plain and is_last
        return values[0], is_plain

    def _amount_among(self, values: list[Printed], owner: Field) -> tuple[Printed, bool]:
        """The last in a row, and whether it is. A total is never the smaller one, as the tax in "Total 9.00 0.54"."""
        values = [value for value in values if self._has_cents_or_currency(value)] or values
        if owner.name != roles.TOTAL:
            return values[-1], True
        largest = max(reversed(values), key=lambda value: abs(Decimal(str(value.readings[0]))))
        return largest, largest is values[-1]

    def _has_cents_or_currency(self, value: Printed) -> bool:
        """In "Total 12.00 3" the 3 counts items."""
        return any(number.has_cents or number.currency for number in within(self.source.numbers, value.span))

    def _starts_phrase(self, start: int) -> bool:
        """Whether no word before the label qualifies it. The end of another label's value is no such word."""
        source = self.source
        before = source.text[source.cell_at(start).start : start]
        if source.text[start - 1 : start] == "\n" and source.text[start].islower() and is_prose(source, start - 2):
            before = source.text[start - 2] + " "  # Running text goes on from the line above.
        return not ENDS_IN_WORD.search(before) or bool(ENDS_IN_VALUE.search(before))


def _sharing(owner: Field, owners: Sequence[tuple[Field, bool]]) -> list[Field]:
    """The fields of this one's kind that divide a label's values between them."""
    if owner.name in roles.BORROWS_LABELS:
        return [owner]
    return [other for other, _ in owners if other.kind is owner.kind and other.name not in roles.BORROWS_LABELS]
