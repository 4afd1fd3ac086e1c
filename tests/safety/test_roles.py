import re

import pytest
from django.http import HttpResponse
from django.urls import path

from reservo_site.api import api
from tests.safety.routes import ROLES, ROUTES, served

METHODS = ("GET", "POST", "PUT", "PATCH", "DELETE")
urlpatterns = [path("unmarked/", lambda request: HttpResponse())]


def outcome(response):
    target = response.get("HX-Redirect") or response.get("Location", "")
    if response.status_code == 401 or target.startswith("/accounts/login/?next="):
        return "asked to log in"
    return {403: "forbidden", 404: "not found", 405: "no such method"}.get(response.status_code, "served")


def test_every_route_is_listed():
    """Add a new route to tests/safety/routes.py, under those who may use it."""
    assert {route.pattern for route in ROUTES} == set(served())
    assert len({str(route) for route in ROUTES}) == len(ROUTES)


def test_every_operation_of_the_api_is_listed():
    operations = {
        f"{method.upper()} {re.sub(r'{(.*?)}', lambda name: f'<{name[1]}>', pattern)}"
        for pattern, methods in api.get_openapi_schema()["paths"].items()
        for method in methods
    }
    assert {str(route) for route in ROUTES if route.takes_token and route.pattern != "/api/v1/"} == operations


@pytest.mark.parametrize("headers", [{}, {"HX-Request": "true"}], ids=["page", "fragment"])
@pytest.mark.parametrize("role", ["anonymous", *ROLES])
def test_each_role_gets_what_it_may_and_nothing_else(world, role, headers):
    found, expected = {}, {}
    refusal = "asked to log in" if role == "anonymous" else "forbidden"
    for route in ROUTES:
        response = world.send(world.client(role, token=route.takes_token), route.method, route.pattern, **headers)
        found[str(route)] = outcome(response)
        expected[str(route)] = "served" if role in route.allowed else refusal
        if role not in route.allowed or route.method == "GET":
            assert response.writes == [], route
    expected |= {"GET /api/v1/": "not found", "POST /api/v1/": "not found"}
    assert {route: found[route] for route in found if found[route] != expected[route]} == {}


@pytest.mark.parametrize("role", ["anonymous", *ROLES])
def test_a_method_that_is_not_listed_opens_and_changes_nothing(world, role):
    for pattern in sorted(set(served())):
        routes = [route for route in ROUTES if route.pattern == pattern]
        client = world.client(role, token=routes[0].takes_token)
        for method in set(METHODS) - {route.method for route in routes}:
            response = world.send(client, method, pattern)
            assert response.writes == [], (method, pattern)
            if not any(role in route.allowed for route in routes):
                assert outcome(response) != "served", (method, pattern)


def test_an_analyst_changes_nothing(world):
    # Logging out ends one's own claims, of which an analyst has none.
    for route in (route for route in ROUTES if route.pattern != "/accounts/logout/"):
        response = world.send(world.client("analyst", token=route.takes_token), route.method, route.pattern)
        assert response.writes == [], route


def test_a_login_is_no_token_and_a_token_no_login(world):
    for route in (route for route in ROUTES if "anonymous" not in route.allowed):
        client = world.client("admin", token=not route.takes_token)
        assert outcome(world.send(client, route.method, route.pattern)) == "asked to log in", route


@pytest.mark.parametrize("role", ROLES)
def test_no_page_links_to_what_its_reader_may_not_open(world, role):
    client, links = world.client(role), {}
    for route in (route for route in ROUTES if route.method == "GET" and role in route.allowed):
        response = world.send(client, "GET", route.pattern)
        if response.get("Content-Type", "").startswith("text/html"):
            links |= dict.fromkeys(re.findall(r'<a [^>]*href="(/[^"?#]*)', response.text), route.pattern)
    assert {"/queue/", "/export/", "/accounts/password/"} <= links.keys()
    assert {link: page for link, page in links.items() if client.get(link).status_code == 403} == {}


@pytest.mark.urls(__name__)
def test_a_view_that_names_no_ability_is_closed(admin, client_for, settings):
    settings.TEMPLATES = []  # The refusal's page links to routes that this URLconf lacks.
    assert client_for(admin).get("/unmarked/").status_code == 403
