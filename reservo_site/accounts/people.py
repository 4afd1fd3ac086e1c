"""Changes to users and their tokens. Each is audited, and none leaves the site without an admin."""

import secrets

from axes.utils import reset as forget_failed_logins
from django.contrib.auth import SESSION_KEY
from django.contrib.sessions.models import Session
from django.db import transaction
from django.utils import timezone

from reservo_site.accounts import audit, tokens
from reservo_site.accounts.models import ApiToken, Role, User
from reservo_site.core.messages import N_, Problem

PASSWORD_BYTES = 12


class LastAdmin(Problem):
    pass


def generated_password() -> str:
    return secrets.token_urlsafe(PASSWORD_BYTES)


@transaction.atomic
def add(by: User | None, username: str, role: str, password: str) -> User:
    user = User.objects.create_user(username, password=password, role=role)
    audit.record(by, "user_added", user, after=role)
    return user


@transaction.atomic
def change(by: User | None, user_id: int, *, role: str | None = None, active: bool | None = None) -> User:
    # With all admins locked, two of them cannot each remove the other.
    admins = list(User.objects.select_for_update().filter(role=Role.ADMIN, is_active=True).order_by("pk"))
    user = User.objects.select_for_update().get(pk=user_id)
    role = role or user.role
    if active is None:
        active = user.is_active
    stays_admin = active and role == Role.ADMIN
    if admins == [user] and not stays_admin:
        template = N_("%(name)s is the only admin. Make someone else an admin first.")
        raise LastAdmin("last_admin", template, name=user.username)
    if role != user.role:
        audit.record(by, "role_changed", user, before=user.role, after=role)
    if active != user.is_active:
        audit.record(by, "user_activated" if active else "user_deactivated", user)
        _end_logins(user)
    user.role, user.is_active = role, active
    user.save(update_fields=["role", "is_active"])
    return user


def _end_logins(user: User) -> None:
    """Django only ignores a deactivated user's logins, so they would work again after an activation."""
    live = Session.objects.filter(expire_date__gt=timezone.now())
    own = [session.pk for session in live.iterator() if session.get_decoded().get(SESSION_KEY) == str(user.pk)]
    Session.objects.filter(pk__in=own).delete()


@transaction.atomic
def hide_sections(by: User, user: User, sections: list[str]) -> None:
    """Takes these sections out of the user's menu. What the user may open stays as it is."""
    if sections != user.hidden_sections:
        audit.record(by, "menu_changed", user, before=user.hidden_sections, after=sections)
        user.hidden_sections = sections
        user.save(update_fields=["hidden_sections"])


@transaction.atomic
def set_password(by: User | None, user: User, password: str) -> None:
    """Also ends the user's logins, and lifts a lockout after failed ones."""
    user.set_password(password)
    user.save(update_fields=["password"])
    forget_failed_logins(username=user.username)
    audit.record(by, "password_changed" if by == user else "password_reset", user)


@transaction.atomic
def issue_token(by: User, user: User, name: str, key: str = "") -> str:
    """Returns the token's secret. The same `key` again gives the same token, unless that has been revoked."""
    User.objects.select_for_update().get(pk=user.pk)
    if known := tokens.find(tokens.secret_from(key)):
        if known.revoked_at is None:
            return tokens.secret_from(key)
        key = ""
    token, secret = tokens.issue(user, name, key)
    audit.record(by, "token_issued", token, after=user.username, note=name)
    return secret


@transaction.atomic
def revoke_token(by: User, token: ApiToken) -> None:
    if ApiToken.objects.filter(pk=token.pk, revoked_at=None).update(revoked_at=timezone.now()):
        audit.record(by, "token_revoked", token, note=token.name)
