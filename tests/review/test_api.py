import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db.models import query
from django.test import Client

from reservo_site.accounts import tokens
from review.services.pipeline import processing
from review.services.reviewing import claims, decisions, editing
from tests.support.documents import add_case, fresh
from tests.support.files import zip_of
from tests.support.scripted import case

DOCUMENTS = "/api/v1/documents"


@pytest.fixture
def api(reviewer):
    return Client(enforce_csrf_checks=True, headers={"Authorization": f"Bearer {tokens.issue(reviewer, 'erp')[1]}"})


def upload(api, data, name="a.txt", **form):
    return api.post(DOCUMENTS, {"file": SimpleUploadedFile(name, data), **form})


def patch(api, document, **fields):
    return api.patch(f"{DOCUMENTS}/{document.pk}", {"fields": fields}, "application/json")


def test_upload_poll_and_list(api, django_capture_on_commit_callbacks):
    with django_capture_on_commit_callbacks(execute=True):
        sent = upload(api, case("factura-correcta").encode(), type="invoice")
    assert (sent.status_code, sent.json()["status"]) == (201, "queued")
    polled = api.get(f"{DOCUMENTS}/{sent.json()['id']}").json()
    assert (polled["status"], polled["fields"]["stated_total"]) == ("approved", "1452.00")
    assert api.get(f"{DOCUMENTS}?status=approved").json() == {"count": 1, "items": [polled]}
    assert api.get(f"{DOCUMENTS}?after={polled['id']}").json()["items"] == []
    again = upload(api, case("factura-correcta").encode())
    assert (again.status_code, again.json()["duplicate"]) == (200, True)


def test_a_zip_gives_all_its_documents(api):
    sent = upload(api, zip_of({"a.txt": b"Total 1,00", "b.txt": b"Total 2,00"}), "both.zip")
    assert len(sent.json()["documents"]) == 2


def test_a_file_over_the_limit_is_refused_by_name(api, configure):
    configure(max_file_mb=1)
    assert "1 MB" in upload(api, b"x" * (2**20 + 1)).json()["failure"]


def test_correct_and_approve(api):
    document = add_case("total-no-cuadra")
    refused = api.post(f"{DOCUMENTS}/{document.pk}/approve")
    assert (refused.status_code, refused.json()["code"]) == (409, "open_errors")
    rows = document.sheet.result.values["line_items"]
    corrected = patch(api, document, line_items=[rows[0] | {"quantity": "1.125", "amount": 750}, rows[1]]).json()
    assert (corrected["errors"], corrected["fields"]["line_items"][0]["quantity"]) == ([], "1.125")
    assert fresh(document).holder_id is None
    assert api.post(f"{DOCUMENTS}/{document.pk}/approve").json()["status"] == "approved"


@pytest.mark.parametrize(
    "fields",
    [
        {"stated_total": "1,250"},
        {"issue_date": "04/03/26"},
        {"vat_rate": "21"},
        {"colour": "red"},
        {"calculated_total": "1250.00"},
        {"line_items": "none"},
        {"line_items": [{"colour": "red"}]},
        {"stated_total": ["1"]},
    ],
)
def test_a_bad_correction_changes_nothing(api, fields):
    document = add_case("total-no-cuadra")
    assert patch(api, document, invoice_number="X-1", **fields).status_code == 422
    assert fresh(document).sheet.edits == {}


def test_waive_reject_reopen_and_rerun(api):
    document = add_case("total-no-cuadra")
    path = f"{DOCUMENTS}/{document.pk}"
    key = api.get(path).json()["errors"][0]["key"]
    assert api.post(f"{path}/waivers", {"key": key, "reason": "Known"}, "application/json").json()["errors"] == []
    assert api.post(f"{path}/reject", {"reason": "Not ours"}, "application/json").json()["status"] == "rejected"
    assert [api.post(f"{path}/{step}").json()["status"] for step in ("reopen", "rerun")] == ["needs_review", "queued"]


def test_a_held_or_unknown_document_and_an_unknown_type_are_named(api, admin):
    document = add_case("total-no-cuadra")
    claims.claim(document.pk, admin)
    assert patch(api, document, stated_total="1200").json()["code"] == "held"
    assert api.post(f"{DOCUMENTS}/999999/approve").status_code == 404
    assert "invoice, receipt, contract" in upload(api, b"text", type="bill").json()["detail"]


def test_a_batch_is_given_once_and_can_be_fetched_again(api):
    add_case("factura-correcta")
    first, second = api.post("/api/v1/export/batches"), api.post("/api/v1/export/batches")
    again = api.get(f"/api/v1/export/batches/{first['Reservo-Batch']}")
    assert [response.getvalue().count(b"\n") for response in (first, second, again)] == [1, 0, 1]


def test_the_list_takes_the_same_queries_however_long_it_is(api, django_assert_max_num_queries):
    for name in ("factura-correcta", "total-no-cuadra", "retencion", "sin-numero", "dos-fechas", "credit-note"):
        add_case(name)
    with django_assert_max_num_queries(10):
        assert len(api.get(DOCUMENTS).json()["items"]) == 6


def test_the_reference_is_served_from_local_files(reviewer, client_for):
    client = client_for(reviewer)
    assert DOCUMENTS in client.get("/api/v1/openapi.json").json()["paths"]
    assert 'src="http' not in client.get("/api/v1/docs").text


def test_every_refusal_has_a_code_and_a_sentence(api):
    refusals = [
        Client().get(DOCUMENTS),
        api.get("/api/v1/metrics"),
        api.get(f"{DOCUMENTS}/7"),
        api.get(f"{DOCUMENTS}/{10**30}"),
        api.patch(f"{DOCUMENTS}/7", "{", "application/json"),
        api.post(DOCUMENTS),
        api.get(f"{DOCUMENTS}?limit=0"),
    ]
    assert [(each.status_code, each.json()["code"]) for each in refusals] == [
        *((401, "unauthorized"), (403, "forbidden"), (404, "not_found"), (404, "not_found")),
        *((400, "invalid"), (422, "invalid"), (422, "invalid")),
    ]
    assert "limit: Input should be greater than or equal to 1" in refusals[-1].json()["detail"]


def poll_during(change, api, document, monkeypatch):
    """The change comes between reading the document's row and reading what belongs to it."""
    prefetch = query.prefetch_related_objects

    def late(*args):
        monkeypatch.undo()
        change()
        prefetch(*args)

    monkeypatch.setattr(query, "prefetch_related_objects", late)
    polled = api.get(f"{DOCUMENTS}/{document.pk}").json()
    assert query.prefetch_related_objects is prefetch
    return polled["status"], polled["fields"].get("invoice_number")


def test_a_poll_gives_one_state_of_a_document_that_is_changing(api, reviewer, configure, monkeypatch):
    configure(spot_check_share=1)
    document = add_case("factura-correcta", process=False)
    assert poll_during(lambda: processing.process(document.pk), api, document, monkeypatch) == ("queued", None)
    editing.enter(document.pk, reviewer, {"invoice_number": editing.Typed("a draft")})
    polled = poll_during(lambda: decisions.reopen(document.pk, reviewer), api, document, monkeypatch)
    assert polled == ("approved", "F-2026-031")
