"""How are we doing, and what is to fix? Also the closer look at one field or one error type."""

from typing import Any, NamedTuple

from django.utils.translation import gettext as _

from reservo_site.core.rates import Rate
from review.metrics import counting, fields, names
from review.metrics.diagnosis import diagnose, next_to_fix
from review.metrics.report import Report
from review.metrics.tallies import ENDS
from review.views.metrics.charts import Charts

FIELDS_CHARTED = 8


class End(NamedTuple):
    name: str
    title: str
    share: Rate
    documents: int


def whole(report: Report) -> dict[str, Any]:
    charts, diagnoses = Charts(report), diagnose(report)
    failing, to_fix = charts.failing_fields(), next_to_fix(report, diagnoses)
    return {
        "to_fix": to_fix,
        "fixed": [each for each in diagnoses if each.solved],
        "other_hotspots": [each for each in diagnoses if not each.solved and each is not to_fix],
        "overall": charts.overall(),
        "ends": [_end(report, name) for name in ENDS],
        "by_field": charts.by_field(failing[:FIELDS_CHARTED]),
        "more_failing": len(failing[FIELDS_CHARTED:]),
        "by_error_type": charts.by_error_type(),
    }


def _end(report: Report, name: str) -> End:
    share, selection = report.whole.end(name), report.selection
    documents = counting.documents_with(selection, "end", name) if selection.reruns else share.count
    return End(name, str(names.ENDS[name]), share, documents)


def one_field(report: Report, name: str) -> dict[str, Any]:
    if name not in report.whole.fields:
        return {"unknown": _("None of these runs has a field called “%(field)s”.") % {"field": name[:60]}}
    with_field = [doc_type for doc_type, tally in report.by_type.items() if name in tally.fields]
    return {
        "title": report.titles[name],
        "field": name,
        "editor": f"/doctypes/{with_field[0]}/fields/{name}/" if len(with_field) == 1 else "",
        "curve": Charts(report).one_field(name),
        "rates": fields.rates_of([name], report.whole, report.absences, report.reviews)[name],
        "errors": [(each.example.render(_), each) for each in fields.common_errors(report.selection, name)],
    }


def one_error_type(report: Report, kind: str) -> dict[str, Any]:
    if kind not in names.ERROR_TYPES:
        return {"unknown": _("The metrics count nothing called “%(name)s”.") % {"name": kind[:60]}}
    rates = {name: report.whole.field_failed_with(name, kind) for name in report.whole.fields}
    worst = sorted((name for name in rates if rates[name].count), key=lambda name: -rates[name].count)
    return {
        "title": names.ERROR_TYPES[kind],
        "error_type": kind,
        "curve": Charts(report).one_error_type(kind),
        "in_fields": [(name, report.titles[name], rates[name]) for name in worst],
    }
