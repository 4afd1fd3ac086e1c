"""The codes with which tills sign a receipt. They give the takings for each tax rate, which add up to the total."""

import re
from datetime import UTC, datetime, timedelta
from decimal import Decimal

from review.extraction.doctypes import roles
from review.extraction.page.codes.statement import Statement, amount, day

# Germany is one or two hours ahead of UTC.
GERMAN_OFFSETS = (timedelta(hours=1), timedelta(hours=2))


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
    paid = [payment.split(":") for payment in payments.split("_") if payment]
    in_euros = [payment[0] for payment in paid if payment[2:] in ([], ["EUR"])]
    totals = [_sum(takings.split("_")), _sum(in_euros)]
    times = [_in_utc(parts[7]), _in_utc(parts[6])]
    values: dict[str, str | list[str]] = {
        roles.TOTAL: [str(total) for total in totals if total],
        roles.ISSUE_DATE: [(time + ahead).date().isoformat() for time in times if time for ahead in GERMAN_OFFSETS],
    }
    return Statement.of("till", "EUR", values)


def _in_utc(text: str) -> datetime | None:
    """None for the other forms in which some tills write a time."""
    try:
        time = datetime.fromisoformat(text)
    except ValueError:
        return None
    return time.astimezone(UTC) if time.tzinfo else time


def austrian(text: str) -> Statement | None:
    """RKSV: `_R1-AT1_till_number_2026-03-04T12:30:00_7,50_3,20_0,00_0,00_0,00_…`, in local time."""
    found = re.match(r"_R1-AT\d+_.*?_(\d{4}-\d\d-\d\d)T[\d:]+((?:_[-\d.,]+){5})_", text)
    if not found:
        return None
    # Some tills group thousands with points.
    takings = [part.replace(".", "") if "," in part else part for part in found[2].split("_")[1:]]
    total = _sum(takings)
    values = {roles.TOTAL: str(total) if total else "", roles.ISSUE_DATE: day(found[1], "%Y-%m-%d")}
    return Statement.of("till", "EUR", values)
