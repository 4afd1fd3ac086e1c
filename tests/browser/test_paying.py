import csv
import io
import zipfile

from playwright.sync_api import expect

from tests.support.bills import NEW_ACCOUNT, US
from tests.support.browser import assert_accessible, log_in
from tests.support.scripted import CASES


def test_a_changed_account_goes_through_its_waiver_to_the_export(site, page):
    site.start()
    log_in(page, site.url)
    page.get_by_role("link", name="Enter our company").click()
    page.get_by_label("Name").fill(US[0])
    page.get_by_label("Tax ID").fill(US[1])
    page.get_by_role("button", name="Add").click()
    _, changed = site.json("extract", CASES / "month/01_simple.pdf", CASES / "month/03_iban_cambiado.pdf", "--json")

    page.goto(f"{site.url}/documents/{changed['id']}/")
    hold = page.locator(".issue", has=page.locator(".other-side"))
    expect(hold).to_contain_text("ES91 2100 0418 4502 0005 1332")
    expect(hold).to_contain_text("ES05 1465 0100 9817 3344 5566")
    assert_accessible(page)
    hold.get_by_text("Waive…").click()
    hold.get_by_label("Reason for the waiver").fill("Rang their office")
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")

    page.get_by_role("link", name="Suppliers").click()
    page.get_by_role("link", name="Papelería Moncayo, S.L.").click()
    expect(page.locator(".accounts li").first).to_contain_text("Rang their office")
    assert_accessible(page)

    page.get_by_role("link", name="Export").click()
    page.get_by_role("button", name="Make a batch").click()
    page.get_by_role("link", name="New layout").click()
    page.get_by_label("Name", exact=True).fill("Bank")
    page.get_by_label("Column to add").select_option("iban")
    with page.expect_navigation():
        page.get_by_role("button", name="Add").click()
    page.get_by_label("Numbers").select_option(",")
    expect(page.locator("#preview")).to_contain_text("19940,80")
    assert_accessible(page)
    page.get_by_role("button", name="Save").click()
    with page.expect_navigation():
        page.locator("#batch_originals").check()
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    archive = zipfile.ZipFile(download.value.path())
    _, row = csv.DictReader(io.StringIO(archive.read("reservo-batch-1.csv").decode("utf-8-sig")))
    assert (row["IBAN"], "Waived by admin: Rang their office" in row["Waivers"]) == (NEW_ACCOUNT, True)
    assert f"originals/{changed['id']}-03_iban_cambiado.pdf" in archive.namelist()
