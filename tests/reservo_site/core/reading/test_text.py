import unicodedata

import pytest

from reservo_site.core.reading import read, read_markdown

TEXT = "Factura nº 17 – Peña & Müller\nDescripción    Importe\nSalón «Año»    1 200,00 €\n"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "cp1252", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("name", ["a.TXT", "a.pdf"])
def test_text_reads_the_same_however_it_was_saved(encoding, line_end, name):
    assert read(TEXT.replace("\n", line_end).encode(encoding), name).pages == read(TEXT.encode(), "a.txt").pages


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
@pytest.mark.parametrize("text", ["Total 5 €", "Peña S.L.", "£12.00", "Müller;12,00 €", "São João, ação", "7,71 €"])
def test_short_texts_are_not_taken_for_another_encoding(text, encoding):
    assert read(text.encode(encoding), "a.txt").text == text


@pytest.mark.parametrize(
    ("text", "encoding"), [("Счёт на оплату", "windows-1251"), ("Spółka", "iso-8859-2"), ("Total 5 €", "iso-8859-15")]
)
def test_another_code_page_is_read_where_the_file_declares_it(text, encoding):
    page = f'<!doctype html><meta charset="{encoding}"><p>{text}'
    assert read(page.encode(encoding), "a.html").text == text


def test_letters_and_spaces_that_only_look_the_same_are_made_the_same():
    text = unicodedata.normalize("NFD", "O\ufb01cina ñ 1\u202f200\u00a0€ im\u00adporte")
    assert read(text.encode(), "a.txt").text == "Oficina ñ 1 200 € importe"


def test_columns_have_boxes_and_form_feeds_start_pages():
    first, second = read(b"Item\tAmount\nRoom    12.00\fTotal 12.00\n\f\n", "a.txt").pages
    assert (first.text, second.text, second.number) == ("Item  Amount\nRoom  12.00", "Total 12.00", 2)
    assert first.lines[0].words[1].box.x0 == first.lines[1].words[1].box.x0


def test_a_typed_letter_is_no_mail_and_markdown_stays_as_it_is():
    assert read(b"From: Ana\nTo: Luis\nDate: 2026-03-04\n\nTotal 5", "a.txt").media_type == "text/plain"
    assert read_markdown(b"<p>Hello</p>\r\n\r\n# Title", "a.md") == "<p>Hello</p>\n\n# Title"


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (bytes(range(256)) * 9, "neither text nor"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "DOC, XLS"),
        (b"\0\0\0\x18ftypavif", "AVIF"),
    ],
)
def test_what_cannot_be_read_names_its_cause(data, cause, refusal):
    assert cause in str(refusal(data, "a.txt"))
