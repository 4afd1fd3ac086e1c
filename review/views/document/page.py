"""One form serves the browser with and without JavaScript. With it, only the panel is sent back."""

import json
from contextlib import suppress

from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_POST, require_safe
from django_htmx.http import HttpResponseClientRedirect

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, ensure, requires
from reservo_site.core.messages import Problem
from review.models import Document
from review.models.documents import BUSY
from review.services.reviewing import claims
from review.views.document import screen
from review.views.document.actions import BACKGROUND, REASON, Submission
from review.views.document.draft import Draft, texts_in

# Someone else got there first. The notice stays in view, where other refusals only need a moment's attention.
OVERTAKEN = frozenset({"held", "stale", "not_open", "gone"})


@requires(Ability.READ)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def document(request: UserRequest, document_id: int) -> HttpResponse:
    found = screen.load(document_id)
    if request.method != "POST":
        return render(request, "document/page.html", screen.panel(found, request.user) | screen.surroundings(found))
    ensure(request.user, Ability.REVIEW)
    was, same_run = texts_in(request.POST.get("was", "")), request.POST.get("run") == str(found.sheet.run_id)
    draft = Draft.posted(request.POST, screen.wording_of(found), screen.stored_texts(found), was, same_run=same_run)
    stamp = request.POST.get("stamp", "")
    submission = Submission(request, found, draft, int(stamp) if stamp.isdecimal() and len(stamp) < 15 else -1)
    try:
        submission.perform(request.POST.get("action", "save"))
    except Problem as problem:
        return _form(submission, problem)
    finally:
        if "leaving" in request.POST:
            claims.release(document_id, request.user)
    if submission.destination:
        return (HttpResponseClientRedirect if request.htmx else redirect)(submission.destination)
    return _form(submission) if request.htmx or draft.changes else redirect(request.get_full_path())


def _form(submission: Submission, problem: Problem | None = None) -> HttpResponse:
    """With whatever the person typed and could not save."""
    request, found = submission.request, screen.load(submission.document.pk)
    # A stamp that the person has not been told about must not slip into their form.
    overtaken = found.stamp != submission.seen or bool(problem and problem.code in OVERTAKEN)
    context = screen.panel(found, request.user, submission.draft) | {
        "refusal": problem.message.render(gettext) if problem else "",
        "overtaken": overtaken,
        "posted": request.POST,
        "reasons": {name.removeprefix(REASON): text for name, text in request.POST.items() if REASON in name and text},
    }
    if overtaken:
        known = texts_in(request.POST.get("known") or request.POST.get("was", ""))
        context["meanwhile"] = screen.changed_since(known, found)
        if context["editable"] and request.POST.get("action") in BACKGROUND:
            # Someone who is typing may not look up. The old stamp refuses every save until a key of theirs is refused.
            context |= {"stamp": submission.seen, "known": json.dumps(known, ensure_ascii=False)}
    status = 409 if overtaken else 422 if problem else 200
    if request.htmx:
        return render(request, "document/changing.html", context, status=status)
    return render(request, "document/page.html", context | screen.surroundings(found), status=status)


@requires(Ability.REVIEW)
@require_POST
def claim(request: UserRequest, document_id: int) -> HttpResponse:
    """The open page renews its claim while someone works. The stamp tells it whether it is out of date."""
    found = get_object_or_404(Document, pk=document_id)
    if "leaving" in request.POST:
        claims.release(document_id, request.user)
    elif found.is_editable:
        with suppress(claims.Refused):
            found = claims.claim(document_id, request.user)
    return JsonResponse({"stamp": found.stamp, "held": found.holder_id not in {None, request.user.pk}})


@requires(Ability.READ)
@require_safe
@never_cache
def status(request: UserRequest, document_id: int) -> HttpResponse:
    found = get_object_or_404(Document, pk=document_id)
    return JsonResponse({"busy": found.status in BUSY, "status": str(found.get_status_display())})
