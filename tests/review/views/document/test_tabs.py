"""One person's tabs: the claim that they share, and their own late saves."""

import json

import pytest

from reservo_site.accounts import people
from tests.support.documents import add_case, fresh
from tests.support.screen import Screen


class Page:
    """A page with its script, which names its tab and numbers its requests."""

    def __init__(self, client, document, tab, opened=1):
        self.client, self.document, self.tab, self.opened, self.turn = client, fresh(document), tab, opened, opened
        self.post("claim/")

    def post(self, path="", **data):
        self.turn += 1
        data |= {"tab": f"{self.tab}.{self.opened}.{self.turn}", "stamp": self.document.stamp}
        data |= {"run": self.document.sheet.run_id}
        return self.client.post(self.document.get_absolute_url() + path, data, headers={"HX-Request": "true"})

    def save(self, name, text, was="", **more):
        return self.post(action="draft", was=json.dumps({name: was}), **{f"f.{name}": text}, **more).status_code

    def close(self):
        self.post("claim/", leaving="1")


@pytest.fixture
def document(prepared):
    return add_case("sin-numero")


@pytest.fixture
def client(reviewer, client_for):
    return client_for(reviewer)


def values(document):
    return fresh(document).sheet.result.values


def test_a_claim_holds_until_the_last_tab_is_closed(client, document, reviewer):
    first, second = Page(client, document, "a"), Page(client, document, "b")
    second.close()
    assert fresh(document).holder_id == reviewer.pk
    first.close()
    assert fresh(document).holder_id is None


def test_next_in_another_tab_leaves_an_open_documents_claim(client, document, reviewer):
    other = add_case("dos-fechas")
    Page(client, document, "a")
    assert client.post(f"/queue/next/?after={document.pk}").url == other.get_absolute_url()
    assert fresh(document).holder_id == reviewer.pk


def test_logging_out_ends_the_claim(client, document):
    Page(client, document, "a")
    client.post("/accounts/logout/")
    assert fresh(document).holder_id is None


@pytest.mark.parametrize("change", [{"active": False}, {"role": "analyst"}])
def test_someone_who_may_no_longer_review_holds_nothing(client, document, reviewer, admin, change):
    Page(client, document, "a")
    people.change(admin, reviewer.pk, **change)
    assert fresh(document).holder_id is None


def test_the_save_of_a_page_that_was_reloaded_is_no_conflict_and_keeps_the_claim(client, document, reviewer):
    old, new = Page(client, document, "a"), Page(client, document, "a", opened=10)
    assert old.save("invoice_number", "C-1", leaving="1") == 200
    assert fresh(document).holder_id == reviewer.pk

    assert new.save("due_date", "1/7/26") == 200
    assert (values(document)["invoice_number"], values(document)["due_date"]) == ("C-1", "2026-07-01")


def test_a_late_save_never_goes_over_its_tabs_newer_one(client, document):
    old, new = Page(client, document, "a"), Page(client, document, "a", opened=10)
    new.save("invoice_number", "C-2")
    old.save("invoice_number", "C-1", leaving="1")
    assert values(document)["invoice_number"] == "C-2"


def test_a_save_whose_answer_was_lost_can_be_repeated_and_taken_back(client, document):
    page, rows = Page(client, document, "a"), len(values(document)["line_items"])
    new_row = {"rows.line_items": ["", "n0"], "f.line_items.n0.description": "Café"}
    assert page.save("invoice_number", "C-1", **new_row) == 200
    assert page.save("invoice_number", "", **new_row) == 200

    assert values(document)["invoice_number"] is None
    assert [row["description"] for row in values(document)["line_items"][rows:]] == ["Café"]


def test_another_tabs_save_is_a_conflict(client, document):
    first, second = Page(client, document, "a"), Page(client, document, "b")
    second.save("invoice_number", "C-2")
    assert first.save("invoice_number", "C-1") == 428
    assert first.save("invoice_number", "C-1", known=Screen(client, document).form.fields["was"]) == 409
    assert values(document)["invoice_number"] == "C-2"
