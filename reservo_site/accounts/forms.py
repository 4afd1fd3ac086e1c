from typing import Any

from django import forms
from django.conf import settings
from django.contrib.auth import password_validation
from django.contrib.auth.forms import UsernameField
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts.models import Role, User

ROLE_HELP = {
    Role.REVIEWER: _("Uploads, reviews, approves and rejects documents. Exports, searches and triages findings."),
    Role.ANALYST: _("Reads documents, metrics and reports. Exports and searches. Changes nothing."),
    Role.ADMIN: _("All of that, and document types, collections, criteria, users, tokens and settings."),
}


class PasswordForm(forms.Form):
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

    def clean_username(self) -> str:
        name: str = self.cleaned_data["username"]
        # SQLite ignores the case of ASCII letters only.
        if name.casefold() in {taken.casefold() for taken in User.objects.values_list("username", flat=True)}:
            raise forms.ValidationError(_("There is already a user with this name."))
        return name


class TokenForm(forms.Form):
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
        help_text=_("Once it is reached, documents fail with that cause and can be run again in one action."),
    )

    def clean_daily_dollars(self) -> object:
        cap, model = self.cleaned_data["daily_dollars"], settings.RESERVO.model
        if cap is not None and model not in settings.RESERVO.prices:
            message = _("The spend cannot be counted until RESERVO_PRICES has a price for %(model)s.")
            raise forms.ValidationError(message, params={"model": model})
        return cap
