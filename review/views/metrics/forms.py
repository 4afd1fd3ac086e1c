from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from review.metrics import counting, names
from review.metrics.selection import Selection
from review.models import DocumentType

USUAL = ("type", "since", "until")


class Filters(forms.Form):
    """Only the controls: `Selection.parse` reads what they send."""

    use_required_attribute = False

    type = forms.ChoiceField(label=_("Document type"))
    version = forms.ChoiceField(label=_("Version"))
    engine = forms.ChoiceField(label=_("Engine"))
    model = forms.ChoiceField(label=_("Model"))
    since = forms.DateField(label=_("From"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    until = forms.DateField(label=_("To"), widget=forms.DateInput({"type": "date"}, "%Y-%m-%d"))
    by = forms.ChoiceField(label=_("By"), choices=[("", _("Best fit")), *names.PERIODS.items()])
    reruns = forms.BooleanField(label=_("Include reruns"))

    def __init__(self, selection: Selection, by: str) -> None:
        super().__init__(initial=vars(selection) | {"by": by})
        types = dict(DocumentType.objects.exclude(live=None).values_list("name", "live__number"))
        used = counting.engines_used()
        self._offer("type", list(types))
        self._offer("version", list(range(types.get(selection.type, 0), 0, -1)))
        self._offer("engine", sorted({selection.engine, *(engine for engine, _model in used)} - {""}))
        self._offer("model", sorted({selection.model, *(model for _engine, model in used)} - {""}))
        self.fields["version"].disabled = not selection.type

    @property
    def usual(self) -> list[forms.BoundField]:
        return [self[name] for name in USUAL]

    @property
    def others(self) -> list[forms.BoundField]:
        """These are folded away."""
        return [field for field in self if field.name not in USUAL]

    @property
    def others_in_use(self) -> int:
        return sum(bool(field.value()) for field in self.others)

    def _offer(self, name: str, values: list[Any]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = [("", _("All")), *((value, value) for value in values)]
