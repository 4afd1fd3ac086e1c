import pytest

from reservo_site.accounts.models import Role
from review.services.tuning import doctypes
from tests.support.claim_type import DOC_TYPE


@pytest.fixture
def live(prepared):
    return doctypes.publish(DOC_TYPE, None, "First")


@pytest.fixture
def colleague(make_user):
    return make_user("colleague", Role.ADMIN)


@pytest.fixture
def web(client_for, admin, live):
    return client_for(admin)


@pytest.fixture
def at_once(django_capture_on_commit_callbacks):
    """Runs the jobs that a block enqueues."""
    return lambda: django_capture_on_commit_callbacks(execute=True)
