"""Finds the document that another one repeats."""

from django.db.models import F, Q, QuerySet

from reservo_site.compiled import Given, compiled
from review.extraction.doctypes import roles
from review.models import Particulars, Status
from review.services.suppliers.bills import is_same_number, is_shortened_number

# Of the documents that share a number, or a day and a total, this many are compared closely.
MAX_CANDIDATES = 200
KEYS = ("document_id", "supplier_id", "tax_key", "name_key", "number_key", "issue_date", "total", "account")


def keys_of(own: Particulars) -> dict[str, str | int | None]:
    """The values for a compiled query that uses `like`. An empty one is None, so that it equals nothing."""
    return {column: getattr(own, column) or None for column in KEYS}


def like(own: Given) -> Q:
    """All that `is_copy` could accept, as far as indexes can tell."""
    same_party = Q(supplier=own["supplier_id"]) | Q(tax_key=own["tax_key"]) | Q(name_key=own["name_key"])
    same_number = Q(number_key=own["number_key"])
    same_day_and_total = Q(issue_date=own["issue_date"], total=own["total"])
    return (same_number & same_party) | (same_day_and_total & (same_party | same_number))


@compiled
def _candidates(own: Given) -> QuerySet[Particulars]:
    waits_before = Q(pk__lt=own["document_id"], kind__in=roles.PAYABLE_KINDS) & ~Q(document__status=Status.REJECTED)
    approved = Q(document__status=Status.APPROVED) & ~Q(document__twin=own["seen_with"])
    others = Particulars.objects.filter(like(own)).exclude(pk=own["document_id"]).filter(approved | waits_before)
    return others.annotate(status=F("document__status")).order_by("pk")[:MAX_CANDIDATES]


def original_of(own: Particulars, number_field: str, is_approved: bool) -> Particulars | None:
    """An approved copy, or else the earliest one that came before and is still to be decided."""
    # Whoever approved a copy of an approved document has seen the pair.
    candidates = _candidates.objects(**keys_of(own), seen_with=own.pk if is_approved else 0)
    copies = [other for other in candidates if is_copy(own, other, number_field)]
    for other in copies:
        if vars(other)["status"] == Status.APPROVED:
            return other
    return copies[0] if copies else None


def is_copy(one: Particulars, other: Particulars, number_field: str = "") -> bool:
    """Two documents are copies if they have one issuer and one number, or one number, day and total.

    So "F26/1041" from "Moncayo Oficina" repeats "f26-01041" from "Papelería Moncayo" if they share a tax ID, and
    also without one if day and total agree. A monthly fee has another number each month, and is no copy.
    """
    if (one.kind == roles.CREDIT_NOTE) != (other.kind == roles.CREDIT_NOTE):
        return False
    if _agree(one.total, other.total) and _agree(one.issue_date, other.issue_date):
        return _is_copy_of_the_same_day(one, other)
    if number_field == roles.RECEIPT_NUMBER:  # Tills start their numbers again each day.
        return False
    if not _have_one_issuer(one, other) or _have_two_tax_ids(one, other) or not _have_one_number(one, other):
        return False
    # Some suppliers count from 1 again each year.
    return _agree(one.total, other.total) or not _differ(one.issue_date[:4], other.issue_date[:4])


def _is_copy_of_the_same_day(one: Particulars, other: Particulars) -> bool:
    """For two documents with the same day and total."""
    if _have_one_number(one, other):
        return _have_one_issuer(one, other) or not _have_two_tax_ids(one, other)
    if not _have_one_issuer(one, other):
        return False
    if one.number and other.number:
        return is_shortened_number(one.number, other.number)
    return True


def _have_one_number(one: Particulars, other: Particulars) -> bool:
    return bool(one.number and other.number) and is_same_number(one.number, other.number)


def _have_one_issuer(one: Particulars, other: Particulars) -> bool:
    columns = ("supplier_id", "tax_key", "name_key")
    return any(_agree(getattr(one, column), getattr(other, column)) for column in columns)


def _have_two_tax_ids(one: Particulars, other: Particulars) -> bool:
    """One supplier in the register may have several."""
    return _differ(one.tax_key, other.tax_key) and not _agree(one.supplier_id, other.supplier_id)


def _agree(one: object, other: object) -> bool:
    """A missing value neither agrees nor differs."""
    return bool(one) and one == other


def _differ(one: object, other: object) -> bool:
    return bool(one and other) and one != other
