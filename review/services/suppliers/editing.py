"""An admin's corrections to the register."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import OuterRef, Subquery

from reservo_site import clock
from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Problem
from review.models import FactKind, Origin, Particulars, Supplier, SupplierFact
from review.queries.suppliers import ACCOUNTS, Match
from review.services.reviewing import sheets
from review.services.reviewing.editing import required_reason
from review.services.suppliers import facts
from review.services.suppliers.entering import checked_account, checked_code, checked_name, checked_tax_id
from review.services.suppliers.locking import lock_register

MAX_NAMES_OR_TAX_IDS = 50


@transaction.atomic
def correct(supplier_id: int, names: Sequence[str], tax_ids: Sequence[str], code: str, user: User) -> Supplier:
    """The first name is the one shown. A name or tax ID that is left out is forgotten."""
    supplier = _locked(supplier_id)
    if max(len(names), len(tax_ids)) > MAX_NAMES_OR_TAX_IDS:
        template = N_("A supplier may have %(limit)s names and as many tax IDs at most.")
        raise Problem("too_many", template, limit=MAX_NAMES_OR_TAX_IDS)
    before = _described(supplier)
    known = set(supplier.facts.filter(kind=FactKind.TAX_ID).values_list("value", flat=True))
    names = [checked_name(name) for name in names or [""]]
    tax_ids = [checked_tax_id(tax_id, accepted=tax_id in known) for tax_id in tax_ids]
    tax_keys = [facts.key_of(FactKind.TAX_ID, tax_id) for tax_id in tax_ids]
    if taken := SupplierFact.objects.filter(kind=FactKind.TAX_ID, key__in=tax_keys).exclude(supplier=supplier).first():
        template = N_("%(name)s has the tax ID %(tax_id)s. Merge the two suppliers instead.")
        raise Problem("taken", template, name=taken.supplier.name, tax_id=taken.value)
    facts.mark_waiting(facts.concerned_by([supplier.pk]))
    _replace(supplier, FactKind.NAME, names, user)
    _replace(supplier, FactKind.TAX_ID, tax_ids, user)
    supplier.code = checked_code(code)
    facts.named(supplier, names[0]).save()
    audit.record(user, "supplier_changed", supplier, before=before, after=_described(supplier))
    link_documents()
    return _rechecked(supplier)


def _replace(supplier: Supplier, kind: FactKind, values: Sequence[str], user: User) -> None:
    """What an admin has saved no longer depends on the document that taught it."""
    old = supplier.facts.filter(kind=kind)
    new: dict[str, SupplierFact] = {}
    for value in values:
        fact = facts.new_fact(supplier, kind, value, origin=Origin.ADMIN, added_by=user)
        new.setdefault(fact.key, fact)
    if kind == FactKind.TAX_ID:  # The documents with such a tax ID are another business's.
        dropped = list(old.exclude(key__in=new).values_list("key", flat=True))
        supplier.particulars.filter(tax_key__in=dropped).exclude(name_key__in=_name_keys(supplier)).update(
            supplier=None
        )
    old.delete()
    SupplierFact.objects.bulk_create(new.values())


def _name_keys(supplier: Supplier) -> list[str]:
    return list(supplier.facts.filter(kind=FactKind.NAME).values_list("key", flat=True))


@transaction.atomic
def add_account(supplier_id: int, account: str, reason: str, user: User) -> Supplier:
    """Like a waiver, it needs a reason, which the supplier's page keeps."""
    supplier = _locked(supplier_id)
    how = {"origin": Origin.ADMIN, "reason": required_reason(reason), "added_by": user}
    fact = facts.new_fact(supplier, FactKind.ACCOUNT, checked_account(account), **how)
    supplier.facts.filter(kind=fact.kind, key=fact.key).delete()
    fact.save()
    audit.record(user, "supplier_changed", supplier, field="iban", after=fact.value, note=fact.reason)
    return _rechecked(supplier)


@transaction.atomic
def withdraw_account(supplier_id: int, account: str, user: User) -> Supplier:
    """It stays in the history, and the next document that names it is held."""
    supplier = _locked(supplier_id)
    accounts = supplier.facts.filter(kind__in=ACCOUNTS, key=account, retired_at=None)
    if accounts.update(retired_at=clock.now()):
        audit.record(user, "supplier_changed", supplier, field="iban", before=account)
    return _rechecked(supplier)


@transaction.atomic
def merge(supplier_id: int, into_id: int, user: User) -> Supplier:
    """The other supplier gains this one's names, tax IDs, accounts and documents. Its own name and code stand."""
    supplier, target = _locked(supplier_id), _locked(into_id)
    if supplier == target:
        raise Problem("same_supplier", N_("Choose another supplier to merge it into."))
    audit.record(user, "suppliers_merged", target, before=_described(supplier), after=_described(target))
    _move_facts(supplier, target)
    supplier.particulars.update(supplier=target)
    target.code = target.code or supplier.code
    target.save()
    supplier.delete()
    return _rechecked(target)


def _move_facts(supplier: Supplier, target: Supplier) -> None:
    """An account that was withdrawn from either supplier stays withdrawn."""
    own, theirs = list(supplier.facts.all()), list(target.facts.all())
    known = {(fact.kind, fact.key) for fact in theirs}
    new = [fact.pk for fact in own if (fact.kind, fact.key) not in known]
    SupplierFact.objects.filter(pk__in=new).update(supplier=target)
    withdrawn = Match(facts=own).withdrawn_accounts | Match(facts=theirs).withdrawn_accounts
    target.facts.filter(kind__in=ACCOUNTS, key__in=withdrawn, retired_at=None).update(retired_at=clock.now())


@transaction.atomic
def remove(supplier_id: int, user: User) -> None:
    """Its documents stay, without a supplier."""
    supplier = _locked(supplier_id)
    audit.record(user, "supplier_removed", supplier, before=_described(supplier))
    facts.mark_waiting(facts.concerned_by([supplier.pk]))
    supplier.delete()
    sheets.recheck_marked()


def link_documents() -> None:
    """Gives the documents without a supplier the one that the register now has for them."""
    unlinked = Particulars.objects.filter(supplier=None).exclude(total="")
    by_tax_id = SupplierFact.objects.filter(kind=FactKind.TAX_ID)
    unlinked.filter(tax_key__in=by_tax_id.values("key")).update(
        supplier=Subquery(by_tax_id.filter(key=OuterRef("tax_key")).values("supplier")[:1])
    )
    by_name = SupplierFact.objects.filter(kind=FactKind.NAME)
    unlinked.filter(tax_key="", name_key__in=by_name.values("key")).update(
        supplier=Subquery(by_name.filter(key=OuterRef("name_key")).values("supplier")[:1])
    )


def _locked(supplier_id: int) -> Supplier:
    lock_register()
    if not (supplier := Supplier.objects.filter(pk=supplier_id).first()):
        raise Problem("gone", N_("This supplier no longer exists."))
    return supplier


def _rechecked(supplier: Supplier) -> Supplier:
    facts.mark_waiting(facts.concerned_by([supplier.pk]))
    sheets.recheck_marked()
    return supplier


def _described(supplier: Supplier) -> str:
    known = supplier.facts.filter(kind__in=[FactKind.NAME, FactKind.TAX_ID]).values_list("value", flat=True)
    return "; ".join(filter(None, [*known, supplier.code]))
