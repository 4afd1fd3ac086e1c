import html
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from reservo_site.core.reading import Unreadable, ocr, read, read_markdown, unpack
from reservo_site.core.reading.einvoice import parse_invoice_xml
from tests.support.files import cii_of, docx_of, mail_of, pdf_of, scan_of, ubl_of, zip_of

words = st.text("abcfilmwxyzñéABWI0123456789.,-€<&", min_size=1, max_size=6)
cells = st.lists(words, min_size=1, max_size=2).map(" ".join)
tables = st.integers(1, 4).flatmap(lambda n: st.lists(st.lists(cells, min_size=n, max_size=n), min_size=1, max_size=6))
amounts = st.decimals(-(10**9), 10**9, places=4)
SAMPLES = {
    "a.pdf": pdf_of("Total  5\fPage 2", attachments={"a.xml": cii_of()}),
    "a.docx": docx_of("# Title", "1. Item", [["a", "b"]]),
    "a.html": b"<html><h1>a</h1><ol start=2><li><a href=x>b</a></ol><table><tr><td colspan=2 rowspan=2>c</table>",
    "a.eml": mail_of(attachments={"ñ.txt": b"a"}, html="<p>é</p>", subject="Recibo nº 1"),
    "a.zip": zip_of({"a.txt": "a", "b.zip": zip_of({"b.txt": "b"})}),
    "a.xml": ubl_of(),
    "a.tif": scan_of("a\fb", "TIFF", dpi=3),
    "a.txt": "Año\t5 €".encode("utf-16"),
}


@pytest.fixture(autouse=True)
def without_ocr(monkeypatch):
    """Random words look scrambled, and OCR would take seconds over each page of them."""
    monkeypatch.setattr(ocr, "is_installed", lambda: False)


def as_text(table):
    return "\n".join("  ".join(row) for row in table)


@given(tables, st.sampled_from(["Helvetica", "Times-Roman", "Courier"]), st.sampled_from([0, 90, 180, 270]))
def test_a_table_survives_a_pdf(table, font, rotate):
    assert read(pdf_of(as_text(table), rotate, font=font), "a.pdf").text == as_text(table)


@given(tables)
def test_a_table_survives_html(table):
    rows = "".join("<tr>" + "".join(f"<td>{html.escape(cell)}" for cell in row) for row in table)
    assert read(f"<table>{rows}</table>".encode(), "a.html").text == as_text(table)


@settings(max_examples=20)
@given(tables)
def test_a_table_survives_word(table):
    assert read(docx_of(table), "a.docx").text == as_text(table)


@given(tables, st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"]))
def test_a_table_survives_text_and_each_word_is_where_its_line_says(table, encoding):
    text = "Items\n" + as_text(table)
    reading = read(text.encode(encoding), "a.txt")
    assert reading.text == text
    for line in reading.pages[0].lines:
        for word, offset in zip(line.words, line.offsets, strict=True):
            assert line.text.startswith(word.text, offset)
            assert line.box_of(offset, offset + len(word.text)) == pytest.approx(word.box)


@given(st.sampled_from([cii_of, ubl_of]), st.text(st.characters(exclude_categories=["C"]) | st.just("\n")), amounts)
def test_an_e_invoice_keeps_its_amounts_and_each_quote_is_a_line_of_its_page(xml_of, name, amount):
    reading = read(xml_of(seller=name, total=str(amount), lines=[(name, "1", str(amount), str(amount))]), "a.xml")
    invoice = parse_invoice_xml(reading.invoice_xml)
    assert Decimal(invoice.values["stated_total"]) == Decimal(invoice.rows[0].cells["amount"]) == amount
    quotes = [*map(invoice.quote, invoice.values), invoice.rows[0].quote]
    assert sorted(quotes) == sorted(line.text for line in reading.pages[0].lines[1:] if "Unit price" not in line.text)


@pytest.mark.parametrize("name", SAMPLES)
@given(edits=st.lists(st.tuples(st.integers(0, 999), st.integers(0, 8), st.binary(max_size=8)), max_size=4))
def test_a_damaged_file_is_read_or_refused_for_a_known_cause(name, edits):
    data = SAMPLES[name]
    for place, removed, added in edits:
        start = len(data) * place // 1000
        data = data[:start] + added + data[start + removed :]
    uploads = unpack(data, name)
    assert uploads
    assert not any("/" in upload.name for upload in uploads)
    problems = [upload.problem for upload in uploads if upload.problem]
    for reader in (read, read_markdown):
        try:
            reader(data, name)
        except Unreadable as problem:
            problems.append(problem)
    assert not [str(problem) for problem in problems if problem.code in {"unexpected", "crashed", "too_slow"}]
