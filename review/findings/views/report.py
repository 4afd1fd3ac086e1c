from typing import Any

from django.core.paginator import Paginator
from django.http import HttpResponse

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review.findings import figures, queries, report
from review.findings.comparison import comparisons
from review.findings.core.verdicts import Tally
from review.findings.forms import NO_PATTERN, ReportFilters, address
from review.findings.models import Criterion
from review.findings.views.shared import asked, page

PAGE_SIZE = 25
HEADLINES = 3
# More labels than this overprint on the chart of all patterns. Each pattern's own charts mark every version.
LATEST_MARKERS = 3


@requires(Ability.ANALYSE)
def overview(request: UserRequest) -> HttpResponse:
    filters = ReportFilters(request.GET)
    findings = filters.selection().findings()
    summary, series = report.report(findings), report.series(findings, filters.cleaned_data.get("by"))
    versions = list(Criterion.objects.order_by("-published_at")[:LATEST_MARKERS])
    markers = figures.markers(versions, series, lambda each: f"{each.pattern:.24} v{each.version}")
    in_force = set(queries.current_criteria())
    compared = comparisons(findings, Criterion.objects.all())
    current = {
        (each.criterion.pattern, each.criterion.context): each for each in compared if each.criterion in in_force
    }

    def link(name: str) -> str:
        return address("pattern", pattern=name or NO_PATTERN, **filters.scope)

    def row(pattern: report.Pattern) -> dict[str, Any]:
        criteria = [current[pattern.name, name] for name in pattern.contexts if (pattern.name, name) in current]
        to_fix = next((name for name in pattern.worst_contexts if (pattern.name, name) not in current), None)
        return {
            "pattern": pattern,
            "link": link(pattern.name),
            "criteria": criteria,
            "to_fix": to_fix,
            "share": pattern.share.value,
            "write_url": address("write", pattern=pattern.name, context=to_fix) if pattern.name else "",
        }

    rows = [row(pattern) for pattern in summary.patterns]
    # The largest cause of dismissals that has no criterion yet, and then those that a criterion would help most.
    unfixed = [each for each in rows if each["to_fix"]]
    headlines = unfixed[:1] + [each for each in unfixed[1:] if each["pattern"].advice]
    context = {
        "filters": filters,
        "clear_url": address("report"),
        "report": summary,
        "headlines": headlines[:HEADLINES],
        "page": Paginator(rows, PAGE_SIZE).get_page(request.GET.get("page")),
        "charts": [figures.shares(summary, link), figures.rates(series, summary.contexts, markers)],
    }
    return page(request, "report", context)


@requires(Ability.ANALYSE)
def pattern(request: UserRequest) -> HttpResponse:
    filters, name = ReportFilters(request.GET), asked(request, "pattern")
    everything = filters.selection().findings()
    findings, summary = everything.filter(pattern=name), report.report(everything)
    unseen = report.Pattern(name, dict.fromkeys(summary.contexts, Tally()), summary.total.dismissed)
    shown = next((each for each in summary.patterns if each.name == name), unseen)
    series = report.series(findings, filters.cleaned_data.get("by"), span=everything)
    versions = Criterion.objects.filter(pattern=name)
    markers = figures.markers(list(versions), series, lambda each: f"{each.context} v{each.version}")
    current = {each.context: each for each in queries.current_criteria().filter(pattern=name)}
    context = {
        "filters": filters,
        "clear_url": address("pattern", pattern=name or NO_PATTERN),
        "pattern": shown,
        "key": name or NO_PATTERN,
        "listing": address("triage", pattern=name or NO_PATTERN, **filters.scope),
        "contexts": [
            (each, tally, current.get(each), address("write", pattern=name, context=each))
            for each, tally in shown.contexts.items()
        ],
        "charts": [draw(series, summary.contexts, markers) for draw in (figures.rates, figures.volume)],
        "comparisons": comparisons(everything, versions),
        "reasons": report.reasons(findings),
    }
    return page(request, "pattern", context)
