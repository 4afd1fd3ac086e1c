"""A document's originals, page images and words."""

from django.db.models import Q
from django.http import Http404, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils.cache import patch_cache_control
from django.utils.http import content_disposition_header
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from reservo_site.core.reading import Page
from review.models import DocumentFile
from review.queries import selection
from review.services.pipeline import files, pages
from review.services.reviewing import claims

# Their addresses name the file's digest, so a browser's copy is never out of date.
CACHE_SECONDS = 8 * 3600


@requires(Ability.READ)
@require_safe
def original(request: UserRequest, document_id: int, position: int) -> HttpResponse:
    return download(_file(document_id, position))


def download(file: DocumentFile) -> HttpResponse:
    """Always of no particular type: an uploaded HTML or SVG file must never run as part of the site."""
    try:
        response = HttpResponse(files.original(file), content_type="application/octet-stream")
    except Problem as problem:
        return _unavailable(problem)
    response["Content-Disposition"] = content_disposition_header(True, file.name) or "attachment"
    response["Content-Security-Policy"] = "default-src 'none'; sandbox"
    patch_cache_control(response, private=True, no_store=True)
    return response


@requires(Ability.READ)
@require_safe
def image(request: UserRequest, document_id: int, position: int, number: int) -> HttpResponse:
    file = _file(document_id, position)
    usual, large = pages.WIDTHS
    return image_response(file, _page(file, number), large if "large" in request.GET else usual)


def image_response(file: DocumentFile, page: Page, width: int) -> HttpResponse:
    try:
        drawn = pages.image(file, page, width)
    except Problem as problem:
        return _unavailable(problem)
    return _cached(HttpResponse(drawn, content_type="image/jpeg"))


@requires(Ability.READ)
@require_safe
def words(request: UserRequest, document_id: int, position: int, number: int) -> HttpResponse:
    page = _page(_file(document_id, position), number)
    return _cached(JsonResponse({"boxes": [word.box for line in page.lines for word in line.words]}))


@requires(Ability.REVIEW)
@require_safe
@never_cache
def upcoming(request: UserRequest, document_id: int) -> HttpResponse:
    """The address of the next free document's first image, for the browser to fetch ahead. It claims nothing."""
    free = selection.in_queue(request.user, request.GET).filter(claims.free_for(request.user))
    following = free.filter(Q(assignee=None) | Q(assignee=request.user)).exclude(pk=document_id).first()
    file = following.files.defer("reading").first() if following else None
    page = pages.page_of(file, 1) if file else None
    if not (file and page and page.has_image):
        return JsonResponse({"image": None})
    return JsonResponse({"image": f"{reverse('document_page', args=[file.document_id, 0, 1])}?v={file.digest[:12]}"})


def _file(document_id: int, position: int) -> DocumentFile:
    return get_object_or_404(DocumentFile.objects.defer("reading"), document__pk=document_id, position=position)


def _page(file: DocumentFile, number: int) -> Page:
    if not (page := pages.page_of(file, number)):
        raise Http404
    return page


def _cached(response: HttpResponse) -> HttpResponse:
    patch_cache_control(response, private=True, max_age=CACHE_SECONDS)
    return response


def _unavailable(problem: Problem) -> HttpResponse:
    return HttpResponse(problem.message.render(gettext), status=404, content_type="text/plain; charset=utf-8")
