"""Makes a supplier's facts, and marks the documents whose holds depend on them. Callers hold the register's lock."""

from collections.abc import Iterable
from typing import Any

from django.db.models import Exists, OuterRef, Q, QuerySet

from reservo_site.compiled import Compiled
from review.extraction.page.knowledge import tax_id_key
from review.extraction.text.business_names import name_key
from review.extraction.text.printed.ibans import compact
from review.models import Document, FactKind, Particulars, Supplier, SupplierFact, Upkeep
from review.models.documents import OPEN
from review.models.suppliers import NAME_LENGTH
from review.queries.suppliers import ACCOUNTS, anchor_of


def key_of(kind: str, value: str) -> str:
    if kind == FactKind.NAME:
        key = name_key(value)
    elif kind == FactKind.TAX_ID:
        key = tax_id_key(value)
    elif kind in ACCOUNTS:
        key = compact(value)
    else:
        key = value
    return key[:NAME_LENGTH]


def new_fact(supplier: Supplier, kind: str, value: str, **how: Any) -> SupplierFact:
    """Not saved yet."""
    key = key_of(kind, value)
    shown = key if kind in ACCOUNTS else value[:NAME_LENGTH]
    return SupplierFact(supplier=supplier, kind=kind, value=shown, key=key, anchor=anchor_of(key), **how)


def named(supplier: Supplier, name: str) -> Supplier:
    supplier.name, supplier.sort_key = name[:NAME_LENGTH], key_of(FactKind.NAME, name)
    return supplier


def concerned_by(supplier_ids: Iterable[int]) -> Q:
    """The particulars of the documents that these suppliers have, or that name one of them."""
    return having_or_naming(Q(supplier__in=list(supplier_ids)))


def having_or_naming(of_suppliers: Q) -> Q:
    """Like `concerned_by`, for any condition on the column `supplier`."""
    facts = SupplierFact.objects.filter(of_suppliers)
    return (
        of_suppliers
        | Q(name_key__in=facts.filter(kind=FactKind.NAME).values("key"))
        | Q(tax_key__in=facts.filter(kind=FactKind.TAX_ID).values("key"))
    )


def waiting(concerned: Q) -> QuerySet[Particulars]:
    """Those of these documents that wait for a decision."""
    is_waiting = Exists(Document.objects.filter(pk=OuterRef("pk"), status__in=OPEN))
    return Particulars.objects.filter(concerned, is_waiting)


def mark_waiting(concerned: Q) -> None:
    """Notes that these documents' holds are to be worked out again, if they wait for a decision."""
    _mark(waiting(concerned))


def mark_found(query: Compiled[Particulars], **values: str | int | None) -> None:
    """Marks the documents that the query finds. Nearly always there are none, and then no update is built."""
    if query.rows(**values):
        _mark(query.queryset(**values))


def _mark(particulars: QuerySet[Particulars]) -> None:
    # Asking for the unmarked ones instead would make SQLite walk through all of them.
    particulars.exclude(upkeep=Upkeep.UPGRADE).update(upkeep=Upkeep.RECHECK)
