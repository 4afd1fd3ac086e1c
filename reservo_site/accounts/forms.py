import secrets
from datetime import timedelta
from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts import people
from reservo_site.accounts.models import Role, User
from reservo_site.claude import choices

SENT_TWICE_WITHIN = timedelta(minutes=1)
ROLE_HELP = {
    Role.REVIEWER: _("Uploads, reviews, approves and rejects documents. Exports, searches and triages findings."),
    Role.ANALYST: _("Reads documents, metrics and reports. Exports and searches. Changes nothing."),
    Role.ADMIN: _("All of that, and document types, collections, criteria, users, tokens and settings."),
}


class SecretForm(forms.Form):
    """A form whose answer shows a new secret, once.

    After a double click the browser shows only the second answer. So the secret is derived from a random value in the
    form, which is stored nowhere: the same form sent twice gives the same secret, and a fresh form gives another.
    """

    nonce = forms.CharField(widget=forms.HiddenInput, required=False, max_length=100, initial=secrets.token_urlsafe)

    def secret(self, about: str, size: int) -> str:
        """`size` bytes, in letters that are safe in an address. `about` keeps apart the secrets of a changed form."""
        nonce = self.cleaned_data["nonce"] or secrets.token_urlsafe()
        derived = salted_hmac("reservo.secret-form", f"{nonce} {about}", algorithm="sha256").digest()
        return urlsafe_base64_encode(derived[:size])


class PasswordForm(SecretForm):
    password = forms.CharField(
        label=_("Password"),
        required=False,
        strip=False,
        max_length=200,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("At least 10 characters. Leave it empty to have one generated."),
    )

    def __init__(self, *args: Any, user: User | None = None, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.user = user

    def clean_password(self) -> str:
        password: str = self.cleaned_data["password"]
        if password:
            owner = self.user or User(username=self.cleaned_data.get("username", ""))
            password_validation.validate_password(password, owner)
        return password

    def password_for(self, username: str) -> str:
        """The typed one, or else a generated one."""
        return self.cleaned_data.get("password") or self.secret(username, people.PASSWORD_BYTES)


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.REVIEWER)


class NewUserForm(RoleForm, PasswordForm):
    username = UsernameField(
        label=_("User name"),
        max_length=150,
        validators=[User.username_validator],
        widget=forms.TextInput({"autocomplete": "off"}),
    )
    field_order = ["username", "role", "password"]

    def clean(self) -> None:
        name = self.cleaned_data.get("username", "")
        # SQLite ignores the case of ASCII letters only.
        taken = {known.casefold() for known in User.objects.values_list("username", flat=True)}
        if name.casefold() in taken and not self.added_user():
            self.add_error("username", _("There is already a user with this name."))

    def added_user(self) -> User | None:
        """The user that this very form has just added, if it was sent twice."""
        if self.errors:
            return None
        recent = User.objects.filter(date_joined__gt=timezone.now() - SENT_TWICE_WITHIN, last_login=None)
        user = recent.filter(username=self.cleaned_data["username"], role=self.cleaned_data["role"]).first()
        return user if user and user.check_password(self.password_for(user.username)) else None


class TokenForm(SecretForm):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What will use it, such as “ERP import”."))
    user = forms.ModelChoiceField(
        User.objects.filter(is_active=True).order_by("username"),
        label=_("Acts as"),
        empty_label=None,
        help_text=_("It may do what this user's role may, and the audit trail names this user."),
    )


class CapsForm(forms.Form):
    max_calls = forms.IntegerField(
        label=_("Calls at once"),
        required=False,
        min_value=1,
        max_value=10_000,
        help_text=_("Across all processes. Further calls wait their turn."),
    )
    daily_dollars = forms.DecimalField(
        label=_("Spend a day, in US dollars"),
        required=False,
        min_value=0,
        max_digits=10,
        decimal_places=2,
        help_text=_("Once it is reached, Claude is not called, and one action runs the affected documents again."),
    )

    def clean_daily_dollars(self) -> object:
        cap, model = self.cleaned_data["daily_dollars"], choices.current().model
        if cap is not None and model not in settings.RESERVO.prices:
            message = _("The spend cannot be counted until RESERVO_PRICES has a price for %(model)s.")
            raise forms.ValidationError(message, params={"model": model})
        return cap
