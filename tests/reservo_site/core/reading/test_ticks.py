import pytest

from reservo_site.core.reading import read
from tests.support.files import drawn

OPTIONS = {"Fire": 100, "Theft": 200, "Water damage": 300}
Y = 700


def form_with(draw_box):
    def draw(canvas):
        for option, x in OPTIONS.items():
            canvas.setFont("Helvetica", 10)
            canvas.drawString(x + 15, Y + 1, option)
            draw_box(canvas, x, option == "Theft")

    return " ".join(read(drawn(draw), "a.pdf").text.split())


def crossed(canvas, x, ticked):
    canvas.rect(x, Y, 10, 10)
    if ticked:
        canvas.lines([(x, Y, x + 10, Y + 10), (x, Y + 10, x + 10, Y)])


def four_lines_and_a_large_tick(canvas, x, ticked):
    for line in [(x, Y, x + 10, Y), (x + 10, Y, x + 10, Y + 10), (x + 10, Y + 10, x, Y + 10), (x, Y + 10, x, Y)]:
        canvas.line(*line)
    if ticked:
        canvas.lines([(x + 1, Y + 6, x + 4, Y + 2), (x + 4, Y + 2, x + 13, Y + 15)])


def typed(font, mark):
    def draw_box(canvas, x, ticked):
        canvas.rect(x, Y, 10, 10)
        canvas.setFont(font, 9)
        canvas.drawString(x + 2, Y + 2, mark * ticked)

    return draw_box


def filled(canvas, x, ticked):
    canvas.roundRect(x, Y, 10, 10, 2, stroke=not ticked, fill=ticked)


def round_ones(canvas, x, ticked):
    canvas.circle(x + 5, Y + 5, 5)
    if ticked:
        canvas.circle(x + 5, Y + 5, 3, stroke=0, fill=1)


def check_boxes(canvas, x, ticked):
    canvas.acroForm.checkbox(name=f"box{x}", x=x, y=Y, size=11, checked=ticked, borderWidth=0)


def radio_buttons(canvas, x, ticked):
    canvas.acroForm.radio(name="kind", value=f"v{x}", x=x, y=Y, size=11, selected=ticked)


@pytest.mark.parametrize(
    "draw_box",
    [crossed, four_lines_and_a_large_tick, typed("Helvetica", "X"), typed("ZapfDingbats", "✔"), filled, round_ones,
     check_boxes, radio_buttons],
)  # fmt: skip
def test_boxes_become_words(draw_box):
    assert form_with(draw_box) == "☐ Fire ☒ Theft ☐ Water damage"


def bullets(canvas, x, _):
    canvas.rect(x, Y, 8, 8, fill=1)


def squares_to_write_in(canvas, x, _):
    for shift in (0, 10, 20):
        canvas.rect(x - shift, Y, 10, 10)


def squares_far_from_words(canvas, x, _):
    canvas.rect(x, 300, 10, 10)


@pytest.mark.parametrize("draw_box", [bullets, squares_to_write_in, squares_far_from_words])
def test_other_squares_do_not(draw_box):
    assert form_with(draw_box) == "Fire Theft Water damage"


def test_a_digit_in_a_square_stays():
    assert form_with(typed("Helvetica", "7")) == "☐ Fire 7 Theft ☐ Water damage"


def test_a_web_forms_boxes_become_words():
    page = b"<!doctype html><p><input type=checkbox>Fire <input type=radio checked>Theft"
    assert read(page, "a.html").text == "☐ Fire ☒ Theft"
