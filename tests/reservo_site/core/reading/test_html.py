import pytest

from reservo_site.core.reading import read, read_markdown

PAGE = """<!doctype html><html><head><meta charset="{}"><title>Tab</title><style>p {{}}</style></head><body>
<h1>Factura n&ordm; 17</h1><p>Se<b>ñor</b>   Peña<br>Madrid <a href="terms.html">Condiciones</a></p>
<table><tfoot><tr><td colspan=2>Total<td>1&nbsp;200,00 €</tfoot>
<tr><th>Concepto<th>Uds.<th>Importe<tr><td>Sala<td><td>1.200,00</table></body></html>"""
READ = "Factura nº 17\nSeñor Peña\nMadrid Condiciones\nConcepto  Uds.  Importe\nSala  1.200,00\nTotal  1 200,00 €"


def text_of(html):
    return read(html.encode(), "a.html").text


@pytest.mark.parametrize(
    ("declared", "encoding"),
    [("utf-8", "utf-8"), ("iso-8859-1", "cp1252"), ("utf-8", "cp1252"), ("cp1252", "utf-8"), ("utf-8", "utf-16")],
)
def test_a_page_is_read_whatever_encoding_it_declares(declared, encoding):
    assert read(PAGE.format(declared).encode(encoding), "page.dat").text == READ


def test_cells_stand_under_their_headers():
    lines = read(PAGE.format("utf-8").encode(), "a.html").pages[0].lines
    assert lines[3].words[2].box.x0 == lines[4].words[1].box.x0 == lines[5].words[1].box.x0


def test_a_cell_over_two_rows_keeps_the_next_row_in_its_columns():
    first, second = read(b"<table><tr><td rowspan=2>Room<td>1<tr><td>2</table>", "a.html").pages[0].lines
    assert first.words[1].box.x0 == second.words[0].box.x0


@pytest.mark.parametrize(
    "unseen",
    ["<script>9</script>", "<!-- 9 -->", "<b hidden>9</b>", "<b style='DISPLAY: none'>9</b>", "<del>9</del>"],
)
def test_what_a_browser_does_not_show_is_not_read(unseen):
    assert text_of(f"<p>Total {unseen}5</p>") == "Total 5"


def test_a_struck_out_price_is_not_read():
    assert text_of("<p>Total <s>9</s> 5</p>") == "Total 5"


def test_numbers_in_neighbouring_elements_do_not_run_together():
    assert text_of("<div style='display:flex'><span>2</span><span>600,00</span></div>") == "2  600,00"
    assert text_of("<p>Total 120<sup>1</sup></p>").split() == ["Total", "120", "1"]


def test_markdown_keeps_the_structure():
    assert read_markdown(PAGE.format("utf-8").encode(), "a.html").split("\n\n") == [
        "# Factura nº 17",
        "Señor Peña\nMadrid [Condiciones](terms.html)",
        "| Concepto | Uds. | Importe |\n| --- | --- | --- |\n| Sala |  | 1.200,00 |\n| Total |  | 1 200,00 € |\n",
    ]
    assert read_markdown(b"<ol start=3><li>a<ul><li>b</ul><li>c</ol>", "a.html") == "3. a\n    - b\n4. c\n"


def test_endless_nesting_and_an_empty_page_are_refused(refusal):
    assert "nested" in str(refusal(b"<p>Total 5</p>" + b"<div>" * 5000 + b"Total 9"))
    assert refusal(b"<html><body><img src='a.png'></body></html>").code == "empty"
