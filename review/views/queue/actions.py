"""Assign, run again or reject many documents. A long job goes on over several requests, and shows its progress."""

from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext, gettext_lazy, ngettext, ngettext_lazy
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability, User
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.models import Document
from review.queries import selection
from review.services.reviewing import bulk, decisions, queue
from review.services.reviewing.editing import required_reason

DONE = {
    "assign": ngettext_lazy("%(count)s document assigned.", "%(count)s documents assigned.", "count"),
    "unassign": ngettext_lazy("%(count)s document unassigned.", "%(count)s documents unassigned.", "count"),
    "rerun": ngettext_lazy("%(count)s document will run again.", "%(count)s documents will run again.", "count"),
    "reject": ngettext_lazy("%(count)s document rejected.", "%(count)s documents rejected.", "count"),
}


class BulkForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ("assign", "rerun", "reject")])
    everything = forms.BooleanField(required=False)
    # When the list was drawn. What has arrived or changed status since then was not seen, and is left alone.
    as_of = forms.DateTimeField()
    to = forms.ModelChoiceField(
        User.objects.able_to(Ability.REVIEW),
        to_field_name="username",
        required=False,
        error_messages={"invalid_choice": gettext_lazy("That person cannot review documents.")},
    )
    reason = forms.CharField(required=False)
    after = forms.IntegerField(required=False, min_value=0, max_value=2**62)
    done = forms.IntegerField(required=False, min_value=0)
    held = forms.IntegerField(required=False, min_value=0)
    other = forms.IntegerField(required=False, min_value=0)

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        ids = forms.MultipleHiddenInput().value_from_datadict(self.data, self.files, "id")
        data["ids"] = {int(pk) for pk in ids if selection.is_id(pk)}
        if not (data["ids"] or data.get("everything")):
            raise forms.ValidationError(gettext("Select at least one document first."))
        if data.get("action") == "reject":
            try:
                required_reason(data.get("reason", ""))
            except Problem as problem:
                raise forms.ValidationError(problem.message.render(gettext)) from None
        return data


@requires(Ability.REVIEW)
@require_POST
def bulk_action(request: UserRequest) -> HttpResponse:
    form = BulkForm(request.POST)
    back = request.POST.get("back", "")
    if back not in {"/queue/", "/documents/"}:
        back = f"/queue/{queue.carried(request.GET)}"
    if not form.is_valid():
        messages.error(request, str(next(iter(form.errors.values()))[0]))
        return redirect(back)
    data = form.cleaned_data
    documents, unseen = _chosen(request, data)
    progress = bulk.apply(documents, _decision(request.user, data), data["after"] or 0)
    held = progress.refused["held"]
    in_this_request = {"done": progress.done, "held": held, "other": progress.refused.total() - held + unseen}
    counts = {name: (data[name] or 0) + count for name, count in in_this_request.items()}
    if progress.remaining:
        return _continue(request, progress, counts, back)
    action = data["action"]
    if action == "assign" and not data["to"]:
        action = "unassign"
    _report(request, action, **counts)
    return redirect(back)


def _chosen(request: UserRequest, data: dict[str, Any]) -> tuple[QuerySet[Document], int]:
    """The documents, and how many of the ticked ones are no longer as the list showed them."""
    documents = selection.in_queue(request.user, request.GET).filter(status_since__lte=data["as_of"])
    if data["everything"]:
        return documents, 0
    documents = documents.filter(pk__in=data["ids"])
    if data["after"]:  # The job's first request has counted them.
        return documents, 0
    return documents, len(data["ids"]) - documents.count()


def _decision(user: User, data: dict[str, Any]) -> Callable[[int], object]:
    if data["action"] == "assign":
        return lambda pk: decisions.assign(pk, user, data["to"])
    if data["action"] == "reject":
        return lambda pk: decisions.reject(pk, user, data["reason"])
    return lambda pk: decisions.rerun(pk, user)


def _continue(request: UserRequest, progress: bulk.Progress, counts: dict[str, int], back: str) -> HttpResponse:
    """The progress page, whose hidden form asks for the rest of the job."""
    moved_on = counts | {"after": progress.last_id}
    fields: list[tuple[str, object]] = list(moved_on.items())
    for name, values in request.POST.lists():
        if name not in moved_on and name != "csrfmiddlewaretoken":
            fields += [(name, value) for value in values]
    handled = sum(counts.values())
    context = {"fields": fields, "handled": handled, "total": handled + progress.remaining, "back": back}
    return render(request, "queue/progress.html", context)


def _report(request: UserRequest, action: str, done: int, held: int, other: int) -> None:
    said = [DONE[action] % {"count": done}]
    if held:
        template = ngettext(
            "%(count)s was left alone: someone is working on it.",
            "%(count)s were left alone: others are working on them.",
            held,
        )
        said.append(template % {"count": held})
    if other:
        template = ngettext(
            "%(count)s was left alone: it has changed, or does not allow this.",
            "%(count)s were left alone: they have changed, or do not allow this.",
            other,
        )
        said.append(template % {"count": other})
    messages.add_message(request, messages.WARNING if held or other else messages.SUCCESS, " ".join(said))
