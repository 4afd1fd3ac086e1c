"""Weighs the titles on a page against each other.

An invoice names many other documents: "Your order 4471", "Albarán 88120", "as per our quote". So a title counts by
how it stands. A stamp comes first, then the largest heading, and a title that only labels a number comes last. For
example, a page headed "Zahlungserinnerung" is a reminder although it prints "Rechnungsnummer", while a page that
prints "Factura nº 7" and "Albarán nº 12" in the same size is an invoice. A sentence is never a title.
"""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import median

from review.extraction.doctypes.roles import CREDIT_NOTE, INVOICE, PAYABLE_KINDS
from review.extraction.page.analysis import remembered
from review.extraction.page.kinds.titles import CORRECTIVE, PRO_FORMA, VOID, Title, listed, title_in
from review.extraction.page.source import Source, SourceLine, Span
from review.extraction.text.folding import bare

# As multiples of the height of the page's ordinary text. OCR measures heights less exactly.
LARGE, LARGE_ON_A_SCAN = 1.15, 1.35
# A heading must be this much larger than an earlier one to prevail over it.
CLEARLY_LARGER = 1.15
TOP_LINES, HEAD_LINES = 6, 30
LINES_SEARCHED = 400
CELLS_OF_A_TABLE = 3
LONG_WORD = re.compile(r"[^\W\d_]{4,}")
AMOUNT = re.compile(r"\d[.,]\d\d(?![\d./-])")
NEGATIVE_AMOUNT = re.compile(r"-\s?\S?\d+[.,]\d\d|\d[.,]\d\d-")
INVOICES = (*PAYABLE_KINDS, CORRECTIVE)
# Invoices refer to these by their numbers.
REFERRED_TO = ("quote", "order", "delivery_note", "statement")


@dataclass(frozen=True)
class Said:
    """`kind` is empty where the document does not say. `span` is where it says so, if in one place."""

    kind: str = ""
    span: Span | None = None


@dataclass(frozen=True)
class _Printed:
    title: Title
    span: Span
    line: SourceLine
    size: float
    is_large: bool
    is_capitals: bool
    # It stands above the first amount of the first page.
    is_in_head: bool

    @property
    def said(self) -> Said:
        return Said(self.title.kind, self.span)


@remembered
def kind_said(source: Source) -> Said:
    """An e-invoice's type code decides, unless its printed page says that it is not to be paid."""
    own_lines = [line for line in source.lines if line.file == 0]
    printed = _on_pages(source, [line for line in own_lines if line.page.origin != "xml"][:LINES_SEARCHED])
    xml_title = next((line for line in own_lines if line.page.origin == "xml"), None)
    coded = title_in(xml_title.line.text) if xml_title else None
    if not xml_title or not coded:
        return printed
    if coded.kind in PAYABLE_KINDS and printed.kind and printed.kind not in INVOICES:
        return printed
    return Said(coded.kind, Span(xml_title.start, xml_title.end))


def _on_pages(source: Source, lines: list[SourceLine]) -> Said:
    if not lines:
        return Said()
    titles = list(_titles(source, lines))
    if stamp := next((found for found in titles if _is_stamp(found, source)), None):
        return stamp.said
    titles = [found for found in titles if found.line.page is lines[0].page and found.title.kind != VOID]
    if heading := _main_heading(titles, source):
        return heading.said
    text = bare(source.text[lines[0].start : lines[-1].end])
    if label := _main_label(titles, _prints(text, "invoice_labels")):
        return label.said
    return Said(_by_wording(text))


def _titles(source: Source, lines: list[SourceLine]) -> Iterator[_Printed]:
    ordinary = median(word.box.bottom - word.box.top for line in lines for word in line.line.words) or 1
    is_in_head = True
    for position, line in enumerate(lines):
        if position == HEAD_LINES or line.page is not lines[0].page:
            is_in_head = False
        for cell in line.cells:
            if title := title_in(source[cell]):
                box = source.boxes(cell)[0]
                size = (box.bottom - box.top) / ordinary
                is_large = size >= (LARGE_ON_A_SCAN if line.page.origin == "ocr" else LARGE)
                yield _Printed(title, cell, line, size, is_large, _is_capitals(source[cell]), is_in_head)
        if len(line.cells) > 1 and AMOUNT.search(line.line.text):
            is_in_head = False


def _is_capitals(text: str) -> bool:
    """A short word such as "nº" or "No." does not count."""
    return ("".join(LONG_WORD.findall(text)) or text).isupper()


def _is_stamp(found: _Printed, source: Source) -> bool:
    """A till also prints VOID, beside the item that it takes off again."""
    title = found.title
    if title.kind not in {VOID, PRO_FORMA} or title.is_qualified:
        return False
    if title.has_value:
        return title.kind == VOID and found.is_in_head and found.is_large
    if found.is_large or (found.is_in_head and _is_heading(found, source)):
        return True
    around = source.lines[max(0, found.line.index - 1) : found.line.index + 2]
    is_beside_a_refund = any(NEGATIVE_AMOUNT.search(line.line.text) for line in around)
    return found.is_capitals and len(found.line.cells) == 1 and not is_beside_a_refund


def _is_heading(found: _Printed, source: Source) -> bool:
    title, cells = found.title, found.line.cells
    if title.is_vague and title.is_qualified and (title.has_value or title.kind == "statement"):
        return False  # A "Billing statement" is a bill.
    if found.is_large:
        return True
    if not found.is_in_head or len(cells) >= CELLS_OF_A_TABLE or title.has_value:
        return False
    if found.span != cells[-1] and source[cells[-1]][0].isdigit():
        return False  # It labels the next cell.
    below = source.cell_below(found.span)
    if source[found.span][0].islower() or (title.kind in REFERRED_TO and below and source[below][0].isdigit()):
        return False  # It is the end of a wrapped label, or labels the cell below.
    return found.is_capitals or not (title.is_vague or title.is_qualified)


def _main_heading(titles: list[_Printed], source: Source) -> _Printed | None:
    """The first, unless a later one is clearly larger. A doubtful one gives way to an invoice's own title."""
    headings = [found for found in titles if _is_heading(found, source)]
    is_headed_invoice = any(found.title.kind in INVOICES and not found.title.is_vague for found in headings)
    is_named_invoice = any(found.title.kind in INVOICES and not found.title.is_vague for found in titles)
    main = None
    for found in headings:
        title = found.title
        if title.kind not in INVOICES or title.is_vague:
            if is_headed_invoice and (title.is_vague or title.is_qualified):
                continue
            if title.is_vague and title.has_value and (is_named_invoice or found.line.page.origin == "ocr"):
                continue
            if not found.is_in_head:
                continue
        if main is None or found.size >= CLEARLY_LARGER * main.size:
            main = found
    return main


def _main_label(titles: list[_Printed], has_invoice_labels: bool) -> _Printed | None:
    """Without a heading, the first title that labels a number says what the number is of.

    An order's or a delivery note's number gives way to an invoice's, unless it comes first and alone is in capitals.
    """
    labels = [found for found in titles if found.is_capitals or not found.title.is_qualified]
    invoices = [found for found in labels if found.title.kind in INVOICES and not found.title.is_vague]
    names_an_invoice = bool(invoices) or has_invoice_labels
    has_invoice_in_capitals = any(invoice.is_capitals for invoice in invoices)
    for found in labels:
        if not found.is_in_head or found.title.is_qualified:
            continue
        kind = found.title.kind
        is_prominent = found.is_capitals and len(found.line.cells) < CELLS_OF_A_TABLE
        if found.title.is_vague:
            is_at_the_top = found.line.index < TOP_LINES and found.line.page.origin != "ocr"
            is_own = is_prominent and is_at_the_top and (kind == CREDIT_NOTE or not names_an_invoice)
        elif kind in REFERRED_TO:
            is_own = not names_an_invoice or (is_prominent and not has_invoice_in_capitals)
        else:
            is_own = True
        if is_own:
            return found
    return next((found for found in invoices if found.title.kind == INVOICE), None)


def _by_wording(text: str) -> str:
    """For a page without any title."""
    if _prints(text, "opening_balances") and _prints(text, "closing_balances"):
        return "statement"
    return PRO_FORMA if _prints(text, "denials") else ""


def _prints(text: str, topic: str) -> bool:
    return any(phrase in text for phrase in listed(topic))


def settled(said: str, is_negative: bool) -> str:
    """One of the kinds. A correction, or a page without a title, is a credit note if its total is negative."""
    if said in {"", CORRECTIVE}:
        return CREDIT_NOTE if is_negative else INVOICE
    return said
