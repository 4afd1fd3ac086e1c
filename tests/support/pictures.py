"""Pictures of words, and QR codes, to put on test pages."""

import io

import zxingcpp
from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader

from tests.support.files import draw_text, drawn, scan_of


def lettering(text, size=(1000, 200)):
    image = Image.new("RGB", size, "white")
    ImageDraw.Draw(image).multiline_text((30, 30), text, fill="navy", font=ImageFont.load_default(56), spacing=20)
    return image


def code_image(text):
    """One pixel for each module, without a margin."""
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat.QRCode)
    modules = memoryview(zxingcpp.write_barcode_to_image(code, 1, False, False))
    return Image.frombytes("L", modules.shape, modules.tobytes())


def draw_code(canvas, text, x, y, side=90, way="image"):
    modules = code_image(text)
    if way == "image":
        enlarged = modules.resize((modules.width * 6,) * 2, Image.Resampling.NEAREST)
        canvas.drawImage(ImageReader(enlarged), x, y, side, side)
    elif way == "paths":
        step = side / modules.width
        for row in range(modules.height):
            for column in range(modules.width):
                if not modules.getpixel((column, row)):
                    canvas.rect(x + column * step, y + side - (row + 1) * step, step, step, stroke=0, fill=1)
    else:
        canvas.beginForm("code")
        draw_code(canvas, text, 0, 0, 2 * side, "paths")
        canvas.endForm()
        canvas.saveState()
        canvas.translate(x, y)
        canvas.scale(0.5, 0.5)
        canvas.doForm("code")
        canvas.restoreState()


def scanners_pdf(shown, layer):
    """A scan of the text `shown`, under the invisible text `layer`, as a scanner's own OCR leaves it."""

    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(scan_of(shown, "JPEG"))), 0, 0, *A4)
        canvas.addLiteral("3 Tr")
        draw_text(canvas, layer, size=12)

    return drawn(draw)
