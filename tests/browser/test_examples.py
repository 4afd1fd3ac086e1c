"""An admin builds a type by clicking values in its examples."""

from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.permits import permit_text


def click_word(page, word):
    page.get_by_role("listbox").get_by_role("option", name=word, exact=True).first.click()
    expect(page.locator("form[data-picked]")).to_be_visible()


def keep(page):
    page.keyboard.press("Enter")
    expect(page.locator("form[data-picked]")).to_have_count(0)


def test_from_three_files_to_an_approved_document(site, page, tmp_path):
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/doctypes/_new/")
    page.get_by_label("What do you call these documents?").fill("Permiso de amarre nº 2")
    files = [{"name": f"permit-{n}.txt", "mimeType": "text/plain", "buffer": permit_text(n).encode()} for n in range(3)]
    page.set_input_files("input[type=file]", files)
    with page.expect_navigation():
        page.locator("main button.primary").click()

    # One click proposes a field, and the other examples are read at once.
    click_word(page, "Lark")
    expect(page.locator("form[data-picked] mark")).to_have_text("Sea Lark")
    expect(page.locator("[name=title]")).to_have_value("Vessel")
    assert_accessible(page)
    keep(page)
    expect(page.get_by_role("group", name="Vessel")).to_contain_text("Blue Heron II")

    # A value in a sentence needs a title, and a table brings its columns.
    click_word(page, "1,250.00")
    page.locator("[name=title]").fill("Fee")
    keep(page)
    click_word(page, "Hours")
    expect(page.get_by_label("Charge")).to_have_value("money")
    keep(page)

    with page.expect_navigation():
        page.get_by_role("link", name="Next example").click()
    expect(page.get_by_role("group", name="Fee")).to_contain_text("980.00")
    page.get_by_role("button", name="Confirm all").click()
    expect(page.get_by_text("Unconfirmed")).to_have_count(0)
    with page.expect_navigation():
        page.get_by_role("link", name="See all examples").click()
    expect(page.locator("#score")).to_contain_text("5 of the 5")
    expect(page.locator(".matrix").get_by_text("Passes")).to_have_count(3)
    assert_accessible(page)
    with page.expect_navigation():
        page.get_by_role("button", name="Recognise them by “Mooring permit”").click()
    expect(page.get_by_text("recognised as this type")).to_have_count(0)

    page.goto(page.url.replace("/examples/", "/draft/"))
    page.locator("[name=note]").fill("From examples")
    with page.expect_navigation():
        page.get_by_role("button", name="Publish").click()
    (new := tmp_path / "new.txt").write_text(permit_text(0).replace("Sea Lark", "Tern").replace("1,250", "1,300"))
    (record,) = site.json("extract", new, "--json")
    assert (record["status"], record["fields"]["vessel"], record["fields"]["fee"]) == ("approved", "Tern", "1300.00")
    assert len(record["fields"]["lines"]) == 2
