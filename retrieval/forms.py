from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reservo_site.core.messages import Problem
from retrieval.search.options import Options, Ranking
from retrieval.services.collections import checked_name
from retrieval.services.questions import checked_query

OPTION_NAMES = [field.name for field in fields(Options)]
RANKINGS = {str(Ranking.KEYWORDS): _("Keywords"), str(Ranking.HYBRID): _("Keywords and meaning")}


class QueryField(forms.CharField):
    def clean(self, value: Any) -> str:
        try:
            return checked_query(super().clean(value))
        except Problem as problem:
            raise forms.ValidationError(problem.message.render(gettext)) from None


class OptionsForm(forms.Form):
    ranking = forms.ChoiceField(label=_("Ranking"), choices=list(RANKINGS.items()))
    k = forms.IntegerField(label=_("Hits (k)"), min_value=1, max_value=50)
    max_attempts = forms.IntegerField(label=_("Cap on attempts"), min_value=1, max_value=10)
    min_refs = forms.IntegerField(label=_("Ids for a pointer (min_refs)"), min_value=1, max_value=20)
    k1 = forms.FloatField(label=_("Weight of repeats (k1)"), min_value=0, max_value=10)
    b = forms.FloatField(label=_("Penalty for length (b)"), min_value=0, max_value=1)

    def __init__(self, given: Mapping[str, Any], saved: Options) -> None:
        """What is left out or empty is as saved."""
        super().__init__(asdict(saved) | {name: given[name] for name in self.base_fields if given.get(name)})

    @property
    def controls(self) -> list[forms.BoundField]:
        return [self[name] for name in OptionsForm.base_fields]

    @property
    def options(self) -> Options:
        return Options(**{name: self.cleaned_data[name] for name in OPTION_NAMES})


class SearchForm(OptionsForm):
    q = QueryField(label=_("Question"), required=False)
    retry = QueryField(label=_("Your own retry"), required=False)
    # The question that the retry was typed for. With another question, the retry is left out.
    retry_of = QueryField(required=False)
    reformulator = forms.ChoiceField(
        label=_("Reformulator"), required=False, choices=[("claude", "Claude"), ("local", _("Local"))]
    )

    def clean(self) -> None:
        given = self.cleaned_data
        retry_of = given.pop("retry_of", "")
        if retry_of and retry_of != given.get("q"):
            given["retry"] = ""


class QuestionForm(forms.Form):
    q = QueryField(label=_("Question"))


class SavedQuestionForm(QuestionForm):
    chunk_id = forms.CharField(label=_("Right chunk"))


class UploadForm(forms.Form):
    collection = forms.CharField(label=_("Collection"))

    def clean_collection(self) -> str:
        try:
            return checked_name(self.cleaned_data["collection"])
        except Problem as problem:
            raise forms.ValidationError(problem.message.render(gettext)) from None


class ChoicesForm(UploadForm):
    """Comes with a field for each upload that is waiting under the ticket."""

    ticket = forms.UUIDField()
