"""Chooses the reader by a file's bytes, never by its name."""

import io

from reservo_site.core.messages import N_
from reservo_site.core.reading import pdf, text
from reservo_site.core.reading.model import Page, Reading, Unreadable


def read(data: bytes, name: str) -> Reading:
    """Raises Unreadable, with the cause."""
    if not data.strip():
        raise Unreadable("empty", N_("The file is empty."))
    if b"%PDF-" in data[:1024]:
        return Reading(name, "application/pdf", pdf.pages_of(data), data=data)
    return Reading(name, "text/plain", text.pages_of(text.decode(data)), data=data)


def render_page(data: bytes, page: Page, long_edge: int = 2000) -> bytes:
    """A JPEG of the upright page, for any page whose origin is not "text"."""
    output = io.BytesIO()
    pdf.render(data, page, long_edge).convert("RGB").save(output, "JPEG", quality=85)
    return output.getvalue()
