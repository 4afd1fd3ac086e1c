"""A draft's way to being live: its changes, its replays, and publication."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext, ngettext
from django.views.decorators.http import require_POST
from django_htmx.http import HttpResponseClientRefresh

from reservo_site.accounts.roles import UserRequest
from reservo_site.claude import connection
from reservo_site.core.messages import Problem
from review.extraction.doctypes import diff
from review.models import Replay, ReplayStatus, TypeVersion
from review.queries import replay_report
from review.services.pipeline import engines
from review.services.tuning import drafts, examples, new_fields, replay_cost, replays, upkeep
from review.services.tuning.drafts import Working
from review.views.doctypes.conclusion import sides_of
from review.views.doctypes.frame import page, refusals_shown, said, seen, type_page

SIZES = (25, 100, 250, replays.MAX_DOCUMENTS)
DEFAULT_SIZE = 100
REPLAYS_LISTED = 10
PER_PAGE = 25
GROUPS_PER_PAGE = 8
FIRST_OF_A_GROUP = 3


@type_page
def draft(request: UserRequest, working: Working) -> HttpResponse:
    return _draft_page(request, working)


def _draft_page(request: UserRequest, working: Working, status: int = 200, **context: Any) -> HttpResponse:
    if working.live:
        past = Replay.objects.filter(live__document_type=working.live.document_type_id)
        current = replay_report.latest_of(working.live, working.draft.definition) if working.draft else None
        context |= {
            "replays": past.select_related("live", "started_by")[:REPLAYS_LISTED],
            "report": current,
            "candidates": replays.candidates(working.live).count() + examples.of(working.name).count(),
            "waiting": upkeep.waiting(working.live).count(),
        }
    choices = {
        "sizes": SIZES,
        "size": DEFAULT_SIZE,
        "scopes": replays.SCOPES,
        "claude_is_on": connection.is_on(working.name),
        "engines": engines.NAMES,
        "engine": engines.name_for(working.name),
    }
    loosened = [change for change in working.changes if change.loosens]
    return page(request, working, "draft", status, loosened=loosened, **choices, **context)


@require_POST
@type_page
def publish(request: UserRequest, working: Working) -> HttpResponse:
    note = request.POST.get("note", "")
    try:
        version = drafts.publish(working.name, request.user, note, seen(request))
    except Problem as problem:
        return _draft_page(request, working, 409, note=note, error=said(problem))
    messages.success(request, gettext("Version %(number)s is live.") % {"number": version.number})
    if "rerun" in request.POST:
        rerun_open(request, version)
    return redirect("doctypes:version", working.name, version.number)


def rerun_open(request: UserRequest, live: TypeVersion) -> None:
    queued, left = upkeep.rerun_open(live, request.user)
    text = ngettext(
        "%(count)s open document is being read again.", "%(count)s open documents are being read again.", queued
    )
    messages.success(request, text % {"count": queued})
    if left:
        text = gettext("Left as they are, since someone holds them or there were too many at once: %(count)s.")
        messages.warning(request, text % {"count": left})


@require_POST
@type_page
def discard(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        drafts.discard(working.name, request.user, seen(request))
        messages.success(request, gettext("The draft is discarded."))
        return redirect("doctypes:fields", working.name) if working.live else redirect("doctypes:index")
    return redirect("doctypes:draft", working.name)


@require_POST
@type_page
def catch_up(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        if clashes := drafts.catch_up(working.name, request.user, seen(request)):
            text = gettext("Both changed these, and the draft's were kept. Check them: %(places)s.")
            messages.warning(request, text % {"places": ", ".join(clashes)})
    return redirect("doctypes:draft", working.name)


@require_POST
@type_page
def add_new_fields(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        new_fields.add_to_draft(working.name, request.user, seen(request))
    return redirect("doctypes:draft", working.name)


@require_POST
@type_page
def start_replay(request: UserRequest, working: Working) -> HttpResponse:
    """Where Claude is on, the admin first sees what the replay may cost, and must agree."""
    size = {str(size): size for size in SIZES}.get(request.POST.get("size", ""), DEFAULT_SIZE)
    scope = request.POST.get("scope", "latest")
    compared = (request.POST["first"], request.POST.get("second", "")) if "first" in request.POST else None
    with refusals_shown(request):
        if compared:
            replays.require_comparable(working.name, compared)
        if connection.is_on(working.name) and working.live and "agreed" not in request.POST:
            return _estimate_page(request, working, size, scope, compared)
        return redirect(replays.start(working.name, request.user, seen(request), size, scope, compared))
    return redirect("doctypes:draft", working.name)


def _estimate_page(
    request: UserRequest, working: Working, size: int, scope: str, compared: tuple[str, str] | None
) -> HttpResponse:
    """`compared` names two engines that both read with the draft. Without it, the live version meets the draft."""
    assert working.live
    chosen = list(replays.candidates(working.live, scope).values_list("pk", flat=True)[:size])
    if compared:
        sent = [working.doc_type for name in compared if engines.kind(name).is_remote]
        has_cascade = "cascade" in compared
    else:
        sent = [working.live.doc_type, working.doc_type]
        has_cascade = engines.name_for(working.name) == "cascade"
    estimate = replay_cost.estimate(chosen, sent, list(examples.of(working.name)))
    asked = {"size": size, "scope": scope, "compared": compared, "has_cascade": has_cascade}
    return page(request, working, "estimate", 200, estimate=estimate, **asked)


@type_page
def replay(request: UserRequest, working: Working, number: int) -> HttpResponse:
    found = get_object_or_404(Replay, pk=number, live__document_type__name=working.name)
    if request.method == "POST":
        with refusals_shown(request):
            if "resume" in request.POST:
                replays.resume(found)
            else:
                replays.cancel(found)
        return redirect(found)
    report = replay_report.Report(found)
    if request.htmx:
        if found.status == ReplayStatus.RUNNING:
            return page(request, working, "parts/progress", report=report)
        return HttpResponseClientRefresh()
    verdict = _verdict_shown(report, request.GET.get("show", ""))
    is_of_the_draft = working.draft and (found.definition, found.live) == (working.draft.definition, working.live)
    context = {
        "report": report,
        "verdict": verdict,
        "sides": sides_of(found),
        "changes": diff.changes(found.live.doc_type, found.doc_type),
        "is_current": is_of_the_draft and not found.other_engine,
    }
    return page(request, working, "replay", 200, **context, **_listed(request, report.groups(verdict)))


def _verdict_shown(report: replay_report.Report, asked: str) -> str:
    """The one that was asked for, or else the first that has documents."""
    if asked in report.by_verdict:
        return asked
    for verdict, documents in report.by_verdict.items():
        if documents:
            return verdict
    return "broken"


def _listed(request: UserRequest, groups: list[replay_report.Group]) -> dict[str, Any]:
    """A page of groups, each with its first documents. One that is opened has a page of its own documents."""
    numbered = list(enumerate(groups))
    for index, group in numbered:
        if str(index) == request.GET.get("group"):
            documents = Paginator(group.documents, PER_PAGE).get_page(request.GET.get("page"))
            return {"page": documents, "groups": [(index, group, documents)], "is_opened": True}
    shown = Paginator(numbered, GROUPS_PER_PAGE).get_page(request.GET.get("page"))
    return {"page": shown, "groups": [(index, group, group.documents[:FIRST_OF_A_GROUP]) for index, group in shown]}
