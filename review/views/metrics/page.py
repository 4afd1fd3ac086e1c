from typing import Any

from django.http import HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.metrics import run_table, shapes
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.views.metrics import overview
from review.views.metrics.forms import Filters
from review.views.metrics.questions import OVERVIEW, QUESTIONS

# The parameters that turn the overview into the page of one field or one error type.
FOCUSES = {"field": overview.one_field, "error_type": overview.one_error_type}


@requires(Ability.ANALYSE)
@require_safe
@run_table.held_still()
def page(request: UserRequest, question: str) -> HttpResponse:
    if (params := _after_a_change_of_type(request.GET)) is not None:
        return redirect(f"{request.path}?{params.urlencode()}")
    by = request.GET.get("by", "")
    tabs = [("/metrics/" if name == OVERVIEW else f"/metrics/{name}/", each.title) for name, each in QUESTIONS.items()]
    try:
        report = Report(Selection.parse(request.GET), by)
    except Problem as problem:
        refusal = {"problem": problem.message, "filters": Filters(Selection(), ""), "filtered": True, "tabs": tabs}
        return render(request, "metrics/frame.html", refusal, status=400)
    selection = report.selection
    context: dict[str, Any] = {
        "report": report,
        "tabs": tabs,
        "filters": Filters(selection, by),
        "filtered": selection != Selection(),
        "query": selection.query(by=by),
    }
    if not (report.whole.runs or QUESTIONS[question].without_runs):
        return render(request, "metrics/empty.html", context)
    if question == OVERVIEW:
        for name, focus in FOCUSES.items():
            if value := request.GET.get(name):
                return render(request, "metrics/focus.html", context | focus(report, value) | {"kept": {name: value}})
    return render(request, f"metrics/{question}.html", context | QUESTIONS[question].context(report))


def _after_a_change_of_type(sent: QueryDict) -> QueryDict | None:
    """The form also sends the version and field that were chosen for the type that it showed."""
    if "was" not in sent:
        return None
    dropped = {"was"} if sent["was"] == sent.get("type", "") else {"was", "version", "field"}
    params = QueryDict(mutable=True)
    params.update({name: str(value) for name, value in sent.items() if value and name not in dropped})
    return params


@requires(Ability.ANALYSE)
@require_safe
@run_table.held_still()
def download(request: UserRequest) -> HttpResponse:
    try:
        report = Report(Selection.parse(request.GET), request.GET.get("by", ""))
    except Problem as problem:
        return HttpResponseBadRequest(problem.message.render(_), "text/plain; charset=utf-8")
    headers = {"Content-Disposition": 'attachment; filename="metrics.csv"'}
    return HttpResponse(shapes.to_csv(report), "text/csv; charset=utf-8", headers=headers)
