import pytest

from tests.support.screen import Screen


@pytest.fixture
def open_(reviewer, client_for):
    return lambda document, query="": Screen(client_for(reviewer), document, query)
