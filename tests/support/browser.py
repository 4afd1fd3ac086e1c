import os
import shutil

from axe_playwright_python.sync_playwright import Axe

from tests.support.site import PASSWORD

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


def chromium_path():
    """The browser named by CHROMIUM, or else one on the PATH."""
    names = [os.environ.get("CHROMIUM", "chromium"), "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


def log_in(page, url, name="admin"):
    page.goto(f"{url}/accounts/login/")
    page.fill("[name=username]", name)
    page.fill("[name=password]", PASSWORD)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def serious_violations(page):
    found = Axe().run(page).response["violations"]
    serious = [violation for violation in found if violation["impact"] in {"serious", "critical"}]
    return [(violation["id"], [node["html"] for node in violation["nodes"]][:3]) for violation in serious]


def assert_accessible(page):
    for scheme in "dark", "light":
        page.emulate_media(color_scheme=scheme)
        found = serious_violations(page)
        assert found == [], f"{page.url} in {scheme}: {found}"
