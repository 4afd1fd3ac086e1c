import json

import pytest
from reportlab.lib.utils import ImageReader

from reservo_site.core.reading import Reading, read
from tests.support.files import draw_text, drawn
from tests.support.pictures import draw_code, lettering

TEXT = "\n".join(f"Line {number} of an invoice with enough words" for number in range(12))
ADDRESS = "https://example.com/verify?nif=B50123456&numserie=F-17&fecha=04-03-2026&importe=1452.00"


def page_with(draw):
    def whole(canvas):
        draw_text(canvas, TEXT)
        draw(canvas)

    return read(drawn(whole), "a.pdf").pages[0]


def test_a_letterhead_is_listed_as_an_unread_picture():
    page = page_with(lambda canvas: canvas.drawImage(ImageReader(lettering("Salas Río")), 300, 780, 200, 40))
    assert [tuple(map(round, box)) for box in page.pictures] == [(300, 22, 500, 62)]


def test_rules_frames_and_icons_are_no_pictures():
    def draw(canvas):
        canvas.roundRect(20, 400, 500, 200, 8)
        canvas.grid([20, 200, 500], [100, 120, 140])
        canvas.drawImage(ImageReader(lettering("@")), 300, 780, 10, 10)

    assert page_with(draw).pictures == ()


@pytest.mark.parametrize("way", ["image", "paths", "form"])
@pytest.mark.parametrize("rotate", [0, 180])
def test_a_code_is_read_however_it_is_drawn_and_is_no_unread_picture(way, rotate):
    def draw(canvas):
        draw_code(canvas, ADDRESS, 400, 100, way=way)
        canvas.setPageRotation(rotate)

    page = page_with(draw)
    (code,) = page.codes
    assert (code.text, page.pictures) == (ADDRESS, ())
    assert code.box == pytest.approx((400, 652, 490, 742), abs=3)


def test_pictures_and_codes_are_stored_with_the_reading():
    def draw(canvas):
        draw_code(canvas, ADDRESS, 400, 100)
        canvas.drawImage(ImageReader(lettering("Salas Río")), 300, 780, 200, 40)

    reading = Reading("a.pdf", "application/pdf", (page_with(draw),))
    assert reading.pages[0].codes
    assert Reading.from_json("a.pdf", json.loads(json.dumps(reading.to_json()))) == reading
