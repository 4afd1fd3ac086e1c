"""What OCR read is trusted less. The pages here are text that is marked as scanned, with its misreadings."""

from dataclasses import replace

import pytest

from reservo_site.core.reading import read
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.loop import run
from review.extraction.page.source import Source
from tests.support.local import faults

HEAD = "Corner Pantry Inc.\n410 Maple Ave, Dayton, OH 45402\nInvoice no: 17\nDate: 03/24/26\n\n"


def scanned(text, doc_type="receipt", doubted=""):
    def seen(line):
        return replace(line, words=tuple(word._replace(doubtful=word.text == doubted) for word in line.words))

    reading = read(text.encode(), "scan.txt")
    pages = tuple(replace(page, origin="ocr", lines=tuple(map(seen, page.lines))) for page in reading.pages)
    return run(Source([replace(reading, pages=pages)]), built_in(doc_type), LocalEngine())


def test_a_label_with_one_misread_letter_is_still_the_label():
    done = scanned(HEAD + "Coffee      2.25\nTotai       2.25")
    assert (done.outcome, done.result.entries["stated_total"].places[0].label) == ("approved", "Totai")


@pytest.mark.parametrize(
    ("more", "errors"),
    [("", {("stated_total", "no_ground")}), ("Cash     5.00\nChange   2.75", set()), ("Visa   2.25", set())],
)
def test_a_total_needs_a_sum_or_a_second_printing(more, errors):
    assert faults(scanned(f"{HEAD}Total    2.25\n{more}")) == errors


@pytest.mark.parametrize(("code", "doubted"), [("DE136695976", False), ("DE136695978", True)])
def test_a_tax_id_that_fails_its_checksum_is_doubted(code, doubted):
    done = scanned(HEAD.replace("Invoice no", f"VAT ID: {code}\nInvoice no") + "Tea   2.25\nTotal   2.25", "invoice")
    assert (("vendor_tax_id", "hard_to_read") in faults(done)) == doubted


@pytest.mark.parametrize(
    ("word", "errors"),
    [("03/24/26", {("issue_date", "hard_to_read")}), ("17", {("invoice_number", "hard_to_read")}), ("3.75", set())],
)
def test_a_word_that_ocr_doubts_goes_to_a_person_unless_a_sum_confirms_it(word, errors):
    assert faults(scanned(HEAD + "Coffee   2.25\nBun      1.50\nTotal    3.75", "invoice", doubted=word)) == errors


def test_a_doubtful_word_counts_on_any_line_of_a_value():
    text = HEAD.replace("Ave, ", "Ave,\n") + "Coffee   2.25\nTotal    2.25"
    result = scanned(text, doubted="45402").result
    assert [(warning.field, warning.code) for warning in result.warnings] == [("vendor_address", "hard_to_read")]


def test_what_may_be_on_an_unread_page_is_never_absent():
    reading = read(b"Corner Pantry Inc.\nInvoice no: 17\nTea   2.25\nTotal   2.25\fDate: 03/24/26", "scan.txt")
    first, second = reading.pages
    source = Source([replace(reading, pages=(first, replace(second, origin="unread", lines=())))])
    done = run(source, built_in("invoice"), LocalEngine())
    assert faults(done) == {(None, "unread_pages"), ("issue_date", "on_unread_page")}
    assert "absent" not in {entry.status for entry in done.result.entries.values()}
