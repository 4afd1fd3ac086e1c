"""CSRF, the content security policy and other headers, on every route."""

import pytest
from django.test import Client
from lxml import html

from tests.safety.routes import ROUTES

PAGES = [route for route in ROUTES if not route.takes_token]


def test_no_form_is_taken_without_its_token(world):
    client = world.client("admin", enforce_csrf_checks=True)
    for route in (route for route in PAGES if route.method == "POST"):
        response = world.send(client, "POST", route.pattern)
        assert (response.status_code, response.writes) == (403, []), route
        assert "This form has expired" in response.text, route


@pytest.mark.parametrize(("origin", "status"), [("http://testserver", 302), ("https://other.example", 403)])
def test_a_form_is_taken_only_from_the_site_itself(reviewer, origin, status):
    client = Client(enforce_csrf_checks=True, headers={"Origin": origin})
    client.force_login(reviewer, backend="django.contrib.auth.backends.ModelBackend")
    form = {"csrfmiddlewaretoken": client.get("/queue/").context["csrf_token"]}
    assert client.post("/queue/next/", form).status_code == status


def test_every_answer_forbids_foreign_scripts_framing_and_sniffing(world):
    for route in ROUTES:
        response = world.send(world.client("admin", token=route.takes_token), route.method, route.pattern)
        policy = {name: rest for name, *rest in map(str.split, response["Content-Security-Policy"].split(";"))}
        assert policy.get("script-src", policy["default-src"]) in (["'self'"], ["'none'"]), route
        assert (response["X-Frame-Options"], response["X-Content-Type-Options"]) == ("DENY", "nosniff"), route
        assert response["Referrer-Policy"] == "same-origin", route
        if "anonymous" not in route.allowed:
            assert "private" in response["Cache-Control"], route


def test_no_page_needs_what_the_policy_forbids_and_every_form_has_its_token(world):
    client, forms = world.client("admin"), 0
    for route in (route for route in PAGES if route.method == "GET"):
        response = world.send(client, "GET", route.pattern)
        if response.content.strip() if response.get("Content-Type", "").startswith("text/html") else None:
            page = html.fromstring(response.text)
            assert page.xpath("//script[not(@src) and not(@type='application/json')]") == [], route
            assert page.xpath("//@*[starts-with(name(), 'on') or starts-with(name(), 'hx-on')]") == [], route
            assert [source for source in page.xpath("//@src | //link/@href") if "//" in source] == [], route
            assert page.xpath("//form[@method='post'][not(.//input[@name='csrfmiddlewaretoken'])]") == [], route
            forms += len(page.xpath("//form[@method='post']"))
    assert forms > 50


def test_another_host_name_is_refused_with_the_setting_to_change(db):
    response = Client(headers={"Host": "other.example"}).get("/accounts/login/")
    assert response.status_code == 400 and "RESERVO_URL" in response.text
