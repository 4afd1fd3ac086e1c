"""Turning hybrid ranking on and off, and the progress of a collection's embedding."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRefresh

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from retrieval.forms import RANKINGS
from retrieval.models import Collection, IndexJob
from retrieval.search.options import Ranking
from retrieval.services import collections, embedding
from retrieval.views.frame import back, in_collection, link


def status(collection: Collection) -> dict[str, object]:
    is_hybrid = collection.ranking == Ranking.HYBRID
    return {
        "is_hybrid": is_hybrid,
        "job": IndexJob.objects.filter(collection=collection).first() if is_hybrid else None,
        "model": embedding.model_name(collection),
        "progress_url": link("progress", collection),
    }


@requires(Ability.ADMINISTER)
@require_POST
@in_collection
def choose(request: UserRequest, collection: Collection) -> HttpResponse:
    ranking = request.POST.get("ranking", "")
    if ranking in RANKINGS:
        collections.set_ranking(collection, ranking, request.user)
        messages.success(request, _("Saved the settings for %(name)s.") % {"name": collection.name})
    else:
        messages.error(request, _("Choose a ranking."))
    return back(request, link("search", collection))


@requires(Ability.READ)
@require_GET
@in_collection
def progress(request: UserRequest, collection: Collection) -> HttpResponse:
    """The search page polls this while a job runs. When it ends, the page shows its results anew."""
    if request.htmx and not IndexJob.objects.filter(collection=collection, failure__isnull=True).exists():
        return HttpResponseClientRefresh()
    return render(request, "playground/parts/progress.html", status(collection))
