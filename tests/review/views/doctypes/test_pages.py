import html
import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from reservo_site.core.rates import Rate
from review.models import Document, Replay
from review.services.tuning import drafts
from review.views.doctypes.urls import of_a_type
from tests.support.claim_type import CLAIM, DOC_TYPE, claim, correct, edit, form_data, publish, text, working
from tests.support.claude_server import message
from tests.support.documents import add_case
from tests.support.scripted import answers

AT = "/doctypes/claim/"
PAGES = ["", "fields/amount/", "fields/amount/?suggest", "fields/add-field/", "rules/", "rules/add-rule/"]
PAGES += ["rules/within_limit/", "settings/", "prompt/", "prompt/?live", "try/", "draft/", "versions/", "export/"]


def save(web, path, **changes):
    return web.post(AT + path, form_data(web.get(AT + path), **changes))


def upload(data, name="type.json"):
    return SimpleUploadedFile(name, (data if isinstance(data, str) else json.dumps(data)).encode())


def test_every_page_opens_and_keeps_text_as_text(web, admin):
    correct(claim(100, "Sum sought"), admin, amount="100")
    edit(admin, "amount", title="<b>x</b>", description="<b>x</b>", labels=["<b>x</b>"])
    publish(admin, "<b>x</b>")
    edit(admin, "within_limit", "rules", message="<b>x</b>")
    for path in [*PAGES[:-1], "versions/1/", "versions/2/", "versions/1/?against=2", "../", "../_new/", "../_import/"]:
        page = web.get("/doctypes/" + path[3:] if path.startswith("../") else AT + path)
        assert page.status_code == 200, path
        assert "<b>" not in page.text, path


def test_only_admins_get_in(client_for, reviewer, analyst, live):
    routes = [str(route.pattern) for route in of_a_type]
    for user in (reviewer, analyst):
        client = client_for(user)
        for route in routes:
            path = re.sub("<[^>]+>", "1", route)
            assert client.get(AT + path).status_code == client.post(AT + path).status_code == 403, path


def test_unknown_things_are_not_found(web):
    for path in [
        "/doctypes/none/",
        AT + "versions/7/",
        AT + "replays/7/",
        AT + "rules/none/",
        AT + f"versions/{10**30}/",
    ]:
        assert web.get(path).status_code == 404


def test_saving_any_built_in_part_unchanged_changes_nothing(web):
    for name in ("invoice", "receipt", "contract"):
        doc_type = working(name).doc_type
        paths = ["settings/", *(f"rules/{rule.name}/" for rule in doc_type.rules)]
        for field in doc_type.fields:
            paths += [f"fields/{field.name}/", *(f"fields/{field.name}/columns/{c.name}/" for c in field.columns)]
        for path in (f"/doctypes/{name}/{path}" for path in paths):
            assert web.post(path, form_data(web.get(path))).status_code == 302, path
            assert working(name).draft is None, path


def test_the_settings_page_shows_every_setting_that_it_saves(web):
    page = web.get(AT + "settings/")
    assert [field.name for field in page.context["form"] if f'name="{field.name}"' not in page.text] == []


def test_a_type_is_built_in_forms(web):
    web.post("/doctypes/_new/", {"name": "note", "copy": "", "first_field": "total", "first_kind": "money"})
    assert all(web.get(f"/doctypes/note/{path}").status_code == 200 for path in ("", "draft/", "versions/", "rules/"))
    for path, values in [
        ("fields/add-field/", {"name": "rows", "kind": "table", "first_column": "what", "first_kind": "text"}),
        ("fields/rows/columns/add-column/", {"name": "sum", "kind": "money", "labels": "Sum\r\n\r\n Suma \r\nSum"}),
        ("fields/add-field/", {"name": "mode", "kind": "choice", "choices": "air\nsea", "additive": "on"}),
        ("rules/add-rule/", {"name": "adds_up", "check": 'sum(rows, "sum") == total'}),
        ("settings/", {"max_attempts": 2, "date_order": "mdy"}),
    ]:
        path = f"/doctypes/note/{path}"
        assert web.post(path, form_data(web.get(path), **values)).status_code == 302, path
    web.post("/doctypes/note/move/", {"up": "mode"})
    web.post("/doctypes/note/draft/publish/", {"note": "First", "seen": working("note").stamp})
    columns = [{"name": "what", "kind": "text"}, {"name": "sum", "kind": "money", "labels": ["Sum", "Suma"]}]
    assert web.get("/doctypes/note/versions/1/export/").json() == {
        "name": "note",
        "max_attempts": 2,
        "date_order": "mdy",
        "fields": [
            {"name": "total", "kind": "money"},
            {"name": "mode", "kind": "choice", "choices": ["air", "sea"]},
            {"name": "rows", "kind": "table", "columns": columns},
        ],
        "rules": [{"name": "adds_up", "field": "rows", "check": 'sum(rows, "sum") == total'}],
    }


@pytest.mark.parametrize(
    ("path", "changes", "says"),
    [
        ("fields/filed/", {"name": "Filed on"}, "lower-case letters"),
        ("fields/filed/", {"name": "amount"}, "taken"),
        ("fields/filed/", {"name": "from"}, "reserve"),
        ("fields/filed/", {"kind": "choice"}, "List the choices"),
        ("fields/filed/", {"kind": "table"}, "needs a column"),
        ("fields/filed/", {"labels": "Filed\n€"}, "“€” has no letters"),
        ("fields/filed/", {"labels": "a\0"}, "Null characters"),
        ("fields/limit/", {"name": "cap"}, "Change them first: within_limit"),
        ("fields/limit/", {"remove": ""}, "Change them first: within_limit"),
        ("fields/limit/", {"kind": "date"}, "do not go together"),
        ("rules/within_limit/", {"check": "amount <= cap"}, "no field cap"),
        ("settings/", {"max_attempts": "0"}, "greater than or equal to 1"),
    ],
)
def test_a_faulty_edit_names_its_cause_and_keeps_what_was_typed(web, path, changes, says):
    page = save(web, path, description="Typed with care", message="Typed with care", **changes)
    assert page.status_code == 400
    assert says in html.unescape(page.text)
    assert "Typed with care" in page.text
    assert working().draft is None


def test_two_admins_edit_different_fields_side_by_side(web, colleague):
    mine = form_data(web.get(AT + "fields/limit/"), title="Cover")
    edit(colleague, "amount", title="Sum")
    web.post(AT + "fields/limit/", mine)
    assert [field.title for field in working().doc_type.fields] == ["Sum", "Cover", ""]


def test_the_second_admin_on_a_field_sees_what_they_would_overwrite(web, colleague):
    mine = form_data(web.get(AT + "fields/limit/"), title="Mine")
    edit(colleague, "limit", description="Theirs")
    page = web.post(AT + "fields/limit/", mine)
    assert page.status_code == 409
    assert "<del>Theirs</del>" in page.text
    assert working().doc_type.by_name["limit"].title == ""
    web.post(AT + "fields/limit/", form_data(page, description="Theirs"))
    limit = working().doc_type.by_name["limit"]
    assert (limit.title, limit.description) == ("Mine", "Theirs")


def test_an_edit_of_a_field_that_was_removed_meanwhile_is_not_lost(web):
    mine = form_data(web.get(AT + "fields/filed/"), title="Mine")
    save(web, "fields/filed/", remove="")
    page = web.post(AT + "fields/filed/", mine)
    assert "removed or renamed" in page.text
    web.post(AT + "fields/filed/", form_data(page))
    assert working().doc_type.by_name["filed"].title == "Mine"


def test_a_check_is_tried_on_past_documents_as_it_is_typed(web):
    claim(100), claim(600), claim(700, "Sum sought")
    said = web.post(AT + "rules/try-check/", {"check": "amount < 500"}).text
    assert "holds for 1, fails for 1, and lacks a value for 1" in said
    assert "claim-600.txt" in said
    assert "no field amuont" in web.post(AT + "rules/try-check/", {"check": "amuont < 500"}).text


def test_a_field_shows_its_record_and_takes_a_suggestion(web, admin):
    claim(100), claim(200, "Sum sought"), correct(claim(300, "Sum sought"), admin, amount="300")
    page = web.get(AT + "fields/amount/?suggest")
    record = page.context["record"]
    assert (record["rates"].first, record["rates"].absent) == (Rate(1, 3), Rate(2, 3))
    assert "This field is required" in page.text and "300.00" in page.text
    ((_, value),) = page.context["suggested"]["labels"]
    web.post(AT + "fields/amount/", form_data(page, title="Typed too", suggested=value))
    amount = working().doc_type.by_name["amount"]
    assert (amount.labels, amount.title) == (("Claimed", "Sum sought"), "Typed too")


def test_a_field_is_pointed_out_until_it_is_fixed(web, admin):
    for amount in range(200, 205):
        claim(amount, "Sum sought")
    edit(admin, "limit", title="Cover")
    publish(admin)
    assert web.get(AT).text.count("Often fails") == 1
    edit(admin, "amount", labels=["Sum sought"])
    publish(admin)
    assert "Often fails" not in web.get(AT).text


@pytest.mark.parametrize("path", ["fields/due_date/", "fields/line_items/columns/date/", "settings/"])
def test_a_description_edited_in_its_form_is_in_the_next_request_and_its_retry(web, admin, claude_on, path):
    claude_on.script(message(answers(vat_rate=("IVA 21%", "21%")).model_dump()))
    address = f"/doctypes/invoice/{path}"
    web.post(address, form_data(web.get(address), description="As the room was booked."))
    drafts.publish("invoice", admin, "A description", working("invoice").stamp)
    add_case("factura-correcta")
    assert ["As the room was booked." in request["system"][0]["text"] for request in claude_on.requests] == [True, True]


def test_the_prompt_shown_is_the_one_sent(web, claude_on):
    claude_on.script(message(answers(DOC_TYPE).model_dump()))
    claim(100)
    shown = web.get(AT + "prompt/").text.split('lang="en">')[-1].split("</pre>")[0]
    assert html.unescape(shown) == claude_on.requests[0]["system"][0]["text"]


def test_an_import_makes_a_draft_and_asks_before_replacing_one(web, colleague):
    edit(colleague, "limit", title="Theirs")
    asked = web.post("/doctypes/_import/", {"file": upload(CLAIM | {"max_attempts": 5})})
    assert (asked.status_code, working().doc_type.max_attempts) == (409, 3)
    web.post("/doctypes/_import/", {"text": asked.context["text"], "seen": asked.context["replaces"].stamp})
    assert (working().doc_type.max_attempts, working().live.number) == (5, 1)
    assert "Line 1, column 7" in web.post("/doctypes/_import/", {"file": upload("{name 1}")}).text


def test_trying_a_file_stores_nothing(web, admin):
    edit(admin, "amount", labels=["Sum sought"])
    page = web.post(AT + "try/", {"file": upload(text(123, "Sum sought"), "a.txt")})
    assert page.context["tried"].run.result.values["amount"] == "123.00"
    assert web.post(AT + "try/", {"file": upload("%PDF-1.7 cut", "a.pdf")}).status_code == 400
    assert not Document.objects.exists()


def test_the_draft_says_whether_it_was_replayed_as_it_is(web, admin, at_once):
    correct(claim(100, "Sum sought"), admin, amount="100")
    edit(admin, "amount", labels=["Sum sought"])
    with at_once():
        address = web.post(AT + "replays/", {"seen": working().stamp}).url
    assert "claim-100.txt" in web.get(address).text
    assert "The draft helps." in web.get(AT + "draft/").text
    edit(admin, "amount", required=False)
    page = web.get(AT + "draft/").text
    assert "has not been replayed" in page and "checks less" in page and "The draft helps." not in page


def test_with_claude_the_estimate_comes_first(web, admin, request):
    claim(100)
    edit(admin, "limit", title="Cover")
    server = request.getfixturevalue("claude_on")
    assert "About US$0." in web.post(AT + "replays/", {"seen": working().stamp}).text
    assert not (Replay.objects.exists() or server.requests)
    web.post(AT + "replays/", {"seen": working().stamp, "agreed": ""})
    assert Replay.objects.get().engine == "claude"


def test_before_and_after_counts_new_documents_and_no_reruns(web, admin, at_once):
    claim(100), claim(200, "Sum sought"), claim(300, "Sum sought")
    edit(admin, "amount", labels=["Claimed", "Sum sought"])
    with at_once():
        web.post(AT + "draft/publish/", {"note": "A label", "seen": working().stamp, "rerun": "on"})
    assert set(Document.objects.values_list("status", flat=True)) == {"approved"}
    claim(400, "Sum sought"), claim(950)
    traffic = web.get(AT + "versions/2/").context["traffic"]
    assert traffic.first == (Rate(1, 3), Rate(1, 2))
    assert (traffic.fields[0].name, traffic.fields[0].absent) == ("amount", (Rate(2, 3), Rate(0, 2)))
    assert not traffic.is_clear
    assert "read again with this version, 2 of 2 passed" in web.get(AT + "versions/2/").text
    web.post(AT + "versions/1/roll-back/", {"note": "Back", "seen": working().stamp})
    assert working().doc_type == DOC_TYPE
