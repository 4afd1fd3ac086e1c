"""A document while it is written: its parties, its habits of printing, and the values that it has printed."""

from dataclasses import dataclass, field
from datetime import date, timedelta
from decimal import Decimal
from typing import Any

from babel.dates import format_date

from review.extraction.page.knowledge import Company
from review.training.generated.parties import Party
from review.training.generated.printing.blocks import Font
from review.training.generated.wording import Pair, Wording

FIRST_DAY = date(2019, 1, 1)
DAYS = 2800


@dataclass(frozen=True)
class Generated:
    """`fields` are as in a gold file. `buyer` is None where the document is made out to nobody."""

    data: bytes
    doc_type: str
    fields: dict[str, Any]
    vendor_aliases: tuple[str, ...] = ()
    buyer: Company | None = None
    suffix: str = ".pdf"


@dataclass
class Draft:
    words: Wording
    vendor: Party
    font: Font
    # Whatever prints a value also puts it here.
    fields: dict[str, Any] = field(default_factory=dict)
    vendor_aliases: list[str] = field(default_factory=list)
    # No further logo may be printed.
    has_logo: bool = False

    def __post_init__(self) -> None:
        self.chance = chance = self.words.chance
        self.issued = FIRST_DAY + timedelta(chance.randrange(DAYS))
        self.has_capital_labels = chance.happens(0.25)
        self.has_colons = chance.happens(0.7)
        self.has_long_rates = chance.happens(0.25)
        self.words.keep("tax_name")
        self.words.known |= {
            "vendor": self.vendor.name,
            "domain": self.vendor.domain,
            "vendor_town": self.vendor.town,
            "year": str(self.issued.year),
            "yy": f"{self.issued:%y}",
            "mm": f"{self.issued:%m}",
            "dd": f"{self.issued:%d}",
            "month": format_date(self.issued, "LLLL", self.words.language),
            "issued": lambda: self.day(self.issued),
            "recently": lambda: self.day(self.issued - timedelta(chance.randint(1, 28))),
            "about_now": lambda: self.day(self.issued + timedelta(chance.choice([-3, -1, 0, 0, 0, 1, 2]))),
            "long_ago": lambda: self.day(self.issued - timedelta(chance.randint(60, 2000))),
            "soon": lambda: self.day(self.issued + timedelta(chance.randint(5, 45))),
            "far_ahead": lambda: self.day(self.issued + timedelta(chance.randint(90, 700))),
            "some_money": lambda: self.money(Decimal(chance.randint(100, 90000)) / 100),
        }

    def day(self, day: date, formats: str = "date_format") -> str:
        return format_date(day, self.words.keep(formats), self.words.language)

    def figure(self, number: Decimal, places: int | None = None) -> str:
        """The list `number_format` shows how 1234.5 is written."""
        if places is None:
            places = len(self.words.keep("smallest_coin").partition(".")[2])
        example = self.words.keep("number_format")
        marks = {ord(","): example[1:-5], ord("."): example[-2]}
        return f"{number:,.{places}f}".translate(marks)

    def short_figure(self, number: Decimal) -> str:
        """Without needless decimals."""
        return self.figure(number, len(f"{number.normalize():f}".partition(".")[2]))

    def percent(self, rate: Decimal) -> str:
        figure = self.figure(rate, 2) if self.has_long_rates else self.short_figure(rate)
        return self.words.keep("percent_format").replace("0", figure)

    def money(self, amount: Decimal) -> str:
        """The list `money_format` shows where the currency stands beside a 0."""
        return self.words.keep("money_format").replace("0", self.figure(amount))

    def heading(self, text: str) -> str:
        return text.upper() if self.has_capital_labels else text

    def label(self, text: str) -> str:
        return self.heading(text) + (":" if self.has_colons and text else "")

    def labelled(self, pairs: list[Pair]) -> list[Pair]:
        return [(self.label(label), value) for label, value in pairs]

    def vendor_tax_id(self) -> Pair:
        self.fields["vendor_tax_id"] = self.vendor.tax_id
        return self.words.keep("tax_id_label"), self.vendor.tax_id

    def vendor_tax_line(self) -> str:
        label, tax_id = self.vendor_tax_id()
        return f"{label}{':' if self.has_colons else ''} {tax_id}"

    def brand(self) -> str:
        """The name that the vendor goes by, which is as right an answer as its legal name."""
        if self.vendor.brand and self.vendor.brand not in self.vendor_aliases:
            self.vendor_aliases.append(self.vendor.brand)
        return self.vendor.brand or self.vendor.name
