"""Two small types, and what a scripted engine may say about them."""

from review.extraction.doctypes.schema import DocType
from tests.support.scripted import answers

AMOUNT = {"name": "amount", "kind": "money", "labels": ["Amount"], "required": True}
CLAIM = DocType.from_json(
    {
        "name": "claim",
        "fields": [AMOUNT, {"name": "limit", "kind": "money"}, {"name": "rate", "kind": "rate"}],
        "rules": [{"name": "within_limit", "field": "amount", "check": "amount <= limit", "message": "Too high"}],
    }
)
NOTE = DocType.from_json({"name": "note", "fields": [AMOUNT]})
TEXT = "Amount: 100.00\nLimit: 500.00\nRate: 21%"
UNUSABLE = "malformed"


def reply(**changes):
    right = {
        "amount": ("Amount: 100.00", "100.00"),
        "limit": ("Limit: 500.00", "500.00"),
        "rate": ("Rate: 21%", "0.21"),
    }
    return answers(CLAIM, **right | changes)


OK = reply()
PERCENT = reply(rate=("Rate: 21%", "21%"))
TOO_HIGH = reply(limit=("Limit: 50.00", "50.00"))
