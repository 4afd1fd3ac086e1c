"""Prints pages of blocks. The same pages always give the same bytes, so their readings can be cached."""

from collections.abc import Sequence
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase.ttfonts import TTFOpenFile
from reportlab.pdfgen.canvas import Canvas

from review.training.generated.printing.blocks import Block, Frame, Mark, Picture, Text

PIXELS_PER_POINT = 2


def pdf_of(pages: Sequence[Block], width: float, height: float) -> bytes:
    file = BytesIO()
    canvas = Canvas(file, pagesize=(width, height), invariant=True)
    for page in pages:
        canvas.setLineWidth(0.4)
        for mark in page.marks:
            _draw(canvas, mark, height)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def _draw(canvas: Canvas, mark: Mark, page_height: float) -> None:
    x, y = mark.x, page_height - mark.y
    canvas.saveState()
    match mark.what:
        case Text(text, font, is_turned):
            canvas.setFont(font.name, font.size)
            canvas.translate(x, y)
            canvas.rotate(90 if is_turned else 0)
            canvas.drawString(0, 0, text)
        case Frame(width, height, is_shaded):
            canvas.setFillGray(0.9)
            canvas.rect(x, y - height, width, height, stroke=not is_shaded, fill=is_shaded)
        case Picture(_, width, height) as picture:
            canvas.drawImage(ImageReader(_image_of(picture)), x, y - height, width, height)
    canvas.restoreState()


def _image_of(picture: Picture) -> BytesIO:
    width, height = int(picture.width * PIXELS_PER_POINT), int(picture.height * PIXELS_PER_POINT)
    image = Image.new("L", (width, height), 255)
    drawing = ImageDraw.Draw(image)
    drawing.rectangle((0, 4, 8, height - 4), fill=110)
    font_path, font_file = TTFOpenFile("VeraBd.ttf")
    font_file.close()
    top = 8.0
    for index, line in enumerate(picture.lines):
        fitting_size = 100 * (width - 24) / ImageFont.truetype(font_path, 100).getlength(line)
        size = min(16 if index else 36, fitting_size)
        drawing.text((18, top), line, font=ImageFont.truetype(font_path, size), fill=40)
        top += size * 1.3
    file = BytesIO()
    image.save(file, "JPEG", quality=80)
    file.seek(0)
    return file
