import itertools
from datetime import UTC, datetime

import pytest

from reservo_site import clock
from review.extraction.answers import Reply
from review.services.pipeline import engines
from review.services.tuning import doctypes
from tests.review.metrics.script import CLAIM, NOTE, OK, PERCENT, TEXT, TOO_HIGH, UNUSABLE, reply
from tests.support.documents import add
from tests.support.scripted import Scripted, answers


@pytest.fixture
def read(prepared, monkeypatch):
    """`read(day, reply, ...)` takes a new claim through the real loop on that day of March 2026."""
    with clock.at(datetime(2026, 2, 1, tzinfo=UTC)):
        doctypes.publish(CLAIM, None)
        doctypes.publish(NOTE, None)
    serial = itertools.count()

    def run(day, *replies, doc_type="claim", text=TEXT, engine=None):
        engine = engine or Scripted(*replies)
        monkeypatch.setattr(engines, "engine", lambda *args, **options: engine)
        with clock.at(datetime(2026, 3, day, 12, tzinfo=UTC) if isinstance(day, int) else day):
            return add(f"{text}\n{'-' * (next(serial) + 3)}\n", doc_type=doc_type)

    return run


@pytest.fixture
def ten(read):
    """Ten runs, by a letter each. 2 March is a Monday, and the week of 9 March has none."""
    invented = reply(amount=("Amount: 999.00", "999.00"))
    annex = reply(limit=("Limit: see Annex II", "Annex II", "elsewhere"))
    return {
        "a": read(2, OK),
        "b": read(2, reply(rate=None)),
        "c": read(3, PERCENT, OK),
        "d": read(3, PERCENT, reply(rate=("Rate: 21%", "21")), OK),
        "e": read(4, invented, invented),
        "f": read(16, reply(amount=None)),
        "g": read(16, annex, text=TEXT.replace("500.00", "see Annex II")),
        "h": read(17, Reply(None, fault=UNUSABLE), OK),
        "i": read(17, TOO_HIGH, TOO_HIGH, text=TEXT.replace("500.00", "50.00")),
        "j": read(18, answers(NOTE, amount=("Amount: 100.00", "100.00")), doc_type="note"),
    }
