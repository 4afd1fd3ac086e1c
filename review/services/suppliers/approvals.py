"""What approvals add to the register, and what goes when an approval is taken back."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet

from reservo_site.accounts.models import User
from reservo_site.compiled import Given, compiled
from review.extraction.by_role import into_roles
from review.extraction.doctypes import roles
from review.extraction.grounds import Ground
from review.extraction.page.knowledge import shape_of
from review.extraction.results import Result
from review.models import Document, FactKind, Origin, Particulars, Status, Supplier, SupplierFact
from review.queries import suppliers
from review.queries.suppliers import Match
from review.services.suppliers import facts
from review.services.suppliers.bills import Bill, bill_of

# Another approved document can vouch for a fact if this column of its particulars holds the fact's key.
COLUMNS = {
    FactKind.NAME: "name_key",
    FactKind.TAX_ID: "tax_key",
    FactKind.ACCOUNT: "account",
    FactKind.NUMBER_SHAPE: "number_shape",
}
# A supplier whose numbers are random would otherwise gain a shape with each of them.
MAX_SHAPES = 20


class Taught(NamedTuple):
    kind: str
    value: str
    is_confirmed: bool = True
    # The reason of the waiver that let it in.
    reason: str = ""


def learn(document: Document, user: User | None) -> None:
    """From a locked document that is being approved."""
    result = document.sheet.result
    assert result and document.type_version
    bill = bill_of(document.type_version.doc_type, result.values, result.facts.kind)
    result = into_roles(document.type_version.doc_type).result(result)
    enter(document.pk, bill, list(_taught_by(document, bill, result, user)), user)


def enter(document_id: int, bill: Bill, taught: list[Taught], user: User | None) -> None:
    """What the document taught at an earlier approval, and teaches no longer, is forgotten."""
    found = _supplier_for(bill, taught)
    supplier_id = found.supplier.pk if found.supplier else None
    if _supplier_on_record.rows(document_id=document_id) != [(supplier_id,)]:
        Particulars.objects.filter(pk=document_id).update(supplier=supplier_id)
    still_taught = {(supplier_id, item.kind, facts.key_of(item.kind, item.value)) for item in taught}
    outdated = [
        fact
        for fact in _facts_from.objects(document_id=document_id)
        if (fact.supplier_id, fact.kind, fact.key) not in still_taught
    ]
    has_grown = supplier_id is not None and _add(found, taught, document_id, user)
    _forget(outdated, [document_id])
    if has_grown:
        facts.mark_found(_others_waiting, supplier_id=supplier_id, document_id=document_id)


def _supplier_for(bill: Bill, taught: list[Taught]) -> Match:
    """A vendor that the register lacks is added, if the document teaches its name."""
    if not bill.has_supplier or suppliers.is_ours(suppliers.our_companies(), bill.vendor, bill.tax_id):
        return Match()
    found = suppliers.match(bill.name_key, bill.tax_key)
    if found.supplier is None and any(item.kind == FactKind.NAME for item in taught):
        supplier = facts.named(Supplier(), bill.vendor)
        supplier.save()
        return Match(supplier)
    return found


@compiled
def _supplier_on_record(given: Given) -> QuerySet[Particulars, Any]:
    return Particulars.objects.filter(pk=given["document_id"]).values_list("supplier")


@compiled
def _facts_from(given: Given) -> QuerySet[SupplierFact]:
    return SupplierFact.objects.filter(document=given["document_id"])


@compiled
def _others_waiting(given: Given) -> QuerySet[Particulars, Any]:
    concerned = facts.having_or_naming(Q(supplier=given["supplier_id"]))
    return facts.waiting(concerned).exclude(pk=given["document_id"]).values_list("pk")


def _taught_by(document: Document, bill: Bill, result: Result, user: User | None) -> Iterator[Taught]:
    """An automatic approval teaches only what had a ground of its own. Check digits do not say whose a tax ID is."""
    has_no_record = user is None and not result.grounds

    def counts(field: str) -> bool:
        own_grounds = set(result.grounds.get(field, ())) - {Ground.SUPPLIER, Ground.CHECKSUM}
        return user is not None or has_no_record or bool(own_grounds)

    for kind, field, value in (
        (FactKind.NAME, bill.vendor_field, bill.vendor),
        (FactKind.TAX_ID, roles.VENDOR_TAX_ID, bill.tax_id),
        (FactKind.NUMBER_SHAPE, bill.number_field, shape_of(bill.number)),
    ):
        if facts.key_of(kind, value) and counts(field):
            yield Taught(kind, value, is_confirmed=not has_no_record)
    waived = {
        error.received or "": document.sheet.waivers[error.key]["reason"]
        for error in document.sheet.waived_errors
        if error.rule == "account_changed"
    }
    for account, reason in waived.items():
        yield Taught(FactKind.ACCOUNT, account, reason=reason)
    if bill.account and (counts(roles.IBAN) or bill.account in result.facts.accounts):
        yield Taught(FactKind.ACCOUNT, bill.account)
    for account in printed_accounts(result, bill):
        # Without the field, nothing says which of them is the one to pay.
        yield Taught(FactKind.OTHER_ACCOUNT if roles.IBAN in result.entries else FactKind.ACCOUNT, account)


def printed_accounts(result: Result, bill: Bill) -> list[str]:
    """Those on the pages besides the one to pay. A person who has typed the account has overruled them."""
    if bill.account and result.entries[roles.IBAN].typed:
        return []
    return [account for account in result.facts.accounts if account != bill.account]


def _add(found: Match, taught: list[Taught], document_id: int, user: User | None) -> bool:
    """Stores the facts that the supplier lacks, or that replace a known one. False if there were none."""
    assert found.supplier
    known = {(fact.kind, fact.key): fact for fact in found.facts}
    changed: dict[tuple[str, str], SupplierFact] = {}
    for item in taught:
        origin = Origin.WAIVER if item.reason else Origin.APPROVAL
        how = {"origin": origin, "reason": item.reason, "document_id": document_id, "added_by": user}
        fact = facts.new_fact(found.supplier, item.kind, item.value, is_confirmed=item.is_confirmed, **how)
        key = fact.kind, fact.key
        old = known.get(key)
        if old is None and _has_room(found, fact):
            known[key] = changed[key] = fact
        elif old is not None and _replaces(fact, old):
            fact.pk = old.pk
            known[key] = changed[key] = fact
    new = []
    for fact in changed.values():
        if fact.pk:
            fact.save()
        else:
            new.append(fact)
    SupplierFact.objects.bulk_create(new)
    return bool(changed)


def _replaces(fact: SupplierFact, old: SupplierFact) -> bool:
    """A waiver restores a withdrawn account, and a confirmed fact replaces an unconfirmed one."""
    if old.retired_at and fact.reason:
        return True
    return fact.is_confirmed and not old.is_confirmed


def _has_room(found: Match, fact: SupplierFact) -> bool:
    if fact.kind == FactKind.NUMBER_SHAPE:
        return len(found.keys(FactKind.NUMBER_SHAPE)) < MAX_SHAPES
    if fact.kind not in suppliers.ACCOUNTS or fact.reason:
        return True
    if found.has_had_an_account:  # Another one needs a waiver.
        return False
    return fact.kind == FactKind.ACCOUNT or fact.key not in found.keys(*suppliers.ACCOUNTS)


def unlearn(document_ids: Collection[int], *, is_doubted: bool) -> None:
    """For documents that are approved no longer, or are about to be deleted.

    A fact stays if another approved document shows it too. But where the approval is in doubt, an account that its
    waiver let in goes anyway, since later documents passed only on the strength of that waiver.
    """
    taught = list(SupplierFact.objects.filter(document__in=document_ids))
    _forget(taught, document_ids, keeps_waived=not is_doubted)


def _forget(outdated: list[SupplierFact], document_ids: Collection[int], *, keeps_waived: bool = False) -> None:
    supplier_ids = {fact.supplier_id for fact in outdated}
    if not supplier_ids:
        return
    facts.mark_waiting(facts.concerned_by(supplier_ids))
    for fact in outdated:
        heir = _other_witness(fact, document_ids) if keeps_waived or fact.origin != Origin.WAIVER else None
        if heir or (fact.retired_at and not keeps_waived):
            fact.document_id, fact.reason = heir, ""
            fact.save()
        else:
            fact.delete()
    for supplier in Supplier.objects.filter(pk__in=supplier_ids):
        _tidy(supplier)


def _other_witness(fact: SupplierFact, but: Collection[int]) -> int | None:
    if fact.kind not in COLUMNS:
        return None
    alike = {"supplier": fact.supplier_id, COLUMNS[FactKind(fact.kind)]: fact.key}
    witnesses = Particulars.objects.filter(document__status=Status.APPROVED, **alike).exclude(pk__in=but)
    return witnesses.order_by("pk").values_list("pk", flat=True).first()


def _tidy(supplier: Supplier) -> None:
    """A supplier of which nothing is known goes, and one that has lost its name takes another."""
    remaining = list(supplier.facts.all())
    names = [fact for fact in remaining if fact.kind == FactKind.NAME]
    if not remaining:
        supplier.delete()
    elif names and all(fact.key != supplier.sort_key for fact in names):
        facts.named(supplier, names[0].value).save()
