"""The codes that a banking app scans to fill in a transfer. Each line holds one value."""

import re

from review.extraction.doctypes import roles
from review.extraction.page.codes.statement import Statement, amount, day
from review.extraction.text.printed.ibans import compact

# Swico's billing information: `//S1/10/10201409/11/190512/30/106017086`. A backslash escapes a slash in a value.
SWICO_TAG = re.compile(r"/(\d\d)/((?:\\.|[^/\\])*)")
ESCAPED = re.compile(r"\\(.)")


def _lines(text: str, count: int) -> list[str]:
    """Empty lines at the end may be left out."""
    return [line.strip() for line in text.splitlines()] + [""] * count


def _to_pay(text: str) -> str:
    """It may be left for the payer to fill in. A Swiss notice that is not to be paid has zero."""
    return str(amount(text)) if text and amount(text) else ""


def swiss(text: str) -> Statement | None:
    """The QR-bill: a header of three lines, the account, the creditor, the amount, the debtor, and references."""
    lines = _lines(text, 32)
    if lines[0] != "SPC" or not lines[1].startswith("02"):
        return None
    billing = dict(SWICO_TAG.findall(lines[31].removeprefix("//S1"))) if lines[31].startswith("//S1/") else {}
    values = {
        roles.IBAN: compact(lines[3]),
        roles.VENDOR_NAME: lines[5],
        roles.AMOUNT_DUE: _to_pay(lines[18]),
        roles.CURRENCY: lines[19],
        roles.CUSTOMER_NAME: lines[21],
        roles.INVOICE_NUMBER: ESCAPED.sub(r"\1", billing.get("10", "")),
        roles.ISSUE_DATE: day(billing["11"], "%y%m%d") if billing.get("11") else "",
        roles.VENDOR_TAX_ID: f"CHE{billing['30']}" if billing.get("30") else "",
    }
    return Statement.of("payment", lines[19], values)


def epc(text: str) -> Statement | None:
    """The SEPA transfer code, or GiroCode: a header of four lines, the BIC, the payee, the IBAN and `EUR12.30`."""
    lines = _lines(text, 8)
    if lines[0] != "BCD" or lines[3] not in {"SCT", "INST"}:
        return None
    values = {
        roles.VENDOR_NAME: lines[5],
        roles.IBAN: compact(lines[6]),
        roles.AMOUNT_DUE: _to_pay(lines[7][3:]),
    }
    return Statement.of("payment", lines[7][:3] or "EUR", values)
