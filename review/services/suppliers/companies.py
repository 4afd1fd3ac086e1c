"""Our own companies. A change to them may hold or release any document that waits."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from django.db import transaction
from django.db.models import Q

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.extraction.page.knowledge import tax_id_key
from review.extraction.text.business_names import name_key
from review.extraction.text.folding import bare
from review.models import Company, FactKind, Particulars, Status, SupplierFact
from review.queries.suppliers import is_ours
from review.services.reviewing import sheets
from review.services.suppliers import facts
from review.services.suppliers.entering import checked_name, checked_tax_id
from review.services.suppliers.locking import lock_register

MAX_NAMES = 20
# A customer is offered as our company once this many vendors have billed it, among this many recent documents.
VENDORS_FOR_AN_OFFER = 3
DOCUMENTS_FOR_AN_OFFER = 1000


@transaction.atomic
def add(name: str, tax_id: str, user: User | None) -> Company:
    """The same tax ID again adds a name to that company, and the same name again may add its tax ID."""
    name, tax_id = checked_name(name), checked_tax_id(tax_id)
    lock_register()
    company = _matching(name, tax_id) or Company()
    return _save(company, [*company.names, name], company.tax_id or tax_id, user)


def _matching(name: str, tax_id: str) -> Company | None:
    """By the tax ID first, and then by the name."""
    companies = list(Company.objects.all())
    for company in companies:
        if is_ours([company], "", tax_id):
            return company
    for company in companies:
        if is_ours([company], name, tax_id):
            return company
    return None


@transaction.atomic
def change(company: Company, names: Sequence[str], tax_id: str, user: User) -> Company:
    names, tax_id = [checked_name(name) for name in names or [""]], checked_tax_id(tax_id)
    lock_register()
    if tax_id and is_ours(Company.objects.exclude(pk=company.pk), "", tax_id):
        raise Problem("taken", N_("Another of our companies has the tax ID %(tax_id)s."), tax_id=tax_id)
    return _save(company, names, tax_id, user)


@transaction.atomic
def remove(company: Company, user: User) -> None:
    lock_register()
    audit.record(user, "company_removed", company, before=_described(company))
    company.delete()
    _recheck_all()


def _save(company: Company, names: Sequence[str], tax_id: str, user: User | None) -> Company:
    before = _described(company) if company.pk else None
    distinct: dict[str, str] = {}
    for name in names:
        distinct.setdefault(bare(name), name)
    if len(distinct) > MAX_NAMES:
        raise Problem("too_many", N_("A company may have %(limit)s names at most."), limit=MAX_NAMES)
    company.names, company.tax_id = list(distinct.values()), tax_id
    if _described(company) != before:
        company.save()
        audit.record(user, "company_saved", company, before=before, after=_described(company))
        _leave_register(company)
        _recheck_all()
    return company


def _described(company: Company) -> str:
    return "; ".join(filter(None, [*company.names, company.tax_id]))


def _leave_register(company: Company) -> None:
    """Before the site knew us, it may have taken our name or tax ID for a supplier's."""
    names = Q(kind=FactKind.NAME, key__in=[name_key(name) for name in company.names])
    ours = SupplierFact.objects.filter(names | Q(kind=FactKind.TAX_ID, key=tax_id_key(company.tax_id)))
    learned = list(ours.filter(document__isnull=False).select_related("supplier"))
    for fact in learned:
        fact.delete()
    for supplier in {fact.supplier for fact in learned}:
        if name := supplier.facts.filter(kind=FactKind.NAME).first():
            facts.named(supplier, name.value).save()
        else:
            supplier.delete()


def _recheck_all() -> None:
    facts.mark_waiting(Q())
    sheets.recheck_marked()


@dataclass(frozen=True)
class Offer:
    name: str
    tax_id: str
    vendors: int


def offers() -> list[Offer]:
    """The customers that recur across several vendors and are none of our companies yet, likeliest first."""
    companies = list(Company.objects.all())
    found = []
    for customer in _recent_customers():
        is_recurring = len(customer.vendors) >= VENDORS_FOR_AN_OFFER
        if is_recurring and not is_ours(companies, customer.name, customer.tax_id, loosely=True):
            found.append(Offer(customer.name, customer.tax_id, len(customer.vendors)))
    return sorted(found, key=lambda offer: -offer.vendors)


@dataclass
class _Customer:
    name: str
    tax_id: str = ""
    vendors: set[str] = field(default_factory=set)


def _recent_customers() -> list[_Customer]:
    """Each with the newest name and tax ID that it was billed under."""
    recent = Particulars.objects.filter(document__is_sample=False).exclude(document__status=Status.REJECTED)
    rows = recent.order_by("-pk").values_list("customer_name", "customer_tax_id", "name_key", "tax_key")
    customers: dict[str, _Customer] = {}
    for name, tax_id, vendor_name, vendor_tax_id in rows[:DOCUMENTS_FOR_AN_OFFER]:
        vendor = vendor_name or vendor_tax_id
        if name and vendor:
            customer = customers.setdefault(name_key(name), _Customer(name))
            customer.tax_id = customer.tax_id or tax_id
            customer.vendors.add(vendor)
    return list(customers.values())
