"""What a document charges: its rows, taxes and totals, which always add up."""

from dataclasses import dataclass, field
from decimal import ROUND_HALF_UP, Decimal
from typing import Any

from review.training.generated.wording import Wording

ZERO = Decimal(0)
# Spain's equivalence surcharge for each VAT rate, in percent.
SURCHARGES = {Decimal(21): Decimal("5.2"), Decimal(10): Decimal("1.4"), Decimal(4): Decimal("0.5")}
# The range of a unit's price in euros, for each list of descriptions.
PRICES = {"goods": (0.4, 300), "services": (15, 1500), "till_goods": (0.6, 25), "hotel_goods": (8, 190)}


@dataclass(frozen=True)
class Row:
    """`discount` and `rate` are in percent."""

    description: str
    quantity: Decimal
    price: Decimal
    discount: Decimal
    rate: Decimal
    amount: Decimal


@dataclass(frozen=True)
class TaxLine:
    rate: Decimal
    base: Decimal
    amount: Decimal
    is_surcharge: bool = False


@dataclass
class Sale:
    """A discount or a charge on the whole sale changes the tax base, and is only given where there is one rate."""

    smallest_coin: Decimal
    includes_tax: bool
    rows: list[Row] = field(default_factory=list)
    discount: Decimal = ZERO
    charge: Decimal = ZERO
    has_surcharge: bool = False
    withholding_rate: Decimal = ZERO
    untaxed: Decimal = ZERO
    prepaid: Decimal = ZERO

    def rounded(self, amount: Decimal | float) -> Decimal:
        """To the smallest coin. Adding 0 turns a negative zero into a plain one."""
        return Decimal(amount).quantize(self.smallest_coin, ROUND_HALF_UP) + 0

    @property
    def rates(self) -> list[Decimal]:
        return sorted({row.rate for row in self.rows}, reverse=True)

    @property
    def rows_sum(self) -> Decimal:
        return sum((row.amount for row in self.rows), ZERO)

    @property
    def tax_lines(self) -> list[TaxLine]:
        lines = []
        for rate in self.rates:
            charged = sum((row.amount for row in self.rows if row.rate == rate), self.charge - self.discount)
            if self.includes_tax:
                base = self.rounded(charged * 100 / (100 + rate))
                lines.append(TaxLine(rate, base, charged - base))
            else:
                lines.append(TaxLine(rate, charged, self.rounded(charged * rate / 100)))
            if self.has_surcharge and rate in SURCHARGES:
                extra = SURCHARGES[rate]
                lines.append(TaxLine(extra, charged, self.rounded(charged * extra / 100), is_surcharge=True))
        return lines

    @property
    def base(self) -> Decimal:
        return sum((line.base for line in self.tax_lines if not line.is_surcharge), ZERO)

    @property
    def tax(self) -> Decimal:
        return sum((line.amount for line in self.tax_lines), ZERO)

    @property
    def withholding(self) -> Decimal:
        return self.rounded(self.base * self.withholding_rate / 100)

    @property
    def total(self) -> Decimal:
        """Before withholding and prepayments."""
        return self.base + self.tax + self.untaxed

    @property
    def payable(self) -> Decimal:
        return self.total - self.withholding - self.prepaid

    def tax_fields(self) -> dict[str, Any]:
        """The right values of the tax fields, for a document that prints its taxes."""
        lines = self.tax_lines
        rows = [{"rate": _fraction(line.rate), "base": str(line.base), "amount": str(line.amount)} for line in lines]
        return {"subtotal": str(self.base), "tax_amount": str(self.tax), "tax_lines": rows}

    def rate_field(self) -> str | None:
        return _fraction(self.rates[0]) if len(self.rates) == 1 else None


def _fraction(percent: Decimal) -> str:
    return str((percent / 100).normalize())


def draw_sale(words: Wording, kind: str, row_count: int, *, includes_tax: bool, sign: int = 1) -> Sale:
    """`kind` is a key of PRICES. With a `sign` of -1, quantities and amounts are negative."""
    chance = words.chance
    sale = Sale(Decimal(words.keep("smallest_coin")), includes_tax)
    rates = [Decimal(words.say("rate"))]
    if kind != "services" and chance.happens(0.3):
        rates += [Decimal(rate) for rate in words.some("reduced_rate", 1, 2)]
    has_discounts = kind == "goods" and chance.happens(0.25)
    cheapest, dearest = PRICES[kind]
    for _ in range(row_count):
        price = cheapest * (dearest / cheapest) ** chance.random() * float(words.keep("units_per_euro"))
        if price > 5 and chance.happens(0.45):
            price = round(price)
        quantity = sign * _quantity(words, kind)
        discount = Decimal(chance.choice([0, 5, 10, 15, 35]) if has_discounts else 0)
        amount = sale.rounded(quantity * sale.rounded(price) * (100 - discount) / 100)
        sale.rows.append(Row(words.say(kind), quantity, sale.rounded(price), discount, chance.choice(rates), amount))
    return sale


def _quantity(words: Wording, kind: str) -> Decimal:
    if words.chance.happens(0.35 if kind == "goods" else 0.7):
        return Decimal(1)
    if kind in {"till_goods", "hotel_goods"}:
        return Decimal(words.chance.randint(2, 4))
    return Decimal(words.chance.choice(["2", "2", "3", "4", "5", "6", "8", "10", "12", "24", "50", "1.5", "7.25"]))
