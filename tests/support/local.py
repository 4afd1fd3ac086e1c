"""Runs the local engine on text, as a text file or as a PDF."""

from reservo_site.core.reading import read
from review.extraction import loop
from review.extraction.doctypes.schema import DocType, built_in
from review.extraction.engines.local import LocalEngine
from review.extraction.page.source import Source
from tests.support.files import pdf_of


def extract(content, doc_type="invoice", form="txt"):
    """`content` is text, or the bytes of a file. `doc_type` is a built-in type's name, a type, or a list of fields."""
    if isinstance(content, str):
        content = pdf_of(content, size=8) if form == "pdf" else content.encode()
    if isinstance(doc_type, list):
        doc_type = DocType.from_json({"name": "own", "fields": doc_type})
    doc_type = built_in(doc_type) if isinstance(doc_type, str) else doc_type
    return loop.run(Source([read(content, f"document.{form}")]), doc_type, LocalEngine())


def rows(done, table="line_items"):
    """Each row's filled cells."""
    return [[cell for cell in row.values() if cell is not None] for row in done.result.values[table] or ()]


def faults(done):
    return {(error.field, error.code) for error in done.result.errors}
