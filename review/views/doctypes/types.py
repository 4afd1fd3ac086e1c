"""The list of types, and whole types: new, imported, exported, shown, tried and deleted."""

import json

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.claude import connection
from reservo_site.core.messages import N_, Problem
from reservo_site.limits import limits
from review.extraction.doctypes import files
from review.extraction.doctypes.schema import DocType
from review.extraction.engines.claude.prompt import REPLY_SCHEMA, system_prompt
from review.metrics.fields import field_rates
from review.services.tuning import drafts, trials, upkeep
from review.services.tuning.drafts import Working
from review.views.doctypes import figures
from review.views.doctypes.examples import after_upload
from review.views.doctypes.forms import NewTypeForm
from review.views.doctypes.frame import page, part_of, refusals_shown, said, seen, to_field, type_page


@requires(Ability.ADMINISTER)
def index(request: UserRequest) -> HttpResponse:
    whole = figures.tally()
    tallies = [(working, whole.of(working.name)) for working in drafts.everything()]
    rows = [(working, tally.passed("first"), tally.passed("last")) for working, tally in tallies]
    return render(request, "doctypes/index.html", {"rows": rows, "days": figures.DAYS})


@requires(Ability.ADMINISTER)
def create(request: UserRequest) -> HttpResponse:
    form = NewTypeForm(request.POST or None, [working.doc_type for working in drafts.everything()])
    if form.is_valid():
        try:
            doc_type = form.doc_type
            drafts.create(doc_type, request.user)
            if doc_type.fields and not request.FILES:
                return redirect("doctypes:fields", doc_type.name)
            return after_upload(request, doc_type.name)
        except Problem as problem:
            form.add_error(None, said(problem))
    return render(request, "doctypes/new.html", {"form": form}, status=400 if form.is_bound else 200)


@requires(Ability.ADMINISTER)
def import_file(request: UserRequest) -> HttpResponse:
    """Into a draft, so that it can be replayed before it goes live."""
    context = {"text": request.POST.get("text", "")}
    if request.method != "POST":
        return render(request, "doctypes/import.html", context)
    try:
        file = request.FILES.get("file")
        data = file.read(files.MAX_BYTES + 1) if file else context["text"].encode()
        return _import(request, files.loads(data))
    except Problem as problem:
        return render(request, "doctypes/import.html", {**context, "error": said(problem)}, status=400)


def _import(request: UserRequest, doc_type: DocType) -> HttpResponse:
    working = drafts.find(doc_type.name)
    if not working:
        drafts.create(doc_type, request.user)
    elif working.draft and seen(request) != working.stamp:  # It would replace a draft, so the admin is asked first.
        asking = {"text": files.dumps(doc_type), "replaces": working}
        return render(request, "doctypes/import.html", asking, status=409)
    else:
        drafts.replace(doc_type, request.user, working.stamp)
        if working.live and working.live.doc_type.to_json() == doc_type.to_json():
            messages.info(request, gettext("The file is the same as the live version."))
    return redirect("doctypes:draft", doc_type.name)


@type_page
def export(request: UserRequest, working: Working) -> HttpResponse:
    return download(_chosen(request, working), working.name)


def download(doc_type: DocType, name: str) -> HttpResponse:
    headers = {"Content-Disposition": f'attachment; filename="{name}.json"'}
    return HttpResponse(files.dumps(doc_type), "application/json; charset=utf-8", headers=headers)


def _chosen(request: UserRequest, working: Working) -> DocType:
    return working.live.doc_type if working.live and "live" in request.GET else working.doc_type


@type_page
def fields(request: UserRequest, working: Working) -> HttpResponse:
    rates, troubles = field_rates(figures.recent(working.name)), figures.troubles(working)
    edited = figures.edited_fields(working.changes) if working.live else set()
    rows = [
        (field, rates.get(field.name), troubles.get(field.name), field.name in edited)
        for field in working.doc_type.fields
    ]
    return page(request, working, "fields", rows=rows, days=figures.DAYS)


@type_page
def rules(request: UserRequest, working: Working) -> HttpResponse:
    failures = figures.rule_failures(working.name)
    edited = {change.name for change in working.changes if change.section == "rules"} if working.live else set()
    rows = [(rule, failures.get(rule.name, 0), rule.name in edited) for rule in working.doc_type.rules]
    return page(request, working, "rules", rows=rows, days=figures.DAYS)


@require_POST
@type_page
def move(request: UserRequest, working: Working, table: str = "") -> HttpResponse:
    step = -1 if "up" in request.POST else 1
    name = request.POST.get("up") or request.POST.get("down", "")
    with refusals_shown(request):
        drafts.move(working.name, request.user, part_of(name, table), step)
    return to_field(working, table)


@type_page
def prompt(request: UserRequest, working: Working) -> HttpResponse:
    shown = {"prompt": system_prompt(_chosen(request, working)), "schema": json.dumps(REPLY_SCHEMA, indent=2)}
    return page(
        request,
        working,
        "prompt",
        200,
        claude_is_on=connection.is_on(working.name),
        shows_live="live" in request.GET,
        **shown,
    )


@type_page
def try_file(request: UserRequest, working: Working) -> HttpResponse:
    claude_is_on = connection.is_on(working.name)
    if request.method != "POST":
        return page(request, working, "try", claude_is_on=claude_is_on)
    try:
        if not (file := request.FILES.get("file")):
            raise Problem("no_file", N_("Choose a file."))
        tried = trials.on_file(file.read(limits().file_mb * 2**20 + 1), file.name or "", working.doc_type)
    except Problem as problem:
        return page(request, working, "try", 400, claude_is_on=claude_is_on, error=said(problem))
    result = tried.run.result
    rows = [
        (field, result.entries[field.name], [error for error in result.errors if error.field == field.name])
        for field in working.doc_type.fields
    ]
    return page(request, working, "try", claude_is_on=claude_is_on, tried=tried, rows=rows, file=file.name)


@require_POST
@type_page
def delete(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        upkeep.delete(working.name, request.user, seen(request))
        messages.success(request, gettext("Deleted %(name)s.") % {"name": working.name})
        return redirect("doctypes:index")
    return redirect("doctypes:settings", working.name)
