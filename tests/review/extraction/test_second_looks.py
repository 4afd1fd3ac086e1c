"""Retries that read the pages again. The first readings are real, with a fault put in where a test needs one."""

from dataclasses import replace
from functools import cache

import pytest

from reservo_site.core.reading import Line, ocr, read
from review.extraction import loop
from review.extraction.doctypes.schema import built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.files import scan_of
from tests.support.pictures import scanners_pdf
from tests.support.scripted import CASES, Scripted, answers, codes, row

INVOICE = """Miramar Hotels Ltd
Invoice number: H-2041
Invoice date: 24/03/2026

Description      Amount
Meeting room     700.00
Lunch            150.00

Total            850.00"""
SPOILED = INVOICE.replace("850.00", "890.00")
ROOM, LUNCH = (
    row(f"{text} {amount}", text, amount=amount) for text, amount in (("Meeting room", "700.00"), ("Lunch", "150.00"))
)
HEADER = {
    "vendor_name": ("Miramar Hotels Ltd", "Miramar Hotels Ltd"),
    "invoice_number": ("Invoice number: H-2041", "H-2041"),
    "issue_date": ("Invoice date: 24/03/2026", "2026-03-24"),
}


@cache
def scan(text):
    return read(scan_of(text), "scan.png")


def misread(reading, right, wrong, doubtful=False):
    """As if OCR had given `wrong` for the word `right`."""
    (page,) = reading.pages
    assert right in page.text
    lines = [
        Line(tuple(w._replace(text=wrong, doubtful=doubtful) if w.text == right else w for w in line.words))
        for line in page.lines
    ]
    return replace(reading, pages=(replace(page, lines=tuple(lines)),))


def run(reading, engine=None):
    return loop.run(Source([reading]), built_in("invoice"), engine or LocalEngine())


def steps(done):
    return [attempt.step for attempt in done.attempts]


@pytest.mark.parametrize("wrong", ["160.00", "1,150.00"])
def test_a_misread_amount_is_read_again_after_a_failed_sum(wrong):
    done = run(misread(scan(INVOICE), "150.00", wrong))
    assert (steps(done), done.outcome) == (["first", "reread_region"], "approved")
    assert [line["amount"] for line in done.result.values["line_items"]] == ["700.00", "150.00"]
    assert [attempt.engine for attempt in done.attempts] == ["local", "local"]


def test_the_result_points_into_the_new_reading():
    done = run(misread(scan(INVOICE), "150.00", "1,150.00"))
    (total,) = done.result.entries["stated_total"].places
    assert Source(done.new_readings).text[slice(*total.span)] == "850.00"


@pytest.mark.parametrize("first", ["24/03/2026", "21/03/2026"])
def test_a_doubt_goes_with_the_reading_that_caused_it(first):
    done = run(misread(scan(INVOICE), "24/03/2026", first, doubtful=True))
    assert ("issue_date", "hard_to_read") in codes(done.attempts[0])
    assert (done.outcome, done.result.values["issue_date"]) == ("approved", "2026-03-24")


def test_an_invoice_that_is_wrong_keeps_its_printed_amounts_and_fails():
    done = run(scan(SPOILED))
    assert (done.outcome, done.result.values["stated_total"]) == ("needs_review", "890.00")
    assert ("reread_region" not in steps(done), done.new_readings) == (True, ())


def test_a_misreading_that_hid_a_wrong_total_is_not_kept_for_its_sum():
    reading = misread(misread(scan(SPOILED), "890.00", "850.00", doubtful=True), "H-2041", "H-2041", doubtful=True)
    done = run(misread(reading, "24/03/2026", "24/03/2O26", doubtful=True))
    assert (done.outcome, done.result.values["stated_total"]) == ("needs_review", "890.00")


def test_a_retry_on_new_words_still_cannot_drop_a_row():
    """The vendor's name gets longer, so every span moves."""
    reading = misread(scan(INVOICE.replace("850.00", "700.00")), "Miramar", "Mir", doubtful=True)
    total = {"stated_total": ("Total 700.00", "700.00")}
    first = answers(rows=(ROOM, LUNCH), **HEADER | total | {"vendor_name": ("Mir Hotels Ltd", "Mir Hotels Ltd")})
    done = run(reading, Scripted(first, answers(rows=(ROOM,), **HEADER | total)))
    assert steps(done)[:2] == ["first", "reread_region"]
    (dropped,) = (error for error in done.result.errors if error.code == "dropped")
    assert dropped.params["dropped"] == "“Lunch 150.00”"


def test_an_engine_that_saw_better_than_ocr_is_not_told_to_copy_it():
    engine = Scripted(answers(rows=(ROOM, LUNCH), **HEADER, stated_total=("Total 850.00", "850.00")))
    done = run(misread(scan(INVOICE), "H-2041", "H-2O47", doubtful=True), engine)
    assert ("invoice_number", "quote_not_found") in codes(done.attempts[0])
    assert (done.outcome, engine.feedback) == ("approved", [None, None])


def test_a_scanners_poor_text_gives_way_to_the_page_image():
    done = run(read(scanners_pdf(INVOICE, INVOICE.replace("150.00", "l5O.OO").replace("date", "clate")), "a.pdf"))
    assert (steps(done), done.outcome) == (["first", "read_image"], "approved")
    assert not done.new_readings[0].pages[0].by_scanner


def test_a_misreading_in_a_scanners_text_is_not_approved_for_passing_the_checks():
    done = run(read(scanners_pdf(INVOICE, INVOICE.replace("H-2041", "H-2047")), "a.pdf"))
    assert (steps(done), done.outcome, done.result.values["invoice_number"]) == (["read_image"], "approved", "H-2041")


def test_a_sum_that_failed_in_a_scanners_text_must_be_tested_again():
    total = {"stated_total": ("Total 890.00", "890.00")}
    engine = Scripted(answers(rows=(ROOM, LUNCH), **HEADER | total), answers(**HEADER | total))
    done = run(read(scanners_pdf(SPOILED, SPOILED), "a.pdf"), engine)
    assert (None, "sum_not_settled") in codes(done.result)


def test_a_vendor_is_read_from_the_letterhead():
    done = run(read((CASES / "other/logo-only-vendor.pdf").read_bytes(), "a.pdf"))
    assert steps(done) == ["first", "read_pictures"]
    assert done.result.values["vendor_name"] == "Northwind Tools Ltd"
    (page,) = done.new_readings[0].pages
    assert (page.pictures, page.origin, page.lines[0].is_pictured) == ((), "pdf", True)


@pytest.mark.parametrize("lacking", ["OCR", "file", "attempts"])
def test_without_the_means_for_a_second_look_a_person_gets_the_first_result(lacking, monkeypatch):
    reading, invoice = misread(scan(INVOICE), "24/03/2026", "24/03/2026", doubtful=True), built_in("invoice")
    if lacking == "OCR":
        monkeypatch.setattr(ocr, "is_installed", lambda: False)
    elif lacking == "file":
        reading = replace(reading, data=None)
    else:
        invoice = invoice.model_copy(update={"max_attempts": 1})
    done = loop.run(Source([reading]), invoice, LocalEngine())
    assert (steps(done), done.outcome) == (["first"], "needs_review")
