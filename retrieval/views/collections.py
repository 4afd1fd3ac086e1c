"""Making, filling and deleting collections."""

from collections.abc import Iterator

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, ensure, requires
from reservo_site.core.reading import Upload, unpack
from reservo_site.limits import limits
from retrieval.forms import UploadForm
from retrieval.models import Collection
from retrieval.services import collections, indexing
from retrieval.views.frame import in_collection, link


@requires(Ability.READ)
def overview(request: UserRequest) -> HttpResponse:
    form, report = UploadForm(initial={"collection": request.GET.get("collection", "")}), None
    if request.method == "POST":
        ensure(request.user, Ability.ADMINISTER)
        form = UploadForm(request.POST)
        if not request.FILES.getlist("files"):
            form.add_error(None, _("Choose at least one file."))
        if form.is_valid():
            name = form.cleaned_data["collection"]
            report = indexing.index_uploads(name, _uploads(request), request.user)
            summary = _("Documents added: %(added)s, updated: %(updated)s, unchanged: %(unchanged)s.") % report.counts
            (messages.warning if report.failed else messages.success)(request, summary)
            if report.empty:
                names = indexing.some_of(report.empty)
                messages.warning(request, _("No text was found in %(names)s.") % {"names": names})
            if not report.failed:
                return redirect(link("documents", collections.named(name)))
    counts = {"document_count": Count("documents", distinct=True), "chunk_count": Count("documents__chunks")}
    context = {"form": form, "report": report, "collections": Collection.objects.annotate(**counts).order_by("name")}
    return render(request, "playground/collections.html", context)


def _uploads(request: UserRequest) -> Iterator[Upload]:
    for file in request.FILES.getlist("files"):
        yield from unpack(file.read(), file.name or "file", limits())


@requires(Ability.ADMINISTER)
@require_POST
@in_collection
def delete(request: UserRequest, collection: Collection) -> HttpResponse:
    collections.delete(collection, request.user)
    messages.success(request, _("Deleted the collection %(name)s.") % {"name": collection.name})
    return redirect("playground:collections")


@requires(Ability.ADMINISTER)
@require_POST
@in_collection
def remove_document(request: UserRequest, collection: Collection, pk: int) -> HttpResponse:
    document = get_object_or_404(collection.documents, pk=pk)
    collections.remove_documents(collection, collection.documents.filter(pk=pk), request.user)
    messages.success(request, _("Removed %(id)s from the collection.") % {"id": document.doc_id})
    return redirect(link("documents", collection))
