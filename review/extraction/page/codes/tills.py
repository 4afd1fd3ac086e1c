"""The codes with which tills sign a receipt. They give the takings for each tax rate, which add up to the total."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.page.codes.statement import Statement, amount, day

# Germany is one or two hours ahead of UTC.
GERMAN_OFFSETS = (timedelta(hours=1), timedelta(hours=2))
AUSTRIAN = re.compile(r"_R1-AT\d+_.*?_(\d{4}-\d\d-\d\d)T[\d:]+((?:_[-\d.,]+){5})_")


def _sum(amounts: list[str]) -> Decimal:
    return sum(map(amount, amounts), Decimal(0))


def german(text: str) -> Statement | None:
    """DSFinV-K: `V0;till;Kassenbeleg-V1;Beleg^7.50_3.20_0.00_0.00_0.00^10.70:Bar;number;counter;start;end;…`.

    The payments after the takings differ from them by a tip or a voucher, and either may be printed as the total.
    """
    parts = text.split(";")
    if parts[0] != "V0" or not parts[2].startswith("Kassenbeleg"):
        return None
    _, takings, payments = parts[3].split("^")
    totals = [_sum(takings.split("_")), _paid_in_euros(payments)]
    start, end = parts[6], parts[7]
    values: dict[str, str | list[str]] = {
        roles.TOTAL: [str(total) for total in totals if total],
        roles.ISSUE_DATE: _german_days(end) + _german_days(start),
    }
    return Statement.of("till", "EUR", values)


def _paid_in_euros(payments: str) -> Decimal:
    """Each payment is `amount:means`, and has `:currency` after that if it is in another."""
    amounts = []
    for payment in filter(None, payments.split("_")):
        parts = payment.split(":")
        if parts[2:] in ([], ["EUR"]):
            amounts.append(parts[0])
    return _sum(amounts)


def _german_days(text: str) -> list[str]:
    """The day of a time in UTC, in winter and in summer. There is none for the other forms that some tills write."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return []
    if time.tzinfo:
        time = time.astimezone(UTC)
    return [(time + ahead).date().isoformat() for ahead in GERMAN_OFFSETS]


def austrian(text: str) -> Statement | None:
    """RKSV: `_R1-AT1_till_number_2026-03-04T12:30:00_7,50_3,20_0,00_0,00_0,00_…`, in local time."""
    found = AUSTRIAN.match(text)
    if not found:
        return None
    # Some tills group thousands with points.
    takings = [part.replace(".", "") if "," in part else part for part in found[2].split("_")[1:]]
    total = _sum(takings)
    values = {roles.TOTAL: str(total) if total else "", roles.ISSUE_DATE: day(found[1], "%Y-%m-%d")}
    return Statement.of("till", "EUR", values)
