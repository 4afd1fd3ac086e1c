import io
import json

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader

from reservo_site.core.reading import Reading, ocr, read, read_markdown
from reservo_site.core.reading.pdf import legibility
from tests.support.files import draw_text, drawn, pdf_of, scan_of

TEXT = """Factura F-2026-17
Descripción       Cantidad    Precio      Importe
Sala Norte        2           600,00      1 200,00
Total                                     1.452,00 €"""
READ = """Factura F-2026-17
Descripción  Cantidad  Precio  Importe
Sala Norte  2  600,00  1 200,00
Total  1.452,00 €"""


def text_of(draw):
    return read(drawn(draw), "a.pdf").text


@pytest.mark.parametrize("font", ["Helvetica", "Times-Italic", "Courier"])
@pytest.mark.parametrize("size", [6, 12])
def test_words_are_parted_by_one_space_and_cells_by_two(font, size):
    assert read(pdf_of(TEXT, font=font, size=size), "a.pdf").text == READ


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
@pytest.mark.parametrize("sideways", [0, 90, 180, 270])
def test_a_turned_page_is_read_upright_and_its_boxes_fit_its_image(rotate, sideways, assert_boxes_fit):
    data = pdf_of(TEXT, rotate, sideways=sideways)
    (page,) = read(data, "a.pdf").pages
    assert page.text == READ
    assert page.height > page.width
    assert_boxes_fit(data, page)


@pytest.mark.parametrize("rotate", [0, 90, 180, 270])
def test_what_is_cropped_away_is_not_read(rotate, assert_boxes_fit):
    data = pdf_of(TEXT + "\n" * 30 + "Total 9,99", rotate, crop=(30, 600, 500, 820))
    (page,) = read(data, "a.pdf").pages
    assert (page.text, page.width, page.height) == (READ, 470, 220)
    assert_boxes_fit(data, page)


def test_an_owner_password_does_not_stop_reading():
    assert read(pdf_of(TEXT, owner_password="secret"), "a.pdf").text == READ


def test_a_user_password_is_named(refusal):
    problem = refusal(pdf_of(TEXT, password="secret"))
    assert problem.code == "password"
    assert "password" in str(problem)


def test_a_cut_off_file_is_damaged_and_a_blank_one_empty(refusal):
    assert refusal(pdf_of(TEXT)[:300]).code == "damaged"
    assert refusal(pdf_of("")).code == "empty"


@pytest.mark.parametrize("name", ["a.PDF", "a.txt", "a"])
def test_the_name_does_not_matter(name):
    assert read(pdf_of(TEXT), name).text == READ


def test_a_table_drawn_column_by_column_is_read_row_by_row():
    def draw(canvas):
        for x, cells in ((300, ["1,00", "2,00"]), (50, ["One", "Two"])):
            for row, cell in enumerate(cells):
                canvas.drawString(x, 700 - 12 * row, cell)

    assert text_of(draw) == "One  1,00\nTwo  2,00"


@pytest.mark.parametrize("parts", [["Total 1100,00"], list("Total 1100,00")])
def test_text_struck_twice_for_bold_is_read_once(parts):
    def draw(canvas):
        x = 50
        for part in parts:
            canvas.drawString(x, 700, part)
            canvas.drawString(x + 0.3, 700, part)
            x += canvas.stringWidth(part)

    assert text_of(draw) == "Total 1100,00"


def test_letter_spacing_does_not_part_words():
    assert text_of(lambda canvas: canvas.drawString(50, 700, "FACTURA de VENTA", charSpace=3)) == "FACTURA de VENTA"


def test_a_footnote_mark_is_no_further_digit():
    def draw(canvas):
        canvas.drawString(50, 700, "Total 120")
        x = 50 + canvas.stringWidth("Total 120")
        canvas.setFontSize(6)
        canvas.drawString(x, 704, "1")

    assert text_of(draw).split() == ["Total", "120", "1"]


def test_a_watermark_stays_out_of_the_rows():
    def draw(canvas):
        draw_text(canvas, TEXT)
        canvas.translate(150, 720)
        canvas.rotate(45)
        canvas.setFontSize(30)
        canvas.drawString(0, 0, "COPY")

    assert text_of(draw) == READ + "\nCOPY"


@pytest.mark.parametrize("hide", ["unpainted", "white", "transparent", "tiny", "off the page"])
def test_text_that_nobody_sees_is_not_read(hide):
    def draw(canvas):
        draw_text(canvas, TEXT)
        canvas.setFillColor("white" if hide == "white" else "black", alpha=0 if hide == "transparent" else 1)
        canvas.setFontSize(0.4 if hide == "tiny" else 10)
        canvas.drawString(50, -50 if hide == "off the page" else 500, "Total 9,99", mode=3 * (hide == "unpainted"))

    assert text_of(draw) == READ


def test_white_text_on_a_dark_band_is_read():
    def draw(canvas):
        canvas.rect(40, 695, 200, 16, fill=True)
        canvas.setFillColor("white")
        canvas.drawString(50, 700, "Total 9,99")

    assert text_of(draw) == "Total 9,99"


def test_a_scanners_own_invisible_text_is_used():
    def draw(canvas):
        canvas.drawImage(ImageReader(io.BytesIO(scan_of("Total 9,99"))), 0, 0, 595, 842)
        canvas.drawString(56, 786, "Total 9,99 from the scanner", mode=3)

    (page,) = read(drawn(draw), "a.pdf").pages
    assert (page.origin, page.text) == ("ocr", "Total 9,99 from the scanner")


def test_what_was_typed_into_a_form_is_read():
    def draw(canvas):
        canvas.drawString(50, 700, "Total")
        canvas.acroForm.textfield(name="total", value="9,99", x=150, y=694, height=18, fontSize=10)

    assert text_of(draw) == "Total  9,99"


def test_without_ocr_a_scanned_page_is_unread_and_a_whole_scan_says_what_to_install(monkeypatch, refusal):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    pages = read(pdf_of(f"{TEXT}\fTotal 9,99", scanned=[2]), "a.pdf").pages
    assert [(page.origin, page.text, page.has_image) for page in pages] == [("pdf", READ, True), ("unread", "", True)]
    for data in (pdf_of(TEXT, scanned=[1]), scan_of(TEXT)):
        assert 'pip install "rapidocr' in str(refusal(data))


def test_a_small_logo_does_not_make_a_page_a_scan(monkeypatch):
    def draw(canvas):
        draw_text(canvas, TEXT)
        canvas.drawImage(ImageReader(Image.new("RGB", (8, 8), "navy")), 400, 700, 120, 60)

    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    assert read(drawn(draw), "a.pdf").pages[0].origin == "pdf"


@pytest.mark.parametrize(
    "sentence",
    [
        "Please transfer the total amount within thirty days after the invoice date",
        "SUMA TOTAL FACTURA NÚMERO FECHA IMPORTE BASE IMPONIBLE CLIENTE DIRECCIÓN",
        "USt.-IdNr.: Straße Rechnungs-Nr. Fälligkeit MwSt. GmbH Überweisung Käufer Größe",
        "Счёт на оплату услуг связи за март месяц текущего года для клиента компании",
    ],
)
def test_real_text_is_not_taken_for_scrambled(sentence):
    assert not legibility.is_scrambled(sentence.split())


def test_letters_shifted_by_a_wrong_font_table_are_scrambled():
    sentence = "Please transfer the total amount within thirty days after the invoice date, stating your number"
    assert legibility.is_scrambled(["".join(chr(ord(c) - 29) for c in word) for word in sentence.split()])


def test_a_stored_reading_comes_back_the_same():
    reading = read(pdf_of(f"{TEXT}\f{TEXT}", 90), "a.pdf")
    assert Reading.from_json("a.pdf", json.loads(json.dumps(reading.to_json()))) == reading


def test_markdown_has_headings_paragraphs_and_links():
    def draw(canvas):
        canvas.drawString(50, 700, "Guests may cancel up to two days")
        canvas.drawString(50, 688, "before they arrive.")
        canvas.drawString(50, 650, "Refunds")
        canvas.linkURL("https://example.com/refunds", (48, 648, 95, 660))
        canvas.setFontSize(18)
        canvas.drawString(50, 740, "Cancelling")

    assert read_markdown(drawn(draw), "a.pdf").split("\n\n") == [
        "# Cancelling",
        "Guests may cancel up to two days before they arrive.",
        "[Refunds](https://example.com/refunds)\n",
    ]
