"""Labels that stand in a remark about something else: an earlier invoice, an order, a discount for early payment."""

import re
from functools import cache

from review.extraction.doctypes import roles
from review.extraction.doctypes.kinds import Kind
from review.extraction.page.labels.values import Meaning
from review.extraction.page.source import Source, Span, within
from review.extraction.text.languages import any_of, pattern, words
from review.extraction.text.printed.currencies import SIGN
from review.extraction.text.printed.dates import dates_in

# In characters before the label.
REACH = 80
BETWEEN_TAX_AND_LABEL = re.compile(rf"(?: ?{SIGN})?\s(?:[\d.,]+ ?%\s)?(?:de )?")
END_OF_CLAUSE = re.compile(r"[,;.] (?!\d{4})")


def is_about_another(label: Span, meaning: Meaning, source: Source) -> bool:
    """As in "Against invoice no. 17", "Previous total" and "Your order 4711 dated 3 May"."""
    if not meaning.fields:
        return False
    if roles.DUE_DATE in meaning.names and _is_for_discount(label, source):
        return True
    cell = source.cell_at(label.start)
    if label.start == cell.start:
        return False
    if _reference().search(source.folded, max(cell.start, label.start - REACH), label.start):
        return True
    return _dates_another_document(label, meaning, source)


def _dates_another_document(label: Span, meaning: Meaning, source: Source) -> bool:
    """Whether it is a vague label for a date, with no colon, that follows another document's name and number."""
    if meaning.strong_names or ":" in source.text[label.end : label.end + 2]:
        return False
    if any(owner.kind is not Kind.DATE for owner, _ in meaning.fields):
        return False
    start = max(source.line_at(label.start).start, label.start - REACH)
    return bool(_other_document().search(source.folded, start, label.start))


def included_before(label_start: int, source: Source) -> Span | None:
    """The amount right before a tax's label, if it is said to be included: "(includes 18.40 9% VAT, 3.81 21% VAT)"."""
    start = max(0, label_start - REACH)
    numbers = within(source.numbers, Span(start, label_start))
    amounts = [number for number in numbers if number.has_cents and not number.percent]
    if not amounts or not BETWEEN_TAX_AND_LABEL.fullmatch(source.folded, amounts[-1].end, label_start):
        return None
    if not _included_amounts().search(source.folded, start, amounts[-1].start):
        return None
    return Span(amounts[-1].start, amounts[-1].end)


@cache
def _included_amounts() -> re.Pattern[str]:
    """Such as "includes £", and any earlier taxes of the same list, up to the end."""
    earlier_tax = r"(?:[^\s]{0,3}\s?\d[^()a-z]{3,20}[a-z.]{3,5},\s)"
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('tax_included'))})\.?\s{earlier_tax}*(?:{SIGN} ?)?$")


def _is_for_discount(label: Span, source: Source) -> bool:
    """The last day for an early-payment discount is not the due date."""
    rest = source.folded[label.end : min(source.line_at(label.end - 1).end, label.end + REACH)]
    clause = END_OF_CLAUSE.split(rest)[0]
    return "%" in clause and bool(pattern("early_payment").search(clause)) and len(dates_in(clause)) == 1


@cache
def _reference() -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('references'))})\.?:?(?: [^\W\d]{{1,3}}){{0,2}} $")


@cache
def _other_document() -> re.Pattern[str]:
    """Its name and its number, up to the end."""
    names = any_of(words("other_documents") | words("references"))
    return re.compile(rf"(?<![^\W\d])(?:{names})(?![^\W\d])[^\d\n]{{1,25}}\d\S*(?: [^\W\d]{{1,3}})? $")
