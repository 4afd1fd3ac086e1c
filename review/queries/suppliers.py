"""Looks up our companies and suppliers, in a number of queries that does not grow with the register."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from django.db.models import Q, QuerySet
from django.db.models.functions import Lower, StrIndex

from reservo_site.compiled import AnyOf, Given, compiled, listed
from review.extraction.page import knowledge
from review.extraction.page.knowledge import Knowledge, KnownSupplier, tax_id_key
from review.extraction.text.business_names import is_same_business, name_key
from review.extraction.text.folding import bare, fold
from review.models import Company, FactKind, Supplier, SupplierFact

ANCHOR_LENGTH = 6
LETTERS_OR_DIGITS = re.compile(r"[^\W\d_]+|\d+")
# Of a long document, this much of its start and of its end is searched for suppliers.
CHARACTERS_SEARCHED = 12_000
IDENTIFYING = (FactKind.NAME, FactKind.TAX_ID, FactKind.ACCOUNT)
ACCOUNTS = (FactKind.ACCOUNT, FactKind.OTHER_ACCOUNT)


def anchor_of(key: str) -> str:
    return key.lower()[:ANCHOR_LENGTH]


@compiled
def _companies(given: Given) -> QuerySet[Company]:
    return Company.objects.all()


def our_companies() -> list[Company]:
    return _companies.objects()


def knowledge_about(text: str, without_document: int | None = None) -> Knowledge:
    """Our companies, and the suppliers whose name, tax ID or account this text prints. It takes two queries.

    A replay leaves out what the replayed document has taught, which would confirm its values by themselves.
    """
    companies = []
    for company in our_companies():
        tax_ids = (company.tax_id,) if company.tax_id else ()
        companies.append(knowledge.Company(tuple(company.names), tax_ids))
    if len(text) > 2 * CHARACTERS_SEARCHED:
        text = f"{text[:CHARACTERS_SEARCHED]}\n{text[-CHARACTERS_SEARCHED:]}"
    letters, anchors = _letters_and_anchors(text)
    facts = _facts_of_printed.rows(letters=letters, anchors=anchors, but=without_document or 0)
    by_supplier: dict[int, list[tuple[str, str]]] = {}
    for supplier_id, kind, value in facts:
        by_supplier.setdefault(supplier_id, []).append((kind, value))
    suppliers = [_known(supplier_id, known) for supplier_id, known in sorted(by_supplier.items())]
    return Knowledge(tuple(companies), tuple(suppliers))


@compiled
def _facts_of_printed(given: Given) -> QuerySet[SupplierFact, Any]:
    confirmed = SupplierFact.objects.filter(is_confirmed=True, retired_at=None).exclude(document=given["but"])
    possible = confirmed.filter(kind__in=IDENTIFYING, anchor__in=AnyOf(given["anchors"]))
    printed = possible.alias(position=StrIndex(given["letters"], Lower("key"))).filter(position__gt=0)
    return confirmed.filter(supplier__in=printed.values("supplier")).values_list("supplier", "kind", "value")


@lru_cache(maxsize=32)
def _letters_and_anchors(text: str) -> tuple[str, str]:
    """A batch asks about each text twice: before the loop, and when it is the document's turn to be stored."""
    return bare(text), listed(_anchors(text))


def _anchors(text: str) -> set[str]:
    """The letters that follow the start of each word, across spaces and punctuation.

    "NIF: B-50.871.235" gives "nifb50", "b50871" and more, and so finds the tax ID B50871235 in an index. A key that
    is shorter than an anchor is found where it ends with a word.
    """
    words = [word if word.isascii() else bare(word) for word in LETTERS_OR_DIGITS.findall(fold(text))]
    anchors = set()
    for position, word in enumerate(words):
        following = words[position : position + ANCHOR_LENGTH]
        letters = ""
        for next_word in following:
            letters += next_word
            anchors.add(letters[:ANCHOR_LENGTH])
            if len(letters) >= ANCHOR_LENGTH:
                break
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
    return any(_is_company(company, name, tax_id, loosely) for company in companies)


def _is_company(company: Company, name: str, tax_id: str, loosely: bool) -> bool:
    if tax_id and company.tax_id:
        return tax_id_key(tax_id) == tax_id_key(company.tax_id)
    if not name:
        return False
    if name_key(name) in map(name_key, company.names):
        return True
    return loosely and any(is_same_business(own, name) for own in company.names)


@dataclass(frozen=True)
class Match:
    """`namesake` has the vendor's name but another tax ID: a different business, or someone posing as this one."""

    supplier: Supplier | None = None
    namesake: Supplier | None = None
    # Those of the supplier, or else of the namesake.
    facts: Sequence[SupplierFact] = ()

    def keys(self, *kinds: str) -> set[str]:
        return {fact.key for fact in self.facts if fact.kind in kinds and not fact.retired_at}

    @property
    def withdrawn_accounts(self) -> set[str]:
        """Those that an admin has withdrawn, and that nobody has let in again."""
        return {fact.key for fact in self.facts if fact.retired_at} - self.keys(*ACCOUNTS)

    @property
    def has_had_an_account(self) -> bool:
        """One to pay, or one that has been withdrawn. Any other account is then held."""
        return any(fact.kind == FactKind.ACCOUNT or fact.retired_at for fact in self.facts)


@compiled
def _facts_of_named(given: Given) -> QuerySet[SupplierFact]:
    named = Q(kind=FactKind.NAME, key=given["name_key"]) | Q(kind=FactKind.TAX_ID, key=given["tax_key"])
    return SupplierFact.objects.filter(supplier__in=SupplierFact.objects.filter(named).values("supplier"))


@compiled
def _supplier(given: Given) -> QuerySet[Supplier]:
    return Supplier.objects.filter(pk=given["id"])


def match(vendor_key: str, tax_key: str) -> Match:
    """By tax ID first, then by name. It takes two queries at most."""
    by_supplier: dict[int, list[SupplierFact]] = {}
    for fact in _facts_of_named.objects(name_key=vendor_key, tax_key=tax_key):
        by_supplier.setdefault(fact.supplier_id, []).append(fact)
    if not by_supplier:
        return Match()
    facts, is_namesake = _likeliest(list(by_supplier.values()), tax_key)
    supplier = _supplier.first(id=facts[0].supplier_id)
    if supplier is None:  # Outside the register's lock, it may just have been merged into another.
        return Match()
    if is_namesake:
        return Match(namesake=supplier, facts=facts)
    return Match(supplier, facts=facts)


def _likeliest(candidates: list[list[SupplierFact]], tax_key: str) -> tuple[list[SupplierFact], bool]:
    """The facts of the supplier that fits best, and whether it only shares the name."""
    tax_keys = [Match(facts=facts).keys(FactKind.TAX_ID) for facts in candidates]
    for facts, known in zip(candidates, tax_keys, strict=True):
        if tax_key in known:
            return facts, False
    for facts, known in zip(candidates, tax_keys, strict=True):
        if not tax_key or not known:
            return facts, False
    return candidates[0], True
