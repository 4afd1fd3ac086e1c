from playwright.sync_api import expect

from tests.review.services.pipeline.test_learning import invoice
from tests.support.browser import log_in, serious_violations

TEACH = """
from reservo_site.accounts.models import User
from review.models import Document
from review.services import gate
from review.services.reviewing import editing
user, document = User.objects.get(), Document.objects.get()
editing.enter(document.pk, user, {"invoice_number": editing.Typed("K-17")})
gate.approve(document.pk, user)
"""
INVOICE = invoice("Our mark: {}")


def test_a_lesson_is_used_shown_and_forgotten(site, page, tmp_path):
    def extract(number):
        (path := tmp_path / f"{number}.txt").write_text(INVOICE.format(number), "utf-8")
        return site.json("extract", path, "--type", "invoice", "--json")[0]["status"]

    site.start()
    assert extract("K-17") == "needs_review"
    site.run("shell", "-c", TEACH)
    assert extract("K-18") == "approved"

    log_in(page, site.url)
    page.goto(f"{site.url}/lessons/")
    expect(page.get_by_role("row", name="Invoice number")).to_contain_text("It stands after “Our mark”")
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert serious_violations(page) == []
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Forget").click()
    expect(page.get_by_text("Nothing has been learned yet")).to_be_visible()
    # In another shape, since the supplier's own would be a ground without any lesson.
    assert extract("X-9") == "needs_review"
