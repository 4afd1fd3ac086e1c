from typing import Any
from urllib.parse import urlencode

from django import forms
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from review.findings import queries
from review.findings.core.reported import NAME_LENGTH, PATH_LENGTH
from review.findings.models import CONTEXT_LENGTH, Effect
from review.findings.queries import Selection

# In an address, an empty pattern means any. No pattern is named by a space, so that stands for none.
NO_PATTERN = " "
EFFECTS = [(effect.value, effect.label) for effect in Effect if effect != Effect.WITHDRAWN]


def address(name: str, **query: object) -> str:
    given = urlencode({key: value for key, value in query.items() if value})
    return reverse(f"findings:{name}") + (f"?{given}" if given else "")


def menu(label: Any) -> forms.CharField:
    """Any value is valid: one that no finding has selects nothing."""
    return forms.CharField(label=label, required=False, strip=False, widget=forms.Select)


class Filters(forms.Form):
    repository = menu(_("Repository"))
    since = forms.DateField(label=_("Since"), required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.full_clean()
        self.offer("repository", queries.values_of("repository"))

    def offer(self, name: str, values: list[str]) -> None:
        """Fills a menu with these values, and with the chosen one if it is not among them."""
        chosen = self.cleaned_data.get(name)
        if chosen and chosen not in values:
            values = [*values, chosen]
        named = [(value, _("No pattern") if value == NO_PATTERN else value) for value in values]
        self.fields[name].widget.choices = [("", _("All")), *named]

    @property
    def scope(self) -> dict[str, Any]:
        """What links to other pages carry along."""
        return {name: self.cleaned_data.get(name) for name in ("repository", "since")}

    def selection(self, status: str = "") -> Selection:
        given = self.cleaned_data
        return Selection(
            repository=given.get("repository", ""),
            context=given.get("context", ""),
            category=given.get("category", ""),
            text=given.get("text", ""),
            pattern=given["pattern"].strip() if given.get("pattern") else None,
            status=status,
            since=given.get("since"),
        )


class TriageFilters(Filters):
    text = forms.CharField(
        label=_("Search"),
        required=False,
        widget=forms.TextInput({"type": "search", "placeholder": _("Path, pattern or words")}),
    )
    pattern = menu(_("Pattern"))
    context = menu(_("Context"))
    category = menu(_("Category"))
    field_order = ["text", "pattern", "context", "category"]

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.offer("pattern", [*queries.values_of("pattern"), NO_PATTERN])
        self.offer("context", queries.context_names())
        self.offer("category", queries.values_of("category"))


class ReportFilters(Filters):
    by = forms.ChoiceField(
        label=_("Period"),
        required=False,
        choices=[("", _("Automatic")), ("day", _("Day")), ("week", _("Week")), ("month", _("Month"))],
    )


class UploadForm(forms.Form):
    file = forms.FileField(label=_("File"), allow_empty_file=True, help_text=_("SARIF 2.1.0 or JSON Lines."))
    repository = forms.CharField(
        label=_("Repository"),
        required=False,
        max_length=NAME_LENGTH,
        help_text=_("Optional. Replaces the repository that the file names."),
    )
    root = forms.CharField(
        label=_("Root folder"),
        required=False,
        max_length=PATH_LENGTH,
        help_text=_("Optional. The checkout's folder, if the file has absolute paths."),
    )


class ContextForm(forms.Form):
    name = forms.SlugField(label=_("Name"), max_length=CONTEXT_LENGTH)
    globs = forms.CharField(
        label=_("Path globs"),
        max_length=5000,
        widget=forms.Textarea({"rows": 4, "class": "mono", "spellcheck": "false"}),
        help_text=_("One a line, as in .gitignore: migrations/ or *.min.js or /docs/**. A leading ! excludes."),
    )

    def clean_name(self) -> str:
        return str(self.cleaned_data["name"]).lower()


class CriterionForm(forms.Form):
    effect = forms.ChoiceField(label=_("What should the reviewer do here?"), choices=EFFECTS, widget=forms.RadioSelect)
    text = forms.CharField(
        label=_("Criterion"),
        max_length=5000,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("Say what to report and what not, by what can be seen in the code. It goes into the prompt."),
    )
    based_on = forms.IntegerField(widget=forms.HiddenInput, min_value=0)
    silence_everywhere = forms.BooleanField(label=_("Yes, silence it everywhere"), required=False)
