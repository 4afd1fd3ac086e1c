"""The queue's page, and Next."""

from collections.abc import Mapping

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from reservo_site.accounts.models import Ability, User
from reservo_site.accounts.roles import UserRequest, requires
from review.models import Document, Status, TypeVersion
from review.queries import selection
from review.services.reviewing import queue
from review.views.queue import labels, rows
from review.views.queue.rows import Choice

# A link to another tab drops the filters that mean nothing there.
TAB_FILTERS = {"review": ("error", "field"), "input": ("error", "field"), "failed": ("cause",), "spot": ()}
SHARED_FILTERS = ("q", "type", "assignee", "age")


@requires(Ability.READ)
@require_safe
def queue_page(request: UserRequest) -> HttpResponse:
    user, tab = request.user, selection.tab_of(request.GET)
    filters = selection.given(request.GET, selection.QUEUE_FILTERS)
    documents = selection.in_queue(user, request.GET)
    standing = queue.standing(user, request.GET)
    people = list(User.objects.able_to(Ability.REVIEW).order_by("username").values_list("username", flat=True))
    context = rows.frame()
    context |= {
        "tab": tab,
        "tabs": [_tab(user, name, filters, standing.total if name == tab else None) for name in selection.TABS],
        "filters": filters,
        "choices": _choices(tab, filters, context["live"], people),
        "carried": queue.carried(request.GET),
        "standing": standing,
        "people": people,
        "page": rows.page_of(documents, request.GET.get("page"), standing.total),
        "has_documents": bool(standing.total) or Document.objects.exists(),
    }
    return render(request, "queue/queue.html", context)


@requires(Ability.REVIEW)
@require_POST
def open_next(request: UserRequest) -> HttpResponse:
    params = request.POST.dict() | request.GET.dict()
    if document_id := queue.next_for(request.user, params):
        return redirect(Document(pk=document_id).get_absolute_url() + queue.carried(params))
    messages.info(request, queue.why_none(request.user, params).render(_))
    return redirect(f"/queue/{queue.carried(params)}")


def _tab(user: User, name: str, filters: dict[str, str], total: int | None) -> dict[str, object]:
    params = {"tab": name} | selection.given(filters, SHARED_FILTERS + TAB_FILTERS[name])
    count = selection.count_in_queue(user, params) if total is None else total
    return {"name": name, "label": labels.TABS[name], "query": queue.carried(params), "count": count}


def _choices(tab: str, filters: dict[str, str], live: Mapping[str, TypeVersion], people: list[str]) -> list[Choice]:
    offered: dict[str, tuple[str, Mapping[str, object]]] = {"type": (_("Type"), rows.type_options(live))}
    if "error" in TAB_FILTERS[tab] or filters.keys() & {"error", "field"}:
        offered["error"] = _("Error"), labels.ERROR_TYPES
        offered["field"] = _("Field"), rows.field_options(live, filters.get("type", ""))
    if "cause" in TAB_FILTERS[tab] or "cause" in filters:
        offered["cause"] = _("Cause"), _causes()
    anyone = {selection.ME: _("Me"), selection.NOBODY: _("Nobody")}
    offered["assignee"] = _("Assignee"), anyone | {name: name for name in people}
    offered["age"] = _("Waiting"), labels.AGES
    return [Choice(name, label, options, filters.get(name, "")) for name, (label, options) in offered.items()]


def _causes() -> dict[str, object]:
    failed = Document.objects.filter(status=Status.FAILED).order_by("failure_code")
    codes = list(failed.values_list("failure_code", flat=True).distinct())
    causes: dict[str, object] = {}
    if not set(codes).isdisjoint(selection.CLAUDE_FAULTS):
        causes["claude"] = _("Claude was unavailable")
    for code in codes:
        causes[code] = labels.FAILURES.get(code, code)
    return causes
