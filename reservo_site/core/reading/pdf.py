import io
import threading

import pdfplumber
import pypdfium2
from pdfplumber.page import Page as PdfPage
from PIL.Image import Image

from reservo_site.core.messages import N_
from reservo_site.core.reading.layout import lines_of
from reservo_site.core.reading.model import Box, Page, Unreadable, Word

PDFIUM_LOCK = threading.Lock()


def pages_of(data: bytes) -> tuple[Page, ...]:
    try:
        with pdfplumber.open(io.BytesIO(data)) as pdf:
            return tuple(_page(page) for page in pdf.pages)
    except Exception as error:
        raise Unreadable("damaged", N_("The PDF is damaged and cannot be read.")) from error


def _page(page: PdfPage) -> Page:
    words = [
        Word(w["text"], Box(*(round(w[side], 1) for side in Box._fields)))
        for w in page.extract_words(x_tolerance_ratio=0.15)
    ]
    origin = "pdf" if words or not page.images else "unread"
    return Page(page.page_number, page.width, page.height, lines_of(words), origin)  # type: ignore[arg-type]


def render(data: bytes, page: Page, long_edge: int) -> Image:
    with PDFIUM_LOCK, pypdfium2.PdfDocument(data) as pdf:
        image: Image = pdf[page.number - 1].render(scale=long_edge / max(page.width, page.height)).to_pil()
        return image.copy()
