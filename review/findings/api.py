from datetime import date
from typing import Annotated, Any

from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from ninja import Field, Query, Router, Schema
from ninja.errors import HttpError

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest
from reservo_site.accounts.tokens import TokenAuth
from reservo_site.core.messages import Problem
from reservo_site.core.periods import Period
from review.findings.core import reported
from review.findings.core.reported import Name, Origin, Path
from review.findings.core.schema import line_schema, reply_schema
from review.findings.models import Finding, Status
from review.findings.prompt import criteria_markdown
from review.findings.queries import Selection
from review.findings.services import importing, triage
from review.findings.shapes import finding_json, report_json

router = Router(tags=["Findings"])

FILE = {"type": "string", "format": "binary"}
FILE_BODY = {
    "application/octet-stream": {"schema": FILE},
    "multipart/form-data": {"schema": {"type": "object", "properties": {"file": FILE}}},
}


class Sender(Schema):
    repository: Name = Field("", description="Replaces the repository that the file names.")
    root: Path = Field("", description="The checkout's folder, which is taken off absolute paths.")


class Listing(Schema):
    repository: Name = ""
    detected_pattern: Name | None = None
    context: Name = ""
    status: reported.Status | None = None
    since: date | None = None
    limit: Annotated[int, Field(ge=1, le=1000)] = 100
    offset: Annotated[int, Field(ge=0, lt=2**31)] = 0


class Scope(Schema):
    repository: Name = ""
    since: date | None = None
    by: Period | None = None


class Decision(Schema):
    status: reported.Status
    reason: str = ""


@router.get("", auth=TokenAuth(Ability.READ))
def list_findings(request: UserRequest, query: Query[Listing]) -> dict[str, Any]:
    """Newest first."""
    findings = Selection(
        query.repository, query.detected_pattern, query.context, status=query.status or "", since=query.since
    ).findings()
    page = findings[query.offset : query.offset + query.limit]
    return {"count": findings.count(), "items": [finding_json(finding) for finding in page]}


@router.post("", auth=TokenAuth(Ability.REVIEW), openapi_extra={"requestBody": {"content": FILE_BODY}})
def import_findings(request: UserRequest, sender: Query[Sender]) -> dict[str, Any]:
    """SARIF 2.1.0 or JSON Lines, as the body or as the form field `file`. A malformed file is refused whole."""
    file: importing.Readable = request
    name = "API"
    if request.content_type == "multipart/form-data":
        if len(uploads := request.FILES.getlist("file")) != 1:
            raise HttpError(422, "Send one file, in the form field named file.")
        file, name = uploads[0], uploads[0].name or name
    try:
        return importing.import_file(request.user, file, name, Origin(sender.repository, sender.root)).as_json()
    except Problem as problem:
        raise HttpError(413 if problem.code == "too_large" else 422, str(problem)) from None


@router.get("/report", auth=TokenAuth(Ability.ANALYSE))
def findings_report(request: UserRequest, scope: Query[Scope]) -> dict[str, Any]:
    """Patterns, most dismissed first, each split by context."""
    return report_json(Selection(scope.repository, since=scope.since), scope.by)


@router.get("/criteria", auth=TokenAuth(Ability.READ))
def findings_criteria(request: UserRequest) -> HttpResponse:
    """The current criteria as Markdown, for the reviewer's prompt."""
    return HttpResponse(criteria_markdown(), content_type="text/markdown; charset=utf-8")


@router.get("/schema", auth=TokenAuth(Ability.READ))
def findings_schema(request: UserRequest, reply: bool = False) -> dict[str, Any]:
    """The JSON Schema of one line or, with `reply`, of an AI reviewer's whole answer."""
    return reply_schema() if reply else line_schema()


@router.post("/{int:finding_id}/decision", auth=TokenAuth(Ability.REVIEW))
def decide_finding(request: UserRequest, finding_id: int, decision: Decision) -> dict[str, Any]:
    """Accept, reopen, or dismiss with a reason."""
    findings = Finding.objects.filter(pk=finding_id)
    try:
        triage.decide(request.user, findings, Status(decision.status), decision.reason)
    except Problem as problem:
        raise HttpError(422, str(problem)) from None
    return finding_json(get_object_or_404(findings))
