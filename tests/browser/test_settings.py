"""Logging in, and what an admin sets."""

import re

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.claude_server import error, message
from tests.support.scripted import CASES
from tests.support.site import wait_until


def test_an_admin_adds_a_user_and_a_token_and_takes_them_back(site, page, browser):
    site.start()
    page.on("dialog", lambda dialog: dialog.accept())
    log_in(page, site.url)
    page.get_by_role("link", name="Settings").click()
    assert_accessible(page)
    page.get_by_role("link", name="Users").click()
    page.get_by_label("User name").fill("second")
    page.get_by_role("button", name="Add the user").click()
    password = page.input_value("#secret")
    assert_accessible(page)

    page.get_by_role("link", name="API tokens").click()
    page.get_by_label("Name", exact=True).fill("ERP")
    page.get_by_label("Acts as").select_option(label="second")
    page.get_by_role("button", name="Create the token").click()
    bearer = {"Authorization": f"Bearer {page.input_value('#secret')}"}
    assert_accessible(page)
    page.reload()
    expect(page.get_by_role("row", name="ERP")).to_have_count(1)
    expect(page.locator("#secret")).to_have_count(0)
    assert page.request.get(f"{site.url}/api/v1/documents", headers=bearer).status == 200
    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert page.request.get(f"{site.url}/api/v1/documents", headers=bearer).status == 401

    with browser.new_context() as context:
        other = context.new_page()
        other.goto(f"{site.url}/settings/")
        for typed in "not the password", password:
            other.fill("[name=username]", "second")
            other.fill("[name=password]", typed)
            assert_accessible(other)
            with other.expect_navigation():
                other.keyboard.press("Enter")
        expect(other.get_by_role("heading", level=1)).to_have_text("Your role may not open this")
        assert_accessible(other)
        other.goto(f"{site.url}/accounts/password/")
        assert_accessible(other)

        page.get_by_role("link", name="Users").click()
        page.get_by_role("link", name="second").click()
        assert_accessible(page)
        page.get_by_role("button", name="Deactivate").click()
        expect(page.get_by_role("row", name="second")).to_contain_text("Deactivated")
        other.reload()
        expect(other).to_have_url(re.compile("/accounts/login/"))

    page.get_by_role("link", name="Audit trail").click()
    page.get_by_label("Who").select_option(label="admin")
    page.get_by_role("button", name="Filter").click()
    done = ["Deactivated a user", "Revoked a token", "Created a token", "Added a user"]
    expect(page.locator("tbody td:nth-child(3)")).to_have_text(done)
    assert_accessible(page)
    page.goto(f"{site.url}/api/v1/docs")
    expect(page.get_by_text("List Documents")).to_be_visible()
    assert_accessible(page)


def test_a_cap_shows_as_one_banner_and_is_recovered_from_in_one_action(site, page, claude_server):
    site.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    site.env["ANTHROPIC_BASE_URL"] = claude_server.url
    site.start()
    log_in(page, site.url)

    def cap(dollars):
        page.goto(f"{site.url}/settings/")
        page.get_by_label("Spend a day").fill(dollars)
        page.get_by_role("button", name="Save the caps").click()
        expect(page.get_by_text("The caps are saved")).to_be_visible()

    page.goto(f"{site.url}/settings/")
    for reply, said in (error(401), "Claude rejected the API key"), (message("OK"), "The connection works"):
        claude_server.script(reply)
        page.get_by_role("button", name="Test the Claude connection").click()
        expect(page.locator("#tried")).to_contain_text(said)
    assert_accessible(page)

    cap("0")
    page.goto(f"{site.url}/documents/upload/")
    page.set_input_files("#files", [CASES / f"{name}.txt" for name in ("retencion", "dos-fechas", "sin-numero")])
    expect(page.get_by_text("Failed: 3")).to_be_visible()
    page.goto(f"{site.url}/queue/")
    expect(page.locator("[data-trouble]")).to_contain_text("The daily spend cap was reached")
    assert_accessible(page)

    claude_server.script(message({"answers": [], "rows": [], "conflict_detected": False}))
    cap("")
    page.goto(f"{site.url}/queue/")
    page.get_by_role("button", name="Run all 3 again").click()
    expect(page.locator("#tab-review")).to_have_text("To review 3")
    expect(page.locator("[data-trouble]")).to_have_count(0)


def test_a_webhook_is_added_and_its_deliveries_are_logged(site, page, receiver):
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/settings/webhooks/")
    assert_accessible(page)
    page.get_by_label("Address").fill(receiver.url)
    page.get_by_role("button", name="Add").click()
    expect(page.get_by_text("The webhook is added")).to_be_visible()
    site.run("extract", CASES / "factura-correcta.txt", "--no-wait")
    wait_until(lambda: page.reload() and page.get_by_text("HTTP 200").count())
    expect(page.get_by_role("row", name="factura-correcta.txt")).to_contain_text("Delivered")
    assert len(receiver.received) == 1
    assert_accessible(page)
