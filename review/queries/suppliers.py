"""Looks up our companies and suppliers, in a number of queries that does not grow with the register."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from django.db.models import Q, Value
from django.db.models.functions import Lower, StrIndex

from review.extraction.page import knowledge
from review.extraction.page.knowledge import Knowledge, KnownSupplier, tax_id_key
from review.extraction.text.business_names import is_same_business, name_key
from review.extraction.text.folding import bare, fold
from review.models import Company, FactKind, Supplier, SupplierFact

ANCHOR_LENGTH = 6
# Of a long document, this much of its start and of its end is searched for suppliers.
CHARACTERS_SEARCHED = 12_000
IDENTIFYING = (FactKind.NAME, FactKind.TAX_ID, FactKind.ACCOUNT)
ACCOUNTS = (FactKind.ACCOUNT, FactKind.OTHER_ACCOUNT)


def anchor_of(key: str) -> str:
    return key.lower()[:ANCHOR_LENGTH]


def knowledge_about(text: str, without_document: int | None = None) -> Knowledge:
    """Our companies, and the suppliers whose name, tax ID or account this text prints. It takes two queries.

    A replay leaves out what the replayed document has taught, which would confirm its values by themselves.
    """
    companies = tuple(
        knowledge.Company(tuple(company.names), (company.tax_id,) if company.tax_id else ())
        for company in Company.objects.all()
    )
    if len(text) > 2 * CHARACTERS_SEARCHED:
        text = f"{text[:CHARACTERS_SEARCHED]}\n{text[-CHARACTERS_SEARCHED:]}"
    confirmed = SupplierFact.objects.filter(is_confirmed=True, retired_at=None)
    if without_document:
        confirmed = confirmed.exclude(document=without_document)
    possible = confirmed.filter(kind__in=IDENTIFYING, anchor__in=_anchors(text))
    printed = possible.alias(position=StrIndex(Value(bare(text)), Lower("key"))).filter(position__gt=0)
    by_supplier: dict[int, list[tuple[str, str]]] = {}
    facts = confirmed.filter(supplier__in=printed.values("supplier"))
    for supplier_id, kind, value in facts.values_list("supplier", "kind", "value"):
        by_supplier.setdefault(supplier_id, []).append((kind, value))
    suppliers = [_known(supplier_id, known) for supplier_id, known in sorted(by_supplier.items())]
    return Knowledge(companies, tuple(suppliers))


def _anchors(text: str) -> set[str]:
    """The letters that follow the start of each word, across spaces and punctuation.

    "NIF: B-50.871.235" gives "nifb50", "b50871" and more, and so finds the tax ID B50871235 in an index. A key that
    is shorter than an anchor is found where it ends with a word.
    """
    words = [bare(word) for word in re.findall(r"[^\W\d_]+|\d+", fold(text))]
    anchors = set()
    for position, word in enumerate(words):
        following = words[position : position + ANCHOR_LENGTH]
        for count in range(1, len(following) + 1):
            anchors.add("".join(following[:count])[:ANCHOR_LENGTH])
        if len(word) == 3 and word.isalpha():  # A tax ID's own letter, after that of its country.
            anchors.add("".join(following)[2 : 2 + ANCHOR_LENGTH])
    return anchors


def _known(supplier_id: int, facts: Sequence[tuple[str, str]]) -> KnownSupplier:
    def values(wanted: FactKind) -> tuple[str, ...]:
        return tuple(value for kind, value in facts if kind == wanted)

    return KnownSupplier(
        id=supplier_id,
        names=values(FactKind.NAME),
        tax_ids=values(FactKind.TAX_ID),
        accounts=values(FactKind.ACCOUNT),
        number_shapes=values(FactKind.NUMBER_SHAPE),
    )


def is_ours(companies: Iterable[Company], name: str, tax_id: str, *, loosely: bool = False) -> bool:
    """By the tax ID where both sides have one, or else by the name. `loosely` allows a misread letter."""
    for company in companies:
        if tax_id and company.tax_id:
            if tax_id_key(tax_id) == tax_id_key(company.tax_id):
                return True
        elif name:
            for own in company.names:
                if name_key(own) == name_key(name) or (loosely and is_same_business(own, name)):
                    return True
    return False


@dataclass(frozen=True)
class Match:
    """`namesake` has the vendor's name but another tax ID: a different business, or someone posing as this one."""

    supplier: Supplier | None = None
    namesake: Supplier | None = None
    # Those of the supplier, or else of the namesake.
    facts: Sequence[SupplierFact] = ()

    def keys(self, *kinds: str) -> set[str]:
        return {fact.key for fact in self.facts if fact.kind in kinds and not fact.retired_at}


def match(vendor_key: str, tax_key: str) -> Match:
    """By tax ID first, then by name. It takes one query."""
    named = Q(kind=FactKind.NAME, key=vendor_key) | Q(kind=FactKind.TAX_ID, key=tax_key)
    candidates = SupplierFact.objects.filter(named).values("supplier")
    by_supplier: dict[Supplier, list[SupplierFact]] = {}
    for fact in SupplierFact.objects.filter(supplier__in=candidates).select_related("supplier"):
        by_supplier.setdefault(fact.supplier, []).append(fact)
    matches = [Match(supplier, None, facts) for supplier, facts in by_supplier.items()]
    for found in matches:
        if tax_key in found.keys(FactKind.TAX_ID):
            return found
    for found in matches:
        if not tax_key or not found.keys(FactKind.TAX_ID):
            return found
    return Match(None, matches[0].supplier, matches[0].facts) if matches else Match()
