"""The page that lists what corrections have taught, and lets an admin have it forgotten."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Q
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path, reverse
from django.utils.http import urlencode
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.storable import storable
from review.models import Lesson
from review.services.pipeline import learning

PAGE_SIZE = 50


@requires(Ability.ADMINISTER)
def listing(request: UserRequest) -> HttpResponse:
    query = storable(request.GET.get("q", "").strip())
    found = Lesson.objects.select_related("document_type__live", "taught_by", "document")
    if query:
        found = found.filter(Q(issuer_name__icontains=query) | Q(field__icontains=query.replace(" ", "_")))
    page = Paginator(found.order_by("mark", "document_type", "field"), PAGE_SIZE).get_page(request.GET.get("page"))
    issuers: dict[tuple[str, int], list[tuple[Lesson, str]]] = {}
    for lesson in page:
        issuers.setdefault((lesson.mark, lesson.document_type_id), []).append((lesson, lesson.heading))
    return render(request, "lessons/list.html", {"page": page, "issuers": list(issuers.values()), "query": query})


@requires(Ability.ADMINISTER)
@require_POST
def forget(request: UserRequest, pk: int, whole_issuer: bool = False) -> HttpResponse:
    chosen = Lesson.objects.filter(pk=pk)
    if whole_issuer and (lesson := chosen.first()):
        chosen = Lesson.objects.filter(mark=lesson.mark, document_type=lesson.document_type_id)
    if count := learning.forget(chosen, request.user):
        said = ngettext("Forgot %(count)s lesson.", "Forgot %(count)s lessons.", count)
        messages.success(request, said % {"count": count})
    else:
        messages.info(request, _("That lesson had already been forgotten."))
    kept = {name: request.POST[name] for name in ("q", "page") if request.POST.get(name)}
    return redirect(reverse("lessons") + (f"?{urlencode(kept)}" if kept else ""))


urlpatterns = [
    path("lessons/", listing, name="lessons"),
    path("lessons/<int:pk>/forget/", forget, name="forget_lesson"),
    path("lessons/<int:pk>/forget-issuer/", forget, {"whole_issuer": True}, name="forget_issuer"),
]
