import pytest
from playwright.sync_api import expect

from tests.review.findings.builders import jsonl, many
from tests.support.browser import log_in, serious_violations


@pytest.fixture
def findings(site, page, tmp_path):
    """A running site on which `secret` is noise in tests and accepted in production, with the admin logged in."""
    file = tmp_path / "review.jsonl"
    file.write_bytes(
        jsonl(
            *many(18, path="tests/test_pay.py", status="dismissed", reason="Dummy value", date="2025-03-03"),
            *many(12, status="accepted", date="2025-03-18"),
            *many(55, detected_pattern="naming", date="2025-03-18"),
        )
    )
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/findings/")
    page.get_by_role("link", name="Import a file").click()
    page.set_input_files("[name=file]", file)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.locator("#toasts")).to_contain_text("85 new")
    page.wait_for_load_state()
    return site


def test_from_the_report_to_a_published_criterion(findings, page):
    page.get_by_role("link", name="Report", exact=True).click()
    expect(page.locator(".headline")).to_contain_text("noise in test but accepted in production")
    expect(page.locator("#shares .bars .point")).to_have_count(1)
    assert serious_violations(page) == []

    page.get_by_role("link", name="Write a criterion for test").click()
    expect(page.locator("#reach")).to_contain_text("18 dismissed, 0 accepted")
    page.locator("[name=effect][value=skip]").check()
    page.get_by_label("Criterion", exact=True).fill("Dummy values in fixtures are no secrets.")
    page.locator(".example", has_text="tests/test_pay.py").first.get_by_label("Do not report").check()
    page.locator(".example", has_text="src/pay.py").first.get_by_label("Report", exact=True).check()
    assert serious_violations(page) == []
    page.get_by_role("button", name="Publish version 1").click()

    expect(page.locator("#rates .annotation")).to_have_text("test v1")
    expect(page.locator("#versions")).to_contain_text("Too early to tell")
    assert serious_violations(page) == []
    text, report, skip = findings.run("findings", "criteria").stdout.split("\n### ")
    assert "Dummy values in fixtures are no secrets." in text
    assert "src/pay.py" in report
    assert "tests/test_pay.py" in skip

    page.get_by_role("link", name="Write a criterion").click()
    page.wait_for_load_state()
    page.locator("[name=effect][value=skip]").check()
    expect(page.locator("#reach")).to_contain_text("would silence secret everywhere")


def test_triage_by_keyboard_and_in_bulk(findings, page):
    def counts(*expected):
        expect(page.locator(".tabs .count")).to_have_text([*map(str, expected), "85"])

    assert serious_violations(page) == []
    page.keyboard.type("ja")
    counts(54, 13, 18)
    expect(page.locator("tr.current")).to_contain_text("src/pay.py:3 ")

    page.keyboard.type("xjxd")
    page.keyboard.press("Enter")
    expect(page.locator("#toasts")).to_contain_text("Give a reason")
    page.keyboard.type("House style\n")
    counts(52, 13, 20)

    # The reason is typed while the answer to "a" is held back. Its letters must not act as keys.
    held = []
    page.route("**/findings/", lambda route: held.append(route), times=1)
    page.keyboard.type("adout of date")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator("[name=reason]")).to_have_value("out of date")
    page.keyboard.press("Escape")
    expect(page.locator("[name=ids]:checked")).to_have_count(0)
    counts(51, 14, 20)

    page.get_by_label("All 51 that match").check()
    page.once("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Accept").click()
    counts(0, 65, 20)
    page.get_by_role("link", name="Dismissed").click()
    expect(page.locator("tbody tr", has_text="House style")).to_have_count(2)


def test_dismissals_typed_ahead_of_a_slow_server_all_arrive(findings, page):
    held = []
    page.route("**/findings/", lambda route: held.append(route), times=1)
    page.keyboard.type("dHouse style\n" + "d\n" * 3 + "dOld\n")
    while not held:
        page.wait_for_timeout(20)
    held[0].continue_()
    expect(page.locator(".tabs .count").first).to_have_text("50")
    page.get_by_role("link", name="Dismissed").click()
    expect(page.locator(".state", has_text="House style")).to_have_count(4)
    expect(page.locator(".state", has_text="Old")).to_have_count(1)
