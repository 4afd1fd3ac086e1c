"""What a document's QR codes state, in the terms of the invoice's fields."""

from review.extraction.page.analysis import remembered
from review.extraction.page.codes import payments, tax_offices, tills
from review.extraction.page.codes.statement import Statement
from review.extraction.page.source import Source

__all__ = ["Statement", "stated_by_codes", "statement_in"]

FORMATS = (
    tax_offices.verifactu,
    tax_offices.ticketbai,
    tax_offices.portugal,
    tax_offices.afip,
    tax_offices.cfdi,
    payments.swiss,
    payments.epc,
    tills.german,
    tills.austrian,
)


@remembered
def stated_by_codes(source: Source) -> tuple[Statement, ...]:
    """One statement for each different code of a known format in the document itself. An annex has its own codes."""
    texts = dict.fromkeys(code.text for file, page in source.pages() if file == 0 for code in page.codes)
    return tuple(filter(None, map(statement_in, texts)))


def statement_in(text: str) -> Statement | None:
    """None for a code of another format, such as a link to a survey, and for one that breaks its format."""
    for read in FORMATS:
        try:
            if statement := read(text.strip()):
                return statement
        except (ValueError, LookupError, OverflowError, RecursionError):
            continue
    return None
