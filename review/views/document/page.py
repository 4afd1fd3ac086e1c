"""One form serves the browser with and without JavaScript. With it, only the parts that changed are sent back."""

import json
import re
from contextlib import suppress

from django.http import HttpResponse, JsonResponse, QueryDict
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
from review.services.reviewing import claims, tabs
from review.services.reviewing.tabs import SavedBy, Sender
from review.views.document import screen
from review.views.document.actions import BACKGROUND, Submission, reasons_in
from review.views.document.draft import Draft, Texts, as_stored, texts_in

# Someone else got there first. The notice stays in view, where other refusals only need a moment's attention.
OVERTAKEN = frozenset({"held", "stale", "not_open", "gone"})
# The script is to send the request again with every text that it shows, so that it can be told what has changed.
SEND_ALL_TEXTS = 428
TAB = re.compile(r"([0-9a-z]{1,32})\.([0-9]{1,9})\.([0-9]{1,9})")


@requires(Ability.READ)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def document(request: UserRequest, document_id: int) -> HttpResponse:
    found = screen.load(document_id)
    stored = screen.stored_texts(found)
    if request.method != "POST":
        context = screen.panel(found, request.user, stored) | screen.surroundings(found, stored)
        return render(request, "document/page.html", context)
    ensure(request.user, Ability.REVIEW)
    try:
        return _submit(request, found, stored)
    finally:
        if "leaving" in request.POST:
            _leave(request, document_id)


def _submit(request: UserRequest, found: Document, stored: Texts) -> HttpResponse:
    form, sender = request.POST, _sender(request)
    seen, was = _stamp(form), texts_in(form.get("was", ""))
    if sender and seen != found.stamp:
        saved_by = tabs.saved_by(found, sender, seen)
        if saved_by is not SavedBy.OTHERS:
            seen = found.stamp
        elif "known" not in form:
            return HttpResponse(status=SEND_ALL_TEXTS)
        if saved_by is SavedBy.THIS_PAGE:  # The page never got that save's answer, so its `was` is out of date.
            was = as_stored(was, form, stored)

    submission = Submission(request, found, _draft(form, found, stored, was), seen, sender)
    try:
        submission.perform(form.get("action", "save"))
    except Problem as problem:
        latest = screen.load(found.pk)
        if latest.stamp != submission.document.stamp:  # Someone saved during this request, so merge with that.
            submission.draft = _draft(form, latest, screen.stored_texts(latest), was)
        submission.document = latest
        return _form(submission, problem)
    return _done(submission)


def _done(submission: Submission) -> HttpResponse:
    """A plain form is redirected, unless it holds something that loading it anew would lose."""
    request, draft = submission.request, submission.draft
    if submission.destination and request.htmx:
        return HttpResponseClientRedirect(submission.destination)
    if submission.destination:
        return redirect(submission.destination)
    has_more_to_show = draft.changes or draft.strays or submission.question
    if request.htmx or has_more_to_show:
        return _form(submission)
    return redirect(request.get_full_path())


def _draft(form: QueryDict, found: Document, stored: Texts, was: Texts) -> Draft:
    same_run = form.get("run", "") == str(found.sheet.run_id or "")
    return Draft.posted(form, screen.wording_of(found), stored, was, same_run=same_run)


def _form(submission: Submission, problem: Problem | None = None) -> HttpResponse:
    """With whatever the person typed and could not save."""
    request, found, draft = submission.request, submission.document, submission.draft
    stored = draft.stored if found.stamp == submission.stamp_at_start else screen.stored_texts(found)
    # A stamp that the person has not been told about must not slip into their form.
    overtaken = found.stamp != submission.seen or bool(problem and problem.code in OVERTAKEN)
    context = screen.panel(found, request.user, stored, draft) | {
        "refusal": problem.message.render(gettext) if problem else "",
        "question": submission.question,
        "overtaken": overtaken,
        "posted": request.POST,
        "reasons": reasons_in(request.POST),
    }
    if overtaken:
        context |= _meanwhile(submission, stored)
        status = 409
    elif problem:
        status = 422
    else:
        status = 200
    if request.htmx:
        context["shown_parts"] = set(request.POST.get("parts", "").split())
        return render(request, "document/changing.html", context, status=status)
    return render(request, "document/page.html", context | screen.surroundings(found, stored), status=status)


def _meanwhile(submission: Submission, stored: Texts) -> screen.Context:
    """What others have changed since the person last saw the values."""
    form, found = submission.request.POST, submission.document
    carried = form.get("known", "")
    if not carried and not submission.sender:  # Only a plain form's `was` has every text.
        carried = form.get("was", "")
    known = texts_in(carried)
    context: screen.Context = {"meanwhile": screen.changed_since(known, stored, screen.wording_of(found))}
    if found.is_editable and form.get("action") in BACKGROUND:
        # Someone who is typing may not look up. The old stamp refuses every save until a key of theirs is refused.
        context["stamp"] = submission.seen
        context["known"] = json.dumps(known, ensure_ascii=False) if known else ""
    return context


def _stamp(form: QueryDict) -> int:
    text = form.get("stamp", "")
    return int(text) if text.isdecimal() and len(text) < 10 else -1


def _sender(request: UserRequest) -> Sender | None:
    """None for a plain form."""
    tab = TAB.fullmatch(request.POST.get("tab", ""))
    return Sender(request.user, tab[1], int(tab[2]), int(tab[3])) if tab else None


def _leave(request: UserRequest, document_id: int) -> None:
    if sender := _sender(request):
        tabs.close(document_id, sender)
    else:
        claims.release_unless_open(Document.objects.filter(pk=document_id), request.user)


@requires(Ability.REVIEW)
@require_POST
def claim(request: UserRequest, document_id: int) -> HttpResponse:
    """The open page renews its claim while someone works. The stamp tells it whether it is out of date."""
    found = get_object_or_404(Document, pk=document_id)
    if "leaving" in request.POST:
        _leave(request, document_id)
    else:
        if sender := _sender(request):
            tabs.keep_open(document_id, sender)
        if found.is_editable:
            with suppress(claims.Refused):
                found = claims.claim(document_id, request.user)
    return JsonResponse({"stamp": found.stamp, "held": found.holder_id not in {None, request.user.pk}})


@requires(Ability.READ)
@require_safe
@never_cache
def status(request: UserRequest, document_id: int) -> HttpResponse:
    found = get_object_or_404(Document, pk=document_id)
    return JsonResponse({"busy": found.status in BUSY, "status": str(found.get_status_display())})
