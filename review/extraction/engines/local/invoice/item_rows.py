"""Gives each line's amount its description, quantity and price, which may stand on the lines around it."""

import re
from collections.abc import Iterator, Sequence

from review.extraction.answers import Row
from review.extraction.candidates.amounts.figures import Figure, amounts_in, figure_of
from review.extraction.candidates.amounts.item_lines import Item, product_in
from review.extraction.candidates.amounts.item_variants import Items
from review.extraction.doctypes.kinds import TEXTUAL, Kind
from review.extraction.doctypes.schema import Field
from review.extraction.doctypes.values import as_text, stored
from review.extraction.engines.local.names import is_boilerplate
from review.extraction.engines.local.rows import (
    MAX_WRAPPED_LINES,
    WRAP_GAP,
    Draft,
    gap_between,
)
from review.extraction.page.labels.index import Labels
from review.extraction.page.printed_values import printed_values
from review.extraction.page.source import SourceLine, Span, within
from review.extraction.page.table_headers import cells_by_column, column_vocabulary, is_aligned, is_carried
from review.extraction.text.folding import fold
from review.extraction.text.languages import words
from review.extraction.text.printed.currencies import SIGN, SIGN_PATTERN

# On a till's line of figures, so short a word is a unit or a tax code.
SHORT_WORD = 4
# In points: how far apart two lines of one cell may start, and how much of a column a full line may leave empty.
FLUSH, COLUMN_MARGIN = 15, 40
OWN_COLUMNS = {"description", "quantity", "unit_price", "amount"}
CODE = re.compile(r"(?:\S{1,3} )?\S*\d{3}\S*|[(/]\S*")
LEADING_COUNT = re.compile(r"\d{1,3}(?:[.,]\d+)? ?[xX]? +")


def rows_from(table: Field, items: Items, labels: Labels) -> list[Row]:
    reader = _Reader(table, items, labels)
    return [reader.draft(item).row(table, labels.source) for item in items.rows]


class _Reader:
    def __init__(self, table: Field, items: Items, labels: Labels) -> None:
        self.table, self.labels, self.source = table, labels, labels.source
        self.taken = {item.line.index for item in items.all}
        self.text_is_above = self._is_text_above(items.rows)
        self.counts_lead = self._do_counts_lead(items.rows)
        self.right_edge = max((self._edge(item) for item in items.rows), default=0)
        self.lead_ins = {item.line.index: self._lead_in(item) for item in items.rows}

    def _is_text_above(self, rows: Sequence[Item]) -> bool:
        """A till prints all its descriptions over their figures, or all under them."""
        if not rows or not self._neighbour(rows[0], -1):
            return False
        return bool(rows[0].header) or not self._neighbour(rows[-1], 1)

    def _do_counts_lead(self, rows: Sequence[Item]) -> bool:
        """Whether a number at the start of a row is its quantity. 1, 2, 3 are the rows' own numbers."""
        if header := rows[0].header if rows else None:
            return "quantity" in next(iter(header.cells.values()))
        counts = [LEADING_COUNT.match(item.line.line.text) for item in rows]
        return all(counts) and (len(rows) == 1 or any(c and c[0].split()[0] != str(n) for n, c in enumerate(counts, 1)))

    def _edge(self, item: Item) -> float:
        """Where the column of descriptions ends."""
        text = self._description(item.line, item)
        after = [cell for cell in item.line.cells if text and cell.start > text.end]
        return self.source.boxes(after[0])[0].x0 if after else 0

    def _lead_in(self, item: Item) -> list[SourceLine]:
        """The lines over a row with which its description begins, where the figures stand at its middle or its end.

        The text must run on into the row's line, with a small letter or after a comma. A line that stands closer to the
        row above is that row's.
        """
        source, text = self.source, self._description(item.line, item)
        if not text or not item.header or not is_aligned(item.line, source):
            return []
        lines, below, piece = list[SourceLine](), item.line, text
        for line in reversed(source.lines[max(item.header.line + 1, below.index - MAX_WRAPPED_LINES) : below.index]):
            runs_on = source[piece].split()[0].islower() or line.line.text.endswith((",", "-"))
            if not runs_on or not self._is_free_text(line, text) or gap_between(line, below) > WRAP_GAP:
                break
            lines.insert(0, line)
            below, piece = line, line.cells[0]
        if not lines or lines[0].line.text[0].islower():
            return []
        over = source.lines[lines[0].index - 1]
        if (
            not self.labels.is_header(over.index)
            and gap_between(over, lines[0]) < gap_between(lines[-1], item.line) - 0.1
        ):
            return []
        self.taken.update(line.index for line in lines)
        return lines

    def _is_free_text(self, line: SourceLine, column: Span) -> bool:
        """Whether it is one cell of words, flush with this column, and no row's yet."""
        source = self.source
        if line.index in self.taken or len(line.cells) > 1 or amounts_in(line, source) or within(source.dates, line):
            return False
        return abs(line.line.box.x0 - source.boxes(column)[0].x0) < FLUSH

    def draft(self, item: Item) -> Draft:
        draft = Draft([item.line], {"amount": stored(Kind.MONEY, item.amount.value)})
        text = self._description(item.line, item)
        leads_a_full_row = text and item.header and item.product and text.start == item.line.start
        may_be_a_unit = item.line.page.origin != "pdf" and not leads_a_full_row
        is_scant = not text or (self._letters(text) <= SHORT_WORD and may_be_a_unit)
        is_note = bool(text and item.line.page.origin == "pdf" and ":" in self.source[text] and not item.is_full)
        lead_in = self.lead_ins[item.line.index]
        if (is_scant or is_note) and not lead_in and (near := self._neighbour(item, -1 if self.text_is_above else 1)):
            draft.lines = self.source.lines[min(near.index, item.line.index) : max(near.index, item.line.index) + 1]
            self.taken.add(near.index)
            text = self._description(near, item)
        counted = self._figures(draft, item)
        if text and self.table.column("description"):
            text = self._without(text, [item.amount, *counted])
            draft.texts["description"] = [*(line.cells[0] for line in lead_in), text, *self._wrapped(text, draft)]
            draft.lines[:0] = lead_in
        self._other_columns(draft, item)
        return draft

    def _neighbour(self, item: Item, step: int) -> SourceLine | None:
        for index in (item.line.index + step, item.line.index + 2 * step):
            if index in self.taken or not 0 <= index < len(self.source.lines) or self.labels.is_header(index):
                return None
            line = self.source.lines[index]
            is_labelled = any(found.rank.tight and not found.below for found in self.labels.on(index))
            if line.page is not item.line.page or is_labelled or is_boilerplate(fold(line.line.text)):
                return None
            if self._description(line, item):
                return line
        return None

    def _description(self, line: SourceLine, item: Item) -> Span | None:
        """The cell with the most words: in its own column, where the page has columns."""
        cells: Sequence[Span] = line.cells
        if item.header and "description" in item.header.names and line.page.origin == "pdf":
            own = cells_by_column(self.table, item.header, line, self.source).get("description")
            cells = own or [cell for cell in line.cells[:2] if ":" not in self.source[cell]]
        best = max((cell for cell in cells if not CODE.fullmatch(self.source[cell])), key=self._letters, default=None)
        if not best or self._letters(best) < 3 or (line is not item.line and self._is_heading(best)):
            return None
        return best

    def _is_heading(self, cell: Span) -> bool:
        named = sum(span.end - span.start for span, _ in column_vocabulary(self.table).find(self.source, cell))
        return 2 * named > cell.end - cell.start

    def _letters(self, cell: Span) -> int:
        found = re.findall(r"[^\W\d_]{3,}", SIGN_PATTERN.sub(" ", self.source.folded[cell.start : cell.end]))
        return sum(len(word) for word in found if word not in words("units"))

    def _figures(self, draft: Draft, item: Item) -> list[Figure]:
        """Quantity and price: by their columns, or else as the two numbers that multiply to the amount."""
        source = self.source
        found = {name: figure for line in draft.lines for name, figure in self._in_columns(line, item)}
        numbers = within(source.numbers, Span(draft.lines[0].start, draft.lines[-1].end))
        fits = len(found) == 2 and found["quantity"].value * found["unit_price"].value == item.amount.value
        if len(found) < 2 or (item.product and not fits):
            product = item.product or product_in(numbers, item.amount, source)
            found = {"quantity": product.quantity, "unit_price": product.price} if product else found
        leading = [number for number in numbers if number.start == item.line.start != item.amount.span.start]
        if leading and self.counts_lead and LEADING_COUNT.match(item.line.line.text):
            found.setdefault("quantity", figure_of(leading[0], source))
        for name, figure in found.items():
            if (column := self.table.column(name)) and printed_values(column, figure.span, source):
                draft.values[name] = stored(column.kind, figure.value)
        return list(found.values())

    def _in_columns(self, line: SourceLine, item: Item) -> Iterator[tuple[str, Figure]]:
        source = self.source
        columns = cells_by_column(self.table, item.header, line, source) if item.header else {}
        for name in ("quantity", "unit_price"):
            for cell in columns.get(name, ())[:1]:
                numbers = [
                    n for n in within(source.numbers, cell) if not n.percent and n.start != item.amount.span.start
                ]
                leads = numbers and not SIGN_PATTERN.sub("", source.folded[cell.start : numbers[0].start]).strip(" *@")
                if leads and (name == "unit_price" or not numbers[0].currency):
                    yield name, figure_of(numbers[0], source)

    def _without(self, text: Span, figures: Sequence[Figure]) -> Span:
        """Where cells run together, the figures before and after the words are not part of them."""
        start, end = text
        for figure in (figure for figure in figures if figure.span.overlaps(text)):
            if figure.span.start == text.start and (count := LEADING_COUNT.match(self.source.text, *text)):
                start = count.end()
            elif figure.span.start > start + 2:
                end = min(end, figure.span.start)
        kept = self.source.folded[start:end]
        kept = re.sub(rf"(?: [@x*]|{SIGN}| )*$" if end < text.end else r" @$", "", kept)
        return Span(start, start + len(kept)) if kept else text

    def _wrapped(self, text: Span, draft: Draft) -> Iterator[Span]:
        """A cell goes on in the next line if it broke off, or if that line's first word did not fit."""
        source, piece = self.source, text
        if text != source.cell_at(text.start) or source.line_at(text.start) is not draft.lines[-1]:
            return
        for line in source.lines[draft.lines[-1].index + 1 : draft.lines[-1].index + 1 + MAX_WRAPPED_LINES]:
            is_free = line.index not in self.taken and len(line.cells) == 1 and not amounts_in(line, source)
            if not is_free or ":" in line.line.text or gap_between(draft.lines[-1], line) > WRAP_GAP:
                return
            box, word = source.boxes(piece)[0], line.line.words[0].box
            is_flush = abs(word.x0 - box.x0) < FLUSH and is_aligned(line, source)
            broke_off = source[piece].endswith((",", "-")) or line.line.text[0].islower()
            was_full = box.x1 + word.x1 - word.x0 > self.right_edge - COLUMN_MARGIN > 0
            if not is_flush or not (broke_off or was_full) or is_carried(line, source):
                return
            draft.lines.append(line)
            yield (piece := line.cells[0])

    def _other_columns(self, draft: Draft, item: Item) -> None:
        """The date, and whatever columns an admin has added."""
        if not (header := item.header):
            return
        wanted = [column for column in self.table.columns if column.name in header.names - OWN_COLUMNS]
        for line in draft.lines if wanted else ():
            cells = cells_by_column(self.table, header, line, self.source)
            for column in (column for column in wanted if column.name in cells):
                if column.kind in TEXTUAL:
                    draft.texts.setdefault(column.name, cells[column.name][:1])
                for printed in printed_values(column, cells[column.name][0], self.source)[:1]:
                    draft.values.setdefault(column.name, as_text(printed.readings[0]))
