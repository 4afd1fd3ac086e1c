"""Where each format keeps each value. `paths` explains the notation."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from importlib.resources import files

from reservo_site.core.reading.einvoice.paths import Sources

# The first that fits a file is used, so a national profile goes before the syntax that it is built on.
NAMES = ("cii", "zugferd-1", "sunat", "ubl", "facturae", "cfdi", "fatturapa", "nfe")
CREDIT_NOTE_CODES = ("81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "502", "503", "532")
# The codes of EN 16931 that are not invoices. A corrective invoice is a credit note if its total is negative.
UNTDID_1001 = dict.fromkeys(CREDIT_NOTE_CODES, "credit_note") | {
    "220": "order",
    "231": "order",
    "270": "delivery_note",
    "310": "quote",
    "325": "pro_forma",
    "351": "delivery_note",
    "384": "corrective",
    "493": "statement",
}


@dataclass(frozen=True)
class Taxes:
    """The elements that break the tax down, and the values in each."""

    each: Sequence[str]
    amount: Sources
    base: Sources = ()
    # In per cent, or else as a fraction.
    rate: Sources = ()
    fraction: Sources = ()


@dataclass(frozen=True)
class FormatMapping:
    about: str
    roots: Sequence[str]
    # A part of the root's namespace.
    namespace: str
    type_code: Sources
    fields: Mapping[str, Sources]
    lines: Sequence[str]
    columns: Mapping[str, Sources]
    # If given, one of these elements must be there.
    only_with: Sequence[str] = ()
    # The element that repeats in a file of several invoices, and those that are true only of the whole file.
    each_invoice: str = ""
    about_all: Sequence[str] = ()
    # By type code. Any other code is an invoice.
    kinds: Mapping[str, str] = field(default_factory=lambda: UNTDID_1001)
    # The tax, where it may be stated in two currencies.
    tax: Sequence[str] = ()
    taxes: Sequence[Taxes] = ()
    # The due date is looked for in the root, and then in each of the terms that is not for an early payment.
    due: Sources = ()
    terms: Sequence[str] = ()
    early_payment: Sequence[str] = ()
    # In a line: what shows that it is not billed, and how many units its price is for.
    unbilled: Sequence[str] = ()
    base_quantity: Sources = ()


@cache
def mappings() -> list[FormatMapping]:
    found = []
    for name in NAMES:
        written = json.loads((files(__package__) / "mappings" / f"{name}.json").read_text("utf-8"))
        taxes = [Taxes(**each) for each in written.pop("taxes", ())]
        found.append(FormatMapping(**written, taxes=taxes))
    return found
