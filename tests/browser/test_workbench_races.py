"""No wrong value is approved and no edit is lost, however keys, saves and other windows interleave."""

import pytest
from playwright.sync_api import expect

from tests.support.desk import approve, centre_of, entry, keys, settle
from tests.support.files import pdf_of
from tests.support.scripted import case
from tests.support.site import wait_until

PAUSE = 5000


class Held:
    """Keeps the next request with some text in its address or body from the server, until it is let go."""

    def __init__(self, page):
        self.page, self.text, self.route = page, None, None
        page.route("**/documents/**", self._meet)

    def next(self, text):
        self.text = text

    def _meet(self, route):
        if self.text and self.route is None and self.text in route.request.url + (route.request.post_data or ""):
            self.route = route
        else:
            route.fallback()

    def wait(self):
        # Playwright hands over requests only while it is being asked something.
        wait_until(lambda: self.page.title() and self.route)

    def let_go(self):
        self.wait()
        self.route.continue_()


@pytest.fixture
def held(page):
    return Held(page)


@pytest.fixture
def pause(page):
    """The page's timers stand still until the person pauses for long enough for every one of them."""
    page.clock.install(time=0)
    page.clock.pause_at(60)

    def pause(milliseconds=PAUSE):
        page.clock.run_for(milliseconds)
        settle(page)

    return pause


def other_window(page):
    other = page.context.new_page()
    other.goto(page.url)
    return other


def test_a_pause_in_the_middle_of_a_value_leaves_the_focus_in_it(desk, page, pause):
    desk.open(page, number := desk.add(case("total-no-cuadra")))
    page.keyboard.type("12")
    pause()
    expect(page.locator(".issue").filter(has_text="The lines")).to_contain_text("the total says 12,00")
    expect(page.locator(".waive[open]")).to_have_count(0)
    keys(page, "'00'", "Enter")

    record = desk.record(number)
    assert (record["fields"]["stated_total"], record["waivers"]) == ("1200.00", [])


def test_typing_goes_on_while_a_save_is_under_way(desk, page, held):
    desk.open(page, number := desk.add(case("sin-numero")))
    held.next("action=draft")
    page.keyboard.type("C-1\t")
    held.wait()
    entry(page, "vendor_name").fill("Olmo")
    entry(page, "due_date").fill("1/7/26")
    held.let_go()
    approve(page)

    fields = desk.record(number)["fields"]
    assert (fields["invoice_number"], fields["vendor_name"], fields["due_date"]) == ("C-1", "Olmo", "2026-07-01")


def test_what_is_typed_ahead_of_an_answer_goes_to_the_next_field(desk, page, held):
    desk.open(page, number := desk.add(case("sin-numero").replace("66,00", "67,00")))
    held.next("action=save")
    page.keyboard.type("C-1\n69")
    page.keyboard.press("Backspace")
    page.keyboard.type("6\n")
    held.let_go()

    expect(entry(page, "stated_total")).to_have_value("66,00")
    fields = desk.record(number)["fields"]
    assert (fields["invoice_number"], fields["stated_total"]) == ("C-1", "66.00")


def test_what_is_typed_behind_a_value_that_is_refused_replaces_nothing(desk, page, held):
    desk.open(page, desk.add(case("total-no-cuadra")))
    held.next("action=save")
    page.keyboard.type("12OO\nC-1")
    held.let_go()

    expect(page.locator("#toasts")).to_contain_text("this was not entered: “C-1”")
    expect(entry(page, "stated_total")).to_have_value("12OO")


def test_a_save_that_arrives_after_a_reload_is_no_conflict(desk, page):
    desk.open(page, number := desk.add(case("sin-numero")))
    page.evaluate("() => { navigator.sendBeacon = (...sent) => (sessionStorage.late = sent.join(' ')) }")
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    page.keyboard.type("C-7")
    page.reload()
    expect(entry(page, "invoice_number")).to_have_value("")
    page.evaluate(
        """() => {
            const [address, body] = sessionStorage.late.split(" ");
            return fetch(address, { method: "POST", body: new URLSearchParams(body) }).then(() => null);
        }"""
    )
    entry(page, "vendor_name").fill("Olmo")
    keys(page, "Tab")

    expect(entry(page, "invoice_number")).to_have_value("C-7")
    expect(page.locator("#alerts")).to_have_text("")
    assert desk.record(number)["fields"]["vendor_name"] == "Olmo"


def test_a_late_answer_does_not_tidy_a_number_that_is_half_typed(desk, page, held, pause):
    desk.open(page, number := desk.add(case("sin-numero")))
    held.next("action=check")
    page.keyboard.type("C-1")
    page.clock.run_for(300)
    held.wait()
    page.keyboard.press("Enter")
    entry(page, "withholding_amount").focus()
    page.keyboard.type("5")
    held.let_go()
    settle(page)
    keys(page, "'3'", "Enter")
    assert desk.record(number)["fields"]["withholding_amount"] == "53.00"


def test_an_approval_behind_a_refused_correction_is_dropped(desk, page, held):
    desk.open(page, number := desk.add(case("sin-numero")))
    keys(page, "'C-1'", "Enter")
    x, y, _ = centre_of(page, "stated_total")
    entry(page, "issue_date").focus()
    held.next("action=pick")
    page.mouse.click(x, y)
    page.keyboard.press("Control+Enter")
    held.let_go()
    settle(page)

    expect(page.locator("#refusal")).to_contain_text("holds no value for this field")
    assert desk.record(number)["status"] == "needs_review"


def test_a_click_keeps_its_field_and_its_turn_while_the_words_load(desk, page, held):
    desk.open(page, number := desk.add(pdf_of(case("sin-numero") + "\nslow"), suffix="pdf"))
    keys(page, "'C-1'", "Enter")
    x, y, _ = centre_of(page, "issue_date")
    entry(page, "due_date").focus()
    held.next("1.json")
    page.mouse.click(x, y)
    entry(page, "vendor_name").focus()
    with page.expect_navigation():
        page.keyboard.press("Control+Enter")
        held.let_go()

    fields = desk.record(number)["fields"]
    assert (fields["due_date"], fields["vendor_name"]) == ("2026-06-15", "Catering Olmo S.A.")


def test_the_second_half_of_a_double_click_does_not_approve_the_next_document(desk, page):
    desk.open(page, number := desk.add(case("sin-numero")))
    keys(page, "'C-1'", "Enter")
    page.locator("#approve").hover()
    page.mouse.down(click_count=2)
    page.mouse.up(click_count=2)
    settle(page)
    assert desk.record(number)["status"] == "needs_review"


def test_one_enter_too_many_accepts_nothing_on_the_next_document(desk, page, pause):
    doubted = desk.answered(invoice_number=("F-2026-031", "F-2026-031", "uncertain"))
    desk.open(page, desk.add(case("sin-numero")))
    keys(page, "'C-1'")
    approve(page)
    desk.open(page, doubted)
    keys(page, "Enter")
    expect(page.locator("#open-count")).to_have_text("1 error open")

    pause()
    keys(page, "Enter")
    expect(page.locator("#open-count")).to_have_text("No errors")


def test_emptying_a_new_row_does_not_copy_the_one_below(desk, page, held, pause):
    desk.open(page, number := desk.add(case("total-no-cuadra")))
    entry(page, "line_items.n0.description").fill("Wrong")
    pause()
    entry(page, "line_items.n1.amount").fill("4")
    pause()
    held.next("action=draft")
    entry(page, "line_items.n0.description").fill("")
    entry(page, "line_items.n1.amount").fill("50")
    held.let_go()
    pause()
    keys(page, "Enter")

    assert [row["amount"] for row in desk.record(number)["fields"]["line_items"]] == ["700.00", "500.00", "50.00"]


def test_closing_the_page_during_a_check_saves_the_edit(desk, page, pause):
    desk.open(page, number := desk.add(case("sin-numero")))
    page.evaluate("() => { window.fetch = () => new Promise(() => {}) }")
    page.keyboard.type("C-7")
    page.clock.run_for(300)
    page.goto(f"{desk.site.url}/healthz")
    wait_until(lambda: desk.record(number)["fields"]["invoice_number"] == "C-7", 60)


def test_edits_survive_a_lost_connection(desk, page):
    desk.open(page, number := desk.add(case("sin-numero")))
    page.context.set_offline(True)
    keys(page, "'C-2'", "Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("did not answer")
    expect(page.locator("#saved")).to_have_text("Not saved yet")

    page.context.set_offline(False)
    expect(page.locator("#saved")).to_have_text("Saved")
    expect(page.locator("#toasts")).to_have_text("")
    approve(page)
    assert desk.record(number)["fields"]["invoice_number"] == "C-2"


def test_a_change_from_another_window_is_shown_before_anything_is_saved_or_approved(desk, page, pause):
    desk.open(page, number := desk.add(case("sin-numero")))
    other = other_window(page)
    entry(other, "invoice_number").fill("C-2")
    entry(other, "vendor_name").fill("Olmo")
    keys(other, "Enter")

    for text in ("C-", "3"):
        page.keyboard.type(text)
        pause(300)
        pause()
    expect(page.locator("#alerts")).to_contain_text("Invoice number: nothing → C-2")
    expect(page.locator("#alerts")).to_contain_text("Catering Olmo S.A. → Olmo")
    expect(entry(page, "invoice_number")).to_have_value("C-3")
    keys(page, "Control+Enter")
    expect(page.locator("#toasts")).to_contain_text("Nothing was done")
    record = desk.record(number)
    assert (record["status"], record["fields"]["invoice_number"]) == ("needs_review", "C-2")

    approve(page)
    fields = desk.record(number)["fields"]
    assert (fields["invoice_number"], fields["vendor_name"]) == ("C-3", "Olmo")


def test_edits_that_came_after_a_decision_stay_listed(desk, page, pause):
    desk.open(page, desk.add(case("sin-numero")))
    other = other_window(page)
    keys(other, "'C-2'")
    approve(other)

    page.keyboard.type("C-3")
    pause(300)
    pause()
    keys(page, "Tab")
    expect(page.locator("#notices")).to_contain_text("C-3")


@pytest.mark.parametrize("key", ["line_items.n0.description", "vendor_name"])
def test_a_row_added_elsewhere_outlives_what_is_being_typed_here(desk, page, pause, key):
    desk.open(page, number := desk.add(case("total-no-cuadra")))
    other = other_window(page)
    entry(other, "line_items.n0.description").fill("Café")
    keys(other, "Enter")

    entry(page, key).fill("Lim")
    pause(300)
    page.keyboard.type("pieza")
    keys(page, "Enter")
    expect(page.locator("#toasts")).to_contain_text("Nothing was done")
    keys(page, "Enter")

    fields = desk.record(number)["fields"]
    added = [row["description"] for row in fields["line_items"][2:]]
    assert [*added, fields["vendor_name"]][:2] == ["Café", "Limpieza"]
