"""Finds the document that another one repeats."""

from django.db.models import Q, QuerySet

from review.extraction.doctypes import roles
from review.models import Particulars, Status
from review.services.suppliers.bills import is_same_number, is_shortened_number

# Of the documents that share a number, or a day and a total, this many are compared closely.
MAX_CANDIDATES = 200


def like(own: Particulars) -> Q:
    """All that `is_copy` could accept, as far as indexes can tell."""
    same_party = Q(pk__in=[])
    for column in ("supplier_id", "tax_key", "name_key"):
        if value := getattr(own, column):
            same_party |= Q(**{column: value})
    alike = Q(pk__in=[])
    if own.number_key:
        alike |= Q(number_key=own.number_key) & same_party
    if own.issue_date and own.total:
        alike |= Q(issue_date=own.issue_date, total=own.total) & (same_party | Q(number_key=own.number_key))
    return alike


def original_of(own: Particulars, number_field: str, is_approved: bool) -> Particulars | None:
    """An approved copy, or else the earliest one that came before and is still to be decided."""
    candidates: QuerySet[Particulars] = Particulars.objects.filter(like(own)).exclude(pk=own.pk)
    waits_before = Q(pk__lt=own.pk, kind__in=roles.PAYABLE_KINDS) & ~Q(document__status=Status.REJECTED)
    approved = Q(document__status=Status.APPROVED)
    if is_approved:  # Whoever approved a copy of this one has seen the pair.
        approved &= ~Q(document__twin=own.pk)
    candidates = candidates.filter(approved | waits_before).select_related("document").order_by("pk")
    copies = [other for other in candidates[:MAX_CANDIDATES] if is_copy(own, other, number_field)]
    copies.sort(key=lambda other: other.document.status != Status.APPROVED)
    return copies[0] if copies else None


def is_copy(one: Particulars, other: Particulars, number_field: str = "") -> bool:
    """Two documents are copies if they have one issuer and one number, or one number, day and total.

    So "F26/1041" from "Moncayo Oficina" repeats "f26-01041" from "Papelería Moncayo" if they share a tax ID, and
    also without one if day and total agree. A monthly fee has another number each month, and is no copy.
    """
    if (one.kind == roles.CREDIT_NOTE) != (other.kind == roles.CREDIT_NOTE):
        return False
    same_total = bool(one.total) and one.total == other.total
    same_day_and_total = same_total and bool(one.issue_date) and one.issue_date == other.issue_date
    same_name = bool(one.name_key) and one.name_key == other.name_key
    same_supplier = one.supplier_id is not None and one.supplier_id == other.supplier_id
    tax_ids_differ = bool(one.tax_key and other.tax_key) and one.tax_key != other.tax_key and not same_supplier
    same_issuer = same_supplier or (bool(one.tax_key) and one.tax_key == other.tax_key) or same_name
    if not (one.number and other.number):
        return same_issuer and same_day_and_total
    if not is_same_number(one.number, other.number):
        return same_issuer and same_day_and_total and is_shortened_number(one.number, other.number)
    if same_day_and_total:
        return same_issuer or not tax_ids_differ
    if number_field == roles.RECEIPT_NUMBER or tax_ids_differ:  # Tills start their numbers again each day.
        return False
    # Some suppliers count from 1 again each year.
    years_differ = bool(one.issue_date and other.issue_date) and one.issue_date[:4] != other.issue_date[:4]
    return same_issuer and (same_total or not years_differ)
