"""Every route and who may use it, stated apart from the views so that it cannot repeat their mistakes."""

import re
from typing import NamedTuple

from django.urls import URLResolver, get_resolver

ROLES = ("reviewer", "analyst", "admin")
OPEN = """
    GET /healthz
    GET,POST /accounts/login/
    GET,POST /api/v1/
"""
EVERY_ROLE = """
    GET /
    GET /assets/plotly-<version>.min.js
    POST /accounts/logout/
    GET,POST /accounts/password/
    GET /queue/
    GET /documents/
    GET /documents/<document_id>/
    GET /documents/<document_id>/status/
    GET /documents/<document_id>/files/<position>/
    GET /documents/<document_id>/files/<position>/pages/<number>.jpg
    GET /documents/<document_id>/files/<position>/pages/<number>.json
    GET /documents/<document_id>/split/original
    GET /suppliers/
    GET /suppliers/<supplier_id>/
    GET /export/
    GET /export/batches/<batch_id>.<format>
    GET /findings/
    GET /findings/<pk>/
    GET /findings/schema.json
    GET /findings/criteria/
    GET /playground/
    GET /playground/documents/
    GET /playground/documents/chunks/
    GET /playground/documents/pointers/
    GET /playground/documents/broken/
    GET /playground/unanswered/
    GET /playground/saved/
    GET /playground/rates/
    GET /playground/ranking/progress/
    GET /playground/collections/
    GET /api/v1/docs
    GET /api/v1/openapi.json
    GET /api/v1/documents
    GET /api/v1/documents/<document_id>
    GET /api/v1/doctypes
    GET /api/v1/export
    GET /api/v1/export/batches/<batch_id>
    GET /api/v1/findings
    GET /api/v1/findings/criteria
    GET /api/v1/findings/schema
"""
REVIEWERS_AND_ADMINS = """
    POST /queue/next/
    POST /queue/bulk/
    GET,POST /documents/upload/
    GET /documents/upload/status/
    POST /documents/<document_id>/
    POST /documents/<document_id>/claim/
    GET,POST /documents/<document_id>/split/
    GET /documents/<document_id>/split/pages/<number>.jpg
    GET /documents/<document_id>/upcoming/
    POST /export/batches/
    POST /findings/
    POST /findings/<pk>/
    GET,POST /findings/import/
    POST /findings/import/<pk>/undo/
    POST /playground/unanswered/add/
    POST /playground/unanswered/<pk>/
    POST /playground/saved/add/
    POST /playground/saved/<pk>/remove/
    POST /api/v1/documents
    PATCH /api/v1/documents/<document_id>
    POST /api/v1/documents/<document_id>/waivers
    POST /api/v1/documents/<document_id>/approve
    POST /api/v1/documents/<document_id>/reject
    POST /api/v1/documents/<document_id>/reopen
    POST /api/v1/documents/<document_id>/rerun
    POST /api/v1/export/batches
    POST /api/v1/findings
    POST /api/v1/findings/<finding_id>/decision
"""
ANALYSTS_AND_ADMINS = """
    GET /metrics/
    GET /metrics/metrics.csv
    GET /metrics/fields/
    GET /metrics/retries/
    GET /metrics/suppliers/
    GET /metrics/approvals/
    GET /metrics/holds/
    GET /metrics/effort/
    GET /findings/report/
    GET /findings/report/pattern/
    GET /api/v1/metrics
    GET /api/v1/findings/report
"""
ADMINS = """
    GET,POST /settings/
    POST /settings/claude/test/
    GET,POST /settings/users/
    GET /settings/users/<user_id>/
    POST /settings/users/<user_id>/change/
    POST /settings/users/<user_id>/password/
    GET,POST /settings/companies/
    POST /settings/companies/<company_id>/
    GET,POST /settings/holds/
    GET,POST /suppliers/import/
    GET,POST /suppliers/<supplier_id>/edit/
    GET,POST /export/layouts/new/
    GET,POST /export/layouts/<layout_id>/
    GET,POST /settings/tokens/
    POST /settings/tokens/<token_id>/revoke/
    GET,POST /settings/sources/
    POST /settings/sources/mailbox/
    GET,POST /settings/webhooks/
    POST /settings/webhooks/<webhook_id>/
    GET,POST /settings/samples/
    GET /settings/audit/
    GET /lessons/
    POST /lessons/<pk>/forget/
    POST /lessons/<pk>/forget-issuer/
    GET /doctypes/
    GET,POST /doctypes/_new/
    GET,POST /doctypes/_import/
    GET /doctypes/<name>/
    POST /doctypes/<name>/move/
    GET,POST /doctypes/<name>/fields/add-field/
    GET,POST /doctypes/<name>/fields/<field>/
    GET,POST /doctypes/<name>/fields/<field>/suggestions/
    POST /doctypes/<name>/fields/<table>/move/
    GET,POST /doctypes/<name>/fields/<table>/columns/add-column/
    GET,POST /doctypes/<name>/fields/<table>/columns/<field>/
    GET,POST /doctypes/<name>/fields/<table>/columns/<field>/suggestions/
    GET,POST /doctypes/<name>/examples/
    POST /doctypes/<name>/examples/describe/
    GET,POST /doctypes/<name>/examples/<number>/
    POST /doctypes/<name>/examples/<number>/remove/
    GET /doctypes/<name>/examples/<number>/pages/<position>.jpg
    GET /doctypes/<name>/rules/
    GET,POST /doctypes/<name>/rules/add-rule/
    POST /doctypes/<name>/rules/try-check/
    GET,POST /doctypes/<name>/rules/<rule>/
    GET,POST /doctypes/<name>/settings/
    GET /doctypes/<name>/prompt/
    GET,POST /doctypes/<name>/try/
    GET /doctypes/<name>/export/
    POST /doctypes/<name>/delete/
    GET /doctypes/<name>/draft/
    POST /doctypes/<name>/draft/publish/
    POST /doctypes/<name>/draft/discard/
    POST /doctypes/<name>/draft/new-fields/
    POST /doctypes/<name>/draft/catch-up/
    POST /doctypes/<name>/replays/
    GET,POST /doctypes/<name>/replays/<number>/
    GET /doctypes/<name>/versions/
    GET /doctypes/<name>/versions/<number>/
    GET /doctypes/<name>/versions/<number>/export/
    POST /doctypes/<name>/versions/<number>/roll-back/
    POST /doctypes/<name>/rerun/
    POST /findings/samples/remove/
    GET,POST /findings/criteria/write/
    POST /findings/criteria/reach/
    POST /findings/criteria/<pk>/withdraw/
    GET,POST /findings/contexts/
    GET,POST /findings/contexts/<pk>/
    POST /findings/contexts/<pk>/first/
    POST /findings/contexts/<pk>/delete/
    POST /playground/settings/
    POST /playground/ranking/
    POST /playground/collections/replace/
    GET,POST /settings/menu/
    POST /playground/documents/<pk>/remove/
    POST /playground/collections/
    POST /playground/collections/delete/
"""


class Route(NamedTuple):
    method: str
    pattern: str
    allowed: tuple[str, ...]

    def __str__(self):
        return f"{self.method} {self.pattern}"

    @property
    def takes_token(self):
        """The API's reference is a page like any other."""
        return self.pattern.startswith("/api/") and self.pattern not in {"/api/v1/docs", "/api/v1/openapi.json"}


ROUTES = [
    Route(method, pattern, allowed)
    for table, allowed in {
        OPEN: ("anonymous", *ROLES),
        EVERY_ROLE: ROLES,
        REVIEWERS_AND_ADMINS: ("reviewer", "admin"),
        ANALYSTS_AND_ADMINS: ("analyst", "admin"),
        ADMINS: ("admin",),
    }.items()
    for methods, pattern in map(str.split, table.strip().splitlines())
    for method in methods.split(",")
]


def served(resolver=None, prefix="/"):
    """The URLconf's patterns, written as they are above."""
    for entry in (resolver or get_resolver()).url_patterns:
        pattern = prefix + re.sub(r"<\w+:", "<", str(entry.pattern))
        yield from served(entry, pattern) if isinstance(entry, URLResolver) else [pattern]
