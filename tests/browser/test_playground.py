from playwright.sync_api import expect

from retrieval import samples
from tests.support.browser import log_in, serious_violations

VAGUE = "What is Reservo's cancellation policy?"


def test_a_retry_is_watched_typed_and_saved(site, page):
    site.run("index", samples.HANDBOOK, "--collection", "handbook")
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/playground/")
    page.get_by_label("Question", exact=True).fill(VAGUE)
    page.keyboard.press("Enter")
    first, second = (page.get_by_role("region", name=f"Attempt {number}") for number in (1, 2))
    expect(first.locator(".hit").first).to_contain_text("It only sends the reader elsewhere")
    expect(second.locator(".hit").first).to_contain_text("24 hours before")
    assert first.bounding_box()["y"] == second.bounding_box()["y"]
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == []

    page.get_by_label("Your own retry").fill("pro tier cancel hours")
    page.get_by_text("Ranking settings").click()
    page.get_by_label("Hits (k)").fill("1")
    page.keyboard.press("Tab")
    expect(first.locator(".hit")).to_have_count(1)
    page.get_by_label("Your own retry").press("Enter")
    expect(second).to_contain_text("The user typed this retry")
    page.get_by_label("Hits (k)").fill("3")
    page.keyboard.press("Tab")
    expect(first.locator(".hit")).to_have_count(3)
    expect(second.locator(".hit").first).to_contain_text("cancellation-policy-001")
    second.get_by_role("button", name="Save as the right chunk").first.click()
    expect(second.get_by_text("The right chunk", exact=True)).to_be_visible()

    for tab in ("Documents", "Pointers", "Broken references", "Unanswered", "Saved questions", "Pass rates"):
        with page.expect_navigation():
            page.locator("#playground-tabs").get_by_role("link", name=tab).click()
        assert serious_violations(page) == []
    expect(page.locator("#search-rates .trace")).to_have_count(2)
    page.goto(f"{site.url}/playground/collections/")
    assert serious_violations(page) == []


def test_without_javascript_a_running_server_sees_what_a_command_indexes(site, browser, tmp_path):
    (file := tmp_path / "pets.md").write_text("Dogs are welcome.")
    site.run("index", file, "--collection", "rules")
    site.start()
    with browser.new_context(java_script_enabled=False) as context:
        log_in(page := context.new_page(), site.url)
        page.goto(f"{site.url}/playground/")
        page.get_by_label("Question", exact=True).fill("dogs")
        page.keyboard.press("Enter")
        expect(page.locator(".hit")).to_contain_text("Dogs are welcome.")
        file.write_text("Dogs wait outside.")
        site.run("index", file, "--collection", "rules")
        page.reload()
        expect(page.locator(".hit")).to_contain_text("Dogs wait outside.")
