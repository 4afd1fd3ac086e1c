"""The whole site's audit trail, newest first."""

import json
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any

from django import forms
from django.apps import apps
from django.core.paginator import Paginator
from django.db.models import Model, QuerySet
from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils import timezone
from django.utils.text import Truncator
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from reservo_site.accounts.actions import action_label
from reservo_site.accounts.models import Ability, AuditEvent, User
from reservo_site.accounts.roles import UserRequest, requires

PAGE_SIZE = 50
MAX_SHOWN = 160
SYSTEM, PEOPLE = ":system", ":people"
# What the number that an action records stands for.
NUMBERS = {
    "approved": _("Revision %(number)s"),
    "published": _("Version %(number)s"),
    "attached": _("Document %(number)s"),
    "exported": _("Documents: %(number)s"),
    "replay_started": _("Documents: %(number)s"),
}


class TrailForm(forms.Form):
    user = forms.ChoiceField(label=_("Who"), required=False)
    action = forms.ChoiceField(label=_("Action"), required=False)
    since = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        names = User.objects.order_by("username").values_list("username", "username")
        actions = AuditEvent.objects.order_by("action").values_list("action", flat=True).distinct()
        labelled = sorted(((action, action_label(action)) for action in actions), key=lambda choice: choice[1])
        people = [(PEOPLE, _("Any person")), (SYSTEM, _("The system")), *names]
        for name, choices in (("user", people), ("action", labelled)):
            self.fields[name].choices = [("", _("Any")), *choices]  # type: ignore[attr-defined]

    def events(self) -> QuerySet[AuditEvent]:
        events: QuerySet[AuditEvent] = AuditEvent.objects.select_related("user").order_by("-pk")
        if not self.is_valid():
            return events.none()
        data = self.cleaned_data
        who = {"": {}, SYSTEM: {"user__isnull": True}, PEOPLE: {"user__isnull": False}}
        given = {
            "action": data["action"],
            "at__gte": _at(data["since"], time.min),
            "at__lte": _at(data["until"], time.max),
        }
        conditions = {name: value for name, value in given.items() if value}
        return events.filter(**conditions, **who.get(data["user"], {"user__username": data["user"]}))


def _at(day: date | None, moment: time) -> datetime | None:
    """Years at the calendar's very ends would overflow on their way to UTC."""
    if not day:
        return None
    return timezone.make_aware(datetime.combine(min(max(day, date(1970, 1, 2)), date(9000, 1, 1)), moment))


@dataclass(frozen=True)
class Line:
    event: AuditEvent
    # None once it has been deleted.
    subject: Model | None

    @property
    def action(self) -> str:
        return action_label(self.event.action)

    @property
    def link(self) -> str:
        if isinstance(self.subject, User):
            return reverse("user", args=[self.subject.pk])
        return str(getattr(self.subject, "get_absolute_url", str)())

    @property
    def before(self) -> str:
        return _shown(self.event.before)

    @property
    def after(self) -> str:
        after, counted = self.event.after, NUMBERS.get(self.event.action)
        return counted % {"number": after} if counted and after is not None else _shown(after)


def _shown(value: object) -> str:
    text = "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
    return Truncator(text).chars(MAX_SHOWN)


@requires(Ability.ADMINISTER)
@require_safe
def audit_page(request: UserRequest) -> HttpResponse:
    form = TrailForm(request.GET)
    page = Paginator(form.events(), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "settings/audit.html", {"form": form, "page": page, "lines": _lines(list(page))})


def _lines(events: Sequence[AuditEvent]) -> list[Line]:
    ids = defaultdict(set)
    for event in events:
        ids[event.subject_type].add(event.subject_id)
    models = {model._meta.label_lower: model for model in apps.get_models()}
    found = {label: models[label]._default_manager.in_bulk(ids[label]) for label in ids.keys() & models.keys()}
    return [Line(event, found.get(event.subject_type, {}).get(event.subject_id)) for event in events]
