"""An admin turns Claude on from the settings page, with no restart. Claude is the loopback server."""

import json

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.claim_type import CLAIM, DOC_TYPE, text
from tests.support.claude_server import message
from tests.support.scripted import answers
from tests.support.site import wait_until


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def upload(page, site, *amounts, label="Claimed"):
    page.goto(f"{site.url}/documents/upload/")
    files = [{"name": f"{n}.txt", "mimeType": "text/plain", "buffer": text(n, label).encode()} for n in amounts]
    page.set_input_files("#files", files)
    names = ", ".join(f"'{file['name']}'" for file in files)
    done = f"SELECT id FROM review_document WHERE name IN ({names}) AND status NOT IN ('queued', 'processing')"
    wait_until(lambda: len(site.sql(done)) == len(files))
    return site.sql(done)[0][0]


def test_from_the_key_to_a_cap(site, page, claude_server, tmp_path):
    site.env["ANTHROPIC_BASE_URL"] = claude_server.url
    (definition := tmp_path / "claim.json").write_text(json.dumps(CLAIM))
    site.run("doctypes", "import", definition)
    site.start()
    site.spawn("worker")  # Another process, which starts before the key exists.
    log_in(page, site.url)
    upload(page, site, 100)

    # Nothing is turned on before the admin has agreed to what is sent.
    page.goto(f"{site.url}/settings/")
    expect(page.locator("#sent")).to_contain_text(claude_server.url.removeprefix("http://"))
    page.get_by_label("Local, then Claude").check()
    page.get_by_label("API key").fill("a-wrong-key")
    press(page, "Save the engine")
    expect(page.get_by_text("Read what is sent, and agree to it first")).to_be_visible()
    assert_accessible(page)
    page.get_by_label("I agree that this is sent").check()
    claude_server.script(message("OK"))
    for key, said in ("a-wrong-key", "Claude rejected the API key"), (claude_server.key, "The connection works"):
        page.get_by_label("API key").fill(key)
        press(page, "Save the engine")
        page.get_by_role("button", name="Test the Claude connection").click()
        expect(page.locator("#tried")).to_contain_text(said)
    assert claude_server.key not in page.content()

    # A claim over its limit fails locally. It alone goes to Claude, and its story has the cost.
    other = {"amount": ("900.00 EUR", "900.00"), "filed": ("Filed on: 14/03/2026", "2026-03-14")}
    claude_server.script(message(answers(DOC_TYPE, **other).model_dump()))
    document_id = upload(page, site, 950)
    page.goto(f"{site.url}/documents/{document_id}/")
    page.get_by_role("heading", name="Attempts").click()
    expect(page.locator("#attempts")).to_contain_text("without seeing the local engine's answers")
    expect(page.locator("#attempts")).to_contain_text("0.0030 USD")

    # A suggestion, and an estimate before any replay is paid for.
    claude_server.script(message({"description": "The sum that is sought.", "labels": [], "summary": "Names it."}))
    page.goto(f"{site.url}/doctypes/claim/fields/amount/")
    page.get_by_role("button", name="Ask Claude").click()
    expect(page.locator("#proposal")).to_contain_text("Names it.")
    calls = len(claude_server.requests)
    for name in ("Use in the draft", "Replay and publish", "Estimate the cost"):
        press(page, name)
    expect(page.locator("main")).to_contain_text("About US$")

    # At the cap, what passes locally still passes, and the rest waits for review.
    def cap(dollars):
        page.goto(f"{site.url}/settings/")
        page.get_by_label("Spend a day").fill(dollars)
        press(page, "Save the caps")

    cap("0.01")
    upload(page, site, 110, 960, 970)
    page.goto(f"{site.url}/queue/")
    expect(page.locator("[data-trouble]")).to_contain_text("2 documents wait for review")
    expect(page.locator("[data-trouble]")).to_contain_text("The daily spend cap was reached")
    assert len(claude_server.requests) == calls
    cap("")
    page.goto(f"{site.url}/queue/")
    press(page, "Run all 2 again")
    wait_until(lambda: len(claude_server.requests) > calls)
    expect(page.locator("[data-trouble]")).to_have_count(0)
