"""Which of a form's printed options is chosen.

A form prints all options, so a word on the page is not yet an answer. The boxes of a line, and of the lines that carry
it on, make a group. Each box takes the words on one side of it as its caption, the same side for the whole line. The
group's answer is the caption of its only ticked box: in "☐ Fire  ☒ Theft" and in "Fire ☐  Theft ☒" it is Theft.
Options that are only listed, as in "Yes / No", make a group with no answer.
"""

import re
from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import Scalar
from review.extraction.page.analysis import remembered
from review.extraction.page.source import Source, SourceLine, Span, Spanned
from review.extraction.text.folding import fold
from review.extraction.text.languages import any_of, words

BOX = re.compile(r"(?P<ticked>[☑☒⊠▣■◼●◉✓✔]|[\[(] ?[xX✓✔✗✘*] ?[\])]|_+[xX✓]_+)|[☐□◻❑○◯]|[\[(][ _]{1,3}[\])]|\[\]")
END_OF_A_QUESTION = re.compile(r"[:?]")
# What may follow an option in its caption: the cell's end, or a remark.
AFTER_AN_OPTION = re.compile(r" ?(?:$|[.,;:/(|-])|  ")
BETWEEN_LISTED_OPTIONS = re.compile(r"[ _]*(?:[/|,]|[^\W\d]{1,4}(?= ))?[ _]*")
# How many characters a hint such as "(tick one)" may put between a label and its options.
LONGEST_HINT = 50
HINT = re.compile(r"[ :?.*]*(?:\([^()]*\)[ :?.*]*)?")


class Option(NamedTuple):
    span: Span
    value: Scalar


class Box(NamedTuple):
    """`option` is the field's option that its caption names, if any."""

    span: Span
    is_ticked: bool
    caption: Span
    option: Option | None


@dataclass(frozen=True)
class Group:
    start: int
    end: int
    answer: Option | None = None
    # Something is ticked, whether or not that makes an answer.
    has_ticks: bool = False
    # The words of a box that stands for a yes or a no by itself, as in "☒ Urgent".
    caption: Span | None = None


def has_options(field: Field) -> bool:
    return field.kind in {Kind.CHOICE, Kind.BOOLEAN}


def group_of(label: Span, stop: int, field: Field, source: Source) -> Group | None:
    """The group that answers a label. `stop` is where the next label on its line starts, or else the line's end."""
    line, groups = source.line_at(label.start), groups_of(source, field)
    index = bisect_left(groups, label.end, key=lambda group: group.start)
    for neighbour in groups[max(0, index - 1) : index + 1]:
        if neighbour.caption and neighbour.caption.overlaps(label):
            return neighbour
    if index == len(groups) or _has_own_label(groups[index], source):
        return None
    following = groups[index]
    is_beside = following.start <= min(stop, label.end + LONGEST_HINT)
    is_below = stop == line.end and following.start == line.end + 1 and HINT.fullmatch(source.text, label.end, stop)
    return following if is_beside or is_below else None


def _has_own_label(group: Group, source: Source) -> bool:
    return group.caption is not None and bool(source[group.caption].strip())


def is_denied(option: Span, source: Source) -> bool:
    """As "fire" is in "Not fire; storm"."""
    start = max(source.cell_at(option.start).start, option.start - 30)
    return bool(_denial().search(source.folded, start, option.start))


@lru_cache(maxsize=1)
def _denial() -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{any_of(words('negations') | {'no'})})[ -](?:[^\W\d]{{1,4}} ){{0,2}}$")


@remembered
def groups_of(source: Source, field: Field) -> list[Group]:
    """In the order of the text."""
    groups: list[Group] = []
    open_boxes: list[Box] = []
    for line in source.lines:
        parts = [boxes for part in _questions(line, source) if (boxes := _boxes(part, field, source))]
        if open_boxes and len(parts) == 1 and _carries_on(open_boxes, parts[0], line, field, source):
            open_boxes += parts[0]
            continue
        for boxes in (open_boxes, *parts[:-1]):
            groups += _groups(boxes, field, source)
        open_boxes = parts[-1] if parts else []
        if not parts:
            groups += _listed_options(line, field, source)
    return groups + _groups(open_boxes, field, source)


def _questions(line: SourceLine, source: Source) -> Iterator[Span]:
    """The parts of a line with boxes, each after its colon. The colon of "☐ Other: ____" starts none."""
    if not BOX.search(line.line.text):
        return
    start = line.start
    for cell in line.cells:
        mark = END_OF_A_QUESTION.search(source.text, *cell)
        if mark and not BOX.search(source.text, cell.start, mark.start()):
            yield Span(start, max(start, cell.start))
            start = mark.end()
    yield Span(start, line.end)


def _boxes(part: Span, field: Field, source: Source) -> list[Box]:
    marks = list(BOX.finditer(source.text, *part))
    if not marks:
        return []
    edges = [part.start, *(edge for mark in marks for edge in mark.span()), part.end]
    gaps = [Span(start, end) for start, end in zip(edges[::2], edges[1::2], strict=True)]
    side = _side_of_captions(gaps, field, source)
    boxes = []
    for index, mark in enumerate(marks):
        span = Span(*mark.span())
        caption, option = Span(span.end, span.end), None
        if side == "after":
            caption, option = gaps[index + 1], _option_starting(gaps[index + 1], field, source)
        elif side == "before":
            caption, option = gaps[index], _option_ending(gaps[index], field, source)
        boxes.append(Box(span, bool(mark["ticked"]), caption, option))
    return boxes


def _side_of_captions(gaps: list[Span], field: Field, source: Source) -> str | None:
    """None where the line leaves it open, as "Fire ✓ Theft" does."""
    lead, rest = gaps[0], gaps[-1]
    signs_of_after_and_before = (
        (not source[lead].strip(), not source[rest].strip(" .")),
        (bool(_option_starting(rest, field, source)), bool(_option_ending(lead, field, source))),
        (source[lead].endswith("  ") and not source[rest].startswith("  "), False),
    )
    for after, before in signs_of_after_and_before:
        if after != before:
            return "after" if after else "before"
        if after:
            return None
    return None


def _option_starting(caption: Span, field: Field, source: Source) -> Option | None:
    for option in _options_in(caption, field, source)[:1]:
        is_first = not source.text[caption.start : option.span.start].strip()
        if is_first and AFTER_AN_OPTION.match(source.text, option.span.end, caption.end):
            return option
    return None


def _option_ending(caption: Span, field: Field, source: Source) -> Option | None:
    for option in _options_in(caption, field, source)[-1:]:
        if not source.text[option.span.end : caption.end].strip(" _") and not is_denied(option.span, source):
            return option
    return None


def _options_in(span: Span, field: Field, source: Source) -> list[Option]:
    values, pattern = _spellings(field)
    found = pattern.finditer(source.folded, *span)
    return [Option(Span(*match.span()), values[" ".join(match[0].split())]) for match in found]


@lru_cache(maxsize=256)
def _spellings(field: Field) -> tuple[dict[str, Scalar], re.Pattern[str]]:
    values: dict[str, Scalar] = {" ".join(fold(choice).split()): choice for choice in field.choices}
    if field.kind is Kind.BOOLEAN:
        values = {word: topic == "yes" for topic in ("yes", "no") for word in words(topic) if word.isalpha()}
    return values, re.compile(rf"(?<![^\W_])(?:{any_of(values)})(?![^\W_])")


def _carries_on(above: list[Box], boxes: list[Box], line: SourceLine, field: Field, source: Source) -> bool:
    """Whether a line holds further options of the question above it, and no question of its own."""
    first = boxes[0]
    if field.kind is Kind.BOOLEAN:
        is_other_half = len(above) == len(boxes) == 1 and above[0].option and first.option
        if not is_other_half:
            return False
    lead = source.text[line.start : _extent(first).start]
    return not lead or (len(boxes) == 1 and first.caption.start == line.start and field.kind is Kind.CHOICE)


def _extent(box: Box) -> Span:
    named = box.option.span if box.option else box.span
    return Span(min(box.span.start, named.start), max(box.span.end, named.end))


def _groups(boxes: list[Box], field: Field, source: Source) -> list[Group]:
    if not boxes:
        return []
    values = [box.option.value for box in boxes if box.option]
    each_has_a_meaning = len(boxes) == 1 or all(source[box.caption].strip() for box in boxes)
    if field.kind is Kind.BOOLEAN and not values and each_has_a_meaning:
        return [Group(*box.span, Option(box.span, box.is_ticked), box.is_ticked, box.caption) for box in boxes]
    ticked = [box for box in boxes if box.is_ticked]
    is_one_question = len(set(values)) == len(values)
    answer = None
    if len(ticked) == 1 and ticked[0].option and is_one_question:
        answer = Option(_extent(ticked[0]), ticked[0].option.value)
    return [Group(_extent(boxes[0]).start, _extent(boxes[-1]).end, answer, bool(ticked))]


def _listed_options(line: Spanned, field: Field, source: Source) -> list[Group]:
    """Different options in a row with no box, as in "Yes / No" and "Fire or Theft"."""
    groups: list[Group] = []
    for one, other in pairwise(_options_in(Span(line.start, line.end), field, source)):
        is_joined = BETWEEN_LISTED_OPTIONS.fullmatch(source.text, one.span.end, other.span.start)
        if one.value != other.value and is_joined and not is_denied(other.span, source):
            start = groups.pop().start if groups and groups[-1].end == one.span.end else one.span.start
            groups.append(Group(start, other.span.end))
    return groups
