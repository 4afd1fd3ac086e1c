"""The page on which a reviewer splits a file into documents, or joins them again."""

from dataclasses import dataclass
from itertools import chain

from django.contrib import messages
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods, require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from reservo_site.core.reading import Page
from review.extraction.splitting.traits import is_blank
from review.models import Document, DocumentFile, Stack
from review.queries.parts import part_of
from review.services.pipeline import pages, stacks
from review.services.reviewing import splitting
from review.services.reviewing.splitting import Arrangement
from review.services.tuning import doctypes
from review.views.document import files

THUMBNAIL_WIDTH = 500


@dataclass(frozen=True)
class Thumbnail:
    page: Page
    starts: bool
    # The cut is a proposal that has not been made.
    is_proposed: bool
    is_optional: bool
    is_kept: bool
    # The document that starts here now.
    document: Document | None

    @property
    def is_blank(self) -> bool:
        return is_blank(self.page)


@requires(Ability.REVIEW)
@require_http_methods(["GET", "HEAD", "POST"])
@never_cache
def page(request: UserRequest, document_id: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=document_id)
    try:
        arrangement = splitting.arrangement_of(document)
    except Problem as problem:
        messages.error(request, problem.message.render(gettext))
        return redirect(document)
    if request.method != "POST":
        return _form(request, document, arrangement, _proposal(arrangement))
    groups = _groups(request.POST, arrangement)
    try:
        documents = splitting.arrange(document_id, request.user, groups, request.POST.get("state", ""))
    except Problem as problem:
        shown = _proposal(arrangement) if problem.code == "stale" else groups
        return _form(request, document, arrangement, shown, problem)
    done = ngettext("The file is now %(count)s document.", "The file is now %(count)s documents.", len(documents))
    messages.success(request, done % {"count": len(documents)})
    return redirect(document if document in documents else documents[0])


def _groups(posted: QueryDict, arrangement: Arrangement) -> list[list[int]]:
    """A start on a page that is left out passes to the next page."""
    starts, kept = set(posted.getlist("start")), set(posted.getlist("keep"))
    optional = arrangement.optional_pages
    groups: list[list[int]] = [[]]
    for each in arrangement.reading.pages:
        if str(each.number) in starts:
            groups.append([])
        if each.number not in optional or str(each.number) in kept:
            groups[-1].append(each.number)
    return [group for group in groups if group]


def _proposal(arrangement: Arrangement) -> list[list[int]]:
    """The documents as they are, with the cuts that their open errors propose."""
    groups = []
    for document, numbers in arrangement.documents:
        if not any(error.code == "may_be_stack" for error in document.sheet.open_errors):
            groups.append(numbers)
            continue
        own = stacks.with_pages(arrangement.reading, numbers)
        versions = [document.type_version] if document.chosen_type_id else doctypes.detectable_versions()
        plan = stacks.plan_for(own, [version for version in versions if version])
        groups += [[numbers[place - 1] for place in group] for group in plan.proposed]
    return groups


def _form(
    request: UserRequest,
    document: Document,
    arrangement: Arrangement,
    groups: list[list[int]],
    problem: Problem | None = None,
) -> HttpResponse:
    starts = {group[0] for group in groups}
    kept = set(chain.from_iterable(groups))
    starting_at = {numbers[0]: each for each, numbers in arrangement.documents}
    # After a refusal, the cuts are the person's own.
    proposed = set() if problem else starts - starting_at.keys()
    optional = arrangement.optional_pages
    thumbnails = [
        Thumbnail(
            page=each,
            starts=each.number in starts,
            is_proposed=each.number in proposed,
            is_optional=each.number in optional,
            is_kept=each.number in kept,
            document=starting_at.get(each.number),
        )
        for each in arrangement.reading.pages
    ]
    context = {
        "document": document,
        "arrangement": arrangement,
        "thumbnails": thumbnails,
        "has_proposal": bool(proposed),
        "refusal": problem.message.render(gettext) if problem else "",
    }
    return render(request, "documents/split.html", context, status=409 if problem else 200)


@requires(Ability.REVIEW)
@require_safe
def thumbnail(request: UserRequest, document_id: int, number: int) -> HttpResponse:
    document = get_object_or_404(Document, pk=document_id)
    file, part = _whole_file(document), part_of(document)
    if not 1 <= number <= file.pages:
        raise Http404
    row = Stack.objects.filter(pk=part.stack_id) if part else DocumentFile.objects.filter(pk=file.pk)
    stored = row.values_list(f"reading__pages__{number - 1}", flat=True).get()
    width = pages.WIDTHS[0] if "large" in request.GET else THUMBNAIL_WIDTH
    return files.image_response(file, Page.from_json(number, stored), width)


@requires(Ability.READ)
@require_safe
def original(request: UserRequest, document_id: int) -> HttpResponse:
    return files.download(_whole_file(get_object_or_404(Document, pk=document_id)))


def _whole_file(document: Document) -> DocumentFile:
    if not (file := splitting.whole_file(document)):
        raise Http404
    return file


urlpatterns = [
    path("", page, name="split"),
    path("pages/<int:number>.jpg", thumbnail, name="split_page"),
    path("original", original, name="split_original"),
]
