"""Browser tests drive Chromium against the `site` fixture: a real `reservo start` with its worker."""

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import QUIET, chromium_path
from tests.support.claude_server import ClaudeServer
from tests.support.desk import Desk
from tests.support.site import Site

expect.set_options(timeout=30_000)


# Playwright keeps an event loop running, under which Django refuses queries, so it must not outlive the module.
@pytest.fixture(scope="module")
def browser():
    if not (path := chromium_path()):
        pytest.skip("Chromium is not installed; put it on the PATH or name it in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=QUIET)


@pytest.fixture
def page(browser):
    """A page that fails its test on any script error or blocked resource."""
    context = browser.new_context(viewport={"width": 1440, "height": 900}, locale="en-GB")
    context.set_default_timeout(60_000)
    page = context.new_page()
    faults = []
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("console", lambda said: "Content Security Policy" in said.text and faults.append(said.text))
    yield page
    context.close()
    assert faults == []


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("site")) as site, ClaudeServer() as claude:
        site.env |= {"ANTHROPIC_API_KEY": claude.key, "ANTHROPIC_BASE_URL": claude.url}
        site.start()
        desk = Desk(site, claude, tmp_path_factory.mktemp("documents"))
        with desk.api:
            yield desk
