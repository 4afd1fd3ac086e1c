import gc
import os

import pytest
from django.test import Client
from hypothesis import HealthCheck
from hypothesis import settings as hypothesis_settings
from pydantic import SecretStr

from reservo_site import home
from reservo_site.accounts.models import Role, User
from tests.support.claude_server import ClaudeServer
from tests.support.receiver import receiving
from tests.support.site import PASSWORD, Site

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
hypothesis_settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item, call):
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"In CI a skipped test is a failure: {report.longrepr}"
    return report


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"db", "transactional_db"} & set(item.fixturenames) or item.get_closest_marker("django_db"):
            item.add_marker("database")


def pytest_collection_finish():
    """Every collection of garbage would walk all modules and all collected tests again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def configure(settings, tmp_path_factory):
    """Each test has its own data folder. `configure(name=value)` changes other RESERVO_ settings."""

    def change(**values):
        settings.RESERVO = settings.RESERVO.model_copy(update=values)

    change(home=tmp_path_factory.mktemp("home"))
    return change


@pytest.fixture
def prepared(db):
    """The database as any command leaves it."""
    home.run_prepare_steps()


@pytest.fixture
def make_user(prepared):
    return lambda name, role=Role.REVIEWER: User.objects.create_user(name, password=PASSWORD, role=role)


@pytest.fixture
def reviewer(make_user):
    return make_user("reviewer", Role.REVIEWER)


@pytest.fixture
def analyst(make_user):
    return make_user("analyst", Role.ANALYST)


@pytest.fixture
def admin(make_user):
    return make_user("admin", Role.ADMIN)


@pytest.fixture
def client_for():
    def logged_in(user):
        client = Client()
        client.force_login(user, backend="django.contrib.auth.backends.ModelBackend")
        return client

    return logged_in


@pytest.fixture
def claude_server():
    with ClaudeServer() as server:
        yield server


@pytest.fixture
def receiver():
    with receiving() as server:
        yield server


@pytest.fixture
def claude_on(claude_server, configure):
    """The site, with Claude turned on and pointed at the loopback server."""
    configure(engine="claude", anthropic_api_key=SecretStr(claude_server.key), anthropic_base_url=claude_server.url)
    return claude_server


@pytest.fixture
def site(tmp_path):
    """An installation of its own, driven through real processes."""
    with Site(tmp_path / "site") as site:
        yield site
