from datetime import timedelta

import pytest
from axes.models import AccessAttempt, AccessFailureLog
from django.db.models import F
from django.test import Client

from tests.support.site import PASSWORD

LOGIN = "/accounts/login/"


def log_in(name="reviewer", password=PASSWORD, **request):
    return Client().post(LOGIN, {"username": name, "password": password}, **request).status_code


def test_ten_wrong_passwords_lock_a_name_out_of_an_address_for_fifteen_minutes(reviewer, analyst):
    assert [log_in(password=f"guess {number}") for number in range(10)] == [200] * 9 + [429]
    assert (log_in(), log_in("analyst"), log_in(REMOTE_ADDR="127.0.0.2")) == (429, 302, 302)
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=14))
    assert log_in() == 429
    AccessAttempt.objects.update(attempt_time=F("attempt_time") - timedelta(minutes=2))
    assert log_in() == 302


def test_neither_a_spelling_of_the_name_nor_a_header_gives_more_tries(reviewer):
    for number, name in enumerate(["reviewer", " reviewer", "reviewer ", "ｒeviewer", "rｅviewer"] * 2):
        log_in(name, "guess", headers={"X-Forwarded-For": f"127.0.1.{number}"})
    assert log_in() == log_in("reｖiewer") == 429


def test_a_wrong_password_is_not_kept_and_does_not_tell_whether_the_name_exists(reviewer):
    pages = [Client().post(LOGIN, {"username": name, "password": "nearly right"}) for name in ("reviewer", "nobody")]
    assert pages[0].context["form"].errors == pages[1].context["form"].errors
    assert AccessAttempt.objects.count() == 2
    assert "nearly" not in str([*AccessAttempt.objects.values(), *AccessFailureLog.objects.values()])


@pytest.mark.parametrize(
    ("wanted", "reached"), [("/queue/?tab=failed", "/queue/?tab=failed"), ("//other.example/", "/"), ("", "/")]
)
def test_a_login_leads_on_only_within_the_site(reviewer, wanted, reached):
    response = Client().post(LOGIN, {"username": "reviewer", "password": PASSWORD, "next": wanted})
    assert response.url == reached
    assert response.cookies["sessionid"]["httponly"] and response.cookies["sessionid"]["samesite"] == "Lax"


def test_a_fragment_after_the_login_has_ended_leads_back_to_its_page(db):
    headers = {"HX-Request": "true", "HX-Current-URL": "http://testserver/settings/?a=b"}
    assert Client().post("/settings/claude/test/", headers=headers)["HX-Redirect"] == f"{LOGIN}?next=/settings/%3Fa%3Db"
