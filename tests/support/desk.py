"""The review screen as a person has it in a browser."""

import httpx2
from playwright.sync_api import expect

from tests.support.browser import log_in
from tests.support.claude_server import message
from tests.support.scripted import CORRECT, answers, case
from tests.support.site import wait_until

ISSUE_TOKEN = """
from reservo_site.accounts import models, tokens
print(tokens.issue(models.User.objects.get(username="admin"), "tests")[1])
"""


class Desk:
    """One running site for the module. Each document is made distinct, so that no test meets another's."""

    def __init__(self, site, claude, folder):
        self.site, self.claude, self.folder, self.count = site, claude, folder, 0
        self.cookies = []
        token = site.run("shell", "-c", ISSUE_TOKEN).stdout.split()[-1]
        headers = {"Authorization": f"Bearer {token}"}
        self.api = httpx2.Client(base_url=f"{site.url}/api/v1", headers=headers, timeout=120, trust_env=False)

    def _distinct(self, content):
        self.count += 1
        # What an earlier test's correction has taught would change how this document is read.
        self.site.sql("DELETE FROM review_lesson")
        # And an earlier test's copy of it would hold it as a duplicate.
        self.site.sql("DELETE FROM review_particulars")
        return content if isinstance(content, bytes) else (content + "\n" * self.count).encode()

    def add(self, content, suffix="txt", doc_type="invoice"):
        data = self._distinct(content)
        sent = self.api.post("/documents", files={"file": (f"{self.count}.{suffix}", data)}, data={"type": doc_type})
        number = sent.json()["id"]
        wait_until(lambda: self.record(number)["status"] not in {"queued", "processing"})
        return number

    def answered(self, **changes):
        """The correct invoice, with these answers from the engine."""
        self.claude.script(message(answers(**CORRECT | changes).model_dump()))
        (path := self.folder / "answered.txt").write_bytes(self._distinct(case("factura-correcta")))
        return self.site.json("extract", path, "--type", "invoice", "--engine", "claude", "--json")[0]["id"]

    def open(self, page, number):
        if not page.url.startswith(self.site.url):
            self._log_in(page)
        page.goto(f"{self.site.url}/documents/{number}/")

    def _log_in(self, page):
        """Only the module's first page goes through the form. The others get its session."""
        if self.cookies:
            page.context.add_cookies(self.cookies)
        else:
            log_in(page, self.site.url)
            self.cookies = page.context.cookies()

    def record(self, number):
        return self.api.get(f"/documents/{number}").json()


def entry(page, key):
    return page.locator(f"[id='f.{key}']")


def settle(page):
    expect(page.locator("#sheet")).not_to_have_attribute("aria-busy", "true")


def keys(page, *presses):
    """Text in quotes is typed. As a person would, it waits for what each key does."""
    for press in presses:
        page.keyboard.type(press[1:-1]) if press.startswith("'") else page.keyboard.press(press)
        settle(page)


def approve(page):
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("Approved")


def centre_of(page, key):
    entry(page, key).focus()
    box = page.locator(".current").first.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, box
