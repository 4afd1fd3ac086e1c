from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

from django.http import HttpResponse, HttpResponseBadRequest, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from reservo_site.core.rates import Rate
from review.metrics import drill, fields, names, run_table, shapes
from review.metrics.diagnosis import diagnose
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.metrics.tallies import WHENS
from review.views.metrics.charts import Figures
from review.views.metrics.forms import Filters

FIELDS_SHOWN = 10
VERSIONS_SHOWN = 5


@dataclass(frozen=True)
class FieldRow:
    name: str
    selection: Selection
    rates: fields.FieldRates

    @property
    def cells(self) -> Iterator[tuple[Rate, str]]:
        """Each rate, and a link if there are documents to see."""
        for show, rate in vars(self.rates).items():
            documents = rate.total - rate.count if show in WHENS else rate.count
            yield rate, drill.link(self.selection, show, self.name) if documents else ""

    @property
    def trouble(self) -> tuple[int, int]:
        return (
            self.rates.first.total - self.rates.first.count + self.rates.corrected.count,
            self.rates.absent.count,
        )


@requires(Ability.ANALYSE)
@require_safe
@run_table.held_still()
def page(request: UserRequest) -> HttpResponse:
    if (params := _after_a_change_of_type(request.GET)) is not None:
        return redirect(f"{request.path}?{params.urlencode()}")
    by = request.GET.get("by", "")
    try:
        report = Report(Selection.parse(request.GET), by)
    except Problem as problem:
        context = {"problem": problem.message, "filters": Filters(Selection(), "", None), "filtered": True}
        return render(request, "metrics/page.html", context, status=400)
    selection = report.selection
    context = {
        "report": report,
        "filters": Filters(selection, by, report),
        "filtered": selection != Selection(),
        "query": selection.query(by=by),
        "documents": drill.link(selection),
        "failures": [(names.FAILURES.get(code, code), count) for code, count in report.usage.failures.most_common()],
        "spending": sorted(report.usage.spending.items()),
    }
    if report.whole.runs:
        context |= _results(report, request.GET.get("field", ""))
    return render(request, "metrics/page.html", context)


def _after_a_change_of_type(sent: QueryDict) -> QueryDict | None:
    """The form also sends the version and field that were chosen for the type that it showed."""
    if "was" not in sent:
        return None
    dropped = {"was"} if sent["was"] == sent.get("type", "") else {"was", "version", "field"}
    params = QueryDict(mutable=True)
    params.update({name: str(value) for name, value in sent.items() if value and name not in dropped})
    return params


def _results(report: Report, field: str) -> dict[str, Any]:
    figures, rows = Figures(report), sorted(_field_rows(report), key=lambda row: row.trouble, reverse=True)
    results = {
        "first": report.whole.passed("first"),
        "last": report.whole.passed("last"),
        "diagnoses": diagnose(report),
        "overall": figures.overall(),
        "published": [(version, *report.around(version)) for version in report.published[::-1][:VERSIONS_SHOWN]],
        "funnel": figures.funnel(),
        "causes": [chart for chart in (figures.heat_map(), figures.retries()) if chart],
        "trends": [*figures.by_field(), *figures.by_error_type()],
        "rows": rows[:FIELDS_SHOWN],
        "more_rows": rows[FIELDS_SHOWN:],
        "field": field,
    }
    if field in report.fields:
        errors = [(each.example.render(_), each) for each in fields.common_errors(report.selection, field)]
        results["focus"] = {"chart": figures.one_field(field), "rates": report.fields[field], "errors": errors}
    return results


def _field_rows(report: Report) -> Iterator[FieldRow]:
    for name, tally in report.by_type.items():
        answered = dict.fromkeys(field.name for pk in tally.versions for field in report.types[pk].answered_fields)
        for field, rates in fields.rates_of(answered, tally, report.absences, report.reviews.of(name)).items():
            yield FieldRow(field, replace(report.selection, type=name), rates)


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
