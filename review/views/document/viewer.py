"""The pages on the left."""

from dataclasses import dataclass, field
from typing import Any

from reservo_site.core.reading.model import CHAR_WIDTH, LINE_HEIGHT
from review.models import Document, DocumentFile

MIN_COLUMNS = 64
# A table stays on its grid up to this width. Wider text is prose, and is wrapped.
MAX_COLUMNS = 120
PROSE_COLUMNS = 84


@dataclass(frozen=True)
class PageView:
    """Without `rows`, it is shown as an image."""

    number: int
    width: float
    height: float
    origin: str
    rows: list[str] = field(default_factory=list)

    @property
    def columns(self) -> int:
        longest = max(map(len, self.rows), default=0)
        return max(longest, MIN_COLUMNS) if longest <= MAX_COLUMNS else PROSE_COLUMNS


def files_of(document: Document) -> list[tuple[DocumentFile, list[PageView]]]:
    """Straight from the stored form, so that no objects are built for the words of pages that are images."""
    return [(file, _pages(file)) for file in document.files.all()]


def _pages(file: DocumentFile) -> list[PageView]:
    if not file.reading:
        return []
    return [_page(number, page) for number, page in enumerate(file.reading["pages"], 1)]


def _page(number: int, stored: dict[str, Any]) -> PageView:
    width, height = stored["size"]
    rows = _rows(stored["lines"]) if stored["origin"] in {"text", "xml"} else []
    return PageView(number, max(width, 1), max(height, 1), stored["origin"], rows)


def _rows(lines: list[list[list[Any]]]) -> list[str]:
    """Each word at its row and column, by which the browser finds the characters of a box."""
    rows = [""]
    for line in lines:
        row = round(line[0][2] / LINE_HEIGHT)
        rows += [""] * (row + 1 - len(rows))
        pieces, end = [], 0
        for text, x0, *_ in line:
            start = max(round(x0 / CHAR_WIDTH), end)
            pieces.append(" " * (start - end) + text)
            end = start + len(text)
        rows[row] = "".join(pieces)
    return rows
