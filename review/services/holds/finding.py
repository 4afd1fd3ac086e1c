"""Works out a document's holds from its current values. It takes the same few queries on a site of any size."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal

from django.db.models import QuerySet

from reservo_site.compiled import Given, compiled
from review.extraction.by_role import into_roles, out_of_roles
from review.extraction.doctypes import roles
from review.extraction.doctypes.schema import DocType
from review.extraction.errors import Error
from review.extraction.page.kinds.titles import KINDS
from review.extraction.results import Result
from review.extraction.text.check_digits import account_fails, tax_id_fails
from review.models import Company, Document, FactKind, HoldPolicy, Particulars, Status
from review.queries import suppliers
from review.queries.suppliers import Match
from review.services.holds import duplicates
from review.services.holds.accounts import account_holds
from review.services.holds.overtyping import overtyped_total
from review.services.suppliers.bills import Bill, bill_of


@dataclass(frozen=True)
class Finding:
    """A document's holds, and the particulars by which they were found."""

    errors: tuple[Error, ...]
    # Not saved.
    particulars: Particulars
    # The document that it repeats.
    twin_id: int | None

    def added_to(self, result: Result) -> Result:
        if not self.errors:
            return result
        return result.model_copy(update={"errors": (*self.errors, *result.errors)})


def added_to(document: Document, result: Result) -> Result:
    """For values that are shown but not stored."""
    return find(document, result).added_to(result)


def find(document: Document, result: Result) -> Finding:
    assert document.type_version
    own_type = document.type_version.doc_type
    doc_type, result = own_type.in_roles, into_roles(own_type).result(result)
    bill = bill_of(doc_type, result.values, result.facts.kind)
    companies = suppliers.our_companies()
    is_incoming = bill.has_supplier and not suppliers.is_ours(companies, bill.vendor, bill.tax_id)
    found = suppliers.match(bill.name_key, bill.tax_key) if is_incoming else Match()
    particulars = Particulars(document_id=document.pk, supplier=found.supplier, **bill.particulars())
    original = duplicates.original_of(particulars, bill.number_field, document.status == Status.APPROVED)

    errors = list(_not_payable(bill, doc_type))
    if original:
        errors.append(_duplicate(bill, original))
    if is_incoming:
        errors += account_holds(document, bill, result, found)
        if not document.is_sample:
            errors += _other_customer(bill, companies)
    errors += _bad_check_digits(bill, result, found)
    if document.status != Status.APPROVED:  # A person is reviewing a spot check anyway.
        errors += _chosen_by_an_admin(document, bill, is_new_supplier=is_incoming and not found.supplier)
    errors += overtyped_total(document, own_type, result)
    return Finding(out_of_roles(own_type).errors(errors), particulars, original.pk if original else None)


def _not_payable(bill: Bill, doc_type: DocType) -> Iterator[Error]:
    """Each known kind has a sentence of its own. An admin may have added others."""
    if bill.kind in roles.PAYABLE_KINDS:
        return
    code = f"is_{bill.kind}" if bill.kind in KINDS else "not_payable"
    field = roles.DOCUMENT_KIND if roles.DOCUMENT_KIND in doc_type.by_name else None
    yield Error.of(code, field, bill.kind).model_copy(update={"rule": "not_payable"})


def _duplicate(bill: Bill, original: Particulars) -> Error:
    if bill.number and original.number:
        return Error.of("duplicate", bill.number_field, bill.number, document=original.pk)
    return Error.of("same_day_and_total", document=original.pk).model_copy(update={"rule": "duplicate"})


def _other_customer(bill: Bill, companies: Sequence[Company]) -> Iterator[Error]:
    if not companies or suppliers.is_ours(companies, bill.customer, bill.customer_tax_id, loosely=True):
        return
    has_tax_ids = bool(bill.customer_tax_id) and any(company.tax_id for company in companies)
    if has_tax_ids:
        named = f"{bill.customer} ({bill.customer_tax_id})" if bill.customer else bill.customer_tax_id
        yield Error.of("other_customer", roles.CUSTOMER_TAX_ID, customer=named)
    elif bill.customer:
        yield Error.of("other_customer", roles.CUSTOMER_NAME, customer=bill.customer)


def _bad_check_digits(bill: Bill, result: Result, found: Match) -> Iterator[Error]:
    """A value that a person has let through for this supplier is not held again."""
    may_be_spanish = bill.currency == "EUR" or result.facts.conventions.language in {"es", "ca"}
    accepted = {fact.key for fact in found.facts if fact.is_confirmed and fact.kind != FactKind.NAME}
    if bill.tax_key not in accepted and tax_id_fails(bill.tax_id, may_be_spanish=may_be_spanish):
        yield Error.of("bad_check_digits", roles.VENDOR_TAX_ID, bill.tax_id)
    if bill.account not in accepted and account_fails(bill.account):
        yield Error.of("bad_check_digits", roles.IBAN, bill.account)


@compiled
def _policy_of(given: Given) -> QuerySet[HoldPolicy]:
    return HoldPolicy.objects.filter(document_type=given["type_id"])


def _chosen_by_an_admin(document: Document, bill: Bill, is_new_supplier: bool) -> Iterator[Error]:
    assert document.type_version
    policy = _policy_of.first(type_id=document.type_version.document_type_id)
    if policy is None:
        return
    if policy.new_supplier and is_new_supplier:
        yield Error.of("new_supplier")
    if policy.limit is not None and bill.total and abs(Decimal(bill.total)) > policy.limit:
        yield Error.of("over_limit", roles.TOTAL, stated=bill.total.lstrip("-"), limit=policy.limit)
    if policy.review_all:
        yield Error.of("review_all")
