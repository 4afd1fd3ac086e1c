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
from review.views.doctypes.frame import page, part_of, said, seen, to_field, type_page


@type_page
def settings(request: UserRequest, working: Working) -> HttpResponse:
    form = SettingsForm(request.POST or None, Part("settings"), working.doc_type)
    if _saved(request, working, form):
        return redirect("doctypes:settings", working.name)
    return _editor(request, working, "settings", form, deletable=working.name not in BUILT_IN)


@type_page
def field(request: UserRequest, working: Working, field: str = "", table: str = "") -> HttpResponse:
    part = part_of(field, table)
    target = _target(working, part)
    if request.method != "POST" and _is_gone(working, part, target):
        messages.info(request, gettext("The type no longer has the field %(name)s.") % {"name": field or table})
        return redirect("doctypes:fields", working.name)
    form = FieldForm(request.POST or None, part, working.doc_type)
    if "ask_claude" not in request.POST and _saved(request, working, form):
        if table or "remove" in request.POST:
            return to_field(working, table)
        return to_field(working, form.value["name"])
    return _editor(request, working, "field", form, target=target, **_record(request, working, target))


def _is_gone(working: Working, part: Part, target: Target | None) -> bool:
    """Whether the address names a field, column or table that the draft does not have."""
    if part.name and not target:
        return True
    if not part.table:
        return False
    table = working.doc_type.by_name.get(part.table)
    return not (table and table.columns)


def _target(working: Working, part: Part) -> Target | None:
    owner = working.doc_type.by_name.get(part.table or part.name)
    if owner is None:
        return None
    if not part.table:
        return Target(working.doc_type, owner, None)
    column = owner.column(part.name)
    return Target(working.doc_type, owner, column) if column else None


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
    target = _target(working, part_of(field, table))
    if not target:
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
    checked = {} if form.has_error("check") else _checked(working, form["check"].value() or "")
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
    if form.has_error("__all__", "stale"):
        status = 409
    elif form.errors:
        status = 400
    else:
        status = 200
    return page(request, working, template, status, form=form, engine=engines.name_for(working.name), **context)


def _saved(request: UserRequest, working: Working, form: PartForm) -> bool:
    """A refusal goes into the form, which keeps what was typed."""
    removes = "remove" in request.POST and form.part.section != "settings"
    if not (form.is_valid() or removes):
        return False
    try:
        value = None if removes else _with_suggestion(form.value, request.POST.get("suggested", ""))
        if _takes_field_away(form.part, value):
            drafts.require_unused(working.doc_type, form.part.name)
        drafts.change(working.name, request.user, form.part, value, seen(request))
    except Stale as problem:
        latest = drafts.find(working.name) or working
        form.overtaken(said(problem), latest.doc_type)
        return False
    except Problem as problem:
        form.add_error(None, said(problem))
        return False
    messages.success(request, gettext("Saved to the draft. Nothing changes for documents until you publish it."))
    return True


def _takes_field_away(part: Part, value: Json | None) -> bool:
    """Whether the change removes or renames a field, which a rule may still use."""
    if part.section != "fields":
        return False
    return not value or value["name"] != part.name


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
