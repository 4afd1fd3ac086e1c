"""Chooses the reader by a file's bytes, never by its name."""

import io
import threading

from reservo_site.core.messages import N_
from reservo_site.core.reading import blocks, docx, html, mail, outline, pdf, text
from reservo_site.core.reading.encoding import declared_encoding, decode, plain
from reservo_site.core.reading.formats import Format, format_of
from reservo_site.core.reading.limits import DEFAULT_LIMITS, Limits
from reservo_site.core.reading.model import Page, Reading, Unreadable

_PDFIUM = threading.Lock()
FLOWING = {Format.HTML, Format.DOCX, Format.MAIL}


def read(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> Reading:
    """Raises Unreadable, with the cause."""
    limits.check_file(len(data))
    found = format_of(data, name)
    if found is Format.PDF:
        return Reading(name, found.value, tuple(layer.page for layer in _layers(data, limits)), data=data)
    content = plain(blocks.as_text(_blocks(data, found, limits))) if found in FLOWING else decode(data)
    if not content.strip():
        raise Unreadable("empty", N_("The file is empty."))
    return Reading(name, found.value, text.pages_of(content), data=data)


def read_markdown(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> str:
    """Any supported file as Markdown. Raises Unreadable, with the cause."""
    limits.check_file(len(data))
    found = format_of(data, name)
    if found is Format.PDF:
        layers = _layers(data, limits)
        styles = {layer.page.number: layer.styles for layer in layers}
        return blocks.as_markdown(outline.blocks_of([layer.page for layer in layers], styles))
    return plain(blocks.as_markdown(_blocks(data, found, limits))) if found in FLOWING else decode(data)


def _layers(data: bytes, limits: Limits) -> list[pdf.TextLayer]:
    with _PDFIUM, pdf.opened(data) as document:
        return list(pdf.text_layers(document, limits))


def _blocks(data: bytes, found: Format, limits: Limits) -> list[blocks.Block]:
    if found is Format.DOCX:
        return docx.blocks_of(data, limits)
    return mail.blocks_of(data) if found is Format.MAIL else html.blocks_of(decode(data, declared_encoding(data)))


def render_page(data: bytes, page: Page, long_edge: int = 2000, limits: Limits = DEFAULT_LIMITS) -> bytes:
    """A JPEG of the upright page, for any page that `has_image`."""
    output = io.BytesIO()
    with _PDFIUM, pdf.opened(data) as document:
        image = pdf.render(document, page.number, long_edge)
    image.rotate(-page.rotation, expand=True).save(output, "JPEG", quality=85)
    return output.getvalue()
