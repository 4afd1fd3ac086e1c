import io

import docx
import pytest

from reservo_site.core.reading import read
from tests.support.files import drawn
from tests.support.local import extract
from tests.support.scripted import CASES


def as_pdf(before, raised, after, rise=4):
    def draw(canvas):
        text = canvas.beginText(56, 700)
        for part, size, up in ((before, 12, 0), (raised, 7, rise), (after, 12, 0)):
            text.setFont("Helvetica", size)
            text.setRise(up)
            text.textOut(part)
        canvas.drawText(text)

    return drawn(draw)


def as_html(before, raised, after):
    return f"<!doctype html><p>{before}<sup>{raised}</sup>{after}".encode()


def as_docx(before, raised, after):
    document, output = docx.Document(), io.BytesIO()
    paragraph = document.add_paragraph(before)
    paragraph.add_run(raised).font.superscript = True
    paragraph.add_run(after)
    document.save(output)
    return output.getvalue()


@pytest.mark.parametrize("form", [as_pdf, as_html, as_docx])
@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        (("Total $82", "95", " due"), "Total $82.95 due"),
        (("Total 82", "95", " €"), "Total 82,95 €"),
        (("Total 1.082", "95", ""), "Total 1.082,95"),
        (("Total $1,082.", "95", ""), "Total $1,082.95"),
        (("Total $82.95", "12", ""), "Total $82.95 12"),
        (("In 2024", "12", " it rose"), "In 2024 12 it rose"),
    ],
)
def test_raised_cents_join_their_number_and_footnotes_do_not(form, parts, expected):
    assert " ".join(read(form(*parts), "a").text.split()) == expected


def test_small_cents_on_the_line_are_no_further_digits():
    assert read(as_pdf("Total $82", "95", "", rise=0), "a.pdf").text == "Total $82.95"


@pytest.mark.parametrize(("before", "doubtful"), [("$82", False), ("82", True)])
def test_without_a_currency_they_need_a_sum_to_confirm_them(before, doubtful):
    (line,) = read(as_pdf(before, "95", ""), "a.pdf").pages[0].lines
    assert [word.doubtful for word in line.words] == [doubtful]


@pytest.mark.parametrize(("name", "total"), [("supcents-pdf.pdf", "22.49"), ("supcents-html.html", "82.95")])
def test_an_invoice_with_raised_cents_gets_its_whole_total(name, total):
    assert extract((CASES / "reported" / name).read_bytes()).result.values["stated_total"] == total
