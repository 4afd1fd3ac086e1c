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
# Years at the calendar's very ends would overflow on their way to UTC.
EARLIEST_DAY, LATEST_DAY = date(1970, 1, 2), date(9000, 1, 1)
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
        if data["action"]:
            events = events.filter(action=data["action"])
        if data["since"]:
            events = events.filter(at__gte=_at(data["since"], time.min))
        if data["until"]:
            events = events.filter(at__lte=_at(data["until"], time.max))
        if data["user"] == SYSTEM:
            events = events.filter(user__isnull=True)
        elif data["user"] == PEOPLE:
            events = events.filter(user__isnull=False)
        elif data["user"]:
            events = events.filter(user__username=data["user"])
        return events


def _at(day: date, moment: time) -> datetime:
    day = min(max(day, EARLIEST_DAY), LATEST_DAY)
    return timezone.make_aware(datetime.combine(day, moment))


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
        address_of = getattr(self.subject, "get_absolute_url", None)
        return str(address_of()) if address_of else ""

    @property
    def before(self) -> str:
        return _shown(self.event.before)

    @property
    def after(self) -> str:
        template = NUMBERS.get(self.event.action)
        if template and self.event.after is not None:
            return template % {"number": self.event.after}
        return _shown(self.event.after)


def _shown(value: object) -> str:
    if value is None:
        return ""
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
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
