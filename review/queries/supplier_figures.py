"""What the list of suppliers and each supplier's page show."""

from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django.db.models import Count, Max, Q, QuerySet

from reservo_site.core.rates import Rate
from review.extraction.page.knowledge import tax_id_key
from review.extraction.text.folding import bare
from review.models import Document, FactKind, Lesson, Particulars, Run, Status, Supplier, SupplierFact
from review.models.documents import OPEN


def searched(text: str) -> QuerySet[Supplier]:
    """By any of its names, tax IDs or accounts, or by its code."""
    suppliers = Supplier.objects.order_by("sort_key", "pk")
    if not text:
        return suppliers
    keys = {bare(text), bare(text).upper(), tax_id_key(text)} - {""}
    in_key = Q(*(Q(key__contains=key) for key in keys), Q(value__icontains=text), _connector=Q.OR)
    facts = SupplierFact.objects.filter(in_key).exclude(kind=FactKind.NUMBER_SHAPE)
    return suppliers.filter(Q(pk__in=facts.values("supplier")) | Q(code__icontains=text))


def described(suppliers: list[Supplier]) -> list[dict[str, Any]]:
    """In their public form, in two queries."""
    values: dict[tuple[int, str], list[str]] = defaultdict(list)
    facts = SupplierFact.objects.filter(supplier__in=suppliers, retired_at=None)
    for supplier_id, kind, value in facts.values_list("supplier", "kind", "value"):
        values[supplier_id, kind].append(value)
    by_supplier = Particulars.objects.filter(supplier__in=suppliers).values("supplier")
    counted = by_supplier.annotate(
        approved=Count("pk", filter=Q(document__status=Status.APPROVED)),
        waiting=Count("pk", filter=Q(document__status__in=OPEN)),
        last=Max("issue_date"),
    )
    counts: dict[int, Any] = {row["supplier"]: row for row in counted}
    rows = []
    for supplier in suppliers:
        tax_ids, count = values[supplier.pk, FactKind.TAX_ID], counts.get(supplier.pk, {})
        rows.append(
            {
                "id": supplier.pk,
                "name": supplier.name,
                "names": values[supplier.pk, FactKind.NAME],
                "tax_id": tax_ids[0] if tax_ids else None,
                "tax_ids": tax_ids,
                "accounts": values[supplier.pk, FactKind.ACCOUNT],
                "number_shapes": values[supplier.pk, FactKind.NUMBER_SHAPE],
                "code": supplier.code or None,
                "documents": count.get("approved", 0),
                "waiting": count.get("waiting", 0),
                "last_issue_date": count.get("last") or None,
            }
        )
    return rows


@dataclass(frozen=True)
class YearTotal:
    year: str
    currency: str
    documents: int
    total: Decimal


def totals(supplier: Supplier) -> list[YearTotal]:
    """Of its approved documents, less its credit notes. Currencies are never added together."""
    amounts: dict[tuple[str, str], list[Decimal]] = defaultdict(list)
    approved = supplier.particulars.filter(document__status=Status.APPROVED).exclude(total="")
    for day, currency, total in approved.values_list("issue_date", "document__currency", "total"):
        amounts[day[:4], currency].append(Decimal(total))
    newest_first = sorted(amounts.items(), reverse=True)
    return [YearTotal(*key, len(listed), sum(listed, Decimal(0))) for key, listed in newest_first]


def rates(supplier: Supplier) -> dict[str, Rate]:
    """The first two are the metrics' pass rates. The third also counts the holds."""
    runs = Run.objects.filter(document__particulars__supplier=supplier, is_first=True).aggregate(
        all=Count("pk"), first=Count("pk", filter=Q(passed_first=True)), last=Count("pk", filter=Q(passed_last=True))
    )
    documents = documents_of(supplier).aggregate(
        all=Count("pk"), automatic=Count("pk", filter=Q(status=Status.APPROVED, decided_by=None))
    )
    return {
        "first": Rate(runs["first"], runs["all"]),
        "last": Rate(runs["last"], runs["all"]),
        "automatic": Rate(documents["automatic"], documents["all"]),
    }


def documents_of(supplier: Supplier) -> QuerySet[Document]:
    return Document.objects.filter(particulars__supplier=supplier).order_by("-pk")


def lessons_about(supplier: Supplier) -> QuerySet[Lesson]:
    marks = [bare(fact.value) for fact in supplier.facts.filter(kind__in=[FactKind.NAME, FactKind.TAX_ID])]
    own = Q(mark__in=marks) | Q(document__particulars__supplier=supplier)
    return Lesson.objects.filter(own).select_related("document_type__live").order_by("document_type", "field")
