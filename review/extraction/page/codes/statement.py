"""What one code states, and the plain forms in which codes write their values."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Literal

AMOUNT = re.compile(r"[-+]?\d{1,18}(?:[.,]\d{1,8})?", re.A)
CENT = Decimal("0.01")


@dataclass(frozen=True)
class Statement:
    """For each field name, the values that would agree with the code. The first is the code's own.

    Values are in their stored forms. There are several where a page may rightly print another: Portugal's "FT A/17" may
    be printed "A/17", and a till's time may fall on either side of midnight.
    """

    # A tax office's code identifies the invoice. A payment code says what to pay, which may be less than the total.
    kind: Literal["tax_office", "payment", "till"]
    values: Mapping[str, tuple[str, ...]]
    # That of its amounts, where the format fixes or names it.
    currency: str | None = None

    @classmethod
    def of(
        cls, kind: Literal["tax_office", "payment", "till"], currency: str | None, values: Mapping[str, str | list[str]]
    ) -> "Statement":
        """Leaves out what is empty."""
        listed = {name: [value] if isinstance(value, str) else value for name, value in values.items()}
        filled = {name: tuple(dict.fromkeys(filter(None, each))) for name, each in listed.items()}
        return cls(kind, {name: each for name, each in filled.items() if each}, currency)


def amount(text: str) -> Decimal:
    """Raises ValueError."""
    if not AMOUNT.fullmatch(text):
        raise ValueError(text)
    return Decimal(text.replace(",", ".")).quantize(CENT)


def day(text: str, pattern: str) -> str:
    """Raises ValueError."""
    return datetime.strptime(text, pattern).date().isoformat()
