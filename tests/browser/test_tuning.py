"""Tuning a document type, with the offline engine and a real worker."""

import json

import pytest
from playwright.sync_api import expect

from tests.support.browser import log_in, serious_violations
from tests.support.claim_type import CLAIM, text
from tests.support.claude_server import message
from tests.support.site import wait_until


def extract(site, folder, label, amounts):
    files = [folder / f"claim-{amount}.txt" for amount in amounts]
    for file, amount in zip(files, amounts, strict=True):
        file.write_text(text(amount, label))
    return {document["status"] for document in site.json("extract", *files, "--type", "claim", "--json")}


@pytest.fixture
def tuned(site, tmp_path):
    """Six of eight claims print their amount under a label that the type lacks."""
    (definition := tmp_path / "claim.json").write_text(json.dumps(CLAIM))
    site.run("doctypes", "import", definition)
    assert extract(site, tmp_path, "Claimed", [100, 110]) == {"approved"}
    assert extract(site, tmp_path, "Sum sought", range(200, 206)) == {"needs_review"}
    return site


def press(page, name):
    with page.expect_navigation():
        page.get_by_role("button", name=name).or_(page.get_by_role("link", name=name)).first.click()


def test_from_a_hotspot_to_its_fix_in_the_metrics(page, tuned, tmp_path):
    tuned.start()
    log_in(page, tuned.url)
    page.goto(f"{tuned.url}/metrics/")
    expect(page.locator(".hotspot").first).to_contain_text("amount")
    press(page, "Edit the field")
    expect(page.locator(".suggestion")).to_contain_text("6 documents")
    assert serious_violations(page) == []
    press(page, "Add the label Sum sought")
    expect(page.get_by_label("Printed labels")).to_have_value("Claimed\nSum sought")

    press(page, "Replay and publish")
    page.get_by_role("button", name="Replay").click()
    expect(page.locator("#conclusion")).to_contain_text("Documents compared: 8. Fixed: 6. Broken: 0.")
    expect(page.locator(".stat").first).to_contain_text("Live: 2 of 8")
    expect(page.locator(".stat").first).to_contain_text("Draft: 8 of 8")
    assert serious_violations(page) == []
    assert len(tuned.json("documents", "--status", "needs_review", "--json")) == 6

    press(page, "Go on to publish")
    assert serious_violations(page) == []
    page.get_by_label("Note").fill("Read “Sum sought”")
    press(page, "Publish version 2")
    press(page, "Rerun the open queue")
    wait_until(lambda: tuned.sql("SELECT count(*) FROM review_document WHERE status = 'approved'") == [(8,)])
    assert extract(tuned, tmp_path, "Sum sought", [300, 310, 320]) == {"approved"}
    page.reload()
    expect(page.locator("#traffic")).to_contain_text("Version 1: 2 of 8")
    expect(page.locator("#traffic")).to_contain_text("Version 2: 3 of 3")
    assert serious_violations(page) == []

    press(page, "See it in the metrics")
    expect(page.locator(".hotspot.solved")).to_contain_text("claim v2 has read 6 again, and the field now passes in 6")


def test_a_rule_is_checked_as_it_is_typed(page, tuned):
    tuned.start()
    log_in(page, tuned.url)
    page.goto(f"{tuned.url}/doctypes/claim/rules/add-rule/")
    page.get_by_label("Name").fill("small")
    page.get_by_role("button", name="amount", exact=True).click()
    page.keyboard.type(" = 100")
    expect(page.locator("#checked")).to_contain_text("Compare with ==")
    page.get_by_label("Check").fill("amount <= 100")
    expect(page.locator("#checked")).to_contain_text("holds for 1, fails for 1, and lacks a value for 6")
    assert serious_violations(page) == []
    press(page, "Save to the draft")
    expect(page.get_by_role("row").last).to_contain_text("amount <= 100")

    press(page, "Fields")
    page.get_by_label("Move filed up").click()
    expect(page.get_by_role("row").last).to_contain_text("limit")
    press(page, "Add a field")
    expect(page.get_by_label("Choices")).to_be_hidden()
    page.get_by_label("Kind", exact=True).select_option("choice")
    expect(page.get_by_label("Choices")).to_be_visible()


def test_a_suggestion_is_published_without_javascript(browser, tuned):
    page = browser.new_page(java_script_enabled=False)
    tuned.start()
    log_in(page, tuned.url)
    page.goto(f"{tuned.url}/doctypes/claim/fields/amount/")
    for name in ("Look for missing labels", "Add the label Sum sought", "Replay and publish"):
        press(page, name)
    page.get_by_label("Note").fill("A label")
    press(page, "Publish version 2")
    page.close()
    assert tuned.json("doctypes", "export", "claim", "--json")[0]["fields"][0]["labels"] == ["Claimed", "Sum sought"]


def test_claude_proposes_a_description_and_a_replay_is_priced_first(page, tuned, claude_server):
    claude_server.script(message({"description": "The sum that is sought.", "labels": [], "summary": "Names it."}))
    tuned.env |= {"RESERVO_ENGINE": "claude", "ANTHROPIC_API_KEY": claude_server.key}
    tuned.env["ANTHROPIC_BASE_URL"] = claude_server.url
    tuned.start()
    log_in(page, tuned.url)
    page.goto(f"{tuned.url}/doctypes/claim/fields/amount/")
    page.get_by_label("Title").fill("Sum")
    page.get_by_role("button", name="Ask Claude").click()
    expect(page.locator("#proposal")).to_contain_text("Names it.")
    assert serious_violations(page) == []
    press(page, "Use in the draft")
    expect(page.get_by_label("Description")).to_have_value("The sum that is sought.")
    expect(page.get_by_label("Title")).to_have_value("Sum")
    press(page, "Replay and publish")
    press(page, "Estimate the cost")
    expect(page.locator("main")).to_contain_text("8 documents twice")
    assert len(claude_server.requests) == 1
