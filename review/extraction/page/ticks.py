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
    label_ends_its_line = stop == line.end and HINT.fullmatch(source.text, label.end, stop)
    is_below = label_ends_its_line and following.start == line.end + 1
    return following if is_beside or is_below else None


def _has_own_label(group: Group, source: Source) -> bool:
    return group.caption is not None and bool(source[group.caption].strip())


def is_denied(option: Span, source: Source) -> bool:
    """Whether a negation stands before the option, as before "fire" in "Not fire; storm"."""
    start = max(source.cell_at(option.start).start, option.start - 30)
    return bool(_denial().search(source.folded, start, option.start))


@lru_cache(maxsize=1)
def _denial() -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{any_of(words('negations') | {'no'})})[ -](?:[^\W\d]{{1,4}} ){{0,2}}$")


@remembered
def groups_of(source: Source, field: Field) -> list[Group]:
    """All groups of boxes or listed options, in the order of the text."""
    groups: list[Group] = []
    # The boxes of the last question, which the next line may carry on.
    open_boxes: list[Box] = []
    for line in source.lines:
        questions = _boxes_by_question(line, field, source)
        if open_boxes and len(questions) == 1 and _carries_on(open_boxes, questions[0], line, field, source):
            open_boxes += questions[0]
            continue
        groups += _groups(open_boxes, field, source)
        if not questions:
            open_boxes = []
            groups += _listed_options(line, field, source)
            continue
        *closed, open_boxes = questions
        for boxes in closed:
            groups += _groups(boxes, field, source)
    return groups + _groups(open_boxes, field, source)


def _boxes_by_question(line: SourceLine, field: Field, source: Source) -> list[list[Box]]:
    questions = []
    for part in _questions(line, source):
        if boxes := _boxes(part, field, source):
            questions.append(boxes)
    return questions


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
    gaps, start = [], part.start
    for mark in marks:
        gaps.append(Span(start, mark.start()))
        start = mark.end()
    gaps.append(Span(start, part.end))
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
    """Whether captions stand "after" or "before" their boxes. None where the line leaves it open, as "Fire ✓ Theft".

    `gaps` are the texts around the boxes. The two outer ones decide: by which is empty, or else by which names an
    option, or else by a wide space before the first box.
    """
    lead, rest = source[gaps[0]], source[gaps[-1]]
    starts_with_box, ends_with_box = not lead.strip(), not rest.strip(" .")
    if starts_with_box or ends_with_box:
        return _side(after=starts_with_box, before=ends_with_box)
    option_after = _option_starting(gaps[-1], field, source)
    option_before = _option_ending(gaps[0], field, source)
    if option_after or option_before:
        return _side(after=bool(option_after), before=bool(option_before))
    if lead.endswith("  ") and not rest.startswith("  "):
        return "after"
    return None


def _side(*, after: bool, before: bool) -> str | None:
    if after == before:
        return None
    return "after" if after else "before"


def _option_starting(caption: Span, field: Field, source: Source) -> Option | None:
    """The option that the caption starts with, if nothing but a remark follows it."""
    options = _options_in(caption, field, source)
    if not options:
        return None
    first = options[0]
    if source.text[caption.start : first.span.start].strip():
        return None
    return first if AFTER_AN_OPTION.match(source.text, first.span.end, caption.end) else None


def _option_ending(caption: Span, field: Field, source: Source) -> Option | None:
    """The option that the caption ends with, unless it is denied."""
    options = _options_in(caption, field, source)
    if not options:
        return None
    last = options[-1]
    if source.text[last.span.end : caption.end].strip(" _") or is_denied(last.span, source):
        return None
    return last


def _options_in(span: Span, field: Field, source: Source) -> list[Option]:
    values, pattern = _spellings(field)
    found = pattern.finditer(source.folded, *span)
    return [Option(Span(*match.span()), values[" ".join(match[0].split())]) for match in found]


@lru_cache(maxsize=256)
def _spellings(field: Field) -> tuple[dict[str, Scalar], re.Pattern[str]]:
    """The value that each folded spelling stands for, and a pattern that finds the spellings."""
    values: dict[str, Scalar] = {}
    if field.kind is Kind.BOOLEAN:
        values |= dict.fromkeys(filter(str.isalpha, words("yes")), True)
        values |= dict.fromkeys(filter(str.isalpha, words("no")), False)
    for choice in field.choices:
        values[" ".join(fold(choice).split())] = choice
    return values, re.compile(rf"(?<![^\W_])(?:{any_of(values)})(?![^\W_])")


def _carries_on(above: list[Box], boxes: list[Box], line: SourceLine, field: Field, source: Source) -> bool:
    """Whether a line holds further options of the question above it, and no question of its own."""
    first = boxes[0]
    if field.kind is Kind.BOOLEAN:
        is_other_half = len(above) == len(boxes) == 1 and above[0].option and first.option
        if not is_other_half:
            return False
    lead = source.text[line.start : _extent(first).start]
    if not lead:
        return True
    # A choice's line may also be one box after words that name none of its options, as in "Other ☐".
    return field.kind is Kind.CHOICE and len(boxes) == 1 and first.caption.start == line.start


def _extent(box: Box) -> Span:
    named = box.option.span if box.option else box.span
    return Span(min(box.span.start, named.start), max(box.span.end, named.end))


def _groups(boxes: list[Box], field: Field, source: Source) -> list[Group]:
    """One group for the boxes of a question, or one for each box that is a yes or a no by itself."""
    if not boxes:
        return []
    if field.kind is Kind.BOOLEAN and _stand_alone(boxes, source):
        return [Group(*box.span, Option(box.span, box.is_ticked), box.is_ticked, box.caption) for box in boxes]
    has_ticks = any(box.is_ticked for box in boxes)
    return [Group(_extent(boxes[0]).start, _extent(boxes[-1]).end, _answer(boxes), has_ticks)]


def _stand_alone(boxes: list[Box], source: Source) -> bool:
    """Whether no box is captioned "Yes" or "No", and each has a meaning, as in "☒ Urgent  ☐ Fragile"."""
    if any(box.option for box in boxes):
        return False
    return len(boxes) == 1 or all(source[box.caption].strip() for box in boxes)


def _answer(boxes: list[Box]) -> Option | None:
    """The option of the only ticked box. If an option has two boxes, these are two questions, and there is none."""
    values = [box.option.value for box in boxes if box.option]
    ticked = [box for box in boxes if box.is_ticked]
    if len(ticked) != 1 or len(set(values)) < len(values):
        return None
    (box,) = ticked
    return Option(_extent(box), box.option.value) if box.option else None


def _listed_options(line: Spanned, field: Field, source: Source) -> list[Group]:
    """Different options in a row with no box, as in "Yes / No" and "Fire or Theft"."""
    groups: list[Group] = []
    for one, other in pairwise(_options_in(Span(line.start, line.end), field, source)):
        is_joined = BETWEEN_LISTED_OPTIONS.fullmatch(source.text, one.span.end, other.span.start)
        if one.value == other.value or not is_joined or is_denied(other.span, source):
            continue
        if groups and groups[-1].end == one.span.end:
            groups[-1] = Group(groups[-1].start, other.span.end)
        else:
            groups.append(Group(one.span.start, other.span.end))
    return groups
