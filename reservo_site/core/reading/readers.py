"""Chooses the reader by a file's bytes, never by its name."""

import io

from reservo_site.core.messages import N_
from reservo_site.core.reading import blocks, docx, html, mail, outline, pdf, text
from reservo_site.core.reading.encoding import declared_encoding, decode, plain
from reservo_site.core.reading.formats import Format, format_of
from reservo_site.core.reading.limits import DEFAULT_LIMITS, Limits
from reservo_site.core.reading.model import Page, Reading, Unreadable

FLOWING = {Format.HTML, Format.DOCX, Format.MAIL}


def read(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> Reading:
    """Raises Unreadable, with the cause."""
    limits.check_file(len(data))
    found = format_of(data, name)
    if found is Format.PDF:
        return Reading(name, found.value, pdf.pages_of(data), data=data)
    content = plain(blocks.as_text(_blocks(data, found, limits))) if found in FLOWING else decode(data)
    if not content.strip():
        raise Unreadable("empty", N_("The file is empty."))
    return Reading(name, found.value, text.pages_of(content), data=data)


def read_markdown(data: bytes, name: str, limits: Limits = DEFAULT_LIMITS) -> str:
    """Any supported file as Markdown. Raises Unreadable, with the cause."""
    limits.check_file(len(data))
    found = format_of(data, name)
    if found is Format.PDF:
        return blocks.as_markdown(outline.blocks_of(pdf.pages_of(data), {}))
    return plain(blocks.as_markdown(_blocks(data, found, limits))) if found in FLOWING else decode(data)


def _blocks(data: bytes, found: Format, limits: Limits) -> list[blocks.Block]:
    if found is Format.DOCX:
        return docx.blocks_of(data, limits)
    return mail.blocks_of(data) if found is Format.MAIL else html.blocks_of(decode(data, declared_encoding(data)))


def render_page(data: bytes, page: Page, long_edge: int = 2000, limits: Limits = DEFAULT_LIMITS) -> bytes:
    """A JPEG of the upright page, for any page that `has_image`."""
    output = io.BytesIO()
    pdf.render(data, page, long_edge).convert("RGB").save(output, "JPEG", quality=85)
    return output.getvalue()
