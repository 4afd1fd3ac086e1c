"""The kinds of value that a field can hold."""

from enum import StrEnum


class Kind(StrEnum):
    TEXT = "text"
    TEXT_LIST = "text_list"
    DATE = "date"
    MONEY = "money"
    NUMBER = "number"
    RATE = "rate"
    CURRENCY = "currency"
    CHOICE = "choice"
    BOOLEAN = "boolean"
    TABLE = "table"


NUMERIC = frozenset({Kind.MONEY, Kind.NUMBER, Kind.RATE})
TEXTUAL = frozenset({Kind.TEXT, Kind.TEXT_LIST})
