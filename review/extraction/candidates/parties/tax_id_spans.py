"""Finds the codes that could be tax IDs."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from stdnum import get_cc_module
from stdnum.eu import vat

from review.extraction.page.analysis import remembered
from review.extraction.page.cells import heads_and_feet
from review.extraction.page.identifiers import accounts
from review.extraction.page.labels.index import Labels
from review.extraction.page.source import Span
from review.extraction.text.folding import bare
from review.extraction.text.topics import topics_of

HEAD_LINES, FOOT_LINES = 120, 40
MAX_TAX_IDS = 20
# Countries that print theirs without a prefix, each with the form of the bare code.
NATIONAL = {
    "es": r"[A-Z\d]\d{7}[A-Z\d]",
    "pt": r"\d{9}",
    "gb": r"(?:GB)?\d{9}",
    "it": r"\d{11}",
    "pl": r"\d{10}",
    "mx": r"[A-ZÑ&]{3,4}\d{6}[A-Z\d]{3}",
    "ar": r"\d{11}",
    "pe": r"\d{11}",
    "br": r"\d{14}",
    "cl": r"\d{7,8}[\dK]",
    "co": r"\d{9,10}",
    "in": r"\d\d[A-Z]{5}\d{4}[A-Z\d]{4}",
    "au": r"\d{11}",
    "ch": r"CHE\d{9}(?:MWST|TVA|IVA)",
}
CODE = re.compile(
    r"(?<![\d/-])(?<![A-Z]{4})(?:"
    r"CHE[ -]?\d{3}[. ]?\d{3}[. ]?\d{3}(?: (?:MWST|TVA|IVA))?"
    r"|\d\d[A-Z]{5}\d{4}[A-Z\d]{4}"  # India
    r"|(?<![A-Z])[A-ZÑ&]{3,4}[ -]?\d{6}[ -]?[A-Z\d]{3}"  # Mexico
    r"|(?:\d ?){9}RT ?\d{4}"  # Canada
    r"|(?:(?<![A-Z])[A-Z]{2}[ -]?)?(?:[A-Z][ .-]?)?\d(?:[ ./-]?\d){6,14}"
    r"(?:[ .]?B ?\d\d| ?MVA|- [\dK]|[ -]?[A-Z]{1,2}(?![\w.:]\w))?"
    r")(?![\w/]|[,.]\d)"
)


class TaxId(NamedTuple):
    span: Span
    is_valid: bool
    # A word such as "VAT" or "NIF" stands right before it.
    is_named: bool


@lru_cache(maxsize=1024)
def has_valid_digits(tax_id: str) -> bool:
    code = bare(tax_id).upper()
    if re.match(r"[A-Z]{2}", code) and vat.is_valid(code):
        return True
    if re.fullmatch(r"CHE\d{9}", code):
        code += "MWST"
    lands = (land for land, form in NATIONAL.items() if re.fullmatch(form, code))
    return any(module.is_valid(code) for land in lands if (module := get_cc_module(land, "vat")))


def has_check_digits(tax_id: str) -> bool:
    """Whether it starts as an EU VAT number does, or is written as a Spanish tax ID is."""
    code = bare(tax_id).upper()
    return code[:2].lower() in vat.MEMBER_STATES or bool(re.fullmatch(r"[A-Z]\d{7}[A-Z\d]|\d{8}[A-Z]", code))


@remembered
def tax_ids_on(labels: Labels) -> list[TaxId]:
    """Without a word for it, only letters and right check digits together show that a code is a tax ID."""
    source = labels.source
    found: dict[int, TaxId] = {}
    for line in heads_and_feet(source, HEAD_LINES, FOOT_LINES):
        for match in CODE.finditer(source.text, line.start, line.end):
            span = _without_stray_letters(Span(*match.span()), match[0])
            is_named = "tax_id" in topics_of(source.text[max(line.start, span.start - 32) : span.start]).names
            has_letters = any(map(str.isalpha, source[span]))
            is_valid = (is_named or has_letters) and has_valid_digits(source[span])
            if (is_named or is_valid) and not any(account.span.overlaps(span) for account in accounts(source)):
                found[span.end] = TaxId(span, is_valid, is_named)
    for span in _labelled(labels):
        if not any(other.span.overlaps(span) for other in found.values()):
            found[span.end] = TaxId(span, has_valid_digits(source[span]), is_named=True)
    return sorted(found.values())[:MAX_TAX_IDS]


def _without_stray_letters(span: Span, text: str) -> Span:
    """The "ID" of "VAT ID 123456789" is no country, and a letter after a space may start the next word."""
    label = re.match(r"(ID|NO|NR|[A-Z]{3,4})[ -]?(?=\d)", text)
    is_a_word = label and (len(label[1]) == 2 or "tax_id" in topics_of(label[1]).names)
    if label and is_a_word and not has_valid_digits(text):
        span, text = Span(span.start + label.end(), span.end), text[label.end() :]
    last = re.search(r" [A-Z]{1,2}$", text)
    if last and not has_valid_digits(text):
        return Span(span.start, span.start + last.start())
    return span


def _labelled(labels: Labels) -> Iterator[Span]:
    source = labels.source
    for name in ("vendor_tax_id", "customer_tax_id"):
        for found in labels.by_field[name][:MAX_TAX_IDS]:
            is_printed = source.line_at(found.label.start).page.origin != "xml"
            if is_printed and sum(map(str.isdigit, source[found.value.span])) >= 6:
                yield found.value.span
