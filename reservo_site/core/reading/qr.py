"""Finds QR codes in a picture. Their text is only kept: an address in a code is never opened."""

import zxingcpp
from PIL.Image import Image

from reservo_site.core.reading.model import Box, Code

FORMATS = zxingcpp.barcode_formats_from_str("QRCode")


def codes_in(image: Image, area: Box) -> list[Code]:
    """`image` shows this `area` of the upright page."""
    scale = area.width / image.width
    codes = []
    for found in zxingcpp.read_barcodes(image, FORMATS, text_mode=zxingcpp.TextMode.Plain):
        at = found.position
        corners = (at.top_left, at.top_right, at.bottom_right, at.bottom_left)
        xs = [area.x0 + corner.x * scale for corner in corners]
        ys = [area.top + corner.y * scale for corner in corners]
        # No database stores a NUL.
        text = found.text.replace("\0", "")
        codes.append(Code(text, Box(min(xs), min(ys), max(xs), max(ys)).rounded()))
    return codes
