"""Checks the answers of an engine that saw page images. It may have read a scan better than OCR did.

Evidence is OCR's text, so such a value would be ungrounded, and a retry would teach the engine to copy the mistake. Say
that the image shows "F-2026-031" and OCR read "F-2026-037". A value that is this close to the text at its quote is a
doubt, which shows a person both readings and is not retried. A value that is nothing like the text stays ungrounded,
unless OCR doubted its own reading there. A row's detail that OCR lacks, such as a faint quantity, is left out with a
warning.
"""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from rapidfuzz import fuzz
from rapidfuzz.distance import Levenshtein

from reservo_site.core.reading import Page
from review.extraction.answers import Answer, Answers, Cell, Row
from review.extraction.checks.amounts.confirming import DESCRIPTIVE
from review.extraction.checks.run import check
from review.extraction.checks.verdict import is_only_wording, judge
from review.extraction.doctypes.kinds import NUMERIC, TEXTUAL, Kind
from review.extraction.doctypes.schema import DocType, Field, Shape
from review.extraction.doctypes.values import as_text, from_engine
from review.extraction.errors import Error
from review.extraction.page.printed_values import down_a_column, printed_values, supports
from review.extraction.page.quotes import Located, locate
from review.extraction.page.source import Source, Span
from review.extraction.results import Entry, Result
from review.extraction.text.folding import bare, squeeze

NOT_IN_TEXT = frozenset({"quote_not_found", "not_in_quote", "reads_otherwise"})
LETTERHEAD_SHAPES = frozenset({Shape.NAME, Shape.TAX_ID, Shape.ADDRESS, Shape.IBAN})
# A quote that is not on the page is taken for the passage that is at least this many percent like it.
LIKE_ENOUGH = 75
MOST_MISQUOTES = 200
LONGEST_QUOTE = 400

# A field, and for a cell its row and column.
Where = tuple[str | None, int | None, str | None]


class _Misreading(NamedTuple):
    seen: str
    by_ocr: str
    # A description or an address. OCR's words stand for it, with a warning.
    is_wording: bool


def page_has_pictures(page: Page) -> bool:
    """Whether it has any, read by OCR or not."""
    return bool(page.pictures) or any(line.is_pictured for line in page.lines)


def check_with_images(
    answers: Answers,
    images: Collection[tuple[int, int]],
    source: Source,
    doc_type: DocType,
    earlier: Sequence[Result] = (),
    earlier_errors: Iterable[Error] = (),
) -> Result:
    """Checks the answers, allowing for OCR's mistakes on the pages in `images`, each a file and a page number.

    `earlier_errors` are those of all the run's attempts, also from before a second look.
    """
    if not images:
        return check(answers, source, doc_type, earlier)
    aligner = _Aligner(source, doc_type, images)
    result = check(aligner.aligned(answers), source, doc_type, earlier)
    doubted = {answer.field for answer in answers.answers if answer.status == "uncertain"}
    has_pictures = any(page_has_pictures(page) for file, page in source.pages() if (file, page.number) in images)
    entries = dict(result.entries)
    for field in doc_type.asked_fields:
        may_be_unread = field.name in doubted or (has_pictures and field.shape in LETTERHEAD_SHAPES)
        entries[field.name] = _with_doubts(field, entries[field.name], aligner, may_be_unread)
    for error in earlier_errors:
        if error.field in entries:
            entries[error.field] = _with_earlier_doubt(entries[error.field], error)
    return judge(doc_type, entries, result.facts, result.standing)


def _with_doubts(field: Field, entry: Entry, aligner: "_Aligner", may_be_unread: bool) -> Entry:
    """The entry with doubts or warnings in place of the errors that OCR may have caused.

    `may_be_unread` says that the value may be in a picture of which OCR has no text at all.
    """
    errors, remarks = [], []
    for error in entry.errors:
        if error.code not in NOT_IN_TEXT:
            errors.append(error)
            continue
        misreading = aligner.misreadings.get((field.name, error.row, error.column))
        is_on_a_scan = (field.name, error.row) in aligner.scanned_rows
        is_a_detail = error.column in DESCRIPTIVE.get(field.name, ())
        if misreading and not misreading.is_wording:
            errors.append(_differs(field.name, misreading).at(error.row, error.column))
        elif is_on_a_scan and is_a_detail:
            remarks.append(Error.of("only_in_image", field.name, error.received).at(error.row, error.column))
        elif error.code == "quote_not_found" and may_be_unread and not field.columns:
            errors.append(Error.of("only_in_image", field.name, error.received))
        else:
            errors.append(error)
    remarks += aligner.differences_in_wording(field.name)
    return entry.model_copy(update={"errors": tuple(errors), "remarks": tuple(remarks)})


def _with_earlier_doubt(entry: Entry, error: Error) -> Entry:
    """A retry cannot end a doubt about the image by copying OCR's text, or by calling the field absent."""
    if error.code == "image_differs":
        return _unless_copied(entry, error)
    if error.code == "only_in_image" and entry.status == "absent":
        return Entry(status="unknown", errors=(error,))
    return entry


def _differs(name: str, misreading: _Misreading) -> Error:
    return Error.of("image_differs", name, misreading.seen, other=misreading.by_ocr)


def _unless_copied(entry: Entry, doubt: Error) -> Entry:
    """The doubt ends when OCR reads what the engine saw. It stays if a retry has given way to OCR instead."""
    cell, seen = (doubt.row, doubt.column), bare(doubt.received or "")
    for place in entry.places:
        if (place.row, place.column) == cell and bare(as_text(place.value)) == seen:
            return entry
    for error in entry.errors:
        if (error.row, error.column) == cell and error.code == doubt.code:
            return entry
    if doubt.row is not None and doubt.row >= len(entry.value or ()):
        doubt = doubt.at(None)  # Its row is gone, so it is about the whole table.
    return entry.model_copy(update={"errors": (*entry.errors, doubt)})


class _Aligner:
    """Gives answers the quotes that OCR has for them, and notes the values that OCR read a little differently."""

    def __init__(self, source: Source, doc_type: DocType, images: Collection[tuple[int, int]]) -> None:
        self.source, self.doc_type, self.images = source, doc_type, images
        self.misreadings: dict[Where, _Misreading] = {}
        # Each as its table's name and its index.
        self.scanned_rows: set[tuple[str, int | None]] = set()
        self.misquotes = 0

    def aligned(self, answers: Answers) -> Answers:
        rows = []
        rows_so_far: Counter[str] = Counter()
        for row in answers.rows:
            rows.append(self._row(row, rows_so_far[row.field]))
            rows_so_far[row.field] += 1
        return answers.model_copy(update={"answers": tuple(map(self._answer, answers.answers)), "rows": tuple(rows)})

    def differences_in_wording(self, field_name: str) -> Iterator[Error]:
        for (name, row, column), misreading in self.misreadings.items():
            if name == field_name and misreading.is_wording:
                yield _differs(name, misreading).at(row, column)

    def _answer(self, answer: Answer) -> Answer:
        field = self.doc_type.by_name.get(answer.field)
        if not field or answer.status not in {"found", "uncertain"}:
            return answer
        pieces = self._on_scan(answer.quote)
        if not pieces:
            return answer
        value = self._value(field, field, None, answer.value, pieces)
        return answer.model_copy(update={"quote": self._text(pieces), "value": value})

    def _row(self, row: Row, index: int) -> Row:
        table = self.doc_type.by_name.get(row.field)
        if not table:
            return row
        pieces = self._on_scan(row.quote)
        if not pieces:
            return row
        self.scanned_rows.add((table.name, index))
        cells = []
        for cell in row.cells:
            column = table.column(cell.column)
            value = self._value(table, column, index, cell.value, pieces) if column else cell.value
            cells.append(Cell(column=cell.column, value=value))
        return Row(field=row.field, quote=self._text(pieces), cells=tuple(cells))

    def _text(self, pieces: Located) -> str:
        return " ".join(self.source[piece] for piece in pieces)

    def _on_scan(self, quote: str) -> Located:
        """Empty unless the quote, or something much like it, stands in OCR's text of a page that the engine saw."""
        pieces = next(locate(quote, self.source), None) or self._passage_like(quote)
        if not pieces:
            return ()
        line = self.source.line_at(pieces[0].start)
        is_by_ocr = line.page.origin == "ocr" or line.line.is_pictured
        return pieces if is_by_ocr and (line.file, line.page.number) in self.images else ()

    def _passage_like(self, quote: str) -> Located:
        """The whole words of the passage that is most like the quote, if it is like enough."""
        wanted = squeeze(quote)
        text, offsets = self.source.squeezed
        if not 0 < len(wanted) <= min(LONGEST_QUOTE, len(text)) or self.misquotes == MOST_MISQUOTES:
            return ()
        self.misquotes += 1
        match = fuzz.partial_ratio_alignment(wanted, text, score_cutoff=LIKE_ENOUGH)
        if match is None:
            return ()
        start, end = offsets[match.dest_start], offsets[match.dest_end - 1] + 1
        whole = self.source.text
        while start > 0 and not whole[start - 1].isspace():
            start -= 1
        while end < len(whole) and not whole[end].isspace():
            end += 1
        return (Span(start, end),)

    def _value(self, field: Field, target: Field, row: int | None, given: str, pieces: Located) -> str:
        """The value to check. `target` is the field itself, or the column of a cell."""
        value = from_engine(target, given)
        if not isinstance(value, str) or supports(target, value, pieces, self.source):
            return given
        if down_a_column(target, value, pieces, self.source):
            return given
        by_ocr = self._near_reading(target, value, pieces)
        if by_ocr is None or by_ocr == value:
            return given
        column = target.name if field.columns else None
        is_wording = is_only_wording(field, column)
        self.misreadings[field.name, row, column] = _Misreading(value, by_ocr, is_wording)
        return by_ocr if is_wording else given

    def _near_reading(self, target: Field, value: str, pieces: Located) -> str | None:
        """What OCR has in the value's place: another value of its kind, or else the words that are most like it."""
        if target.kind in TEXTUAL:
            return self._nearest_words(value, pieces)
        if target.kind not in NUMERIC and target.kind is not Kind.DATE:
            return None
        found = []
        for piece in pieces:
            found += printed_values(target, piece, self.source)
        readings = [as_text(printed.readings[0]) for printed in found]
        if near := _nearest(value, {reading: reading for reading in readings}):
            return near
        if len(found) == 1 and self.source.is_doubtful(found[0].span):
            return readings[0]
        if target.kind is Kind.DATE:  # A date's stored form is nothing like its words.
            return None if found else self._text(pieces)
        return self._nearest_words(value, pieces)

    def _nearest_words(self, value: str, pieces: Located) -> str | None:
        words = self._text(pieces).split()[:LONGEST_QUOTE]
        most_words = len(value.split()) + 2
        runs = {}
        for start in range(len(words)):
            for count in range(1, most_words + 1):
                run = " ".join(words[start : start + count])
                runs[run] = bare(run)
        return _nearest(bare(value), runs)


def _nearest(wanted: str, options: Mapping[str, str]) -> str | None:
    """The key of the option that differs least, if that is in at most two characters or a quarter of them."""
    most = min(max(2, len(wanted) // 4), len(wanted) // 2)
    distances = {key: Levenshtein.distance(wanted, text, score_cutoff=most) for key, text in options.items()}
    nearest = min(distances, key=distances.__getitem__, default=None)
    return nearest if nearest is not None and distances[nearest] <= most else None
