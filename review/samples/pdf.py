"""Draws a sample invoice on an A4 page. Positions are in points from the top left."""

from importlib.resources import files
from io import BytesIO

from PIL import Image, ImageDraw, ImageFont
from reportlab.lib.colors import Color, HexColor, white
from reportlab.lib.pagesizes import A4
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from review.samples.invoices import Invoice, Quirk

WIDTH, HEIGHT = A4
LEFT, RIGHT, MIDDLE = 50.0, WIDTH - 50, 335.0
# The right edges of quantity, price and amount.
COLUMNS = (370.0, 455.0, RIGHT - 10)
INK, GREY, RULE, TINT = HexColor("#1c2128"), HexColor("#5b6470"), HexColor("#d5d9df"), HexColor("#f3f4f6")
LEADING, ROW = 14, 26
PIXELS_A_POINT = 3
SERIF, SANS_SERIF = ("Times-Roman", "Times-Bold"), ("Helvetica", "Helvetica-Bold")
# Of each dot in a logo: its distance from the logo's left edge and from the page's top, and its radius.
DOTS = ((11, 64, 4.5), (21, 55, 3.5), (11, 55, 2.5))


def draw(invoice: Invoice, *others: Invoice, password: str | None = None) -> bytes:
    """Several invoices make one file, with a page for each."""
    output = BytesIO()
    canvas = Canvas(
        output, pagesize=A4, invariant=True, pageCompression=0, encrypt=password, lang=invoice.supplier.language
    )
    canvas.setTitle(f"{invoice.title} {invoice.number}")
    canvas.setAuthor(invoice.supplier.name)
    for each in (invoice, *others):
        page = _Page(canvas, each)
        page.letterhead()
        page.addresses()
        end_of_table = page.table(310)
        end_of_sums = page.sums(end_of_table)
        page.footer(end_of_sums)
        canvas.showPage()
    canvas.save()
    return output.getvalue()


class _Page:
    def __init__(self, canvas: Canvas, invoice: Invoice) -> None:
        self.canvas, self.invoice, self.supplier = canvas, invoice, invoice.supplier
        self.colour = HexColor(self.supplier.colour)
        self.has_band, self.is_serif = self.supplier.style == "band", self.supplier.style == "serif"
        self.font, self.bold_font = SERIF if self.is_serif else SANS_SERIF
        self.added_size = 1 if self.is_serif else 0

    def text(
        self,
        x: float,
        y: float,
        text: str,
        size: float = 9.5,
        ink: Color = INK,
        bold: bool = False,
        right: bool = False,
    ) -> None:
        self.canvas.setFont(self.bold_font if bold else self.font, size + self.added_size)
        self.canvas.setFillColor(ink)
        if right:
            self.canvas.drawRightString(x, HEIGHT - y, text)
        else:
            self.canvas.drawString(x, HEIGHT - y, text)

    def block(self, x: float, y: float, lines: list[str], ink: Color = GREY) -> None:
        for index, line in enumerate(lines):
            self.text(x, y + index * LEADING, line, ink=ink)

    def box(self, left: float, top: float, right: float, height: float, fill: Color) -> None:
        self.canvas.setFillColor(fill)
        self.canvas.rect(left, HEIGHT - top - height, right - left, height, stroke=0, fill=1)

    def logo(self, ink: Color, ground: Color) -> None:
        self.canvas.setFillColor(ink)
        self.canvas.roundRect(LEFT, HEIGHT - 76, 32, 32, 16 if self.is_serif else 7, stroke=0, fill=1)
        self.canvas.setFillColor(ground)
        dots = 2 + len(self.supplier.brand) % 2
        for x, y, radius in DOTS[:dots]:
            self.canvas.circle(LEFT + x, HEIGHT - y, radius, stroke=0, fill=1)

    def name_as_picture(self, ink: Color, ground: Color) -> None:
        """The page's text then lacks the vendor's name, which only a second look can read."""
        font = ImageFont.truetype(BytesIO((files("reportlab") / "fonts/VeraBd.ttf").read_bytes()), 13 * PIXELS_A_POINT)
        size = (round(font.getlength(self.invoice.vendor)) + 8 * PIXELS_A_POINT, 32 * PIXELS_A_POINT)
        picture = Image.new("RGB", size, ground.bitmap_rgb())
        centre = (size[0] / 2, size[1] / 2)
        ImageDraw.Draw(picture).text(centre, self.invoice.vendor, ink.bitmap_rgb(), font, anchor="mm")
        self.canvas.drawImage(ImageReader(picture), LEFT + 40, HEIGHT - 76, size[0] / PIXELS_A_POINT, 32)

    def letterhead(self) -> None:
        ink, ground = (white, self.colour) if self.has_band else (self.colour, white)
        if self.has_band:
            self.box(0, 0, WIDTH, 112, self.colour)
        else:
            self.box(LEFT, 100, RIGHT, 0.6 if self.is_serif else 2, self.colour)
        self.logo(ink, ground)
        if self.invoice.quirk is Quirk.LOGO:
            self.name_as_picture(ink, ground)
        else:
            self.text(LEFT + 44, 65, self.invoice.vendor, 14, ink, bold=True)
        title = self.invoice.title if self.is_serif else self.invoice.title.upper()
        size = 20 if len(title) < 12 else 12
        self.text(RIGHT, 66, title, size, ink, right=True)

    def addresses(self) -> None:
        invoice, supplier = self.invoice, self.supplier
        self.block(LEFT, 142, invoice.letterhead)
        self.party(226, invoice.label("customer"), supplier.words["customer"])
        for index, (label, value) in enumerate(invoice.details):
            self.text(MIDDLE, 142 + index * 19, f"{label}:", ink=GREY)
            self.text(RIGHT, 142 + index * 19, value, bold=index == 0, right=True)

    def party(self, y: float, label: str, lines: list[str]) -> None:
        self.text(LEFT, y, label, 8.5, self.colour, bold=True)
        self.text(LEFT, y + LEADING + 1, lines[0], 10, bold=True)
        self.block(LEFT, y + 2 * LEADING + 1, lines[1:])

    def table(self, y: float) -> float:
        self.box(LEFT, y, RIGHT, ROW, self.colour if self.supplier.style == "plain" else TINT)
        for index, (description, *figures) in enumerate(self.invoice.table):
            is_heading = index == 0
            ink = white if self.supplier.style == "plain" and is_heading else INK
            self.text(LEFT + 10, y + 16.5, description, ink=ink, bold=is_heading)
            for x, figure in zip(COLUMNS, figures, strict=True):
                self.text(x, y + 16.5, figure, ink=ink, bold=is_heading, right=True)
            y += ROW
            self.box(LEFT, y, RIGHT, 0.5, RULE)
        return y

    def sums(self, y: float) -> float:
        *steps, (label, total) = self.invoice.sums
        y += 8
        for step, amount in steps:
            y += 20
            self.text(MIDDLE + 10, y, step, ink=GREY)
            self.text(COLUMNS[-1], y, amount, right=True)
        self.box(MIDDLE, y + 12, RIGHT, 30, TINT)
        self.text(MIDDLE + 10, y + 31, label, 11.5, self.colour, bold=True)
        self.text(COLUMNS[-1], y + 31, total, 11.5, self.colour, bold=True, right=True)
        return y + 42

    def footer(self, y: float) -> None:
        self.block(LEFT, y + 44, self.invoice.terms)
        self.box(LEFT, HEIGHT - 62, RIGHT, 0.5, RULE)
        self.text(LEFT, HEIGHT - 46, self.invoice.label("notice"), 8, GREY)
