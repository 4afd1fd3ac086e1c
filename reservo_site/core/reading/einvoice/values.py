"""Applies a format's mapping to one invoice."""

import re
from collections.abc import Mapping
from decimal import Decimal
from xml.etree.ElementTree import Element

from reservo_site.core.reading.einvoice import paths
from reservo_site.core.reading.einvoice.invoice import COLUMNS, DECIMAL, NUMBERS, RATES, TAX_COLUMNS, EInvoice, Row
from reservo_site.core.reading.einvoice.mapping import FormatMapping, Taxes

DATES = {"issue_date", "due_date", "period_start", "period_end"}
DATE = re.compile(r"(\d{4})-?(\d\d)-?(\d\d)(?:\d{4,6}|[TZ+-].*)?")
IBAN = re.compile(r"[A-Z]{2}\d\d[A-Z0-9]{10,30}")
LEFT_OUT_IF_ZERO = {
    "discount_amount",
    "charge_amount",
    "untaxed_amount",
    "withholding_amount",
    "rounding_amount",
    "retention_amount",
    "prepaid_amount",
}
# Peppol has sellers write this where the element is required but there is no order.
NO_ORDER = {"NA", "N/A"}
# As many as a stored number may have.
MOST_DECIMALS = 8
ZERO = "0.00"


def invoice_of(root: Element, mapping: FormatMapping) -> EInvoice:
    values = _values(root, mapping.fields)
    if tax := _tax_in_own_currency(root, mapping, values.get("currency")):
        values["tax_amount"] = tax
    if due := _due_date(root, mapping):
        values["due_date"] = due
    values = {field: value for field, value in values.items() if _says_something(field, values)}

    taxes = _taxes(root, mapping)
    if rate := _single_rate(taxes, values.get("subtotal", "")):
        values["vat_rate"] = rate
    tax_rows = () if rate else _tax_rows(taxes)
    return EInvoice(values, _rows(root, mapping), _kind(root, mapping, values), tax_rows)


def name_of(element: Element) -> str:
    return element.tag.rpartition("}")[2]


def _kind(root: Element, mapping: FormatMapping, values: Mapping[str, str]) -> str:
    if name_of(root) == "CreditNote":
        return "credit_note"
    kind = mapping.kinds.get(paths.value(root, mapping.type_code), "invoice")
    if kind == "corrective":
        return "credit_note" if values.get("stated_total", "").startswith("-") else "invoice"
    return kind


def _values(parent: Element, sources: Mapping[str, paths.Sources]) -> dict[str, str]:
    values = {}
    for field, field_sources in sources.items():
        if written := paths.value(parent, field_sources):
            values[field] = _normal(field, written)
    return values


def _normal(field: str, written: str) -> str:
    """The stored form. A rate is written in per cent, and stored as a fraction."""
    if field in DATES and (day := DATE.fullmatch(written)):
        return "-".join(day.groups())
    if field == "iban":
        return written.replace(" ", "").upper()
    if field not in NUMBERS or not DECIMAL.fullmatch(written):
        return written
    if field in RATES:
        return _number_text(Decimal(written) / 100, fewest_decimals=0)
    return _number_text(Decimal(written), fewest_decimals=0 if field == "quantity" else 2)


def _number_text(number: Decimal, fewest_decimals: int) -> str:
    decimals = -int(number.normalize().as_tuple().exponent)
    if decimals > MOST_DECIMALS:
        number = round(number, MOST_DECIMALS)
    # Adding zero turns -0 into 0.
    whole, _, fraction = f"{(number + 0).normalize():f}".partition(".")
    fraction = fraction.ljust(fewest_decimals, "0")
    return f"{whole}.{fraction}" if fraction else whole


def _says_something(field: str, values: Mapping[str, str]) -> bool:
    value = values[field]
    if field in LEFT_OUT_IF_ZERO and value == ZERO:
        return False
    match field:
        case "rounding_amount":
            return not _adds_up_without_rounding(values)
        case "amount_due":
            return value != values.get("stated_total") and not _is_only_rounded(values)
        case "iban":
            return IBAN.fullmatch(value) is not None
        case "purchase_order":
            return value.upper() not in NO_ORDER
    return True


def _amounts(values: Mapping[str, str], *fields: str) -> list[Decimal]:
    """Empty unless all of them are there and well formed."""
    written = [values.get(field, "") for field in fields]
    return list(map(Decimal, written)) if all(map(DECIMAL.fullmatch, written)) else []


def _adds_up_without_rounding(values: Mapping[str, str]) -> bool:
    """EN 16931 rounds only the amount due, and then the rounding is no part of the total."""
    match _amounts(values, "subtotal", "tax_amount", "stated_total"):
        case [base, tax, total]:
            return base + tax == total
    return False


def _is_only_rounded(values: Mapping[str, str]) -> bool:
    match _amounts(values, "stated_total", "rounding_amount", "amount_due"):
        case [total, rounding, due]:
            return abs(rounding) < 1 and total + rounding == due
    return False


def _tax_in_own_currency(root: Element, mapping: FormatMapping, currency: str | None) -> str:
    """The tax may be stated a second time, in the currency of the seller's books."""
    for element in paths.elements(root, mapping.tax):
        if element.get("currencyID", currency) == currency:
            return _normal("tax_amount", paths.tidy(element.text))
    return ""


def _taxes(root: Element, mapping: FormatMapping) -> list[dict[str, str]]:
    """The cells for each rate. Elements with the same rate, such as two kinds of exemption, are added up."""
    by_rate: dict[str, list[dict[str, str]]] = {}
    for taxes in mapping.taxes:
        for element in paths.elements(root, taxes.each):
            cells = _tax_cells(element, taxes)
            # What is outside the scope of the tax has no rate.
            if "rate" in cells or cells.get("amount") != ZERO:
                by_rate.setdefault(cells.get("rate", ""), []).append(cells)
    return [_merged(rows) for rows in by_rate.values()]


def _tax_cells(element: Element, taxes: Taxes) -> dict[str, str]:
    cells = _values(element, {"rate": taxes.rate, "base": taxes.base, "amount": taxes.amount})
    if fraction := paths.value(element, taxes.fraction):
        percent = f"{Decimal(fraction) * 100:f}" if DECIMAL.fullmatch(fraction) else fraction
        cells["rate"] = _normal("rate", percent)
    return cells


def _merged(rows: list[dict[str, str]]) -> dict[str, str]:
    merged = {"rate": rows[0]["rate"]} if "rate" in rows[0] else {}
    for column in ("base", "amount"):
        if all(column in row for row in rows):
            merged[column] = _normal(column, paths.added([row[column] for row in rows]))
    return merged


def _single_rate(taxes: list[dict[str, str]], subtotal: str) -> str:
    """A rate that covers only part of the tax base is not the invoice's rate."""
    if len(taxes) != 1:
        return ""
    base = taxes[0].get("base", "")
    is_partial = DECIMAL.fullmatch(base) and DECIMAL.fullmatch(subtotal) and base != subtotal
    return "" if is_partial else taxes[0].get("rate", "")


def _tax_rows(taxes: list[dict[str, str]]) -> tuple[Row, ...]:
    """Empty unless every rate has all of its cells."""
    if any(cells.keys() != TAX_COLUMNS.keys() for cells in taxes):
        return ()
    return tuple(Row.of(cells, TAX_COLUMNS) for cells in taxes)


def _due_date(root: Element, mapping: FormatMapping) -> str:
    """The last day for an early-payment discount is not the due date."""
    terms = [each for each in paths.elements(root, mapping.terms) if not paths.has(each, mapping.early_payment)]
    for parent in (root, *terms):
        if written := paths.value(parent, mapping.due):
            return _normal("due_date", written)
    return ""


def _rows(root: Element, mapping: FormatMapping) -> tuple[Row, ...]:
    """Notes and the headings of groups are lines too, but they bill nothing."""
    rows = []
    for line in paths.elements(root, mapping.lines):
        cells = _values(line, mapping.columns)
        if paths.has(line, mapping.unbilled) or _has_only_zeros(cells):
            continue
        if "unit_price" in cells:
            cells["unit_price"] = _price_of_one(cells["unit_price"], paths.value(line, mapping.base_quantity))
        rows.append(Row.of(cells, COLUMNS))
    return tuple(rows)


def _has_only_zeros(cells: Mapping[str, str]) -> bool:
    return all(value in {"0", ZERO} for column, value in cells.items() if column != "description")


def _price_of_one(price: str, base_quantity: str) -> str:
    """A price may be given for many units, such as 100.00 for 1000 screws."""
    if DECIMAL.fullmatch(price) and DECIMAL.fullmatch(base_quantity) and Decimal(base_quantity) > 0:
        return _normal("unit_price", f"{Decimal(price) / Decimal(base_quantity):.{MOST_DECIMALS}f}")
    return price
