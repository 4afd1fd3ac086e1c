"""What the child processes do with a file's bytes.

The heavy parsers are imported where they are used, so that the parent never loads them, and a child only its own.
"""

import io
import math
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from reservo_site.core.messages import N_
from reservo_site.core.reading import einvoice, text
from reservo_site.core.reading.encoding import declared_encoding, decode, plain
from reservo_site.core.reading.formats import Format, format_of
from reservo_site.core.reading.layout import Sheet
from reservo_site.core.reading.limits import Limits, OverLimit
from reservo_site.core.reading.markup import blocks, outline
from reservo_site.core.reading.model import Page, Unreadable
from reservo_site.core.reading.pdf import legibility

if TYPE_CHECKING:
    from PIL.Image import Image

# An A4 page at about 270 dpi.
OCR_PIXELS = 7_000_000
LONGEST_EDGE = 16_000


def sheets(data: bytes, found: Format, limits: Limits, styled: bool = False) -> Iterator[Sheet]:
    """Every page, as far as it can be read without OCR. `styled` adds a PDF's links and bold type."""
    if found is Format.PDF:
        from reservo_site.core.reading.pdf import reader

        with reader.opened(data) as document:
            attached, is_damaged = _attached_invoice(document, limits)
            for sheet in reader.sheets(document, limits, styled=styled):
                yield replace(sheet, damaged_xml=is_damaged)
            yield from [attached] if attached else ()
    elif found.is_image:
        from reservo_site.core.reading import images

        yield from map(Sheet, images.unread_pages(data, limits))
    elif found in {Format.XML, Format.SIGNED}:
        xml = einvoice.xml_in(data, limits)
        pages: list[Page] = []
        for invoice in einvoice.invoices_in(xml):
            limits.check_pages(len(pages) + 1)
            pages.append(invoice.page(len(pages) + 1))
        yield from map(Sheet, pages[:-1])
        yield Sheet(pages[-1], invoice_xml=xml)
    else:
        content = (
            _decoded(data, limits) if found is Format.TEXT else plain(blocks.as_text(_blocks(data, found, limits)))
        )
        limits.check_text(len(content))
        limits.check_pages(content.rstrip().lstrip("\f").count("\f") + 1)
        yield from map(Sheet, text.pages_of(content))


def markdown(data: bytes, found: Format, limits: Limits) -> Iterator[str]:
    """For the formats whose text flows. A letterhead is no part of that text."""
    if found is Format.TEXT:
        content = _decoded(data, limits)
    else:
        content = plain(blocks.as_markdown(_blocks(data, found, limits, margins=False)))
    limits.check_text(len(content))
    yield content


def outlined(read: list[Sheet]) -> Iterator[str]:
    """Markdown for the formats that have pages."""
    yield blocks.as_markdown(outline.blocks_of(read))


def recognised(data: bytes, sheet: Sheet, limits: Limits) -> Iterator[Page]:
    from reservo_site.core.reading import ocr

    with ocr.required():
        from reservo_site.core.reading.ocr.pages import page_of
    in_points = format_of(data) is Format.PDF
    seen = page_of(for_ocr(data, sheet.page, limits), sheet.page, sheet.pieces, in_points=in_points)
    yield (
        replace(sheet.page, origin="pdf")
        if sheet.in_doubt and legibility.is_confirmed(sheet.page.text, seen.text)
        else seen
    )


def for_ocr(data: bytes, page: Page, limits: Limits) -> "Image":
    """The upright page, as large as OCR can use it."""
    short, long = sorted((page.width, page.height))
    return _upright(data, page, min(math.sqrt(OCR_PIXELS * long / max(short, 1)), LONGEST_EDGE), limits)


def page_image(data: bytes, page: Page, long_edge: int, limits: Limits) -> Iterator[bytes]:
    image, output = _upright(data, page, min(long_edge, LONGEST_EDGE), limits), io.BytesIO()
    image.thumbnail((long_edge, long_edge))
    image.save(output, "JPEG", quality=85)
    yield output.getvalue()


def _upright(data: bytes, page: Page, long_edge: float, limits: Limits) -> "Image":
    from reservo_site.core.reading import images

    if format_of(data) is not Format.PDF:
        return images.turned(images.render(data, page.number, long_edge, limits), page.rotation)
    from reservo_site.core.reading.pdf import reader

    with reader.opened(data) as document:
        return images.turned(reader.render(document, page.number, long_edge), page.rotation)


def _decoded(data: bytes, limits: Limits) -> str:
    # No encoding takes more than four bytes a character, so this refuses before the work is done.
    limits.check_text(len(data) // 4 - 1)
    return decode(data)


def _blocks(data: bytes, found: Format, limits: Limits, *, margins: bool = True) -> list[blocks.Block]:
    from reservo_site.core.reading.containers import mail
    from reservo_site.core.reading.markup import html

    if found is Format.DOCX:
        from reservo_site.core.reading.markup import docx

        return docx.blocks_of(data, limits, margins=margins)
    if found is Format.ZIP:
        raise Unreadable("unsupported", N_("A ZIP archive is no document. Unpack it first."))
    if found is Format.MAIL:
        return mail.blocks_of(data, limits)
    return html.blocks_of(decode(data, declared_encoding(data)))


def _invoice_sheet(data: bytes, number: int, limits: Limits) -> Sheet:
    xml = einvoice.xml_in(data, limits)
    return Sheet(einvoice.parse_invoice_xml(xml).page(number), invoice_xml=xml)


def _attached_invoice(document: Any, limits: Limits) -> tuple[Sheet | None, bool]:
    """The first sound invoice among the attached XML files or, without one, whether a damaged one is there."""
    from reservo_site.core.reading.pdf import reader

    attached = sorted(reader.xml_attachments(document), key=lambda pair: pair[0] not in einvoice.FILE_NAMES)
    for _, content in attached:
        try:
            return _invoice_sheet(content, len(document) + 1, limits), False
        except OverLimit:
            raise
        except Unreadable:
            continue
    return None, any(einvoice.is_meant_as_invoice(name, content) for name, content in attached)
