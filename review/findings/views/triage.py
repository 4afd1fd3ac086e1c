from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Max, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django_htmx.http import trigger_client_event

from reservo_site.accounts import audit
from reservo_site.accounts.models import Ability, AuditEvent
from reservo_site.accounts.roles import UserRequest, ensure, requires
from reservo_site.core.messages import N_, Problem
from review.findings import queries
from review.findings.forms import TriageFilters, address
from review.findings.models import Finding, Status
from review.findings.report import reasons
from review.findings.services import triage
from review.findings.views.shared import ids_in, page, translated

PAGE_SIZE = 50


@requires(Ability.READ)
def findings(request: UserRequest) -> HttpResponse:
    filters = TriageFilters(request.GET)
    tab = request.GET.get("status", "")
    if tab not in {*Status.values, "all"}:
        tab = Status.OPEN.value
    listed = filters.selection("" if tab == "all" else tab).findings()
    if request.method != "POST":
        return page(request, "triage", _listing(request, filters, tab, listed))
    ensure(request.user, Ability.REVIEW)
    try:
        if not filters.is_valid():
            raise Problem("filters", N_("Correct the filters first."))
        level, text = _decide(request, *_chosen(request, listed))
    except Problem as problem:
        if request.htmx:
            return HttpResponse(translated(problem), "text/plain; charset=utf-8", status=422)
        return page(request, "triage", _listing(request, filters, tab, listed) | _typed(request, problem), status=422)
    if request.htmx:
        # The reason stays, since the next finding often has the same one.
        context = _listing(request, filters, tab, listed) | {"reason": request.POST.get("reason")}
        response = render(request, "findings/list.html", context)
        return trigger_client_event(response, "toast", {"text": text, "level": messages.DEFAULT_TAGS[level]})
    messages.add_message(request, level, text)
    return redirect(request.get_full_path())


@requires(Ability.READ)
def finding(request: UserRequest, pk: int) -> HttpResponse:
    as_of = triage.last_event()
    shown = get_object_or_404(Finding.objects.select_related("decided_by"), pk=pk)
    typed: dict[str, Any] = {}
    if request.method == "POST":
        ensure(request.user, Ability.REVIEW)
        try:
            messages.add_message(request, *_decide(request, Finding.objects.filter(pk=pk), 1))
            return redirect(request.path)
        except Problem as problem:
            typed = _typed(request, problem)
    context = {
        "finding": shown,
        "as_of": as_of,
        "history": [(event, _author(event), Status(event.after).label) for event in audit.trail(shown)],
        "criterion": queries.current_criteria().filter(pattern=shown.pattern, context=shown.context).first(),
        "reasons": _suggestions(),
    }
    return page(request, "finding", context | typed, status=422 if typed else 200)


def _author(event: AuditEvent) -> str:
    return _("An imported file") if event.action == "finding_updated" else str(event.user)


def _listing(request: UserRequest, filters: TriageFilters, tab: str, listed: QuerySet[Finding]) -> dict[str, Any]:
    tally = queries.tally(filters.selection().findings())
    tabs = [(status.value, status.label, getattr(tally, status.value)) for status in Status]
    return {
        "as_of": triage.last_event(),
        "filters": filters,
        "clear_url": address("triage", status=tab),
        "status": tab,
        "tabs": [*tabs, ("all", _("All"), tally.findings)],
        "newest": Finding.objects.aggregate(newest=Max("pk"))["newest"],
        "page": Paginator(listed.select_related("decided_by"), PAGE_SIZE).get_page(request.GET.get("page")),
        "reasons": _suggestions(),
    }


def _suggestions() -> list[str]:
    """Reasons to offer, since the report can count a reason only if it is always given in the same words."""
    usual = [_("False positive"), _("Intended here"), _("Only test data"), _("Not worth changing")]
    typed = [reason for reason, _count in reasons(Finding.objects.exclude(decided_by=None))]
    return list(dict.fromkeys([*typed, *usual]))


def _typed(request: UserRequest, problem: Problem) -> dict[str, Any]:
    """The error, and what the person had entered, for showing the form again."""
    return {
        "error": translated(problem),
        "ticked": ids_in(request.POST.getlist("ids")),
        "reason": request.POST.get("reason"),
    }


def _chosen(request: UserRequest, listed: QuerySet[Finding]) -> tuple[QuerySet[Finding], int]:
    """The findings to decide, and how many were ticked (0 for all that match).

    Findings that were imported after the page was loaded are not among them.
    """
    if newest := ids_in(request.POST.getlist("all_up_to")):
        return listed.filter(pk__lte=newest[0]), 0
    if ids := ids_in(request.POST.getlist("ids"))[:PAGE_SIZE]:
        return listed.filter(pk__in=ids), len(ids)
    raise Problem("none_chosen", N_("Select at least one finding."))


def _decide(request: UserRequest, chosen: QuerySet[Finding], expected: int) -> tuple[int, str]:
    """Returns the level and the text of the message that says what was done."""
    if (status := request.POST.get("decision", "")) not in Status.values:
        raise Problem("no_decision", N_("Choose whether to accept, dismiss or reopen."))
    if as_of := ids_in(request.POST.getlist("as_of")):
        chosen = triage.undecided_since(as_of[0], request.user, chosen)
    count = triage.decide(request.user, chosen, Status(status), request.POST.get("reason", ""))
    sentences = {
        "accepted": ngettext("Accepted %(count)s finding.", "Accepted %(count)s findings.", count),
        "dismissed": ngettext("Dismissed %(count)s finding.", "Dismissed %(count)s findings.", count),
        "open": ngettext("Reopened %(count)s finding.", "Reopened %(count)s findings.", count),
    }
    text = sentences[status] % {"count": count}
    if count >= expected:
        return messages.SUCCESS, text
    left = _("Changed meanwhile by someone else, and left so: %(count)s.") % {"count": expected - count}
    return messages.WARNING, f"{text} {left}"
