"""The queue, the document list, uploads and exports."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import assert_accessible, log_in
from tests.support.scripted import CASES, case
from tests.support.site import PASSWORD, wait_until

ADD_PEOPLE = f"""
from reservo_site.accounts.models import User
for name, role in ("second", "reviewer"), ("reader", "analyst"):
    User.objects.create_user(name, password={PASSWORD!r}, role=role)
"""
DRAG = """files => {
    const transfer = new DataTransfer();
    for (const [name, text] of files) transfer.items.add(new File([text], name));
    return transfer;
}"""


@pytest.fixture
def filled(site, page, tmp_path):
    """The cases and a damaged file, with the admin on the queue. Every automatic approval is a spot check."""
    site.env["RESERVO_SPOT_CHECK_SHARE"] = "1"
    (damaged := tmp_path / "damaged.pdf").write_bytes(b"%PDF-1.7 and no more")
    site.run("extract", *sorted(set(CASES.glob("*.txt")) - {CASES / "anexo-ii.txt"}), damaged, check=False)
    site.start()
    site.run("shell", "-c", ADD_PEOPLE)
    log_in(page, site.url)
    return site


def expect_rows(page, *names):
    expect(page.locator("#listing tbody .detail")).to_have_text([re.compile(re.escape(name)) for name in names])


def drop(page, files):
    page.dispatch_event("main", "drop", {"dataTransfer": page.evaluate_handle(DRAG, list(files.items()))})


def test_tabs_and_filters_live_in_the_address(filled, page):
    expect(page.locator("#tabs a")).to_have_text(["To review 4", "Waiting for input 1", "Failed 1", "Spot checks 4"])
    page.keyboard.press("/")
    page.keyboard.type("TÚRIA")
    expect_rows(page, "fuera-de-periodo", "total-no-cuadra")
    expect(page.locator("#tab-failed")).to_have_text("Failed 0")
    page.get_by_label("Field", exact=True).select_option(label="Total")
    expect_rows(page, "total-no-cuadra")
    page.reload()
    expect_rows(page, "total-no-cuadra")
    page.get_by_label("Error", exact=True).select_option(label="Conflict")
    expect(page.get_by_text("No document here matches")).to_be_visible()
    assert_accessible(page)

    with page.expect_navigation():
        page.get_by_role("link", name="Clear the filters").click()
    for key, said in ("2", "Annex missing"), ("3", "Damaged file"), ("4", "Second look"), ("1", "Not found"):
        with page.expect_navigation():
            page.keyboard.press(key)
        expect(page.locator("#listing tbody")).to_contain_text(said)
        assert_accessible(page)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog", name="Keys")).to_be_visible()
    assert_accessible(page)
    page.keyboard.press("Escape")
    page.get_by_role("cell", name="1,250.00").click()
    expect(page).to_have_title(re.compile("total-no-cuadra"))

    page.goto(f"{filled.url}/documents/")
    assert_accessible(page)
    page.get_by_label("Type", exact=True).first.select_option(label="Contract")
    expect_rows(page, "contrato-sin-vencimiento", "contrato-con-anexo")
    page.set_viewport_size({"width": 375, "height": 700})
    for address in "/documents/", "/queue/":
        page.goto(filled.url + address)
        assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_bulk_actions_and_next_among_two_people(filled, page, browser):
    for key in "jxjx":
        page.keyboard.press(key)
    expect(page.locator("#bulk")).to_contain_text("2 selected")
    assert_accessible(page)
    page.get_by_label("Assign to").select_option("second")
    page.get_by_role("button", name="Assign").click()
    expect(page.get_by_text("2 assigned to others")).to_be_visible()

    with browser.new_context() as context:
        other = context.new_page()
        log_in(other, filled.url, "second")
        other.keyboard.press("n")
        expect(other).to_have_title(re.compile("dos-fechas"))
        page.keyboard.press("n")
        expect(page).to_have_title(re.compile("sin-numero"))

        page.goto(f"{filled.url}/queue/?error=conflict")
        expect(page.get_by_text("Held by second")).to_be_visible()
        page.keyboard.press("n")
        expect(page.get_by_text("Nothing is free: 1 held by others.")).to_be_visible()

        page.goto(f"{filled.url}/queue/")
        page.keyboard.press("*")
        page.get_by_label("Reason for rejecting").fill("Not ours")
        page.once("dialog", lambda dialog: dialog.dismiss())
        page.keyboard.press("Enter")
        expect(page.locator("#bulk")).to_contain_text("4 selected")
        page.once("dialog", lambda dialog: dialog.accept())
        page.keyboard.press("Enter")
        expect(page.get_by_text("3 documents rejected. 1 was left alone: someone is working on it.")).to_be_visible()
        expect_rows(page, "dos-fechas")

    page.goto(f"{filled.url}/queue/?tab=input")
    page.get_by_label("Select contrato-con-anexo.txt").check()
    page.get_by_role("button", name="Run again").click()
    expect(page.get_by_text("1 document will run again.")).to_be_visible()
    expect_rows(page, "contrato-con-anexo")  # It comes back without a reload.

    page.context.clear_cookies()
    log_in(page, filled.url, "reader")
    page.goto(f"{filled.url}/queue/")
    expect_rows(page, "dos-fechas")
    expect(page.locator("#next, #bulk, [data-upload], [type=checkbox]")).to_have_count(0)


def test_many_dropped_files_get_a_result_each_and_are_exported_once(site, page):
    site.start()
    log_in(page, site.url)
    assert_accessible(page)
    invoice = case("factura-correcta")
    files = {f"{number}.txt": invoice.replace("2026-031", f"2026-1{number:02}") for number in range(30)}
    drop(page, files | {"<b>wrong.txt": case("total-no-cuadra"), "empty.pdf": ""})
    tally, rows = page.locator("[data-tally]:visible"), page.locator(".results li")
    expect(tally).to_have_text(["32 of 32 done", "Approved: 30", "In the queue: 1", "Failed: 1"], timeout=120_000)

    page.route("**/documents/upload/", lambda request: request.abort())
    drop(page, {"copy.txt": files["0.txt"], "twin.txt": files["1.txt"] + "Gracias"})
    expect(rows.filter(has_text="The server did not answer.")).to_have_count(2)
    page.unroute("**/documents/upload/")
    page.get_by_role("button", name="Send the unsent files again").click()
    expect(tally).to_contain_text(["34 of 34 done", "Already uploaded: 1", "Same vendor and number: 1"])
    for row, said in enumerate(["empty.pdf.*The file is empty", "twin.txt.*Same vendor", "<b>wrong.txt.*Needs review"]):
        expect(rows.nth(row)).to_contain_text(re.compile(said, re.DOTALL))
    expect(rows.filter(has_text="copy.txt")).to_contain_text("Already uploaded as 0.txt")
    assert_accessible(page)
    page.keyboard.press("Escape")
    expect_rows(page, "<b>wrong.txt", "twin.txt")

    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Make a batch (30 new)").click()
    expect(page.get_by_role("button", name="Make a batch (0 new)")).to_be_disabled()
    assert_accessible(page)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    lines = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert {line["file"] for line in lines} == {*files}


def test_the_lists_own_reload_cancels_no_click(site, page):
    site.start()
    log_in(page, site.url)
    reload_list = "document.getElementById('upload-dialog').dispatchEvent(new Event('close'))"
    page.locator("#tab-failed").hover()
    page.mouse.down()
    with page.expect_response("**/queue/") as answer:
        page.evaluate(reload_list)
    answer.value.finished()
    page.wait_for_timeout(200)
    page.mouse.up()
    expect(page).to_have_url(re.compile("tab=failed"), timeout=5000)

    # With its first document, the empty queue reloads as a whole. The next page is slow to come.
    site.run("extract", CASES / "dos-fechas.txt")
    held = []
    page.route("**/export/", lambda route: held.append(route))
    with page.expect_response("**/queue/?tab=failed") as answer:
        page.evaluate(f"document.querySelector('a[href=\"/export/\"]').click(); {reload_list}")
    page.wait_for_timeout(500)
    held[0].continue_()
    expect(page).to_have_url(re.compile("/export/"), timeout=5000)


def test_a_dropped_folder_is_sent_without_its_litter(site, page, tmp_path):
    (inner := tmp_path / "post" / "march").mkdir(parents=True)
    for path in inner / "a.txt", inner.parent / "b.txt", inner / ".DS_Store", inner / "Thumbs.db":
        path.write_text(f"Total 1,00 {path.name}")
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/documents/upload/")
    assert_accessible(page)
    devtools, dragged = page.context.new_cdp_session(page), {"items": [], "files": [str(inner.parent)]}
    for step in "dragEnter", "dragOver", "drop":
        event = {"type": step, "x": 700, "y": 200, "data": dragged | {"dragOperationsMask": 1}}
        devtools.send("Input.dispatchDragEvent", event)
    expect(page.locator("[data-tally=done]")).to_have_text("2 of 2 done")
    assert sorted(page.locator(".results .file").all_inner_texts()) == ["a.txt", "b.txt"]


def test_it_all_works_without_javascript(site, browser):
    site.start()
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        log_in(page, site.url)
        page.get_by_role("link", name="Upload documents").first.click()
        page.set_input_files("#files", [CASES / "dos-fechas.txt", CASES / "sin-numero.txt"])
        page.get_by_role("button", name="Upload", exact=True).click()
        expect(page.locator(".results li")).to_have_count(2)
        wait_until(lambda: page.reload() and page.get_by_text("Needs review").count() == 2)
        page.get_by_role("link", name="Go to the queue").click()
        page.get_by_label("Error", exact=True).select_option(label="Conflict")
        page.get_by_role("button", name="Filter").click()
        page.get_by_label("All 1 that match").check()
        page.get_by_role("button", name="Assign").click()
        expect(page.locator("#listing .who")).to_have_text(["admin"])
