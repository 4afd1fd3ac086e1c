"""The tasks for an invoice's or a receipt's parties, number, dates and currency, and for any field by its labels."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from review.extraction.candidates.by_label import labelled_values
from review.extraction.candidates.parties import names
from review.extraction.candidates.parties.tax_ids import tax_ids_by_page
from review.extraction.candidates.ranking import Ranking
from review.extraction.candidates.readers import ranking_of
from review.extraction.doctypes import roles
from review.extraction.evaluation.matching import is_right
from review.extraction.scoring.scorer import Candidate
from review.training.fitting import Choice, Task
from review.training.specimens import Specimen

WITHOUT_RIGHT = 0.15
# Of those tried, this gave the best likelihood on unseen layouts. A weaker one makes the scorer too sure.
PENALTY = 0.5
Reader = Callable[[Specimen, str], Ranking]


def _choices(fields: tuple[str, ...], reader: Reader, specimen: Specimen) -> Iterator[Choice]:
    for name in fields:
        if name in specimen.fields and name in specimen.doc_type.by_name:
            ranking = reader(specimen, name)
            marks = [_is_right(name, candidate.value, specimen) for candidate in ranking.candidates]
            yield Choice(ranking.candidates, marks, ranking.key)


def _is_right(name: str, value: str, specimen: Specimen) -> bool:
    right = specimen.fields[name]
    if right is None:
        return False
    if name in {roles.ISSUE_DATE, roles.DUE_DATE}:  # An open order of day and month is for the checks to report.
        year, month, day = value.split("-")
        return right in {value, f"{year}-{day}-{month}"}
    aliases = specimen.vendor_aliases if name == roles.VENDOR_NAME else ()
    return is_right(specimen.doc_type.by_name[name], right, value, aliases)


def _own_reader(specimen: Specimen, name: str) -> Ranking:
    return ranking_of(specimen.doc_type.by_name[name], specimen.labels)


def _task(name: str, fields: tuple[str, ...] = (), reader: Reader = _own_reader, errors: float | None = 0.01) -> Task:
    choices = partial(_choices, fields or (name,), reader)
    return Task(name, choices, PENALTY, tolerated_errors=errors, weight_without_right=WITHOUT_RIGHT)


def _tax_ids(specimen: Specimen, name: str) -> Ranking:
    return tax_ids_by_page(specimen.labels, name, name)


def _vendor_choices(specimen: Specimen) -> Iterator[Choice]:
    """The threshold serves the ground `party`, so it is set on the names that could get that ground."""
    ranking = names.vendors_by_page(specimen.labels)

    def verdict(best: Candidate) -> bool | None:
        if not names.is_corroborated(ranking.spellings_of(best.value)):
            return None
        return _is_right(roles.VENDOR_NAME, names.fullest_spelling(ranking, best).value, specimen)

    for choice in _choices((roles.VENDOR_NAME,), lambda *_: ranking, specimen):
        yield replace(choice, verdict=verdict)


TASKS = (
    Task(
        roles.VENDOR_NAME,
        _vendor_choices,
        PENALTY,
        tolerated_errors=0.02,
        weight_without_right=WITHOUT_RIGHT / 3,
        lowest_threshold=0.9,
    ),
    _task(roles.CUSTOMER_NAME, reader=lambda specimen, _: names.customers_by_page(specimen.labels)),
    _task(roles.VENDOR_TAX_ID, reader=_tax_ids),
    _task(roles.CUSTOMER_TAX_ID, reader=_tax_ids),
    _task(roles.IBAN),
    # Most pages print several codes, and each takes a little of the probability from a plainly right one.
    replace(_task("document_number", (roles.INVOICE_NUMBER, roles.RECEIPT_NUMBER)), lowest_threshold=0.75),
    _task(roles.PURCHASE_ORDER),
    _task(roles.ISSUE_DATE),
    _task(roles.DUE_DATE),
    _task(roles.CURRENCY, errors=0.025),
    # No documents of admins' own types are labelled, so built-in fields stand in, read by their labels alone.
    _task(
        "by_label",
        (roles.INVOICE_NUMBER, roles.ISSUE_DATE, roles.DUE_DATE, roles.PURCHASE_ORDER),
        reader=lambda specimen, name: labelled_values(specimen.labels, name),
        errors=None,
    ),
)
