"""On the demo. The site's days are Tokyo's, and the viewer is in Los Angeles."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.browser import log_in, serious_violations
from tests.support.site import Site

LINE = "id => document.getElementById(id).data[0]"
TABS = ["", "fields/", "retries/", "suppliers/", "approvals/", "holds/", "effort/"]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with Site(tmp_path_factory.mktemp("demo")) as site:
        site.env["RESERVO_TIME_ZONE"] = "Asia/Tokyo"
        site.start("--demo")
        yield site


@pytest.fixture
def metrics(demo, page):
    page.context.new_cdp_session(page).send("Emulation.setTimezoneOverride", {"timezoneId": "America/Los_Angeles"})
    log_in(page, demo.url)

    def show(query="", tab=""):
        page.goto(f"{demo.url}/metrics/{tab}?{query}")
        expect(page.locator("[data-chart]:not(:has(.main-svg))")).to_have_count(0)

    return show


def point_at(page, mark):
    """Plotly lays a sheet over its marks, and takes a click to be on what the pointer has found."""
    mark.scroll_into_view_if_needed()
    box = mark.bounding_box()
    page.mouse.move(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2, steps=2)
    expect(page.locator(".plot.linked")).to_have_count(1)


def listed_after_a_click(page):
    with page.expect_navigation():
        page.mouse.down()
        page.mouse.up()
    return int(page.locator(".standing strong").inner_text().split()[0])


def test_every_chart_draws_and_the_large_one_has_its_table(metrics, page):
    metrics("type=sample_invoice")
    assert page.locator(".small-chart:has(.main-svg)").count() >= 6
    expect(page.locator(".hotspot").first).to_contain_text(re.compile(r"Order number is behind \d+%"))
    expect(page.locator("#overall .annotation-text")).to_have_text("sample_invoice v2")
    page.get_by_text("Show as a table").click()
    rows = page.locator(".chart:has(#overall) tbody tr")
    expect(rows).to_have_count(12)
    for row, counts in zip(rows.all(), page.evaluate(LINE, "overall")["text"], strict=True):
        failed, runs = map(int, re.findall(r"\d+", counts))
        expect(row.locator("td").first).to_contain_text(f"{runs - failed} of {runs}")


@pytest.mark.parametrize(("scheme", "width", "language"), [("light", 1440, "en"), ("dark", 390, "es")])
def test_every_tab_fits_its_window_and_is_accessible(metrics, demo, page, scheme, width, language):
    page.context.add_cookies([{"name": "django_language", "value": language, "url": demo.url}])
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 900})
    for tab in TABS:
        metrics(tab=tab)
        expect(page.locator("html")).to_have_js_property("scrollWidth", width)
        assert serious_violations(page) == [], tab


def test_a_count_and_a_cell_open_the_documents_that_they_count(metrics, demo, page):
    (counted,) = demo.json("metrics", "--json")
    metrics()
    page.locator("#ends .approved_after_retry .counted").hover()
    assert listed_after_a_click(page) == counted["ends"]["approved_after_retry"] > 0
    failed = counted["by_field"]["order_number"]["first_attempt_errors"]["absent"]
    metrics(tab="fields/")
    page.locator("#heat-map tr", has_text="Order number").get_by_role("link", name=str(failed)).hover()
    assert listed_after_a_click(page) == failed
    expect(page.locator("#listing .notice")).to_contain_text("field Order number · error type absent")


def test_days_are_the_sites_and_one_without_documents_is_a_gap(metrics, demo, page):
    (counted,) = demo.json("metrics", "--by", "day", "--json")
    days = [day for day in counted["series"] if day["runs"]]
    metrics("by=day")
    points = page.locator("#overall .scatterlayer .trace").first.locator(".point")
    expect(points).to_have_count(len(days))
    assert len(days) < len(counted["series"])
    counts = [day["first_attempt_counts"] for day in days]
    # Where a retry has rescued nothing, both lines' points lie on each other and stand for the same documents.
    index, (passed, runs) = next((index, pair) for index, pair in enumerate(counts) if pair[0] < pair[1])
    point_at(page, points.nth(index))
    expect(page.locator("#overall .hoverlayer")).to_contain_text(days[index]["period"])
    assert listed_after_a_click(page) == runs - passed


def test_a_filter_applies_at_once_and_the_csv_keeps_it(metrics, page):
    metrics()
    page.get_by_label("Document type").select_option("contract")
    expect(page).to_have_url(re.compile(r"\?type=contract$"))
    with page.expect_download() as download:
        page.get_by_role("link", name="Download CSV").click()
    assert download.value.path().read_text().splitlines()[1].startswith("all,overall,,4,6,")
