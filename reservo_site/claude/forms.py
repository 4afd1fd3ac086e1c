"""The form in which an admin chooses the engines, and gives Claude its model, effort and key."""

from typing import Any

from django import forms
from django.conf import settings
from django.core.validators import RegexValidator
from django.db import transaction
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts.models import User
from reservo_site.claude import caps, choices, keys

# From the one that sends nothing to the one that sends the most.
ENGINES = {"local": _("Local"), "cascade": _("Local, then Claude"), "claude": _("Claude")}
ABOUT_ENGINES = {
    "local": _("Reads on this machine, for free. No document leaves it."),
    "cascade": _("Claude reads only what the local engine cannot get approved, and never a held document."),
    "claude": _("Claude reads every document."),
}
EFFORTS = {
    "": _("The model's default"),
    "low": _("Low"),
    "medium": _("Medium"),
    "high": _("High"),
    "xhigh": _("Very high"),
    "max": _("Maximum"),
}
TYPE_PREFIX = "engine_of_"
PRINTABLE = r"\A[!-~]+\Z"


class EngineForm(forms.Form):
    engine = forms.ChoiceField(label=_("Who reads the documents"), choices=ENGINES, widget=forms.RadioSelect)
    key = forms.CharField(
        label=_("API key"),
        required=False,
        validators=[RegexValidator(r"\A[!-~]{1,500}\Z", _("This is no API key. Paste it without any other text."))],
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    remove_key = forms.BooleanField(label=_("Remove the saved key"), required=False)
    model = forms.CharField(
        label=_("Claude model"),
        max_length=100,
        validators=[RegexValidator(PRINTABLE, _("Give the model's name as the API has it, without spaces."))],
        widget=forms.TextInput({"list": "models", "spellcheck": "false", "autocomplete": "off"}),
    )
    effort = forms.ChoiceField(
        label=_("Effort"), choices=EFFORTS, required=False, help_text=_("More effort takes longer and costs more.")
    )
    agreed = forms.BooleanField(label=_("I agree that this is sent"), required=False)

    def __init__(self, data: Any = None) -> None:
        self.now = now = choices.current()
        super().__init__(data, initial={"engine": now.engine, "model": now.model, "effort": now.effort})
        for name in ("engine", "model", "effort"):
            if choices.is_fixed(name):
                self._fix(name, f"RESERVO_{name.upper()}")
        self.has_saved_key = not keys.is_fixed() and bool(keys.current())
        self._describe_key()
        self.types = {} if choices.is_fixed("engine") else choices.type_titles()
        self._add_type_fields()

    def _describe_key(self) -> None:
        if keys.is_fixed():
            self._fix("key", "ANTHROPIC_API_KEY")
        elif self.has_saved_key:
            self.fields["key"].help_text = gettext("A key is saved, and is never shown. Leave this empty to keep it.")
        else:
            self.fields["key"].help_text = gettext("It is never shown again, and is in no log or backup.")
        if not self.has_saved_key:
            del self.fields["remove_key"]

    def _add_type_fields(self) -> None:
        for name, title in self.types.items():
            options = {"": gettext("As the site"), **ENGINES}
            self.fields[TYPE_PREFIX + name] = forms.ChoiceField(label=title, choices=options, required=False)
            self.initial[TYPE_PREFIX + name] = self.now.type_engines.get(name, "")

    def _fix(self, name: str, variable: str) -> None:
        """Disables a field whose value comes from the environment."""
        said = gettext("%(variable)s is set in the environment, which wins over this page.") % {"variable": variable}
        self.fields[name].disabled, self.fields[name].help_text = True, said

    @property
    def engine_options(self) -> list[tuple[Any, object]]:
        """Each radio button, with what choosing it means."""
        return [(button, ABOUT_ENGINES[button.data["value"]]) for button in self["engine"]]

    @property
    def type_fields(self) -> list[forms.BoundField]:
        return [self[TYPE_PREFIX + name] for name in self.types]

    @property
    def shows_types(self) -> bool:
        return any(field.value() for field in self.type_fields)

    def clean_model(self) -> str:
        model: str = self.cleaned_data["model"]
        is_capped = caps.control().daily_dollars is not None
        if model != self.now.model and is_capped and model not in settings.RESERVO.prices:
            message = _("The spend cannot be counted until RESERVO_PRICES has a price for %(model)s.")
            raise forms.ValidationError(message, params={"model": model})
        return model

    def clean(self) -> None:
        if self.errors:
            return
        data, chosen = self.cleaned_data, self._chosen()
        keeps_a_key = bool(keys.current()) and not data.get("remove_key")
        has_key = bool(data["key"]) or keeps_a_key
        if chosen.uses_claude and not has_key and not choices.is_fixed("engine"):
            self.add_error("key", gettext("Claude needs an API key. Enter one, or choose the local engine."))
        if self._sends_more(chosen) and not data["agreed"]:
            self.add_error("agreed", gettext("Nothing was saved. Read what is sent, and agree to it first."))

    def _chosen(self) -> choices.Choices:
        data = self.cleaned_data
        type_engines = {name: data[TYPE_PREFIX + name] for name in self.types if data[TYPE_PREFIX + name]}
        return choices.Choices(data["engine"], type_engines, data["model"], data["effort"])

    def _sends_more(self, chosen: choices.Choices) -> bool:
        """Whether more would be sent to Claude, for the site or for any type."""
        rank = list(ENGINES).index
        return any(rank(chosen.engine_for(name)) > rank(self.now.engine_for(name)) for name in ["", *self.types])

    @transaction.atomic
    def save(self, user: User) -> None:
        """Raises a Problem if the key cannot be stored, and then changes nothing."""
        choices.save(user, self._chosen())
        if self.cleaned_data["key"]:
            keys.save(user, self.cleaned_data["key"])
        elif self.cleaned_data.get("remove_key"):
            keys.remove(user)
        caps.resume()
