"""Claude sees a page better than OCR did. The scans are text pages marked as OCR's, so that no OCR has to run."""

from dataclasses import replace

import pytest
from reportlab.lib.utils import ImageReader

from reservo_site.core.reading import Line, read
from review.extraction import loop
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.claude.engine import ClaudeEngine
from review.extraction.engines.combined import Cascade
from review.extraction.page.source import Source
from tests.support.claude_server import message
from tests.support.files import draw_text, drawn
from tests.support.pictures import lettering
from tests.support.scripted import CORRECT, NORTE, SUR, Scripted, answers, case, codes

TEXT = case("factura-correcta")


def scan(right="", wrong="", doubtful=""):
    reading = read(TEXT.replace(right, wrong).encode(), "scan.txt")
    (page,) = reading.pages
    lines = [Line(tuple(word._replace(doubtful=word.text == doubtful) for word in line.words)) for line in page.lines]
    return replace(reading, pages=(replace(page, origin="ocr", lines=tuple(lines)),))


@pytest.fixture
def extract(claude_server, monkeypatch):
    monkeypatch.setattr(loop, "look_again", lambda *_: None)

    def run(reading, *changes, first=None):
        claude_server.script(*(message(answers(**CORRECT | change).model_dump()) for change in changes or [{}]))
        engine = ClaudeEngine(claude_server.client(), render=lambda data, page: b"image")
        return loop.run(Source([reading]), built_in("invoice"), Cascade(first, engine) if first else engine)

    return run


def images_in(request):
    return [block for block in request["messages"][0]["content"] if block["type"] == "image"]


@pytest.mark.parametrize(
    ("field", "right", "wrong", "by_ocr"),
    [
        ("invoice_number", "F-2026-031", "F-2026-037", "F-2026-037"),
        ("issue_date", "04/03/26", "04/08/26", "2026-08-04"),
        ("vendor_name", "Salas del Turia", "Salas del Tuna", "Salas del Tuna S.L."),
        ("stated_total", "1.452,00", "1.462,00", "1462.00"),
    ],
)
@pytest.mark.parametrize("quotes", ["the image", "the text"])
def test_a_person_is_shown_both_readings_and_there_is_no_retry(extract, field, right, wrong, by_ocr, quotes):
    quote, value = CORRECT[field]
    done = extract(
        scan(right, wrong), {field: (quote if quotes == "the image" else quote.replace(right, wrong), value)}
    )
    (doubt,) = done.result.errors
    assert (doubt.field, doubt.code, doubt.received, doubt.params) == (field, "image_differs", value, {"other": by_ocr})
    assert (done.outcome, len(done.attempts)) == ("needs_review", 1)


def test_a_retry_for_another_error_cannot_pass_by_copying_ocr(extract):
    copied = {"invoice_number": ("Número de factura: F-2026-037", "F-2026-037")}
    done = extract(scan("F-2026-031", "F-2026-037"), {"vat_rate": ("IVA 21%", "21%")}, copied)
    assert codes(done.result) == {("invoice_number", "image_differs")}
    assert "Do not copy a mistake of OCR" in done.attempts[1].feedback


def test_a_misread_cell_is_named_and_a_misread_description_only_warns(extract):
    (only,) = extract(scan("700,00", "760,00")).attempts
    assert [(error.code, error.row, error.column) for error in only.errors] == [("image_differs", 0, "amount")]
    done = extract(scan("Sala Norte", "Sala Norle"))
    assert (done.outcome, [warning.received for warning in done.result.warnings]) == (
        "approved",
        [NORTE.cells[0].value],
    )


def test_a_quantity_that_ocr_missed_is_left_out_with_a_warning(extract):
    unquantified = NORTE.model_copy(update={"quote": "Sala Norte, jornada 350,00 700,00"})
    done = extract(scan("jornada           2", "jornada            "), {"rows": (unquantified, SUR)})
    assert (done.outcome, done.result.values["line_items"][0]["quantity"]) == ("approved", None)
    assert [(warning.code, warning.received) for warning in done.result.warnings] == [("only_in_image", "2")]


def test_a_value_that_ocr_doubted_is_shown_both_ways_however_unlike(extract):
    done = extract(scan("252,00", "98761", doubtful="98761"), {"tax_amount": ("98761", "252.00")})
    assert ("tax_amount", "image_differs") in codes(done.attempts[0].result)
    assert not any(error.type == "ungrounded" for error in done.attempts[0].errors)


def test_an_invented_value_on_a_scan_is_still_ungrounded_and_retried(extract):
    done = extract(
        scan(), {"invoice_number": ("Número de factura: F-2026-031", "ZX-77"), "due_date": ("Vence", "2026-05-01")}, {}
    )
    assert {error.type for error in done.attempts[0].errors} == {"ungrounded"}
    assert done.outcome == "approved"


def test_agreement_with_the_image_settles_ocrs_doubt(extract):
    reading = scan(doubtful="F-2026-031")
    assert codes(extract(reading).result) == {("invoice_number", "hard_to_read")}
    assert extract(reading, first=Scripted(answers(**CORRECT))).outcome == "approved"


def test_the_prompt_explains_images_and_marks_the_scan(extract, claude_server):
    extract(scan())
    (request,) = claude_server.requests
    assert "the image is the authority" in request["system"][0]["text"]
    assert "[page 1, a scan]" in request["messages"][0]["content"][2]["text"]


def test_a_page_with_a_logo_is_sent_and_the_name_in_it_reaches_a_person(extract, claude_server):
    def draw(canvas, has_logo=True):
        if has_logo:
            canvas.drawImage(ImageReader(lettering("Salas del Turia S.L.")), 320, 780, 250, 50)
        draw_text(canvas, TEXT.replace("Salas del Turia S.L.", "") if has_logo else TEXT)

    done = extract(read(drawn(draw), "logo.pdf"))
    extract(read(drawn(lambda canvas: draw(canvas, False)), "plain.pdf"))
    assert [len(images_in(request)) for request in claude_server.requests] == [1, 0]
    assert [(error.code, error.received) for error in done.result.errors] == [("only_in_image", "Salas del Turia S.L.")]
