"""Checks a table's rows against the pages. One printed row supports one extracted row."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from operator import attrgetter
from typing import NamedTuple

from review.extraction.answers import Answer, Row
from review.extraction.candidates.amounts.search import tax_table
from review.extraction.checks.amounts.tax_table import TaxTable
from review.extraction.checks.evidence import doubt_about, elsewhere, not_supported, place_of, unknown, without_value
from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import NUMERIC, TEXTUAL, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import Scalar, as_text, from_engine
from review.extraction.errors import Error
from review.extraction.page.analysis import remembered
from review.extraction.page.labels.index import Labels
from review.extraction.page.labels.values import Labelled
from review.extraction.page.printed_values import Printed, as_kind, down_a_column, printed_values, says, supports
from review.extraction.page.quotes import Located, locate
from review.extraction.page.source import SourceLine, Span, within
from review.extraction.page.table_headers import Header, by_count, nearest_heading
from review.extraction.results import Entry, Place
from review.extraction.text.printed.numbers import PrintedNumber

MAX_PLACES_TRIED = 200


@dataclass
class _Reading:
    """One row at one of the places where its quote stands. Errors are by column, or under None for the whole row."""

    pieces: Located = ()
    found: dict[str, Printed] = field(default_factory=dict)
    errors: dict[str | None, Error] = field(default_factory=dict)
    # The line of its amount or, without one, of its first cell.
    line: int | None = None


class _CheckedRow(NamedTuple):
    cells: Mapping[str, Scalar]
    # The cells that the pages support. One that is only implied has no place.
    accepted: Mapping[str, Place | None]
    errors: Mapping[str | None, Error]


def table_entry(table: Field, answers: Sequence[Answer], rows: Sequence[Row], labels: Labels) -> Entry:
    """Remembered, since a retry about another field repeats the rows, and a long table takes a while."""
    return _checked_once(labels, table.name, tuple(answers), tuple(rows))


@remembered
def _checked_once(labels: Labels, table: str, answers: tuple[Answer, ...], rows: tuple[Row, ...]) -> Entry:
    return _entry(labels.doc_type.by_name[table], answers, rows, labels)


def _entry(table: Field, answers: Sequence[Answer], rows: Sequence[Row], labels: Labels) -> Entry:
    statuses = {answer.status for answer in answers}
    if code := _mismatch(statuses, rows):
        return unknown(Error.of(code, table.name))
    errors = elsewhere(table, answers, labels.source)
    if not rows:
        return without_value(table, errors, is_uncertain="uncertain" in statuses)
    if "uncertain" in statuses:
        errors.append(Error.of("close_call", table.name))
    check_rows = _tax_rows if table is tax_table(labels.doc_type) else _item_rows
    return _found(table, check_rows(table, rows, labels), errors)


def _mismatch(statuses: Collection[str], rows: Sequence[Row]) -> str | None:
    """The error's code, if the answers about a table do not go with its rows."""
    if not statuses:
        return "unanswered"
    if rows and "absent" in statuses:
        return "mixed_answers"
    if not rows and "found" in statuses:
        return "no_rows"
    return None


def _found(table: Field, rows: Iterable[_CheckedRow], errors: list[Error]) -> Entry:
    """A cell that was not accepted has no value."""
    values, places = [], []
    empty = dict.fromkeys(column.name for column in table.columns)
    for index, row in enumerate(rows):
        cells = dict(empty)
        for name, place in row.accepted.items():
            cells[name] = row.cells[name]
            if place:
                places.append(place.model_copy(update={"row": index, "column": name}))
        values.append(cells)
        for column, error in row.errors.items():
            errors.append(error.model_copy(update={"field": table.name}).at(index, column))
    return Entry(status="found", value=values, places=tuple(places), errors=tuple(errors))


def _item_rows(table: Field, rows: Sequence[Row], labels: Labels) -> Iterator[_CheckedRow]:
    """All rows are placed first, since only then is it known which lines belong to other rows."""
    reader = _Table(table, labels)
    parsed = [reader.parse(row) for row in rows]
    readings = [reader.read(row.quote, cells) for row, (cells, _) in zip(rows, parsed, strict=True)]
    for reading, (cells, faults) in zip(readings, parsed, strict=True):
        reader.refuse_cells_of_other_rows(reading, cells)
        accepted = {}
        for name, printed in reading.found.items():
            accepted[name] = place_of(cells[name], printed.span, reading.pieces, labels.source, rest=printed.rest)
            if doubt := doubt_about(table, cells[name], printed, labels.source):
                faults[name] = doubt
        yield _CheckedRow(cells, accepted, faults | reading.errors)


def _tax_rows(table: Field, rows: Sequence[Row], labels: Labels) -> Iterator[_CheckedRow]:
    parser, taxes = _Table(table, labels), TaxTable(table, labels.source)
    for row in rows:
        cells, faults = parser.parse(row)
        accepted, refusals = taxes.read(row, cells) if cells else ({}, {})
        yield _CheckedRow(cells, accepted, faults | refusals)


class _Table:
    """Places a table's rows on the pages one after the other, and keeps what the earlier ones have used."""

    def __init__(self, table: Field, labels: Labels) -> None:
        self.table, self.labels, self.source = table, labels, labels.source
        self.columns = {column.name: column for column in table.columns}
        self.by_line: dict[int, list[_Reading]] = {}
        self.used: set[Span] = set()
        self.headings: dict[int, dict[Span, Span]] = {}
        # Where the last row ended, and whether it was in an e-invoice's XML. The next one is looked for from there.
        self.after = 0
        self.in_xml: bool | None = None

    def parse(self, row: Row) -> tuple[dict[str, Scalar], dict[str | None, Error]]:
        cells: dict[str, Scalar] = {}
        faults: dict[str | None, Error] = {}
        for cell in row.cells:
            if cell.column not in self.columns:
                faults[None] = Error.of("unknown_column", None, cell.column)
            elif cell.column in cells:
                faults[None] = Error.of("repeated_column", None, cell.column)
            elif cell.value.strip():
                value = from_engine(self.columns[cell.column], cell.value)
                if isinstance(value, Error):
                    faults[cell.column] = value
                else:
                    cells[cell.column] = value
        if not cells and not faults:
            faults[None] = Error.of("empty_row")
        return {name: cells[name] for name in self.columns if name in cells}, faults

    def read(self, quote: str, cells: dict[str, Scalar]) -> _Reading:
        if not cells:
            return _Reading()
        best = None
        for pieces in islice(locate(quote, self.source, self.after), MAX_PLACES_TRIED):
            reading = self._read_at(pieces, quote, cells)
            if best is None or len(reading.found) > len(best.found):
                best = reading
            if not best.errors:
                break
        if best is None:
            anchor = self._anchor(cells)
            return _Reading(errors={None: not_supported(self.table, cells[anchor], quote, (), self.source)})
        if best.line is not None:
            self.by_line.setdefault(best.line, []).append(best)
            self.used.update(printed.span for printed in best.found.values())
            self.after = max(piece.end for piece in best.pieces)
            self.in_xml = self.source.lines[best.line].page.origin == "xml"
        return best

    def _anchor(self, names: dict[str, Scalar] | dict[str, Printed]) -> str:
        """The column that says which printed row this is: the last with an amount, or else the first."""
        for name in reversed(names):
            if self.columns[name].kind is Kind.MONEY:
                return name
        return next(iter(names))

    def _read_at(self, pieces: Located, quote: str, cells: dict[str, Scalar]) -> _Reading:
        reading, anchor = _Reading(pieces), self._anchor(cells)
        for name, value in cells.items():
            found = self._cell(self.columns[name], value, quote, reading, is_anchor=name == anchor)
            if isinstance(found, Error):
                reading.errors[name] = found
            else:
                reading.found[name] = found
        if reading.found:
            anchor = self._anchor(reading.found)
            reading.line = self.source.line_at(reading.found[anchor].span.start).index
            if error := self._refusal(reading, anchor, as_text(cells[anchor])):
                return _Reading(pieces, errors={None: error})
        return reading

    def _cell(self, column: Field, value: Scalar, quote: str, row: _Reading, *, is_anchor: bool) -> Printed | Error:
        """Where the row prints this value. One under its own heading comes first, then one that no other cell has."""
        options = (
            supports(column, value, row.pieces, self.source)
            or self._split(column, value, row)
            or down_a_column(column, value, row.pieces, self.source)
        )
        if not options:
            return not_supported(column, value, quote, [row.pieces], self.source)
        best = options[0]
        if len(options) > 1:
            taken = [printed.span for printed in row.found.values()]

            def drawbacks(option: Printed) -> tuple[bool, bool]:
                return bool(self._misplaced(column, option)), any(map(option.span.overlaps, taken))

            # With a quantity of one, the price and the amount are equal, and the amount is the later of them.
            best = min(reversed(options) if is_anchor else options, key=drawbacks)
        if heading := self._misplaced(column, best):
            return Error.of("other_label", None, as_text(value), label=self.source[heading])
        return best

    def _split(self, column: Field, value: Scalar, reading: _Reading) -> list[Printed]:
        """In a row without gaps, "2 600,00" may be a quantity and a price. Both parts must then be cells."""
        if column.kind not in NUMERIC:
            return []
        found = []
        for piece in reading.pieces:
            for number in within(self.source.numbers, piece):
                part = self._part_for(column, number, reading)
                printed = as_kind(column, part, self.source) if part else None
                if printed and says(column, printed, value):
                    found.append(printed)
        return found

    def _part_for(self, column: Field, number: PrintedNumber, reading: _Reading) -> PrintedNumber | None:
        """A quantity may be what stands before the number's first space. Once a cell has that, the rest is left."""
        if " " not in number.digits:
            return None
        space = self.source.text.index(" ", number.start)
        if len(self.source.line_at(space + 1).cells) != 1:
            return None
        head, rest = number.digits.split(" ", 1)
        first = number._replace(end=space, digits=head)
        if any(printed.span.overlaps(first) for printed in reading.found.values()):
            return number._replace(start=space + 1, digits=rest)
        return first if column.kind is Kind.NUMBER else None

    def _misplaced(self, column: Field, printed: Printed) -> Span | None:
        """The heading of another column that it stands under, if the row has something else under its own."""
        if column.kind not in NUMERIC:
            return None
        line = self.source.line_at(printed.span.start)
        header = self.labels.header_above(self.table, line.index)
        if not header:
            return None
        headings = self._headings(line, header)
        over = headings.get(self.source.cell_at(printed.span.start))
        if over is None or column.name in header.cells[over] or not header.cells[over]:
            return None
        under_its_own: list[tuple[Scalar, ...]] = []
        for cell, heading in headings.items():
            if column.name in header.cells[heading]:
                under_its_own += map(attrgetter("readings"), printed_values(column, cell, self.source))
        return over if under_its_own and printed.readings not in under_its_own else None

    def _headings(self, line: SourceLine, header: Header) -> dict[Span, Span]:
        """Each cell's heading. Plain text is often not aligned, so there only the count of cells tells."""
        if line.index in self.headings:
            return self.headings[line.index]
        if line.page.origin == "text":
            headings = by_count(self.table, header, line, self.source)
        else:
            headings = {}
            for cell in line.cells:
                heading, shared_width = nearest_heading(cell, header, self.source)
                if shared_width > 0:
                    headings[cell] = heading
        self.headings[line.index] = headings
        return headings

    def _refusal(self, reading: _Reading, anchor: str, received: str) -> Error | None:
        """Refuses a row that an earlier one has used, and a sum that is given as a row."""
        span = reading.found[anchor].span
        if self._is_used(reading, span):
            return Error.of("used_twice", None, received)
        if any(self.columns[name].kind is Kind.NUMBER for name in reading.found):
            return None  # A sum has no quantity.
        for labelled in self.labels.at(span):
            if labelled.rank.tight and labelled.value.span == span and self._is_a_sum(labelled):
                return Error.of("other_label", None, received, label=self.source[labelled.label])
        return None

    def _is_used(self, reading: _Reading, anchor: Span) -> bool:
        """An e-invoice has each row twice, in its XML and on its page, so all rows must come from the same one."""
        line = self.source.line_at(anchor.start)
        if anchor in self.used or self.in_xml not in {None, line.page.origin == "xml"}:
            return True
        return any(not self._side_by_side(reading, other) for other in self.by_line.get(line.index, ()))

    def _is_a_sum(self, labelled: Labelled) -> bool:
        """A discount or a charge may also be a row."""
        owner = self.labels.doc_type.by_name.get(labelled.field or "")
        if not owner or owner.name == roles.PREPAID:
            return self._is_all_label(labelled)
        if owner.name == roles.TAX:
            return not self.labels.is_in_tax_column(self.table, labelled)
        return owner.kind is Kind.MONEY and not owner.additive

    def _is_all_label(self, labelled: Labelled) -> bool:
        """A sum carried forward or a payment. A negative one, such as a deposit, may be set off as a row."""
        is_negative = str(labelled.value.readings[0]).startswith("-")
        return labelled.label.start == self.source.line_at(labelled.value.span.start).start and not is_negative

    def _side_by_side(self, one: _Reading, other: _Reading) -> bool:
        """A sentence can list several items, each with words of its own."""
        hulls = []
        for reading in (one, other):
            if not any(self.columns[name].kind in TEXTUAL for name in reading.found):
                return False
            spans = [printed.span for printed in reading.found.values()]
            hulls.append(Span(min(span.start for span in spans), max(span.end for span in spans)))
        return not hulls[0].overlaps(hulls[1])

    def refuse_cells_of_other_rows(self, reading: _Reading, cells: dict[str, Scalar]) -> None:
        for name, printed in list(reading.found.items()):
            line = self.source.line_at(printed.span.start).index
            if line != reading.line and line in self.by_line:
                del reading.found[name]
                reading.errors[name] = Error.of("other_row", None, as_text(cells[name]))
