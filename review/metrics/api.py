from typing import Any, Literal

from django.http import HttpResponse
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest
from reservo_site.accounts.tokens import TokenAuth
from reservo_site.core.messages import Problem
from reservo_site.core.periods import Period
from review.metrics import run_table, shapes
from review.metrics.report import Report
from review.metrics.selection import Selection

router = Router(tags=["Metrics"])


class MetricsQuery(Schema):
    type: str = Field("", description="A document type's name.")
    version: str = Field("", description="A version number of that type.")
    since: str = Field("", description="The first day, YYYY-MM-DD, in the site's time zone.")
    until: str = Field("", description="The last day.")
    engine: str = ""
    model: str = ""
    reruns: bool = Field(False, description="Count every finished run, not only each document's first.")
    by: Period = "week"
    format: Literal["json", "csv"] = "json"


@router.get("", auth=TokenAuth(Ability.ANALYSE), response=dict[str, Any])
@run_table.held_still()
def metrics(request: UserRequest, query: Query[MetricsQuery]) -> dict[str, Any] | HttpResponse:
    """Pass rates overall, by field, by error type and over time, and the fields behind most failures."""
    try:
        report = Report(Selection.parse(query.model_dump()), query.by)
    except Problem as problem:
        raise HttpError(422, str(problem)) from None
    if query.format == "csv":
        return HttpResponse(shapes.to_csv(report), "text/csv; charset=utf-8")
    return shapes.to_json(report)
