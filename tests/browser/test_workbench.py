"""The review screen in Chromium, against a real server and worker."""

import io
import re

import pytest
from PIL import Image, ImageChops
from playwright.sync_api import expect

from tests.support.browser import log_in, serious_violations
from tests.support.desk import approve, centre_of, entry, keys, settle
from tests.support.files import pdf_of
from tests.support.scripted import CASES, case
from tests.support.site import wait_until


def test_a_document_is_uploaded_fixed_in_the_queue_and_exported(site, page):
    site.start()
    log_in(page, site.url)
    page.goto(f"{site.url}/documents/upload/")
    page.set_input_files("input[type=file]", CASES / "sin-numero.txt")
    expect(page.locator("main")).to_contain_text("Needs review")
    assert site.json("export") == []

    page.goto(f"{site.url}/queue/")
    page.locator("form[action^='/queue/next/'] button").first.click()
    expect(entry(page, "invoice_number")).to_be_focused()
    page.keyboard.type("C-900")
    approve(page)

    (record,) = site.json("export")
    assert (record["fields"]["invoice_number"], record["fields"]["stated_total"]) == ("C-900", "66.00")


@pytest.mark.parametrize(
    ("name", "presses", "field", "value"),
    [
        pytest.param("dos-fechas", ["2"], "issue_date", "2026-05-21", id="conflict by number"),
        pytest.param("dos-fechas", ["ArrowDown", "Enter"], "issue_date", "2026-05-21", id="conflict by arrows"),
        pytest.param("sin-numero", ["'C-9'", "Enter"], "invoice_number", "C-9", id="absent"),
        pytest.param(
            "total-no-cuadra",
            ["'1.200'", "Enter", "Alt+w", "'Misprinted'", "Enter"],
            "stated_total",
            "1200.00",
            id="rule corrected",
        ),
        pytest.param("total-no-cuadra", ["Alt+w", "'Agreed'", "Enter"], "stated_total", "1250.00", id="rule waived"),
        pytest.param("fuera-de-periodo", ["'19/4/26'", "Enter"], "stated_total", "242.00", id="rule in a cell"),
        pytest.param(
            "contrato-con-anexo",
            ["Alt+ArrowDown", "Alt+w", "'Never sent'", "Enter"],
            "expiration_date",
            None,
            id="missing input waived",
        ),
    ],
)
def test_a_fault_of_the_source_is_settled_by_keyboard(desk, page, name, presses, field, value):
    desk.open(page, number := desk.add(case(name), doc_type="contract" if "contrato" in name else "invoice"))
    keys(page, *presses)
    expect(page.locator("#open-count")).to_have_text("No errors")
    expect(page.locator("#approve")).to_be_focused()
    with page.expect_navigation():
        page.keyboard.press("Enter")

    record = desk.record(number)
    assert (record["status"], record["fields"][field]) == ("approved", value)


def test_every_fault_of_an_engine_is_settled_by_keyboard(desk, page):
    number = desk.answered(
        colour=("Sala", "red"),
        invoice_number=("F-2026-031", "F-2026-031", "uncertain"),
        due_date=("Vence: 04/04/26", "2026-04-04"),
        vat_rate=("IVA 21%", "21%"),
    )
    assert {error["type"] for error in desk.record(number)["errors"]} == {
        "structure",
        "uncertain",
        "ungrounded",
        "format",
    }
    desk.open(page, number)

    keys(page, "Alt+w")
    keys(page, "'A stray answer'", "Enter")
    expect(entry(page, "invoice_number")).to_be_focused()
    keys(page, "Enter")
    expect(entry(page, "due_date")).to_be_focused()
    keys(page, "Enter")
    expect(entry(page, "vat_rate")).to_be_focused()
    expect(entry(page, "due_date")).to_have_value("")  # Enter never takes a value that the page does not print.
    keys(page, "Alt+1")
    expect(entry(page, "due_date")).to_be_focused()
    keys(page, "Alt+a")
    approve(page)

    fields = desk.record(number)["fields"]
    assert (fields["invoice_number"], fields["due_date"], fields["vat_rate"]) == ("F-2026-031", None, "0.21")


def test_attaching_the_annex_approves_the_contract(desk, page):
    desk.open(page, number := desk.add(case("contrato-con-anexo"), doc_type="contract"))
    expect(page.locator("#annex")).to_contain_text("Waiting for Anexo II")
    page.set_input_files("[name=annex]", CASES / "anexo-ii.txt")

    expect(page.locator("#status")).to_have_text("Approved")
    page.wait_for_load_state()
    entry(page, "expiration_date").focus()
    expect(page.locator("#page-1-1 .current")).to_be_visible()
    assert desk.record(number)["fields"]["expiration_date"] == "2028-02-28"


def test_a_suggested_annex_is_attached_with_one_key(desk, page):
    annex = desk.add(case("anexo-ii"))
    desk.open(page, desk.add(case("contrato-con-anexo"), doc_type="contract"))
    expect(page.get_by_role("button", name="Attach this").first).to_be_focused()
    page.keyboard.press("Enter")

    expect(page.locator("#status")).to_have_text("Approved")
    assert desk.record(annex)["status"] == "rejected"


def ink_outside_highlight(page, with_value, without_value):
    """The two images differ only in the value, so their difference shows where the page prints it."""
    images = [Image.open(io.BytesIO(image)).convert("L") for image in (with_value, without_value)]
    ink = ImageChops.difference(*images).point(lambda level: 255 * (level > 90)).getbbox()
    leaf, mark = page.locator(".leaf").bounding_box(), page.locator(".current").bounding_box()
    left, top = mark["x"] - leaf["x"], mark["y"] - leaf["y"]
    assert mark["width"] * mark["height"] < 4 * (ink[2] - ink[0]) * (ink[3] - ink[1])
    return max(left - ink[0], top - ink[1], ink[2] - left - mark["width"], ink[3] - top - mark["height"])


@pytest.mark.parametrize(
    "layout",
    [
        {"rotate": 90},
        {"rotate": 180},
        {"rotate": 270},
        {"crop": (40, 500, 500, 820)},
        {"rotate": 90, "crop": (40, 500, 500, 820)},
    ],
    ids=str,
)
def test_the_highlight_covers_the_value_on_a_turned_or_cropped_page(desk, page, layout):
    text = case("total-no-cuadra")
    numbers = [desk.add(pdf_of(t, **layout), suffix="pdf") for t in (text.replace("F-2026-032", ""), text)]
    page.set_viewport_size({"width": 1440, "height": 1400})
    pictures = []
    for number in numbers:
        desk.open(page, number)
        entry(page, "invoice_number").focus()
        pictures.append([])
        for _ in range(2):
            pictures[-1].append(page.locator(".leaf").screenshot(style=".marks, #thread { display: none }"))
            page.keyboard.press("Alt+.")

    keys(page, "Alt+.", "Alt+.")
    for without_value, with_value in zip(*pictures, strict=True):  # Upright, and then turned by the viewer.
        assert ink_outside_highlight(page, with_value, without_value) <= 1
        page.keyboard.press("Alt+.")


@pytest.mark.parametrize("form", ["text", "pdf", "turned pdf"])
def test_clicking_and_dragging_fill_the_focused_field(desk, page, form):
    text = case("sin-numero") + f"\n{form}"
    desk.open(page, number := desk.add(text) if form == "text" else desk.add(pdf_of(text), suffix="pdf"))
    if form == "turned pdf":
        keys(page, "Alt+.")

    x, y, _ = centre_of(page, "issue_date")
    entry(page, "due_date").focus()
    page.mouse.click(x, y)
    expect(entry(page, "due_date")).to_have_value("15/06/2026")
    expect(entry(page, "due_date")).to_be_focused()

    *_, box = centre_of(page, "vendor_name")
    entry(page, "invoice_number").focus()
    page.mouse.move(box["x"], box["y"])
    page.mouse.down()
    page.mouse.move(box["x"] + box["width"], box["y"] + box["height"], steps=3)
    page.mouse.up()
    expect(entry(page, "invoice_number")).to_have_value(re.compile(r"^Catering Olmo S\.A\.?$"))
    settle(page)
    assert desk.record(number)["evidence"]["due_date"][0]["quote"] == "15/06/2026"


def test_rows_are_edited_with_live_totals_and_drafts_save_themselves(desk, page):
    desk.open(page, number := desk.add(case("total-no-cuadra")))
    keys(page, "Alt+l")
    keys(page, "'Limpieza'", "Tab", "Tab", "Tab", "Tab", "'50'")
    expect(page.locator("#totals .passed")).to_contain_text("0,00")
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(entry(page, "line_items.n0.amount")).to_be_focused()
    assert desk.record(number)["fields"]["line_items"][2]["description"] == "Limpieza"

    keys(page, "Alt+k")
    expect(page.locator("#totals .failed")).to_contain_text("+50,00")
    expect(page.locator("#grid\\.line_items .entry[name$=description]")).to_have_count(3)

    entry(page, "vendor_name").fill("Turia")
    page.goto(f"{desk.site.url}/healthz")
    wait_until(lambda: desk.record(number)["fields"]["vendor_name"] == "Turia")


def test_a_long_text_is_shown_whole(desk, page):
    long = "Sala Norte, jornada completa con proyector, pizarra, agua y servicio de café por la mañana y por la tarde"
    desk.open(page, desk.add(case("total-no-cuadra")))
    for key in ("vendor_name", "line_items.o0.description"):
        entry(page, key).fill(long)
        assert entry(page, key).evaluate("e => e.scrollWidth <= e.clientWidth && e.scrollHeight <= e.clientHeight")


def test_rejecting_reopening_and_changing_the_type_by_keyboard(desk, page):
    desk.open(page, number := desk.add(case("sin-numero")))
    page.keyboard.press("Alt+r")
    expect(page.get_by_label("Reason", exact=True)).to_be_focused()
    page.keyboard.type("Not ours")
    with page.expect_navigation():
        page.keyboard.press("Enter")

    desk.open(page, number)
    expect(page.locator("#notices")).to_contain_text("Not ours")
    with page.expect_navigation():
        page.keyboard.press("Alt+o")
    page.keyboard.press("Alt+t")
    expect(page.get_by_label("Document type")).to_be_focused()
    page.keyboard.press("r")
    page.keyboard.press("Enter")
    expect(page.locator("#head")).to_contain_text("receipt v1")


def test_it_works_without_javascript(desk, browser):
    number = desk.add(case("sin-numero"))
    with browser.new_context(java_script_enabled=False) as context:
        desk.open(page := context.new_page(), number)
        entry(page, "invoice_number").fill("C-4")
        page.keyboard.press("Enter")
        expect(page.locator("#open-count")).to_have_text("No errors")
        page.get_by_role("button", name="Approve").click()
        expect(page.locator("#toasts")).to_contain_text("Approved")
    assert desk.record(number)["fields"]["invoice_number"] == "C-4"


def test_axe_finds_nothing_serious(desk, page):
    numbers = [
        desk.add(pdf_of(case("dos-fechas")), suffix="pdf"),
        desk.add(case("fuera-de-periodo")),
        desk.add(case("contrato-con-anexo"), doc_type="contract"),
        desk.answered(vat_rate=("IVA 21%", "21%"), currency=("€", "EUR", "uncertain")),
        desk.add(case("retencion")),
        desk.add(b"%PDF-1.7 broken", suffix="pdf"),
    ]
    for number in numbers:
        desk.open(page, number)
        page.keyboard.press("Alt+h")
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            assert serious_violations(page) == []

    desk.open(page, numbers[1])
    for press, shown in (("?", "#keys"), ("Alt+s", "#skip"), ("Alt+x", "#annex"), ("Alt+w", ".waive input")):
        page.keyboard.press(press)
        expect(page.locator(shown)).to_be_visible()
        assert serious_violations(page) == []
        page.keyboard.press("Escape")
