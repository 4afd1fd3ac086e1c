"""Published versions: what each changed, what it did to live traffic, and the way back."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from reservo_site.accounts.roles import UserRequest
from reservo_site.claude import connection
from review.extraction.doctypes import diff
from review.models import TypeVersion
from review.queries import replay_report
from review.services.tuning import drafts, replay_cost, upkeep
from review.services.tuning.drafts import Working
from review.views.doctypes import figures
from review.views.doctypes.frame import page, refusals_shown, seen, type_page
from review.views.doctypes.publishing import rerun_open
from review.views.doctypes.types import download

PER_PAGE = 25


def _version(working: Working, number: int) -> TypeVersion:
    return get_object_or_404(TypeVersion, document_type__name=working.name, number=number)


@type_page
def history(request: UserRequest, working: Working) -> HttpResponse:
    versions = TypeVersion.objects.filter(document_type__name=working.name).select_related("published_by")
    shown = Paginator(versions.order_by("-number"), PER_PAGE).get_page(request.GET.get("page"))
    rates = figures.by_version(working.name)
    return page(request, working, "history", page=shown, rows=[(version, rates.get(version.pk)) for version in shown])


@type_page
def version(request: UserRequest, working: Working, number: int) -> HttpResponse:
    shown = _version(working, number)
    assert working.live
    others = [other for other in range(working.live.number, 0, -1) if other != number]
    against = {str(other): other for other in others}.get(request.GET.get("against", ""), number - 1)
    other = _version(working, against) if against else None
    changes = diff.changes(other.doc_type if other else None, shown.doc_type)
    context: dict[str, object] = {"version": shown, "other": other, "others": others, "changes": changes}
    context["reruns"] = figures.reruns(shown)
    if other:
        context["traffic"] = figures.before_and_after(other, shown, changes)
        context["report"] = replay_report.latest_of(other, shown.definition)
    if shown == working.live:
        outdated = list(upkeep.outdated(shown).values_list("pk", flat=True)[: upkeep.RERUN_AT_ONCE])
        context["outdated"] = len(outdated)
        costs_money = outdated and connection.is_on(working.name)
        context["estimate"] = replay_cost.estimate(outdated, [shown.doc_type]) if costs_money else None
    else:
        context["undoes"] = diff.changes(working.live.doc_type, shown.doc_type)
    return page(request, working, "version", 200, **context)


@type_page
def export(request: UserRequest, working: Working, number: int) -> HttpResponse:
    return download(_version(working, number).doc_type, f"{working.name}-v{number}")


@require_POST
@type_page
def roll_back(request: UserRequest, working: Working, number: int) -> HttpResponse:
    _version(working, number)
    with refusals_shown(request):
        version = drafts.roll_back(working.name, number, request.user, request.POST.get("note", ""), seen(request))
        text = gettext("Version %(number)s is live, with the definition of version %(earlier)s.")
        messages.success(request, text % {"number": version.number, "earlier": number})
        return redirect("doctypes:version", working.name, version.number)
    return redirect("doctypes:version", working.name, number)


@require_POST
@type_page
def rerun(request: UserRequest, working: Working) -> HttpResponse:
    if not working.live:
        raise Http404
    rerun_open(request, working.live)
    return redirect("doctypes:version", working.name, working.live.number)
