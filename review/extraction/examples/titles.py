"""Proposes the words by which uploads are recognised as a type: a heading that all of its examples print."""

from collections.abc import Sequence

from review.extraction.detect_type import HEADING_LINES
from review.extraction.doctypes.schema import DocType
from review.extraction.examples.proposing import as_title
from review.extraction.page.cells import Cell, cell_at
from review.extraction.page.source import Source
from review.extraction.text.business_names import legal_forms_in
from review.extraction.text.folding import tokens

MAX_WORDS = 5
Phrase = tuple[str, ...]


def shared_title(sources: Sequence[Source], doc_type: DocType) -> str:
    """The largest such heading, and among equals one in capitals. Empty if there is none that the type lacks."""
    if not sources:
        return ""
    first, *others = map(_headings, sources)
    known = {*map(tokens, doc_type.titles), *(label for field in doc_type.fields for label in field.ranked_labels())}
    shared = [cell for words, cell in first.items() if words not in known and all(words in other for other in others)]
    best = max(shared, key=lambda cell: (round(cell.height), cell.text.isupper()), default=None)
    return as_title(best.text) if best else ""


def _headings(source: Source) -> dict[Phrase, Cell]:
    cells = [cell_at(source, span.start) for line in source.lines[:HEADING_LINES] for span in line.cells]
    return {tokens(cell.text): cell for cell in cells if _could_be_a_title(cell)}


def _could_be_a_title(cell: Cell) -> bool:
    is_short = 0 < len(tokens(cell.text)) <= MAX_WORDS
    return is_short and not (cell.has_digits or ":" in cell.text or any(legal_forms_in(cell.text)))
