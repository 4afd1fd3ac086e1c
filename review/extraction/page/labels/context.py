"""Labels that stand in a remark about something else: an earlier invoice, an order, a discount for early payment."""

import re
from collections.abc import Sequence
from functools import cache

from review.extraction.doctypes.kinds import Kind
from review.extraction.doctypes.schema import Field
from review.extraction.page.source import Source, Span
from review.extraction.text.languages import any_of, pattern, words
from review.extraction.text.printed.dates import dates_in

# In characters before the label.
REACH = 80


def is_about_another(label: Span, owners: Sequence[tuple[Field, bool]], source: Source) -> bool:
    """As in "Against invoice no. 17", "Previous total" and "Your order 4711 dated 3 May".

    `owners` are the fields that have this label, each with whether it is a strong one.
    """
    if any(owner.name == "due_date" for owner, _ in owners) and _is_for_discount(label, source):
        return True
    cell = source.cell_at(label.start)
    if label.start == cell.start or not owners:
        return False
    if _reference().search(source.folded, max(cell.start, label.start - REACH), label.start):
        return True
    is_vague_date = all(owner.kind is Kind.DATE and not strong for owner, strong in owners)
    is_run_on = is_vague_date and ":" not in source.text[label.end : label.end + 2]
    start = max(source.line_at(label.start).start, label.start - REACH)
    return is_run_on and bool(_other_document().search(source.folded, start, label.start))


def _is_for_discount(label: Span, source: Source) -> bool:
    """The last day for an early-payment discount is not the due date."""
    rest = source.folded[label.end : min(source.line_at(label.end - 1).end, label.end + REACH)]
    clause = re.split(r"[,;.] (?!\d{4})", rest)[0]
    return "%" in clause and bool(pattern("early_payment").search(clause)) and len(dates_in(clause)) == 1


@cache
def _reference() -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{any_of(words('references'))})\.?:?(?: [^\W\d]{{1,3}}){{0,2}} $")


@cache
def _other_document() -> re.Pattern[str]:
    """Its name and its number, up to the end."""
    names = any_of(words("other_documents") | words("references"))
    return re.compile(rf"(?<![^\W\d])(?:{names})(?![^\W\d])[^\d\n]{{1,25}}\d\S*(?: [^\W\d]{{1,3}})? $")
