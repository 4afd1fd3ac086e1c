"""Connecting a mailbox, the watched folder, correcting a split, and finding a document again."""

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.dovecot import PASSWORD, dovecot
from tests.support.scripted import CASES
from tests.support.site import Site, wait_until


@pytest.fixture(scope="module")
def office(tmp_path_factory):
    """A running site, its mail server and its watched folder."""
    watched = tmp_path_factory.mktemp("scanner")
    with dovecot() as server, Site(tmp_path_factory.mktemp("site")) as site:
        site.env |= {"SSL_CERT_FILE": str(server.certificate), "RESERVO_SPOT_CHECK_SHARE": "0"}
        site.env |= {"RESERVO_WATCH_FOLDER": str(watched), "RESERVO_WATCH_SETTLE_SECONDS": "0.5"}
        site.start()
        yield site, server, watched


def test_an_admin_connects_a_mailbox_and_its_invoice_is_found_again(office, page):
    site, server, _ = office
    server.deliver("facturas", (CASES / "intake" / "47_correo.eml").read_bytes())
    log_in(page, site.url)
    page.get_by_role("link", name="Settings").click()
    page.get_by_role("link", name="Mail and folder").click()
    page.get_by_label("IMAP server").fill("127.0.0.1")
    page.get_by_label("Port").fill(str(server.tls_port))
    page.get_by_label("User name").fill("facturas")
    page.get_by_label("Password").fill("wrong")
    page.get_by_role("button", name="Test").click()
    expect(page.locator("#outcome")).to_contain_text("refused the user name or the password")
    page.get_by_label("Password").fill(PASSWORD)
    page.get_by_role("button", name="Test").click()
    expect(page.locator("#outcome")).to_contain_text("It works. 1 mail is there.")
    page.get_by_role("button", name="Connect").click()
    expect(page.get_by_role("row", name="NUEVA CUENTA")).to_contain_text("Needs review")
    assert_accessible(page)

    page.goto(f"{site.url}/documents/")
    page.get_by_role("searchbox", name="Search").fill("centro taller")
    expect(page.locator("#listing mark")).to_have_text(["centro", "Taller."])
    assert_accessible(page)
    page.locator("[data-open]").click()
    expect(page.locator("#mails")).to_contain_text("facturacion@vendingdelicias.example")


def test_a_reviewer_corrects_the_split_of_a_scanned_stack_by_keyboard(office, page):
    site, _, watched = office
    (watched / "stack.pdf").write_bytes((CASES / "intake" / "41_portal_3_facturas_iguales.pdf").read_bytes())
    log_in(page, site.url)
    page.goto(f"{site.url}/settings/sources/")
    page.get_by_role("link", name="stack.pdf").click()

    def open_the_split():
        # A page reloads itself when its document has been read, which would cancel the click.
        wait_until(lambda: not {one["status"] for one in site.json("documents", "--json")} & {"queued", "processing"})
        page.reload()
        page.get_by_role("link", name="Split or join").click()

    open_the_split()
    expect(page.locator("#count")).to_have_text("Documents: 3")
    assert_accessible(page)

    def toggle(steps, result):
        for key in (*["ArrowRight"] * steps, "Space"):
            page.keyboard.press(key)
        expect(page.locator("[data-owner]")).to_have_text([f"Document {number}" for number in result])
        with page.expect_navigation():
            page.keyboard.press("Control+Enter")

    toggle(1, [1, 1, 2])
    expect(page.locator("#stack")).to_contain_text("Pages 1–2 of 3")
    open_the_split()
    expect(page.locator("#count")).to_have_text("Documents: 2")
    toggle(1, [1, 2, 3])
    expect(page.locator("#stack")).to_contain_text("Page 1 of 3")
    assert [path.name for path in watched.rglob("*.pdf")] == ["stack.pdf"] and (watched / "done").exists()
