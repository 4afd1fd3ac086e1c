import pytest

from reservo_site.management.commands.start import address_of


@pytest.mark.parametrize(
    ("host", "address"),
    [
        ("localhost", "http://localhost:8000"),
        ("0.0.0.0", "http://127.0.0.1:8000"),
        ("::1", "http://[::1]:8000"),
        ("::", "http://[::1]:8000"),
    ],
)
def test_the_address_that_is_printed_is_one_that_a_browser_takes(host, address):
    assert address_of(host, 8000) == address
