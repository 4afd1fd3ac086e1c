import pytest
from django.db import OperationalError
from django.test import Client

from reservo_site.accounts import tokens
from tests.support.documents import add_case


@pytest.fixture
def api(admin):
    return Client(headers={"Authorization": f"Bearer {tokens.issue(admin, 'tests')[1]}"}, raise_request_exception=False)


def outcome(response):
    return response.status_code, response.json()["code"]


def test_a_body_past_the_limit_is_refused_with_the_limit(api, settings):
    settings.DATA_UPLOAD_MAX_MEMORY_SIZE = 2**20
    body = {"fields": {"vendor_name": "x" * 2**21}}
    response = api.patch(f"/api/v1/documents/{add_case('sin-numero').pk}", body, "application/json")
    assert outcome(response) == (413, "too_large")
    assert "1 MB" in response.json()["detail"]


def test_an_unknown_address_method_or_host_gets_json(api):
    assert outcome(api.get("/api/v1/nothing")) == (404, "not_found")
    assert outcome(api.get("/api/v1/documents", headers={"Host": "other.example"})) == (400, "invalid")
    refused = api.put("/api/v1/documents")
    assert (outcome(refused), "POST" in refused["Allow"]) == ((405, "method_not_allowed"), True)
    assert api.get("/nothing")["Content-Type"].startswith("text/html")


@pytest.mark.parametrize(
    ("error", "expected"),
    [(OperationalError("connection refused"), (503, "unavailable")), (KeyError("private"), (500, "internal"))],
)
def test_a_fault_of_the_server_gets_json_without_its_message(api, monkeypatch, error, expected):
    def fail(*arguments):
        raise error

    monkeypatch.setattr(tokens.TokenAuth, "authenticate", fail)
    response = api.get("/api/v1/documents")
    assert outcome(response) == expected
    assert error.args[0] not in response.text
