"""The JSON that the command and the API give."""

from typing import Any

from reservo_site.core.periods import Period
from review.findings.comparison import comparisons
from review.findings.models import Criterion, Finding
from review.findings.queries import Selection
from review.findings.report import report, series, tally_json


def report_json(selection: Selection, by: Period | None) -> dict[str, Any]:
    findings = selection.findings()
    summary = report(findings)
    return {
        **tally_json(summary.total),
        "patterns": [pattern.as_json() for pattern in summary.patterns],
        "series": series(findings, by).as_json(),
        "criteria": [each.as_json() for each in comparisons(findings, Criterion.objects.all())],
    }


def finding_json(finding: Finding) -> dict[str, Any]:
    names = ("id", "repository", "path", "line", "context", "category", "message", "snippet", "status", "reason")
    values = {name: getattr(finding, name) for name in names}
    return values | {"detected_pattern": finding.pattern or None, "date": finding.found_at.isoformat()}
