"""Which printed values stand by which labels. The checks and the local engine both go by this."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from review.extraction.doctypes import DocType, Field, Shape
from review.extraction.folding import TOKEN, squeeze, tokens
from review.extraction.kinds import TEXTUAL, Kind
from review.extraction.languages import words
from review.extraction.printed.currencies import SIGN_PATTERN
from review.extraction.printed.durations import durations_in
from review.extraction.results import Rank
from review.extraction.source import Source, Span, within
from review.extraction.support import Printed, printed_values

MAX_WORDS_BETWEEN = 3
PROSE_REACH = 80
WITHIN_LABEL = re.compile(r"[^\w\s]{0,2}[ \n]?[^\w\s]{0,2}(?: [^\w\s])?")
IDENTIFIER = re.compile(r"(?:[A-Z]{1,4} )?[^\W_][\w./-]*(?:(?<=-) \w[\w./-]*)?(?<![./-])")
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


class Header(NamedTuple):
    """A table's header line: its cells, each with the columns that it may name."""

    line: int
    cells: dict[Span, frozenset[str]]


@lru_cache(maxsize=64)
def _vocabulary(doc_type: DocType) -> tuple[dict[tuple[str, ...], Meaning], set[tuple[str, ...]]]:
    meanings: dict[tuple[str, ...], Meaning] = defaultdict(Meaning)
    for label in filter(None, map(tokens, doc_type.other_labels)):
        meanings[label] = Meaning()
    for owner in doc_type.answered_fields:
        if owner.kind is not Kind.TABLE:
            for label, strong in owner.ranked_labels().items():
                meanings[label].fields.append((owner, strong))
    return dict(meanings), {label[:length] for label in meanings for length in range(1, len(label) + 1)}


@lru_cache(maxsize=64)
def _column_labels(table: Field) -> dict[tuple[str, ...], frozenset[str]]:
    ranked = {column.name: column.ranked_labels() for column in table.columns}
    every = {label for labels in ranked.values() for label in labels}
    return {label: frozenset(name for name in ranked if label in ranked[name]) for label in every}


class Labels:
    """Get one with `Labels.of`."""

    def __init__(self, source: Source, doc_type: DocType) -> None:
        self.source, self.doc_type = source, doc_type
        self.headers = {table.name: list(self._headers(table)) for table in doc_type.fields if table.columns}
        self._header_lines = {header.line for headers in self.headers.values() for header in headers}
        self.printed = list(self._find())
        self.by_field: dict[str | None, list[Labelled]] = defaultdict(list)
        self._by_line: dict[int, list[Labelled]] = defaultdict(list)
        for index in range(len(self.printed)):
            for labelled in self._values_of(index):
                self.by_field[labelled.field].append(labelled)
                self._by_line[source.line_at(labelled.value.span.start).index].append(labelled)

    @staticmethod
    def of(source: Source, doc_type: DocType) -> Labels:
        key = ("labels", id(doc_type))  # The Labels hold on to the type, so its id stays its own.
        if key not in source.cache:
            source.cache[key] = Labels(source, doc_type)
        found: Labels = source.cache[key]
        return found

    def at(self, span: Span) -> list[Labelled]:
        """The labels that this place stands by."""
        on_line = self._by_line.get(self.source.line_at(span.start).index, ())
        return [labelled for labelled in on_line if labelled.value.span.overlaps(span)]

    def header_above(self, table: Field, line: int) -> Header | None:
        headers = self.headers[table.name]
        index = bisect_right(headers, line, key=lambda header: header.line)
        return headers[index - 1] if index else None

    def _headers(self, table: Field) -> Iterator[Header]:
        """A line that names two columns, one of them in a word that no field has, and holds no amount."""
        known, meanings = _column_labels(table), _vocabulary(self.doc_type)[0]
        for line in self.source.lines:
            if len(line.cells) < 2 or any(number.has_cents for number in within(self.source.numbers, line)):
                continue
            cells = {cell: tokens(re.sub(r"[(\[].*|[€$£]", "", self.source[cell])) for cell in line.cells}
            named = {label for label in cells.values() if label in known}
            if len({known[label] for label in named}) > 1 and any(label not in meanings for label in named):
                yield Header(line.index, {cell: known.get(label, frozenset()) for cell, label in cells.items()})

    def _find(self) -> Iterator[Label]:
        """The longest label wins, so that "Due date" is not "Date"."""
        meanings, beginnings = _vocabulary(self.doc_type)
        text = self.source.folded
        found = [(m[0] if m[0].isascii() else squeeze(m[0]), m.start(), m.end()) for m in TOKEN.finditer(text)]
        first = 0
        while first < len(found):
            label: tuple[str, ...] = ()
            longest = None
            for index in range(first, len(found)):
                label += (found[index][0],)
                if label not in beginnings or (
                    index > first and not self._joined(found[index - 1][2], found[index][1])
                ):
                    break
                if label in meanings:
                    longest = index, meanings[label]
            if longest:
                yield Label(found[first][1], found[longest[0]][2], longest[1])
            first = longest[0] + 1 if longest else first + 1

    def _joined(self, start: int, end: int) -> bool:
        """A label goes on in the next line only in running text."""
        between = self.source.text[start:end]
        return bool(WITHIN_LABEL.fullmatch(between)) and ("\n" not in between or self._is_prose(start - 1))

    def _is_prose(self, offset: int) -> bool:
        return self.source[self.source.cell_at(offset)].count(" ") >= 6

    def _values_of(self, index: int) -> Iterator[Labelled]:
        label = self.printed[index]
        span, line = Span(label.start, label.end), self.source.line_at(label.start)
        if line.index in self._header_lines:
            return
        owners = label.meaning.fields or [(any_kind, True) for any_kind in ANY_KIND]
        for owner, strong in owners:
            sharing = [other for other, _ in owners if other.kind is owner.kind]
            values, tight, below = self._beside(index, owner) or self._below(span, owner) or ([], False, False)
            if not values:
                continue
            # Fields of one kind that share a label take its values in turn, as in "Period: 1/4/26 to 30/4/26".
            turn = sharing.index(owner) if 1 < len(sharing) <= len(values) else -1 if owner.kind is Kind.MONEY else 0
            tight = tight and self._starts_phrase(label.start) and len(sharing) in {1, len(values)}
            rank = Rank((Rank.STRONG if strong else Rank.WEAK) + tight)
            yield Labelled(owner.name if label.meaning.fields else None, span, values[turn], rank, below)

    def _starts_phrase(self, start: int) -> bool:
        before = self.source.text[self.source.cell_at(start).start : start]
        return not re.search(r"[^\W\d](?:\.? ?[(\"“]?|[-/'])$", before) or bool(re.search(r"(?:\d\S*|€) $", before))

    def _beside(self, index: int, owner: Field) -> tuple[list[Printed], bool, bool] | None:
        label, source = self.printed[index], self.source
        end = source.line_at(label.end - 1).end
        if self._is_prose(label.start) and owner.kind not in TEXTUAL:
            end = min(max(end, label.end + PROSE_REACH), len(source.text))
        if owner.kind in TEXTUAL and owner.shape is not Shape.DURATION:
            text = self._text_beside(label, end, owner)
            return ([text], True, False) if text else None
        values = self._values_in(Span(label.end, self._stop(index, end)), owner)
        if not values:
            return None
        between = source.folded[label.end : values[0].span.start]
        strangers = _strangers(between)
        # A word in a cell of its own is another heading, and a full stop ends the sentence.
        if len(strangers) > MAX_WORDS_BETWEEN or (strangers and re.search(r"  [^\W\d]{3}.*  |[a-z]{4}\.\s", between)):
            return None
        return self._run_of(values), not strangers and "\n" not in between, False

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
            if "(" in between or "\n" in between or any(len(word) > 3 for word in _strangers(between)):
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
        is_code = owner.shape in {Shape.IDENTIFIER, Shape.TAX_ID}
        if gap.end() >= end or not (is_code or ":" in gap[0] or "  " in gap[0]):
            return None
        return self._text_in(Span(gap.end(), self.source.cell_at(gap.end()).end), owner)

    def _text_in(self, cell: Span, owner: Field) -> Printed | None:
        """The cell up to the next label with a colon. A cell that is a label holds no value."""
        for label in within(self.printed, cell):
            after = self.source.text[label.end : label.end + 2]
            if ":" in after or (label.start <= cell.start and label.end >= cell.end - 1):
                cell = Span(cell.start, max(cell.start, label.start))
                break
        text = self.source[cell].rstrip(" ,;-")
        if owner.shape in {Shape.IDENTIFIER, Shape.TAX_ID}:
            code = IDENTIFIER.match(text)
            is_date = bool(code) and any(d.end - d.start >= len(text) for d in within(self.source.dates, cell))
            text = code[0] if code and re.search(r"\d", code[0]) and not is_date else ""
        return Printed(Span(cell.start, cell.start + len(text)), (text,)) if text and ":" not in text[-1] else None

    def _below(self, label: Span, owner: Field) -> tuple[list[Printed], bool, bool] | None:
        source = self.source
        cell = source.cell_at(label.start)
        if _strangers(source.folded[cell.start : label.start] + " " + source.folded[label.end : cell.end]):
            return None
        if within(source.numbers, cell) or not (under := source.cell_below(cell)):
            return None
        if owner.kind in TEXTUAL and owner.shape is not Shape.DURATION:
            text = self._text_in(under, owner)
            return ([text], True, True) if text else None
        values = self._values_in(under, owner)
        if not values or _strangers(source.folded[under.start : values[0].span.start]):
            return None
        # In "Total / Tax  21,00" the amount belongs to the label at its side.
        line = source.line_at(under.start)
        before = Span(line.cells[max(0, line.cells.index(under) - 1)].start, under.start)
        if owner.kind is not Kind.RATE and any(found.end >= before.end - 4 for found in within(self.printed, before)):
            return None
        return self._run_of(values), True, True


def _strangers(folded: str) -> list[str]:
    """Words that are neither a currency nor a connector such as "of"."""
    return [word for word in re.findall(r"[^\W\d_]+", SIGN_PATTERN.sub(" ", folded)) if word not in words("connectors")]
