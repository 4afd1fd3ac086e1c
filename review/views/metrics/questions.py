"""The tabs of the metrics, and what each one's template needs beside the report."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from django.utils.translation import gettext_lazy as _

from reservo_site.core.rates import Rate
from review.extraction.errors import OF_READING
from review.metrics import fields, names, people
from review.metrics.questions.holds import ENDS
from review.metrics.report import Report
from review.metrics.selection import Selection
from review.views.metrics import overview
from review.views.metrics.charts import Charts

OVERVIEW = "overview"
FIELDS_LISTED = 12
MORE_FIELDS_CHARTED = 24
VERSIONS_SHOWN = 5
Context = dict[str, Any]


@dataclass(frozen=True)
class FieldRow:
    name: str
    title: str
    selection: Selection
    rates: fields.FieldRates

    @property
    def trouble(self) -> tuple[int, int]:
        """For sorting: its failures and corrections, and then how often it was absent."""
        return (
            self.rates.first.total - self.rates.first.count + self.rates.corrected.count,
            self.rates.absent.count,
        )


class Cell(NamedTuple):
    """Of the table of errors by field and type. `heat` is its count beside the largest."""

    error_type: str
    runs: int
    heat: Rate


def _fields(report: Report) -> Context:
    charts = Charts(report)
    rows = sorted(_field_rows(report), key=lambda row: row.trouble, reverse=True)
    failing, kinds = charts.failing_fields(), charts.seen_error_types()
    not_in_overview = failing[overview.FIELDS_CHARTED :]
    newest_first = report.published[::-1]
    return {
        "rows": rows[:FIELDS_LISTED],
        "more_rows": rows[FIELDS_LISTED:],
        "error_types": [names.ERROR_TYPES[kind] for kind in kinds],
        "heat_map": _heat_map(report, failing, kinds),
        "by_field": charts.by_field(not_in_overview[:MORE_FIELDS_CHARTED]),
        "published": [(version, *report.around(version)) for version in newest_first[:VERSIONS_SHOWN]],
    }


def _heat_map(report: Report, failing: list[str], kinds: list[str]) -> list[tuple[str, str, list[Cell]]]:
    """A row for each field that failed at a first attempt: its name, its title, and a cell for each error type."""
    counts = {}
    for name in failing:
        row = {kind: report.whole.field_failed_with(name, kind).count for kind in kinds}
        if any(row.values()):
            counts[name] = row
    most = max((max(row.values()) for row in counts.values()), default=0)
    rows = []
    for name, row in counts.items():
        cells = [Cell(kind, runs, Rate(runs, most)) for kind, runs in row.items()]
        rows.append((name, report.titles[name], cells))
    return rows


def _field_rows(report: Report) -> Iterator[FieldRow]:
    for name, tally in report.by_type.items():
        types = [report.types[pk] for pk in tally.versions]
        answered = dict.fromkeys(field.name for doc_type in types for field in doc_type.answered_fields)
        titles, selection = names.field_titles(types), replace(report.selection, type=name)
        reviews = report.reviews.only(tally.chosen)
        for field, rates in fields.rates_of(answered, tally, report.absences, reviews).items():
            yield FieldRow(field, titles[field], selection, rates)


def _retries(report: Report) -> Context:
    steps = [
        (names.STEPS.get(step, step), names.ENGINES.get(engine, engine), f"{engine}:{step}", rate)
        for (engine, step), rate in report.retries.by_step.items()
    ]
    fixed = [(kind.value, names.ERROR_TYPES[kind], report.whole.fixed_by_retry(kind)) for kind in OF_READING]
    return {
        "rescued": Rate(report.whole.stage("rescued").count, report.whole.retried.count),
        "steps": steps,
        "fields": [(report.titles[each.name], each) for each in report.retries.by_field],
        "error_types": sorted((row for row in fixed if row[2].total), key=lambda row: -row[2].total),
    }


def _suppliers(report: Report) -> Context:
    listed = report.suppliers.listed
    return {"suppliers": [(rates, str(rates.id), report.titles.get(rates.worst_field)) for rates in listed]}


def _approvals(report: Report) -> Context:
    most = max((record.values for record in report.grounds), default=0)
    return {
        "grounds": [(names.GROUNDS.get(r.ground, r.ground), r, Rate(r.values, most)) for r in report.grounds],
        "corrected_documents": people.corrected_documents(report.selection),
    }


def _holds(report: Report) -> Context:
    causes = [
        (cause, names.HOLDS.get(cause, cause), held, [(f"hold_{end}", held.ends[end]) for end in ENDS])
        for cause, held in report.holds.by_cause.items()
    ]
    return {"causes": causes, "ends": [names.HOLD_ENDS[end] for end in ENDS], "whole": report.holds.whole}


def _effort(report: Report) -> Context:
    return {
        "failures": [(names.FAILURES.get(code, code), count) for code, count in report.usage.failures.most_common()],
        "spending": sorted(report.usage.spending.items()),
    }


class Question(NamedTuple):
    title: object
    context: Callable[[Report], Context]
    # Whether it has something to say where no run has finished.
    without_runs: bool = False


QUESTIONS = {
    OVERVIEW: Question(_("Overview"), overview.whole),
    "fields": Question(_("Fields"), _fields),
    "retries": Question(_("Retries"), _retries),
    "suppliers": Question(_("Suppliers"), _suppliers),
    "approvals": Question(_("Approvals"), _approvals, without_runs=True),
    "holds": Question(_("Held"), _holds, without_runs=True),
    "effort": Question(_("Time and cost"), _effort, without_runs=True),
}
