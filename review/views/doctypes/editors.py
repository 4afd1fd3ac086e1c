"""The forms that change one part of a type's draft."""

import json
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from reservo_site.accounts.roles import UserRequest
from reservo_site.claude import connection
from reservo_site.core.messages import Problem
from review.extraction.doctypes import diff
from review.extraction.doctypes.expressions import BUILT_IN_CHECKS, ExpressionError
from review.extraction.doctypes.merge import Json, Part
from review.extraction.doctypes.schema import BUILT_IN, Rule
from review.extraction.evaluation.suggest_labels import Target
from review.services.pipeline import engines
from review.services.tuning import descriptions, drafts, suggestions, trials
from review.services.tuning.drafts import Stale, Working
from review.views.doctypes import figures
from review.views.doctypes.forms import FieldForm, PartForm, RuleForm, SettingsForm
from review.views.doctypes.frame import page, said, seen, type_page


@type_page
def settings(request: UserRequest, working: Working) -> HttpResponse:
    form = SettingsForm(request.POST or None, Part("settings"), working.doc_type)
    if _saved(request, working, form):
        return redirect("doctypes:settings", working.name)
    return _editor(request, working, "settings", form, deletable=working.name not in BUILT_IN)


@type_page
def field(request: UserRequest, working: Working, field: str = "", table: str = "") -> HttpResponse:
    part = Part("columns" if table else "fields", field, table)
    target = _target(working, part)
    if request.method != "POST" and ((field and not target) or (table and not _is_table(working, table))):
        messages.info(request, gettext("The type no longer has the field %(name)s.") % {"name": field or table})
        return redirect("doctypes:fields", working.name)
    form = FieldForm(request.POST or None, part, working.doc_type)
    if "ask_claude" not in request.POST and _saved(request, working, form):
        stays = table or ("" if "remove" in request.POST else form.value["name"])
        return redirect("doctypes:field", working.name, stays) if stays else redirect("doctypes:fields", working.name)
    return _editor(request, working, "field", form, target=target, **(_record(request, working, target)))


def _is_table(working: Working, name: str) -> bool:
    return any(field.name == name and field.columns for field in working.doc_type.fields)


def _target(working: Working, part: Part) -> Target | None:
    owner = working.doc_type.by_name.get(part.table or part.name)
    column = owner.column(part.name) if owner and part.table else None
    return Target(working.doc_type, owner, column) if owner and (column or not part.table) else None


def _record(request: UserRequest, working: Working, target: Target | None) -> dict[str, Any]:
    """How the field has fared."""
    if not target or not working.live or target.owner.is_calculated:
        return {}
    record = figures.of_field(working, target) | {"claude_is_on": connection.is_on(working.name)}
    # Without JavaScript, suggestions come with the page.
    wanted = "suggest" in request.GET or "ask_claude" in request.POST
    return {"record": record, "suggested": _suggested(request, working, target) if wanted else None}


@type_page
def suggest(request: UserRequest, working: Working, field: str, table: str = "") -> HttpResponse:
    if not (target := _target(working, Part("columns" if table else "fields", field, table))):
        raise Http404
    return page(request, working, "parts/suggestions", suggested=_suggested(request, working, target))


def _suggested(request: UserRequest, working: Working, target: Target) -> dict[str, Any]:
    """Claude costs money, so only its own button asks it."""
    if "ask_claude" not in request.POST:
        return {"labels": [(found, json.dumps({"labels": [found.label]})) for found in suggestions.labels_for(target)]}
    try:
        record = figures.of_field(working, target)
        errors = [(found.example, found.count, found.received) for found in record["errors"]]
        proposal = descriptions.propose(target, errors, record["corrections"])
    except Problem as problem:
        return {"error": said(problem)}
    return {
        "proposal": proposal,
        "difference": diff.Difference("description", target.field.description, proposal.description),
        "value": json.dumps({"description": proposal.description, "labels": proposal.labels}),
    }


@type_page
def rule(request: UserRequest, working: Working, rule: str = "") -> HttpResponse:
    part = Part("rules", rule)
    if rule and request.method != "POST" and not part.of(working.doc_type):
        raise Http404
    form = RuleForm(request.POST or None, part, working.doc_type)
    if "try" not in request.POST and _saved(request, working, form):
        return redirect("doctypes:rules", working.name)
    checked = {} if form.is_bound and "check" in form.errors else _checked(working, form["check"].value() or "")
    return _editor(request, working, "rule", form, built_in_checks=list(BUILT_IN_CHECKS), **checked)


@require_POST
@type_page
def check(request: UserRequest, working: Working) -> HttpResponse:
    return page(request, working, "parts/check", **_checked(working, request.POST.get("check", "")))


def _checked(working: Working, text: str) -> dict[str, Any]:
    if not text.strip():
        return {}
    try:
        operands = working.doc_type.expression(text).operands
    except ExpressionError as error:
        return {"fault": said(error)}
    return {"trial": trials.of_rule(Rule(name="rule", field=operands[0], check=text), working.doc_type)}


def _editor(request: UserRequest, working: Working, template: str, form: PartForm, **context: Any) -> HttpResponse:
    status = 409 if form.has_error("__all__", "stale") else 400 if form.errors else 200
    return page(request, working, template, status, form=form, engine=engines.name_for(working.name), **context)


def _saved(request: UserRequest, working: Working, form: PartForm) -> bool:
    """A refusal goes into the form, which keeps what was typed."""
    removes = "remove" in request.POST and form.part.section != "settings"
    if not (form.is_valid() or removes):
        return False
    try:
        value = None if removes else _with_suggestion(form.value, request.POST.get("suggested", ""))
        if form.part.section == "fields" and (not value or value["name"] != form.part.name):
            drafts.require_unused(working.doc_type, form.part.name)
        drafts.change(working.name, request.user, form.part, value, seen(request))
    except Stale as problem:
        form.overtaken(said(problem), (drafts.find(working.name) or working).doc_type)
        return False
    except Problem as problem:
        form.add_error(None, said(problem))
        return False
    messages.success(request, gettext("Saved to the draft. Nothing changes for documents until you publish it."))
    return True


def _with_suggestion(value: Json, suggested: str) -> Json:
    """A suggestion's button submits the form, so that it adds to what was typed."""
    try:
        chosen = json.loads(suggested or "{}")
    except (ValueError, RecursionError):
        chosen = {}
    match chosen, value:
        case {"labels": list(added)}, {"labels": list(labels), "description": description}:
            labels += [label for label in added if label not in labels]
            return value | {"labels": labels, "description": chosen.get("description", description)}
    return value
