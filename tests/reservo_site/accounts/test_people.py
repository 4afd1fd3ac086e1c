import io
import re

import pytest
from django.core.management import CommandError, call_command
from django.test import Client

from reservo_site.accounts import audit, people
from reservo_site.accounts.models import ApiToken, AuditEvent, Role, User
from tests.support.crowd import at_once
from tests.support.site import PASSWORD

NEW = "quite another phrase"


@pytest.fixture
def client(admin, client_for):
    return client_for(admin)


def logs_in(name, password):
    return Client().post("/accounts/login/", {"username": name, "password": password}).status_code == 302


def api_status(secret):
    return Client().get("/api/v1/documents", headers={"Authorization": f"Bearer {secret}"}).status_code


def test_a_generated_password_is_shown_once_and_works(client):
    response = client.post("/settings/users/", {"username": "Núria", "role": "analyst"})
    secret = response.context["secret"]
    assert secret in response.text and "no-store" in response["Cache-Control"]
    assert logs_in("Núria", secret) and User.objects.get(username="Núria").role == "analyst"
    assert secret not in client.get("/settings/users/").text + client.get("/settings/audit/").text


@pytest.mark.parametrize(
    ("field", "value"),
    [("username", "ADMIN"), ("username", "a b"), ("username", ":me"), ("role", "owner"), ("password", "1234567890")],
)
def test_a_bad_user_is_not_added(client, field, value):
    response = client.post("/settings/users/", {"username": "new", "role": "admin"} | {field: value})
    assert list(response.context["form"].errors) == [field]
    assert User.objects.count() == 1


def test_a_role_or_deactivation_holds_at_once_for_logins_and_tokens(client, admin, reviewer, client_for):
    theirs, secret = client_for(reviewer), people.issue_token(admin, reviewer, "ERP")
    change = f"/settings/users/{reviewer.pk}/change/"
    client.post(change, {"role": "analyst"})
    assert theirs.get("/documents/upload/").status_code == 403
    client.post(change, {"active": "no"})
    assert (theirs.get("/queue/").status_code, api_status(secret), logs_in("reviewer", PASSWORD)) == (302, 401, False)
    client.post(change, {"active": "yes"})
    assert logs_in("reviewer", PASSWORD)
    assert [event.action for event in audit.trail(reviewer)] == ["role_changed", "user_deactivated", "user_activated"]


@pytest.mark.parametrize("change", [{"role": "reviewer"}, {"active": "no"}])
def test_the_last_admin_stays(client, admin, make_user, change):
    people.change(admin, (other := make_user("other", Role.ADMIN)).pk, active=False)
    assert "is the only admin" in client.post(f"/settings/users/{admin.pk}/change/", change, follow=True).text
    people.change(admin, other.pk, active=True)
    client.post(f"/settings/users/{admin.pk}/change/", change)
    assert list(User.objects.filter(role="admin", is_active=True)) == [other]


@pytest.mark.django_db(transaction=True)
def test_admins_who_all_step_down_at_once_leave_one(make_user):
    def step_down(user):
        try:
            people.change(user, user.pk, role=Role.REVIEWER)
        except people.LastAdmin:
            return user

    stayed = at_once(step_down, [make_user(f"admin{number}", Role.ADMIN) for number in range(6)])
    assert list(filter(None, stayed)) == [User.objects.get(role="admin")]


def test_a_reset_ends_logins_and_lifts_a_lockout(client, reviewer, client_for, settings):
    theirs = client_for(reviewer)
    for _ in range(settings.AXES_FAILURE_LIMIT):
        logs_in("reviewer", "wrong")
    assert not logs_in("reviewer", PASSWORD)
    secret = client.post(f"/settings/users/{reviewer.pk}/password/").context["secret"]
    assert theirs.get("/queue/").status_code == 302
    assert logs_in("reviewer", secret) and not logs_in("reviewer", PASSWORD)


def test_people_change_their_own_password_and_stay_logged_in(analyst, client_for):
    client, form = client_for(analyst), {"new_password1": NEW, "new_password2": NEW}
    assert client.post("/accounts/password/", form | {"old_password": "wrong"}).status_code == 200
    assert client.post("/accounts/password/", form | {"old_password": PASSWORD}).status_code == 302
    assert client.get("/documents/").status_code == 200 and logs_in("analyst", NEW)


def test_a_token_works_until_it_is_revoked(client, analyst):
    secret = client.post("/settings/tokens/", {"name": "ERP", "user": analyst.pk}).context["secret"]
    assert api_status(secret) == 200 and secret not in client.get("/settings/tokens/").text
    client.post(f"/settings/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert api_status(secret) == 401


def test_the_password_command_rescues_an_installation(reviewer, monkeypatch):
    people.change(None, reviewer.pk, active=False)
    call_command("password", "reviewer", "--admin", stdout=(out := io.StringIO()))
    assert logs_in("reviewer", out.getvalue().strip()) and User.objects.get().role == "admin"
    monkeypatch.setattr("sys.stdin", io.StringIO(f"{NEW}\r\nshort\n"))
    call_command("password", "reviewer", "--stdin")
    with pytest.raises(CommandError, match="too short"):
        call_command("password", "reviewer", "--stdin")
    assert logs_in("reviewer", NEW)
    with pytest.raises(CommandError, match="The admins are: reviewer"):
        call_command("password", "nobody")


def test_the_audit_page_filters_and_outlives_its_subjects(client, admin, reviewer):
    people.change(admin, reviewer.pk, role=Role.ANALYST)
    AuditEvent(user=reviewer, action="novel_act", subject_type="gone.model", subject_id=7, note="<b>x</b>").save()

    def actions(query):
        return [line.action for line in client.get(f"/settings/audit/?{query}").context["lines"]]

    assert actions("user=:people&until=9999-12-31&since=0001-01-01") == ["Novel act", "Changed a role"]
    assert actions("user=admin") == actions("action=role_changed") == ["Changed a role"]
    assert actions("until=2001-01-01") == actions("since=never") == []
    assert "&lt;b&gt;x" in client.get("/settings/audit/").text


def sent_twice(client, page, **typed):
    """The secrets that the two answers show."""
    nonce = re.search(r'name="nonce" value="([^"]+)"', client.get(page).text)[1]
    answers = [client.post(page, typed | {"nonce": nonce}) for _ in range(2)]
    return [answer.context["secret"] for answer in answers]


def test_a_double_click_adds_one_user_and_shows_the_password_that_works(admin, client_for):
    client = client_for(admin)
    first, second = sent_twice(client, "/settings/users/", username="ana", role="reviewer")
    assert first == second
    assert User.objects.get(username="ana").check_password(second)
    assert "already a user" in client.post("/settings/users/", {"username": "ana", "role": "reviewer"}).text


def test_a_double_click_creates_one_token(admin, client_for):
    first, second = sent_twice(client_for(admin), "/settings/tokens/", name="ERP", user=admin.pk)
    assert (first, admin.tokens.count()) == (second, 1)
    assert Client().get("/api/v1/documents", headers={"Authorization": f"Bearer {second}"}).status_code == 200
    assert sent_twice(client_for(admin), "/settings/tokens/", name="ERP", user=admin.pk)[0] != first


def test_a_login_from_before_a_deactivation_stays_ended(admin, reviewer, client_for):
    old, admins = client_for(reviewer), client_for(admin)
    people.change(admin, reviewer.pk, active=False)
    people.change(admin, reviewer.pk, active=True)
    assert [client.get("/queue/").status_code for client in (old, admins, client_for(reviewer))] == [302, 200, 200]
