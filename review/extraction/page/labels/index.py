"""Which printed values stand by which labels. The checks and the local engine both go by this."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property, lru_cache

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import DocType, Field
from review.extraction.page.analysis import Analysed, remembered
from review.extraction.page.labels.corrected import without_corrected
from review.extraction.page.labels.cues import cued_values
from review.extraction.page.labels.rank import Rank
from review.extraction.page.labels.search import Key, Vocabulary, key_of
from review.extraction.page.labels.values import Label, Labelled, Meaning, ValueFinder
from review.extraction.page.source import Source, Span, within
from review.extraction.page.table_headers import Header, headers_of, lines_of, nearest_heading
from review.extraction.text.folding import tokens


@lru_cache(maxsize=64)
def _vocabulary(doc_type: DocType) -> Vocabulary[Meaning]:
    owners: dict[Key, dict[str, bool]] = {key_of(label): {} for label in map(tokens, doc_type.other_labels) if label}
    for owner in doc_type.asked_fields:
        for label, strong in owner.ranked_labels().items() if owner.kind is not Kind.TABLE else ():
            strengths = owners.setdefault(key_of(label), {})
            strengths[owner.name] = strong or strengths.get(owner.name, False)
    fields = doc_type.by_name
    return Vocabulary({key: Meaning([(fields[n], strong) for n, strong in by.items()]) for key, by in owners.items()})


class Labels(Analysed):
    """Get one with `Labels.of`."""

    def __init__(self, source: Source, doc_type: DocType) -> None:
        super().__init__()
        self.source, self.doc_type = source, doc_type
        vocabulary = _vocabulary(doc_type)
        self.printed = [Label(*span, meaning) for span, meaning in vocabulary.find_also_wrapped(source)]
        self.headers = {
            table.name: [h for h in headers_of(table, source, vocabulary.known) if not self._heads_fields(table, h)]
            for table in doc_type.fields
            if table.columns and table.name != roles.TAX_LINES
        }
        # The headings of the tax lines also stand over the values of the sums, so they remain labels.
        self.headers[roles.TAX_LINES] = []
        self._header_lines = {
            line for headers in self.headers.values() for header in headers for line in lines_of(header, source)
        }
        self.by_field: dict[str | None, list[Labelled]] = defaultdict(list)
        self._by_line: dict[int, list[Labelled]] = defaultdict(list)
        self.finder = ValueFinder(source, self.printed)
        outside_headers = (
            index for index, label in enumerate(self.printed) if not self.is_header(source.line_at(label.start).index)
        )
        found = [labelled for index in outside_headers for labelled in self.finder.values_of(index)]
        for labelled in self._with_cued(without_corrected(found, source)):
            self.by_field[labelled.field].append(labelled)
            self._by_line[source.line_at(labelled.value.span.start).index].append(labelled)

    @staticmethod
    def of(source: Source, doc_type: DocType) -> Labels:
        by_type = _labels_by_type(source)
        if id(doc_type) not in by_type:
            by_type[id(doc_type)] = Labels(source, doc_type)
        return by_type[id(doc_type)]

    def at(self, span: Span) -> list[Labelled]:
        """The labels that this place stands by."""
        return [found for found in self.on(self.source.line_at(span.start).index) if found.value.span.overlaps(span)]

    def on(self, line: int) -> Sequence[Labelled]:
        """The labelled values that start on this line."""
        return self._by_line.get(line, ())

    def is_header(self, line: int) -> bool:
        return line in self._header_lines

    def in_rows(self, offset: int) -> bool:
        """Whether this place lies between a table's header and the sum under its rows."""
        line = self.source.line_at(offset).index
        headers = [header.line for name in self.headers if (header := self._header_above(name, line))]
        sums = self.sum_lines
        after = bisect_right(sums, max(headers, default=line))
        return bool(headers) and after < len(sums) and line < sums[after]

    def is_in_tax_column(self, table: Field, found: Labelled) -> bool:
        """Where a column names each row's tax, as in "Oil  VAT 20%  40.00", the amount after it is not the tax."""
        line = self.source.line_at(found.label.start)
        header = self.header_above(table, line.index)
        if found.field != "tax_amount" or not header or found.label.start < line.cells[0].end:
            return False
        heading = nearest_heading(found.label, header, self.source)[0]
        meanings = (label.meaning for label in within(self.printed, heading))
        return any(owner.name == found.field for m in meanings for owner, _ in m.fields) and self.in_rows(line.start)

    @cached_property
    def sum_lines(self) -> list[int]:
        sums = (found for name in ("subtotal", "stated_total") for found in self.by_field[name])
        return sorted(self.source.line_at(found.label.start).index for found in sums if found.rank.tight)

    def header_above(self, table: Field, line: int) -> Header | None:
        return self._header_above(table.name, line)

    def _header_above(self, table: str, line: int) -> Header | None:
        headers = self.headers[table]
        index = bisect_right(headers, line, key=lambda header: header.line)
        return headers[index - 1] if index else None

    def _heads_fields(self, table: Field, header: Header) -> bool:
        """ "Invoice number  Due date  Amount due" stands over the document's own values, and over no rows."""
        if any(column.kind not in {Kind.DATE, Kind.MONEY} for column in table.columns if column.name in header.names):
            return False
        meanings = (label.meaning for label in within(self.printed, self.source.lines[header.line]))
        return any(
            strong and owner.required and owner.kind is not Kind.MONEY for m in meanings for owner, strong in m.fields
        )

    def _with_cued(self, found: list[Labelled]) -> list[Labelled]:
        """A value that a cue leads to counts as labelled, in place of what the field's labels make of those words."""
        for owner in (owner for owner in self.doc_type.fields if owner.cues):
            cued = [
                Labelled(owner.name, phrase, value, Rank.STRONG_TIGHT if is_clear else Rank.WEAK, below=False)
                for phrase, value, is_clear in cued_values(self.source, owner)
            ]
            spans = [each.value.span for each in cued]
            found = cued + [f for f in found if f.field != owner.name or not any(map(f.value.span.overlaps, spans))]
        return found


@remembered
def _labels_by_type(source: Source) -> dict[int, Labels]:
    """By the type's id, since hashing a type is slow. The Labels hold on to the type, so the id stays its own."""
    return {}
