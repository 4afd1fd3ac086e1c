"""What a sample invoice says. `pdf` and `texts` lay it out."""

import random
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from enum import Enum, auto
from typing import NamedTuple

from review.samples.suppliers import Supplier

WITHHOLDING = Decimal("0.15")
DISCOUNT = Decimal("0.05")
OVERCHARGE = Decimal(50)
Pair = tuple[str, str]


class Quirk(Enum):
    NONE = auto()
    DISCOUNT = auto()
    WITHHOLDING = auto()
    CREDIT_NOTE = auto()
    # A right document that is hard to read.
    SPANISH_ORDER_LABEL = auto()
    ORDER_LABEL = auto()
    DUE_LABEL = auto()
    LOGO = auto()
    # A document that is wrong itself.
    WRONG_TOTAL = auto()
    TWO_DATES = auto()
    NO_NUMBER = auto()
    # A document that is read well, and should not simply be paid.
    COPY = auto()
    PRO_FORMA = auto()
    FALSE_ACCOUNT = auto()
    NEW_ACCOUNT = auto()


TITLES = {Quirk.CREDIT_NOTE: "credit_note", Quirk.PRO_FORMA: "pro_forma"}
TERMS = {Quirk.COPY: "sent_again", Quirk.FALSE_ACCOUNT: "new_account", Quirk.NEW_ACCOUNT: "new_account"}
ACCOUNTS = {Quirk.NEW_ACCOUNT: 2, Quirk.FALSE_ACCOUNT: 3}
UNUSUAL_LABELS = {
    Quirk.SPANISH_ORDER_LABEL: "order_number",
    Quirk.ORDER_LABEL: "order_number",
    Quirk.DUE_LABEL: "due_date",
}


class Line(NamedTuple):
    description: str
    quantity: int
    price: Decimal

    @property
    def amount(self) -> Decimal:
        return self.quantity * self.price


def lines_of(supplier: Supplier, chance: random.Random, most: int = 12) -> list[Line]:
    items = chance.sample(list(supplier.prices.items()), chance.randint(2, 5))
    lines = []
    for item, price in items:
        largest_quantity = most if price < 60 else min(most, 4)
        lines.append(Line(item, chance.randint(1, largest_quantity), price))
    return lines


def _cents(amount: Decimal) -> Decimal:
    return amount.quantize(Decimal("0.01"), ROUND_HALF_UP)


@dataclass(frozen=True)
class Invoice:
    supplier: Supplier
    quirk: Quirk
    number: str
    order_number: str
    issued: date
    due: date
    lines: list[Line]

    @classmethod
    def invent(cls, supplier: Supplier, quirk: Quirk, issued: date, serial: int, chance: random.Random) -> "Invoice":
        lines = lines_of(supplier, chance)
        if quirk is Quirk.CREDIT_NOTE:
            lines = [line._replace(quantity=-1) for line in lines[:2]]
        return cls(
            supplier=supplier,
            quirk=quirk,
            number=f"{supplier.initials}-{issued.year}-{serial * 7 + chance.randrange(7):04}",
            order_number=f"RS-{41000 + serial * 3}",
            issued=issued,
            due=issued + timedelta(days=chance.choice([14, 30, 30, 45])),
            lines=lines,
        )

    def label(self, name: str) -> str:
        wording = "unusual" if UNUSUAL_LABELS.get(self.quirk) == name else "printed"
        return str(self.supplier.words[wording][name])

    @property
    def vendor(self) -> str:
        return self.supplier.name

    @property
    def letterhead(self) -> list[str]:
        supplier = self.supplier
        place = f"{supplier.town}, {supplier.words['country']}"
        return [supplier.street, place, f"{self.label('tax_id')}: {supplier.tax_id}", f"{supplier.slug}.example"]

    @property
    def title(self) -> str:
        return self.label(TITLES.get(self.quirk, "invoice"))

    @property
    def account(self) -> str:
        return self.supplier.account(ACCOUNTS.get(self.quirk, 1))

    @property
    def terms(self) -> list[str]:
        return [self.label(TERMS.get(self.quirk, "terms")), f"IBAN: {self.account}"]

    @property
    def details(self) -> list[Pair]:
        day = self.supplier.day
        details = {
            "credit_note_number" if self.quirk is Quirk.CREDIT_NOTE else "invoice_number": self.number,
            "issue_date": day(self.issued),
            "due_date": day(self.due),
            "order_number": self.order_number,
        }
        if self.quirk is Quirk.NO_NUMBER:
            del details["invoice_number"]
        if self.quirk is Quirk.TWO_DATES:
            details["second_date"] = day(self.issued - timedelta(days=3))
        return [(self.label(name), value) for name, value in details.items()]

    @property
    def table(self) -> list[list[str]]:
        """With its heading."""
        amount = self.supplier.amount
        rows = ([line.description, str(line.quantity), amount(line.price), amount(line.amount)] for line in self.lines)
        return [self.supplier.words["printed"]["columns"], *rows]

    @property
    def sums(self) -> list[Pair]:
        """The total is last."""
        rate = Decimal(self.supplier.words["vat_rate"])
        base = sum((line.amount for line in self.lines), Decimal(0))
        sums = {}
        if self.quirk is Quirk.DISCOUNT:
            sums[self.label("discount")] = discount = -_cents(base * DISCOUNT)
            base += discount
        added = {f"{self.label('tax')} {rate:.0%}": _cents(base * rate)}
        if self.quirk is Quirk.WITHHOLDING:
            added[f"{self.label('withholding')} {WITHHOLDING:.0%}"] = -_cents(base * WITHHOLDING)
        total = base + sum(added.values())
        if self.quirk is Quirk.WRONG_TOTAL:
            total += OVERCHARGE
        sums |= {self.label("subtotal"): base, **added, self.label("total"): total}
        return [(label, self.supplier.money(amount)) for label, amount in sums.items()]

    @property
    def printed(self) -> dict[str, str]:
        """What a person would read for the fields that can go wrong."""
        return {
            "invoice_number": self.number,
            "order_number": self.order_number,
            "issue_date": self.issued.isoformat(),
            "due_date": self.due.isoformat(),
            "vendor_name": self.vendor,
        }
