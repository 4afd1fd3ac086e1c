"""The values to the right of a label. `labels` are all those on the pages, and `index` names one of them."""

import re
from collections.abc import Sequence

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import CODE_SHAPES, Field, Shape
from review.extraction.page.cells import cell_askew, cell_at
from review.extraction.page.identifiers import heads_a_code
from review.extraction.page.labels.search import is_prose
from review.extraction.page.labels.stretches import (
    CODES_AND_ACCOUNTS,
    UNTIL,
    fills_its_cell,
    leading_values,
    other_words,
    run_of,
    takes_text,
    text_in,
    values_in,
)
from review.extraction.page.labels.values import Found, Label
from review.extraction.page.printed_values import Printed
from review.extraction.page.source import Source, Span, within
from review.extraction.text.languages import words

MAX_WORDS_BETWEEN = 3
# In characters: how far after a label its value may stand in running text.
PROSE_REACH = 80
MOST_LABELS_PASSED = 7
PERIOD = (roles.PERIOD_START, roles.PERIOD_END)
# What may stand between a label and its text, such as "º: " or " (ES) ". It also matches nothing.
GAP = re.compile(r"[ .:#)º°=-]*(?:\([A-Z]{2}\) )?")
BRACKETS = re.compile(r"\([^()]*\)")
NUMBER_ENDING_A_CELL = re.compile(r"\d{3}\S*  ")
# A word in a cell of its own is another heading, and a full stop ends the sentence.
HEADING_OR_FULL_STOP = re.compile(r"  [^\W\d]{3}.*  |[a-z]{4}\.\s")


def values_beside(index: int, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    """Those in the label's line or, in running text, soon after it."""
    label = labels[index]
    if takes_text(owner):
        text = _text_beside(label, owner, source, labels)
        return Found([text]) if text else None
    end = end_of_reach(index, _end_of_text(label, owner, source), source, labels)
    values = values_in(Span(label.end, end), owner, source)
    if not values:
        return None
    between = source.folded[label.end : values[0].span.start]
    has_words = bool(other_words(between))
    between = BRACKETS.sub("()", between)
    if _cuts_off(between, owner, has_words=has_words):
        return None
    run = run_of(values, source)
    if len(values) == 1 and (last_day := _last_day_below(values[0], owner, source)):
        run.append(last_day)
    return Found(run, is_tight=not has_words and "\n" not in between)


def _cuts_off(between: str, owner: Field, *, has_words: bool) -> bool:
    """Whether the text between a label and a value, with its brackets emptied, shows that it is not the label's."""
    if owner.kind is Kind.DATE and NUMBER_ENDING_A_CELL.search(between):
        return True  # In "Order no. 4711  04/03/26" the label has its value already.
    if not has_words:
        return False
    return len(other_words(between)) > MAX_WORDS_BETWEEN or bool(HEADING_OR_FULL_STOP.search(between))


def _end_of_text(label: Label, owner: Field, source: Source) -> int:
    """The end of the label's line. Running text goes on after it."""
    end = source.line_at(label.end - 1).end
    if owner.kind in TEXTUAL or not is_prose(source, label.start) or _closes_with_figure(label, end, source):
        return end
    return min(max(end, label.end + PROSE_REACH), len(source.text))


def _closes_with_figure(label: Label, end: int, source: Source) -> bool:
    """A long label with its amount at the end of the line is no running text."""
    numbers = within(source.numbers, Span(label.end, end))
    return bool(numbers) and numbers[-1].has_cents and end - numbers[-1].end <= 2


def end_of_reach(index: int, end: int, source: Source, labels: Sequence[Label]) -> int:
    """Where the next label takes over, or else `end`. One in brackets, or in a range of dates, does not."""
    for following in labels[index + 1 : index + 1 + MOST_LABELS_PASSED]:
        if following.start >= end:
            break
        between = source.folded[labels[index].end : following.start]
        is_connector = source.folded[following.start : following.end] in words("connectors")
        if not is_connector and between.count("(") <= between.count(")"):
            return following.start
    return end


def _last_day_below(first: Printed, owner: Field, source: Source) -> Printed | None:
    """A period may wrap: "del 01/10/2026" over "al 31/10/2026"."""
    if owner.name not in PERIOD:
        return None
    under = cell_at(source, first.span.start).next
    if not under or not UNTIL.match(under.folded):
        return None
    days = values_in(under.span, owner, source)
    return days[0] if days else None


def _text_beside(label: Label, owner: Field, source: Source, labels: Sequence[Label]) -> Printed | None:
    end = source.line_at(label.end - 1).end
    gap = GAP.match(source.text, label.end, end)
    assert gap
    start = gap.end()
    if start >= end or not _leads_to_text(label, gap, owner, source):
        return None
    return text_in(Span(start, source.cell_at(start).end), owner, source, labels)


def _leads_to_text(label: Label, gap: re.Match[str], owner: Field, source: Source) -> bool:
    """A code may follow its label directly. Any other text needs a colon or a wide gap before it."""
    is_wide = "  " in gap[0]
    if owner.shape in CODES_AND_ACCOUNTS:
        return not (is_wide and heads_a_code(cell_at(source, label.start), cell_at(source, gap.end())))
    if not is_wide and ":" not in gap[0]:
        return False
    return not (owner.shape is Shape.NAME and _heads_a_block(label, gap.end(), source))


def _heads_a_block(label: Label, beside: int, source: Source) -> bool:
    """Whether the text beside a party's heading is far off, and so starts the other party's block."""
    heading, other = cell_at(source, label.start), cell_at(source, beside)
    return heading.next is not None and other.box.x0 - heading.box.x1 > heading.line.page.width / 5


def values_askew(label: Span, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    """The value to the right of a label that has nothing in its own line. See `cell_askew`."""
    cell = cell_at(source, label.start)
    if not cell.line.page.has_image or cell.right or cell.has_digits:
        return None
    if not fills_its_cell(label, cell.span, source):
        return None
    beside = cell_askew(cell)
    return _filling(beside.span, owner, source, labels) if beside else None


def _filling(cell: Span, owner: Field, source: Source, labels: Sequence[Label]) -> Found | None:
    """A code that is the whole cell, or the values that it starts with. Any other text could be anything."""
    if owner.shape in CODE_SHAPES:
        code = text_in(cell, owner, source, labels)
        return Found([code]) if code and code.span == cell else None
    if owner.kind in TEXTUAL:
        return None
    values = leading_values(cell, owner, source)
    return Found(run_of(values, source)) if values else None
