"""E-invoices in CII (Factur-X, ZUGFeRD 1 and 2, XRechnung) and UBL, as values and as a page that prints them."""

import json
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache
from importlib.resources import files
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import ElementTree

from reservo_site.core.messages import N_
from reservo_site.core.reading import text
from reservo_site.core.reading.encoding import plain
from reservo_site.core.reading.model import Page, Unreadable

HEAD = {
    "invoice_number": "Invoice number",
    "issue_date": "Invoice date",
    "due_date": "Due date",
    "period_start": "Period start",
    "period_end": "Period end",
    "vendor_name": "Seller",
    "vendor_tax_id": "Seller tax ID",
    "currency": "Currency",
}
TOTALS = {
    "discount_amount": "Discount",
    "charge_amount": "Charge",
    "subtotal": "Tax base",
    "vat_rate": "VAT rate",
    "tax_amount": "Tax amount",
    "withholding_amount": "Withholding",
    "rounding_amount": "Rounding",
    "stated_total": "Total with tax",
}
LABELS = HEAD | TOTALS
COLUMNS = {"description": "Description", "quantity": "Quantity", "unit_price": "Unit price", "amount": "Amount"}
DATES = {"issue_date", "due_date", "period_start", "period_end"}
NUMBERS = {*TOTALS, "quantity", "unit_price", "amount"}
ADJUSTMENTS = {"discount_amount", "charge_amount", "withholding_amount", "rounding_amount"}
FILE_NAMES = {"factur-x.xml", "zugferd-invoice.xml", "xrechnung.xml"}
# From UNTDID 1001.
CREDIT_NOTES = {"81", "83", "261", "262", "296", "308", "381", "396", "420", "458", "532"}
DECIMAL = re.compile(r"[+-]?(?:[0-9]{1,18}(?:\.[0-9]{0,10})?|\.[0-9]{1,10})")
ATTACHED_FILE = re.compile(r"(BinaryObject(?:\s[^<>]*)?>)[^<]{200,}")


class Row(NamedTuple):
    """`cells` has the names of the invoice's line columns, and leaves out those that the XML leaves out."""

    cells: Mapping[str, str]
    quote: str


@dataclass(frozen=True)
class EInvoice:
    """Under the built-in invoice's field names. A malformed value stays as written, so that the checks meet it."""

    values: Mapping[str, str]
    rows: tuple[Row, ...]
    # Its amounts keep the XML's signs, which are mostly positive even where the printed page shows a minus.
    is_credit_note: bool

    def quote(self, field: str) -> str:
        """The line of the page that prints the field's value."""
        return f"{LABELS[field]}: {_printed(field, self.values[field])}"

    def page(self, number: int) -> Page:
        head, totals = ([self.quote(field) for field in part if field in self.values] for part in (HEAD, TOTALS))
        title = "Credit note" if self.is_credit_note else "Invoice"
        parts = [title], head, _table([row.cells for row in self.rows]), totals
        (page,) = text.pages_of("\n\n".join("\n".join(part) for part in parts if part))
        return replace(page, number=number, origin="xml")


def parse_invoice_xml(xml: str) -> EInvoice:
    """Raises Unreadable if the XML is damaged, or is no invoice."""
    root, syntax = _invoice_in(xml)
    values = _values(root, syntax["fields"])
    values = {field: value for field, value in values.items() if field not in ADJUSTMENTS or value != "0.00"}
    values |= _tax(root, syntax, values)
    if due := _due_date(root, syntax):
        values["due_date"] = due
    if not _total_is_rounded(values):
        values.pop("rounding_amount", None)
    # Notes and the headings of groups are lines too, but they bill nothing.
    lines = (line for line in _all(root, syntax["lines"]) if _text(line, syntax["line_kind"]) in {"", "DETAIL"})
    rows = [cells for line in lines if (cells := _values(line, syntax["columns"])) and _bills(cells)]
    is_credit_note = _name(root) == "CreditNote" or _text(root, syntax["type_code"]) in CREDIT_NOTES
    return EInvoice(values, tuple(Row(cells, _row_quote(cells)) for cells in rows), is_credit_note)


def is_meant_as_invoice(name: str, content: bytes) -> bool:
    """By its file name or its first element, for XML that cannot be parsed."""
    roots = "|".join(root for syntax in _syntaxes().values() for root in syntax["roots"])
    first = re.search(rb"<(?:[\w.-]+:)?(\w+)[\s>]", content[:4000])
    return name in FILE_NAMES or bool(first and re.fullmatch(roots, first[1].decode()))


def without_attachments(xml: str) -> str:
    """An invoice may carry whole files, which would count against the limit on text and be stored twice."""
    return ATTACHED_FILE.sub(r"\1", xml)


@cache
def _syntaxes() -> dict[str, Any]:
    """Where each syntax keeps each value. Of several paths, the first with a value counts."""
    found: dict[str, Any] = json.loads((files("reservo_site.core.reading") / "einvoice.json").read_text("utf-8"))
    return found


def _invoice_in(xml: str) -> tuple[Element, dict[str, Any]]:
    """Networks such as Peppol deliver the invoice inside an envelope."""
    try:
        root = ElementTree.fromstring(xml.lstrip("\ufeff \t\r\n"), forbid_dtd=True)
    except (ParseError, ValueError) as error:
        raise Unreadable("damaged", N_("The XML is damaged, or declares a DTD, and cannot be read.")) from error
    found = [
        (element, syntax)
        for element in (root, *root)
        for syntax in _syntaxes().values()
        if _name(element) in syntax["roots"] and syntax["namespace"] in element.tag
    ]
    if len(found) != 1:
        raise Unreadable("unsupported", N_("The XML is not a single e-invoice in CII or UBL."))
    return found[0]


def _bills(cells: Mapping[str, str]) -> bool:
    return any(value not in {"0", "0.00"} for column, value in cells.items() if column != "description")


def _name(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _all(parent: Element, paths: list[str]) -> Iterator[Element]:
    for path in paths:
        yield from parent.iterfind(
            "/".join(step if step in {"*", ".."} else f"{{*}}{step}" for step in path.split("/"))
        )


def _content(element: Element) -> str:
    return " ".join(plain(" ".join((element.text or "").split())).split())


def _text(parent: Element, paths: list[str]) -> str:
    return next(filter(None, map(_content, _all(parent, paths))), "")


def _values(parent: Element, paths: Mapping[str, list[str]]) -> dict[str, str]:
    return {field: _normal(field, written) for field in paths if (written := _text(parent, paths[field]))}


def _normal(field: str, written: str) -> str:
    if field in DATES and (day := re.fullmatch(r"(\d{4})-?(\d\d)-?(\d\d)(?:\d{4,6}|[TZ+-].*)?", written)):
        return "-".join(day.groups())
    if field not in NUMBERS or not DECIMAL.fullmatch(written):
        return written
    number = Decimal(written) / (100 if field == "vat_rate" else 1) + 0
    whole, _, fraction = f"{number.normalize():f}".partition(".")
    return f"{whole}.{fraction.ljust(0 if field in {'quantity', 'vat_rate'} else 2, '0')}".rstrip(".")


def _tax(root: Element, syntax: dict[str, Any], values: Mapping[str, str]) -> dict[str, str]:
    """The tax may be stated a second time, in the currency of the seller's books."""
    found, currency = {}, values.get("currency")
    amounts = [_content(each) for each in _all(root, syntax["tax"]) if each.get("currencyID", currency) == currency]
    if amounts and amounts[0]:
        found["tax_amount"] = _normal("tax_amount", amounts[0])
    if rate := _single_rate(root, syntax, values.get("subtotal", "")):
        found["vat_rate"] = rate
    return found


def _single_rate(root: Element, syntax: dict[str, Any], subtotal: str) -> str:
    """A rate that covers only part of the tax base is not the invoice's rate."""
    taxes = list(_all(root, syntax["taxes"]))
    rates = {_normal("vat_rate", _text(tax, syntax["rate"])) for tax in taxes}
    bases = [_text(tax, syntax["base"]) for tax in taxes]
    is_partial = all(map(DECIMAL.fullmatch, [subtotal, *bases])) and sum(map(Decimal, bases)) != Decimal(subtotal)
    return rates.pop() if len(rates) == 1 and not is_partial else ""


def _due_date(root: Element, syntax: dict[str, Any]) -> str:
    """The last day for an early-payment discount is not the due date."""
    terms = (each for each in _all(root, syntax["terms"]) if not list(_all(each, syntax["early_payment"])))
    dates = [_text(root, syntax["due"]), *(_text(each, syntax["due"]) for each in terms)]
    return _normal("due_date", next(filter(None, dates), ""))


def _total_is_rounded(values: Mapping[str, str]) -> bool:
    """EN 16931 rounds only the amount due, and then the rounding is no part of the total."""
    amounts = [values.get(field, "") for field in ("subtotal", "tax_amount", "stated_total")]
    if not all(map(DECIMAL.fullmatch, amounts)):
        return True
    base, tax, total = map(Decimal, amounts)
    return base + tax != total


def _printed(field: str, value: str) -> str:
    if field not in NUMBERS or not DECIMAL.fullmatch(value):
        return value
    if field == "vat_rate":
        return f"{(Decimal(value) * 100).normalize():f}%"
    # Beside a German page, 1.125 would read as over a thousand.
    return value + "0" if re.search(r"\.\d{3}$", value) else value


def _row_quote(cells: Mapping[str, str]) -> str:
    return "  ".join(_printed(column, cells[column]) for column in COLUMNS if column in cells)


def _table(rows: list[Mapping[str, str]]) -> list[str]:
    printed = [[_printed(column, row.get(column, "")) for column in COLUMNS] for row in (COLUMNS, *rows)]
    widths = [max(len(row[index]) for row in printed) for index in range(len(COLUMNS))]
    return ["   ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]) for row in printed if rows]
