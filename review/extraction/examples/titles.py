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
    known = set(map(tokens, doc_type.titles))
    for field in doc_type.fields:
        known.update(field.ranked_labels())
    shared = []
    for phrase, cell in first.items():
        if phrase not in known and all(phrase in headings for headings in others):
            shared.append(cell)
    best = max(shared, key=lambda cell: (round(cell.height), cell.text.isupper()), default=None)
    return as_title(best.text) if best else ""


def _headings(source: Source) -> dict[Phrase, Cell]:
    headings = {}
    for line in source.lines[:HEADING_LINES]:
        for span in line.cells:
            cell = cell_at(source, span.start)
            if _could_be_a_title(cell):
                headings[tokens(cell.text)] = cell
    return headings


def _could_be_a_title(cell: Cell) -> bool:
    if not 0 < len(tokens(cell.text)) <= MAX_WORDS:
        return False
    if cell.has_digits or ":" in cell.text:
        return False
    return not any(legal_forms_in(cell.text))
