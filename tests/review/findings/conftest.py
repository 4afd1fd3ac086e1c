import pytest

from tests.review.findings.builders import jsonl, many
from tests.review.findings.loading import load


@pytest.fixture
def story(prepared):
    """`secret` is noise in tests and accepted in production; `naming` has hardly any decisions."""
    in_tests = {"path": "tests/test_pay.py"}
    load(
        jsonl(
            *many(18, **in_tests, status="dismissed", reason="Dummy value", date="2025-03-03"),
            *many(1, **in_tests, status="accepted", date="2025-03-03"),
            *many(1, status="dismissed", reason="Public key", date="2025-03-18"),
            *many(12, status="accepted", date="2025-03-18"),
            *many(1, detected_pattern="naming", status="dismissed", date="2025-03-18"),
            *many(60, detected_pattern="naming", date="2025-03-18"),
        )
    )
