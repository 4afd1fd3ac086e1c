"""PDF portfolios: a cover page, with the real documents attached."""

import re
import zlib
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from reservo_site.core.messages import N_
from reservo_site.core.reading.limits import MB
from reservo_site.core.reading.model import Unreadable

COLLECTION = re.compile(rb"/Collection\s*(?:<<|\d+\s+\d+\s+R)")
OBJECT_STREAM = re.compile(rb"/ObjStm.{0,300}?stream\r?\n", re.S)
LARGEST_OBJECT_STREAM = 4 * MB
AMOUNT = re.compile(r"\d[.,]\d\d(?![.,]?\d)")


def may_be_one(pdf: bytes) -> bool:
    """A quick test that rules out nearly every PDF. The catalogue may be compressed, but no attachment's header is."""
    if b"/Collection" in pdf:
        return True
    if b"/ObjStm" not in pdf:
        return False
    return b"/EmbeddedFile" in pdf or b"/Params" in pdf


def is_one(pdf: bytes) -> bool:
    """Whether its catalogue has a `/Collection`, which PDFium does not tell."""
    if COLLECTION.search(pdf):
        return True
    view = memoryview(pdf)
    for stream in OBJECT_STREAM.finditer(pdf):
        with suppress(zlib.error):
            packed = view[stream.end() : pdf.find(b"endstream", stream.end())]
            if COLLECTION.search(zlib.decompressobj().decompress(packed, LARGEST_OBJECT_STREAM)):
                return True
    return False


def attachments(document: Any) -> Iterator[tuple[str, bytes]]:
    import pypdfium2

    for index in range(document.count_attachments()):
        try:
            attachment = document.get_attachment(index)
            # Acrobat puts the number of the portfolio's folder before the name.
            yield re.sub(r"^<\d+>", "", attachment.get_name()), bytes(attachment.get_data())
        except (pypdfium2.PdfiumError, UnicodeError) as error:
            raise Unreadable("damaged", N_("A file in the PDF portfolio is damaged.")) from error


def has_own_content(document: Any) -> bool:
    """A cover only says which viewer to use. Some programs put the first document there instead."""
    if len(document) != 1:
        return len(document) > 1
    page = document[0]
    text = page.get_textpage().get_text_range()
    if not text.strip():
        return any(page.get_objects())  # It may be a scan.
    return bool(AMOUNT.search(text))
