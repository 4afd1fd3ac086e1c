from typing import Any

from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review.findings import figures, queries, report
from review.findings.comparison import Comparison, comparisons
from review.findings.core.verdicts import Tally
from review.findings.forms import NO_PATTERN, ReportFilters, address
from review.findings.models import Criterion, Finding
from review.findings.views.shared import asked, page

PAGE_SIZE = 25
HEADLINES = 3
# More labels than this overprint on the chart of all patterns. Each pattern's own charts mark every version.
LATEST_MARKERS = 3


@requires(Ability.ANALYSE)
def overview(request: UserRequest) -> HttpResponse:
    filters = ReportFilters(request.GET)
    findings = filters.selection().findings()
    summary = report.report(findings)
    series = report.series(findings, filters.cleaned_data.get("by"))
    versions = list(Criterion.objects.order_by("-published_at")[:LATEST_MARKERS])
    markers = figures.markers(versions, series, lambda each: f"{each.pattern:.24} v{each.version}")

    def link(name: str) -> str:
        return address("pattern", pattern=name or NO_PATTERN, **filters.scope)

    current = _current_comparisons(findings)
    rows = [_row(pattern, current, link(pattern.name)) for pattern in summary.patterns]
    context = {
        "filters": filters,
        "clear_url": address("report"),
        "report": summary,
        "headlines": _headlines(rows),
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "charts": [figures.shares(summary, link), figures.rates(series, summary.contexts, markers)],
    }
    return page(request, "report", context)


def _current_comparisons(findings: QuerySet[Finding]) -> dict[tuple[str, str], Comparison]:
    """By pattern and context, the comparison for the criterion that is in force."""
    in_force = set(queries.current_criteria())
    current = {}
    for comparison in comparisons(findings, Criterion.objects.all()):
        criterion = comparison.criterion
        if criterion in in_force:
            current[criterion.pattern, criterion.context] = comparison
    return current


def _row(pattern: report.Pattern, current: dict[tuple[str, str], Comparison], link: str) -> dict[str, Any]:
    criteria = [current[pattern.name, name] for name in pattern.contexts if (pattern.name, name) in current]
    without_criterion = [name for name in pattern.worst_contexts if (pattern.name, name) not in current]
    to_fix = without_criterion[0] if without_criterion else None
    return {
        "pattern": pattern,
        "link": link,
        "criteria": criteria,
        "to_fix": to_fix,
        "share": pattern.share.value,
        "write_url": address("write", pattern=pattern.name, context=to_fix) if pattern.name else "",
    }


def _headlines(rows: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The largest cause of dismissals that has no criterion yet, and then those that a criterion would help most."""
    unfixed = [row for row in rows if row["to_fix"]]
    if not unfixed:
        return []
    largest, *others = unfixed
    advised = [row for row in others if row["pattern"].advice]
    return [largest, *advised][:HEADLINES]


def _pattern_named(name: str, summary: report.Report) -> report.Pattern:
    """A pattern that the report lacks has empty tallies."""
    for pattern in summary.patterns:
        if pattern.name == name:
            return pattern
    return report.Pattern(name, dict.fromkeys(summary.contexts, Tally()), summary.total.dismissed)


@requires(Ability.ANALYSE)
def pattern(request: UserRequest) -> HttpResponse:
    filters, name = ReportFilters(request.GET), asked(request, "pattern")
    everything = filters.selection().findings()
    findings, summary = everything.filter(pattern=name), report.report(everything)
    shown = _pattern_named(name, summary)
    series = report.series(findings, filters.cleaned_data.get("by"), span=everything)
    versions = Criterion.objects.filter(pattern=name)
    markers = figures.markers(list(versions), series, lambda each: f"{each.context} v{each.version}")
    current = {each.context: each for each in queries.current_criteria().filter(pattern=name)}
    key = name or NO_PATTERN
    context = {
        "filters": filters,
        "clear_url": address("pattern", pattern=key),
        "pattern": shown,
        "key": key,
        "listing": address("triage", pattern=key, **filters.scope),
        "contexts": [
            (each, tally, current.get(each), address("write", pattern=name, context=each))
            for each, tally in shown.contexts.items()
        ],
        "charts": [draw(series, summary.contexts, markers) for draw in (figures.rates, figures.volume)],
        "comparisons": comparisons(everything, versions),
        "reasons": report.reasons(findings),
    }
    return page(request, "pattern", context)
