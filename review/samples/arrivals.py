"""Which sample documents arrive when. Only the dates depend on the day on which the demo is loaded."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from itertools import count, cycle

from review.samples import pdf, texts
from review.samples.invoices import Invoice, Quirk
from review.samples.suppliers import Supplier, suppliers

WEEKS = 12
INVOICES_A_WEEK = 10
REGULARS = 6
# For each week, oldest first, how many invoices have the quirk. The others are ordinary.
QUIRKS = {
    Quirk.SPANISH_ORDER_LABEL: (3, 2, 3, 2, 3, 2, 1, 2, 1, 2, 1, 1),
    Quirk.ORDER_LABEL: (2, 3, 2, 2, 3, 2, 2, 2, 3, 2, 3, 3),
    Quirk.LOGO: (1, 0, 1, 1, 0, 1, 0, 1, 0, 0, 0, 1),
    Quirk.WRONG_TOTAL: (0, 1, 0, 1, 0, 0, 1, 0, 0, 0, 0, 1),
    Quirk.TWO_DATES: (0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1, 0),
    Quirk.NO_NUMBER: (0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0),
    Quirk.DUE_LABEL: (0, 0, 0, 1, 0, 0, 0, 0, 0, 0, 0, 1),
    Quirk.DISCOUNT: (1, 0, 1, 0, 1, 1, 1, 0, 1, 1, 1, 0),
    Quirk.WITHHOLDING: (0, 1, 0, 0, 1, 0, 1, 0, 0, 1, 0, 1),
    Quirk.CREDIT_NOTE: (0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0),
}
ONLY_IN = {Quirk.SPANISH_ORDER_LABEL: "es", Quirk.WITHHOLDING: "es", Quirk.ORDER_LABEL: "en", Quirk.WRONG_TOTAL: "en"}
# A correction teaches a lesson about its supplier alone. Only a label helps with suppliers that are new.
FROM_NEW_SUPPLIERS = {Quirk.SPANISH_ORDER_LABEL, Quirk.ORDER_LABEL, Quirk.DUE_LABEL, Quirk.LOGO}
RECEIPT_WEEKS = (0, 2, 3, 5, 6, 8, 9, 11)
# By week: whether its end date is in an annex.
CONTRACT_WEEKS = {1: False, 4: True, 6: False, 7: False, 9: False, 10: True}
LOCKED_WEEK = 11
STACK_WEEK, INVOICES_IN_THE_STACK = 8, 3
# By week: a document from a supplier that has billed us before, and its language.
NOT_SIMPLY_TO_PAY = {
    3: (Quirk.COPY, "en"),
    5: (Quirk.FALSE_ACCOUNT, "es"),
    6: (Quirk.PRO_FORMA, "es"),
    7: (Quirk.NEW_ACCOUNT, "en"),
    10: (Quirk.COPY, "es"),
    11: (Quirk.FALSE_ACCOUNT, "en"),
}


@dataclass(frozen=True)
class Arrival:
    """`kind` is the name of a built-in type. `annex` is a file that is sent later, and its name.

    `stack` has the invoices of a file that holds several, in the order of its pages.
    """

    at: datetime
    kind: str
    name: str
    data: bytes
    invoice: Invoice | None = None
    annex: tuple[bytes, str] | None = None
    stack: tuple[Invoice, ...] = ()


def first_monday(today: datetime) -> datetime:
    """Whole calendar weeks make even charts. The last one has at least one day behind it."""
    yesterday = today - timedelta(days=1)
    return yesterday - timedelta(weeks=WEEKS - 1, days=yesterday.weekday())


def arrivals(today: datetime) -> list[Arrival]:
    """Up to this midnight, in order."""
    post = _Post(today)
    return sorted((arrival for week in range(WEEKS) for arrival in post.of(week)), key=lambda arrival: arrival.at)


class _Post:
    def __init__(self, today: datetime) -> None:
        self.start, self.today = first_monday(today), today
        self.chance, self.serials = random.Random(0), count(1)
        self.new = {language: suppliers(language, self.chance) for language in ("en", "es")}
        self.regulars = {name: cycle([next(new) for _ in range(REGULARS)]) for name, new in self.new.items()}
        self.languages = cycle(self.new)
        # Of each language, those from earlier weeks, oldest first.
        self.ordinary: dict[str, list[Invoice]] = {language: [] for language in self.new}

    def of(self, week: int) -> Iterator[Arrival]:
        if week in NOT_SIMPLY_TO_PAY:
            yield self.follow_up(self.moment(week), *NOT_SIMPLY_TO_PAY[week])
        for quirk in _quirks_of(week):
            yield self.invoice(self.moment(week), quirk)
        if week in RECEIPT_WEEKS:
            yield self.receipt(self.moment(week), self.regular(RECEIPT_WEEKS.index(week)))
        if week in CONTRACT_WEEKS:
            supplier = self.regular(list(CONTRACT_WEEKS).index(week))
            yield self.contract(self.moment(week), supplier, with_annex=CONTRACT_WEEKS[week])
        if week == STACK_WEEK:
            yield self.stack(self.moment(week))
        if week == LOCKED_WEEK:
            at = self.moment(week)
            invoice = self.invented(at, self.regular(0), Quirk.NONE)
            yield Arrival(at, "invoice", f"{_stem(invoice)}.pdf", pdf.draw(invoice, password="sample"))

    def regular(self, turn: int) -> Supplier:
        return next(self.regulars["es" if turn % 2 else "en"])

    def moment(self, week: int) -> datetime:
        """In office hours."""
        monday = self.start + timedelta(weeks=week)
        day, hour = divmod(self.chance.random() * min(5, (self.today - monday).days), 1)
        return monday + timedelta(days=day, hours=8, seconds=int(hour * 9 * 3600))

    def invented(self, at: datetime, supplier: Supplier, quirk: Quirk) -> Invoice:
        issued = at.date() - timedelta(days=self.chance.randrange(4))
        return Invoice.invent(supplier, quirk, issued, next(self.serials), self.chance)

    def invoice(self, at: datetime, quirk: Quirk) -> Arrival:
        language = ONLY_IN.get(quirk) or next(self.languages)
        by_language = self.new if quirk in FROM_NEW_SUPPLIERS else self.regulars
        invoice = self.invented(at, next(by_language[language]), quirk)
        if quirk is Quirk.NONE:
            self.ordinary[language].append(invoice)
        return _as_file(at, invoice, _stem(invoice))

    def follow_up(self, at: datetime, quirk: Quirk, language: str) -> Arrival:
        earlier = self.ordinary[language].pop(0)
        if quirk is Quirk.COPY:
            return _as_file(at, replace(earlier, quirk=quirk), f"{_stem(earlier)}-2")
        invoice = self.invented(at, earlier.supplier, quirk)
        return _as_file(at, invoice, _stem(invoice))

    def stack(self, at: datetime) -> Arrival:
        invoices = tuple(self.invented(at, self.regular(turn), Quirk.NONE) for turn in range(INVOICES_IN_THE_STACK))
        name = f"{invoices[0].supplier.words['stack_file']}-{at:%m%d}.pdf"
        return Arrival(at, "invoice", name, pdf.draw(*invoices), stack=invoices)

    def receipt(self, at: datetime, supplier: Supplier) -> Arrival:
        name = f"{supplier.words['receipt_file']}-{supplier.slug}-{at:%m%d}.txt"
        return Arrival(at, "receipt", name, texts.receipt(supplier, at - timedelta(days=1), self.chance).encode())

    def contract(self, at: datetime, supplier: Supplier, *, with_annex: bool) -> Arrival:
        stem = f"{supplier.words['contract_file']}-{supplier.slug}-{at:%m%d}"
        text, annex = texts.contract(supplier, at.date(), with_annex=with_annex)
        sent_later = (annex.encode(), f"{stem}-2.txt") if annex else None
        return Arrival(at, "contract", f"{stem}.txt", text.encode(), annex=sent_later)


def _quirks_of(week: int) -> list[Quirk]:
    """One for each of the week's invoices."""
    quirks = []
    for quirk, counts in QUIRKS.items():
        quirks += [quirk] * counts[week]
    return quirks + [Quirk.NONE] * (INVOICES_A_WEEK - len(quirks))


def _as_file(at: datetime, invoice: Invoice, stem: str) -> Arrival:
    if invoice.supplier.style == "text" and invoice.quirk is not Quirk.LOGO:
        return Arrival(at, "invoice", f"{stem}.txt", texts.invoice(invoice).encode(), invoice)
    return Arrival(at, "invoice", f"{stem}.pdf", pdf.draw(invoice), invoice)


def _stem(invoice: Invoice) -> str:
    return f"{invoice.supplier.words['file']}-{invoice.supplier.slug}-{invoice.number[-4:]}"
