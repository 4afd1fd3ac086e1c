"""Makes files of their own from some pages of a PDF or TIFF, or from the invoices of an XML file."""

import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

from reservo_site.core.reading import einvoice
from reservo_site.core.reading.formats import Format, format_of
from reservo_site.core.reading.isolation import PARSERS
from reservo_site.core.reading.limits import Limits

Groups = Sequence[Sequence[int]]
# A TIFF's pages are compressed again, which takes longer than parsing them.
TIME_FACTOR = 4
PHOTO_QUALITY = 92


def cut(data: bytes, groups: Groups, limits: Limits) -> list[bytes]:
    """A file for each group of page numbers. In XML, a group is one invoice. Raises Unreadable, with the cause."""
    return PARSERS.run(replace(limits, seconds=limits.seconds * TIME_FACTOR), pieces, data, groups, limits)


def pieces(data: bytes, groups: Groups, limits: Limits) -> Iterator[bytes]:
    """Runs in a child process. Pages may share their pictures, so the pieces can be far larger than the whole."""
    cutter = {Format.PDF: _of_pdf, Format.TIFF: _of_tiff}.get(format_of(data), _of_xml)
    size = 0
    for piece in cutter(data, groups, limits):
        size += len(piece)
        limits.check_unpacked(size)
        yield piece


def _of_pdf(data: bytes, groups: Groups, limits: Limits) -> Iterator[bytes]:
    import pypdfium2

    from reservo_site.core.reading.pdf import reader

    with reader.opened(data) as whole:
        for numbers in groups:
            output = io.BytesIO()
            with pypdfium2.PdfDocument.new() as piece:
                piece.import_pages(whole, [number - 1 for number in numbers])
                piece.save(output)
            yield output.getvalue()


def _of_tiff(data: bytes, groups: Groups, limits: Limits) -> Iterator[bytes]:
    from PIL import Image, TiffImagePlugin

    with Image.open(io.BytesIO(data), formats=["TIFF"]) as whole:
        for numbers in groups:
            output = io.BytesIO()
            with TiffImagePlugin.AppendingTiffWriter(output) as writer:
                for number in numbers:
                    whole.seek(number - 1)
                    limits.check_pixels(*whole.size)
                    options = _compression(whole.mode, str(whole.info.get("compression")))
                    whole.copy().save(writer, "TIFF", dpi=whole.info.get("dpi"), **options)
                    writer.newFrame()
            yield output.getvalue()


def _compression(mode: str, before: str) -> dict[str, str | int]:
    """Without loss, unless the page was a JPEG already."""
    if mode == "1":
        return {"compression": "group4"}
    if "jpeg" in before and mode in {"L", "RGB"}:
        return {"compression": "jpeg", "quality": PHOTO_QUALITY}
    return {"compression": "tiff_adobe_deflate"}


def _of_xml(data: bytes, groups: Groups, limits: Limits) -> Iterator[bytes]:
    invoices = list(einvoice.separated(einvoice.xml_in(data, limits)))
    for (number,) in groups:
        yield invoices[number - 1]
