"""Sample documents as plain text."""

import random
from datetime import date, datetime, timedelta
from decimal import Decimal

from review.samples.invoices import Invoice, lines_of
from review.samples.suppliers import Supplier

PAGE, ROLL = 72, 38


def invoice(invoice: Invoice) -> str:
    supplier = invoice.supplier
    blocks = [
        [invoice.vendor, *invoice.letterhead],
        [invoice.title.upper()],
        [f"{label}: {value}" for label, value in invoice.details],
        [f"{invoice.label('customer')}:", *supplier.words["customer"]],
        [f"{item:<34}{quantity:>10}{price:>14}{amount:>14}" for item, quantity, price, amount in invoice.table],
        [f"{label:>{PAGE - 16}}{amount:>16}" for label, amount in invoice.sums],
        invoice.terms,
        [invoice.label("notice")],
    ]
    return "\n\n".join("\n".join(block) for block in blocks if block) + "\n"


def receipt(supplier: Supplier, moment: datetime, chance: random.Random) -> str:
    def row(words: str, amount: str) -> str:
        return words + amount.rjust(ROLL - len(words))

    lines = lines_of(supplier, chance, most=2)
    return str(supplier.words["receipt"]).format(
        vendor=supplier.name,
        street=supplier.street,
        town=supplier.town,
        day=supplier.day(moment.date(), "dd/MM/yyyy"),
        time=f"{moment:%H:%M}",
        lines="\n".join(row(f"{line.quantity} x {line.description}", supplier.amount(line.amount)) for line in lines),
        total=row("TOTAL", supplier.money(sum((line.amount for line in lines), Decimal(0)))),
    )


def contract(supplier: Supplier, start: date, *, with_annex: bool) -> tuple[str, str]:
    """The contract, and the annex that has its end date if it does not."""
    words = supplier.words
    parts = {
        "vendor": supplier.name,
        "customer": words["customer"][0],
        "start": supplier.day(start, "long"),
        "end": supplier.day(start + timedelta(days=729), "long"),
    }
    if with_annex:
        ending, annex = words["ending_in_annex"].format(**parts), words["annex"].format(**parts)
    else:
        ending, annex = words["ending"].format(**parts), ""
    return words["contract"].format(ending=ending, **parts), annex
