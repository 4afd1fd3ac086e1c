"""Adds a list of suppliers to the register: all of it, or nothing."""

import re
from collections import defaultdict
from dataclasses import dataclass, field, replace

from django.db import transaction
from django.db.models import Q

from reservo_site.accounts import audit
from reservo_site.accounts.models import User
from reservo_site.core.messages import N_, Message, Problem
from review.extraction.text.check_digits import tax_id_fails
from review.models import Company, FactKind, Origin, Supplier, SupplierFact
from review.queries.suppliers import Match, is_ours
from review.services.reviewing import sheets
from review.services.suppliers import editing, facts
from review.services.suppliers.entering import checked_account, checked_code, checked_name, checked_tax_id
from review.services.suppliers.lists import Listed, read_list
from review.services.suppliers.locking import lock_register

MAX_NOTES = 20
CHUNK = 500
ROUNDED_BY_A_SPREADSHEET = re.compile(r"\d(?:[.,]\d+)?E\+\d+", re.IGNORECASE)
# The row that it is about, and what is said.
Note = tuple[int, Message]


class BadRows(Problem):
    def __init__(self, notes: list[Note]) -> None:
        self.notes = notes[:MAX_NOTES]
        super().__init__("bad_rows", N_("Nothing was imported. Rows to correct: %(count)s."), count=len(notes))


@dataclass
class Report:
    added: int = 0
    changed: int = 0
    unchanged: int = 0
    notes: list[Note] = field(default_factory=list)
    unused_headings: list[str] = field(default_factory=list)


def import_list(data: bytes, user: User | None) -> Report:
    """A row finds its supplier by tax ID, then by name. It adds names and accounts, and replaces the code."""
    listed = read_list(data)
    rows, faults = [], []
    for row in listed.rows:
        try:
            rows.append(_checked(row))
        except Problem as problem:
            faults.append((row.line, problem.message))
    if faults:
        raise BadRows(faults)
    if not rows:
        raise Problem("empty", N_("The list has headings, but no suppliers."))
    with transaction.atomic():
        lock_register()
        importer = _Importer(user)
        for row in rows:
            importer.take(row)
        report = importer.save()
    report.unused_headings = listed.unused_headings
    return report


def _checked(row: Listed) -> Listed:
    for text in (row.tax_id, row.code):
        if ROUNDED_BY_A_SPREADSHEET.fullmatch(text):
            template = N_("A spreadsheet has rounded “%(value)s”. Format its column as text, and enter it again.")
            raise Problem("rounded", template, value=text)
    return replace(
        row,
        name=checked_name(row.name),
        tax_id=checked_tax_id(row.tax_id, accepted=True),
        accounts=[checked_account(account) for account in row.accounts],
        code=checked_code(row.code),
    )


@dataclass(eq=False)
class _Entry:
    """A supplier and its facts by kind and key, while the list is worked through in memory."""

    supplier: Supplier
    known: dict[tuple[str, str], SupplierFact] = field(default_factory=dict)
    has_changed: bool = False

    @property
    def has_tax_id(self) -> bool:
        return any(kind == FactKind.TAX_ID for kind, _ in self.known)

    def has_withdrawn(self, account: str) -> bool:
        return account in Match(facts=list(self.known.values())).withdrawn_accounts


class _Importer:
    """Loads the register, lays each row over it in memory, and then saves the difference in bulk."""

    def __init__(self, user: User | None) -> None:
        self.user, self.report = user, Report()
        self.companies = list(Company.objects.all())
        self.by_key: dict[tuple[str, str], list[_Entry]] = defaultdict(list)
        self.listed: dict[_Entry, None] = {}
        self.new_facts: list[SupplierFact] = []
        # The ids of facts that a document taught, and that the list has too.
        self.adopted: list[int] = []
        entries = {supplier.pk: _Entry(supplier) for supplier in Supplier.objects.all()}
        for fact in SupplierFact.objects.exclude(kind=FactKind.NUMBER_SHAPE):
            self._index(entries[fact.supplier_id], fact)

    def take(self, row: Listed) -> None:
        if is_ours(self.companies, row.name, row.tax_id):
            self._note(row, N_("%(value)s is one of our companies, and was left out."), row.name)
            return
        entry = self._entry_for(row)
        self.listed[entry] = None
        self._add(entry, FactKind.NAME, row.name)
        if row.tax_id:
            is_wrong = tax_id_fails(row.tax_id, may_be_spanish=False)
            if is_wrong:
                self._note(row, N_("The tax ID %(value)s has wrong check digits."), row.tax_id)
            self._add(entry, FactKind.TAX_ID, row.tax_id, is_confirmed=not is_wrong)
        for account in row.accounts:
            if entry.has_withdrawn(account):
                self._note(row, N_("The account %(value)s has been withdrawn, and stays so."), account)
            else:
                self._add(entry, FactKind.ACCOUNT, account)
        if row.code and row.code != entry.supplier.code:
            entry.supplier.code, entry.has_changed = row.code, True

    def _entry_for(self, row: Listed) -> _Entry:
        if with_tax_id := self.by_key.get((FactKind.TAX_ID, facts.key_of(FactKind.TAX_ID, row.tax_id))):
            return with_tax_id[0]
        for entry in self.by_key.get((FactKind.NAME, facts.key_of(FactKind.NAME, row.name)), ()):
            if not (row.tax_id and entry.has_tax_id):
                return entry
        return _Entry(facts.named(Supplier(), row.name))

    def _add(self, entry: _Entry, kind: FactKind, value: str, *, is_confirmed: bool = True) -> None:
        if known := entry.known.get((kind, facts.key_of(kind, value))):
            if known.document_id and is_confirmed:
                self.adopted.append(known.pk)
            return
        how = {"origin": Origin.IMPORT, "added_by": self.user, "is_confirmed": is_confirmed}
        fact = facts.new_fact(entry.supplier, kind, value, **how)
        self.new_facts.append(fact)
        self._index(entry, fact)
        entry.has_changed = True

    def _index(self, entry: _Entry, fact: SupplierFact) -> None:
        entry.known[fact.kind, fact.key] = fact
        self.by_key[fact.kind, fact.key].append(entry)

    def _note(self, row: Listed, template: str, value: str) -> None:
        if len(self.report.notes) < MAX_NOTES:
            self.report.notes.append((row.line, Message(template, {"value": value})))

    def save(self) -> Report:
        new: list[Supplier] = []
        changed: list[Supplier] = []
        for entry in self.listed:
            if entry.supplier.pk is None:
                new.append(entry.supplier)
            elif entry.has_changed:
                changed.append(entry.supplier)
        Supplier.objects.bulk_create(new, batch_size=CHUNK)
        Supplier.objects.bulk_update(changed, ["code"], batch_size=200)
        SupplierFact.objects.bulk_create(self.new_facts, batch_size=CHUNK)
        # What the list confirms no longer depends on the document that taught it.
        for start in range(0, len(self.adopted), CHUNK):
            adopted = SupplierFact.objects.filter(pk__in=self.adopted[start : start + CHUNK])
            adopted.exclude(origin=Origin.WAIVER).update(is_confirmed=True, document=None, origin=Origin.IMPORT)
        report = self.report
        report.added, report.changed = len(new), len(changed)
        report.unchanged = len(self.listed) - len(new) - len(changed)
        if new or changed:
            counts = {"added": report.added, "changed": report.changed}
            audit.record(self.user, "suppliers_imported", [*new, *changed][0], after=counts)
            editing.link_documents()
            facts.mark_waiting(Q())
            sheets.recheck_marked()
        return report
