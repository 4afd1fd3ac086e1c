"""Days, weeks (from Monday) and months, each named by its first day."""

from datetime import date, timedelta
from typing import Literal

Period = Literal["day", "week", "month"]
PERIODS: tuple[Period, ...] = ("day", "week", "month")


def start_of(day: date, by: Period) -> date:
    if by == "week":
        return day - timedelta(days=day.weekday())
    if by == "month":
        return day.replace(day=1)
    return day


def following(start: date, by: Period) -> date:
    if by == "month":
        return (start.replace(day=1) + timedelta(days=32)).replace(day=1)
    return start + timedelta(days=7 if by == "week" else 1)


def count(first: date, last: date, by: Period) -> int:
    """How many periods `between` gives."""
    if by == "month":
        return (last.year - first.year) * 12 + last.month - first.month + 1
    days = (start_of(last, by) - start_of(first, by)).days
    return days // (7 if by == "week" else 1) + 1


def between(first: date, last: date, by: Period) -> list[date]:
    """Every period from one day to another, so that a chart can leave a gap at the empty ones."""
    periods, start = [], start_of(first, by)
    while start <= last:
        periods.append(start)
        start = following(start, by)
    return periods
