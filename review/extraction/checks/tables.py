"""Checks a table's rows against the pages. One printed row supports one extracted row."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

from review.extraction.answers import Answer, Row
from review.extraction.candidates.amounts.search import tax_table
from review.extraction.checks.amounts.tax_table import TaxTable
from review.extraction.checks.evidence import doubt_about, elsewhere, not_supported, place_of, unknown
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

MAX_PLACES_TRIED = 200


@dataclass
class _Reading:
    """One row at one of the places where its quote stands."""

    pieces: Located = ()
    found: dict[str, Printed] = field(default_factory=dict)
    errors: dict[str | None, Error] = field(default_factory=dict)
    # The line of its amount or, without one, of its first cell.
    line: int | None = None


def table_entry(table: Field, answers: Sequence[Answer], rows: Sequence[Row], labels: Labels) -> Entry:
    """A retry about another field repeats the rows, and a long table takes a while."""
    return _checked_once(labels, table.name, tuple(answers), tuple(rows))


@remembered
def _checked_once(labels: Labels, table: str, answers: tuple[Answer, ...], rows: tuple[Row, ...]) -> Entry:
    return _entry(labels.doc_type.by_name[table], answers, rows, labels)


def _entry(table: Field, answers: Sequence[Answer], rows: Sequence[Row], labels: Labels) -> Entry:
    statuses = {answer.status for answer in answers}
    errors = [elsewhere(table, answer, labels.source) for answer in answers if answer.status == "elsewhere"]
    if "uncertain" in statuses:
        errors.append(Error.of("close_call" if rows else "no_answer", table.name))
    if not answers or (rows and "absent" in statuses) or (not rows and "found" in statuses):
        return unknown(Error.of("unanswered" if not answers else "mixed_answers" if rows else "no_rows", table.name))
    if not rows:
        return unknown(*errors) if errors else Entry(status="absent")
    if table is tax_table(labels.doc_type):
        return _tax_entry(table, rows, errors, labels)
    grounded = _Table(table, labels)
    values, places = [], list[Place]()
    parsed = [grounded.parse(row) for row in rows]
    readings = [grounded.read(row.quote, cells) for row, (cells, _) in zip(rows, parsed, strict=True)]
    for index, (reading, (cells, faults)) in enumerate(zip(readings, parsed, strict=True)):
        grounded.refuse_cells_of_other_rows(reading, cells)
        values.append(
            {column.name: cells[column.name] if column.name in reading.found else None for column in table.columns}
        )
        for name, printed in reading.found.items():
            place = place_of(cells[name], printed.span, reading.pieces, labels.source, rest=printed.rest)
            places.append(place.model_copy(update={"row": index, "column": name}))
            if doubt := doubt_about(table, cells[name], printed, labels.source):
                faults[name] = doubt
        for column, error in (faults | reading.errors).items():
            errors.append(error.model_copy(update={"field": table.name}).at(index, column))
    return Entry(status="found", value=values, places=tuple(places), errors=tuple(errors))


def _tax_entry(table: Field, rows: Sequence[Row], errors: list[Error], labels: Labels) -> Entry:
    parser, taxes = _Table(table, labels), TaxTable(table, labels.source)
    values, places = [], list[Place]()
    for index, row in enumerate(rows):
        cells, faults = parser.parse(row)
        accepted, refusals = taxes.read(row, cells) if cells else ({}, {})
        values.append(
            {column.name: cells[column.name] if column.name in accepted else None for column in table.columns}
        )
        places += (place.model_copy(update={"row": index, "column": name}) for name, place in accepted.items() if place)
        for column, error in (faults | refusals).items():
            errors.append(error.model_copy(update={"field": table.name}).at(index, column))
    return Entry(status="found", value=values, places=tuple(places), errors=tuple(errors))


class _Table:
    def __init__(self, table: Field, labels: Labels) -> None:
        self.table, self.labels, self.source = table, labels, labels.source
        self.columns = {column.name: column for column in table.columns}
        self.by_line: dict[int, list[_Reading]] = {}
        self.used: set[Span] = set()
        self.headings: dict[int, dict[Span, Span]] = {}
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
            return _Reading(errors={None: not_supported(self.table, cells[anchor], quote, (), self.source)[1]})
        if best.line is not None:
            self.by_line.setdefault(best.line, []).append(best)
            self.used.update(printed.span for printed in best.found.values())
            self.after = max(piece.end for piece in best.pieces)
            self.in_xml = self.source.lines[best.line].page.origin == "xml"
        return best

    def _anchor(self, names: dict[str, Scalar] | dict[str, Printed]) -> str:
        return next((name for name in reversed(names) if self.columns[name].kind is Kind.MONEY), next(iter(names)))

    def _read_at(self, pieces: Located, quote: str, cells: dict[str, Scalar]) -> _Reading:
        reading, anchor = _Reading(pieces), self._anchor(cells)
        for name, value in cells.items():
            column = self.columns[name]
            options = supports(column, value, pieces, self.source) or self._split(column, value, reading)
            options = options or down_a_column(column, value, pieces, self.source)
            taken = [printed.span for printed in reading.found.values()]
            ordered = reversed(options) if name == anchor else options
            ranked = sorted(ordered, key=lambda p: (bool(self._misplaced(column, p)), any(map(p.span.overlaps, taken))))
            if not ranked:
                reading.errors[name] = not_supported(column, value, quote, [pieces], self.source)[1]
            elif label := self._misplaced(column, ranked[0]):
                reading.errors[name] = Error.of("other_label", None, as_text(value), label=self.source[label])
            else:
                reading.found[name] = ranked[0]
        if reading.found:
            anchor = self._anchor(reading.found)
            reading.line = self.source.line_at(reading.found[anchor].span.start).index
            if error := self._refusal(reading, anchor, as_text(cells[anchor])):
                return _Reading(pieces, errors={None: error})
        return reading

    def _split(self, column: Field, value: Scalar, reading: _Reading) -> list[Printed]:
        """In a row without gaps, "2 600,00" may be a quantity and a price. Both parts must then be cells."""
        found = []
        for number in (n for piece in reading.pieces for n in within(self.source.numbers, piece) if " " in n.digits):
            head, rest = number.digits.split(" ", 1)
            cut = self.source.text.index(" ", number.start) + 1
            first, second = number._replace(end=cut - 1, digits=head), number._replace(start=cut, digits=rest)
            head_is_cell = any(printed.span.overlaps(first) for printed in reading.found.values())
            part = second if head_is_cell else first if column.kind is Kind.NUMBER else None
            if part and column.kind in NUMERIC and len(self.source.line_at(cut).cells) == 1:
                printed = as_kind(column, part, self.source)
                found += [printed] if printed and says(column, printed, value) else []
        return found

    def _misplaced(self, column: Field, printed: Printed) -> Span | None:
        """The header of another column that it stands under, if the row has something else under its own."""
        line = self.source.line_at(printed.span.start)
        header = self.labels.header_above(self.table, line.index)
        if column.kind not in NUMERIC or not header:
            return None
        headings = self._headings(line, header)
        over = headings.get(self.source.cell_at(printed.span.start))
        if over is None or column.name in header.cells[over] or not header.cells[over]:
            return None
        own = (cell for cell, heading in headings.items() if column.name in header.cells[heading])
        others = [found for cell in own for found in printed_values(column, cell, self.source)]
        return over if others and all(found.readings != printed.readings for found in others) else None

    def _headings(self, line: SourceLine, header: Header) -> dict[Span, Span]:
        """Plain text is often not aligned, so there only the count of cells tells."""
        if line.index not in self.headings and line.page.origin == "text":
            self.headings[line.index] = by_count(self.table, header, line, self.source)
        elif line.index not in self.headings:
            nearest = {cell: nearest_heading(cell, header, self.source) for cell in line.cells}
            self.headings[line.index] = {cell: heading for cell, (heading, shared) in nearest.items() if shared > 0}
        return self.headings[line.index]

    def _refusal(self, reading: _Reading, anchor: str, received: str) -> Error | None:
        span = reading.found[anchor].span
        line = self.source.line_at(span.start)
        if span in self.used or self.in_xml not in {None, line.page.origin == "xml"}:
            return Error.of("used_twice", None, received)
        if any(not self._side_by_side(reading, other) for other in self.by_line.get(line.index, ())):
            return Error.of("used_twice", None, received)
        has_quantity = any(self.columns[name].kind is Kind.NUMBER for name in reading.found)
        for labelled in self.labels.at(span) if not has_quantity else ():
            if labelled.rank.tight and labelled.value.span == span and self._is_a_sum(labelled):
                return Error.of("other_label", None, received, label=self.source[labelled.label])
        return None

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
