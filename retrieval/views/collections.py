"""Making, filling and deleting collections."""

from dataclasses import replace

from django.contrib import messages
from django.db.models import Count
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, ensure, requires
from reservo_site.core.messages import Problem
from reservo_site.core.reading import Upload, unpack
from reservo_site.limits import limits
from retrieval.forms import ChoicesForm, UploadForm
from retrieval.models import Collection
from retrieval.search.documents.sources import SUFFIXES
from retrieval.services import collections, indexing, waiting_uploads
from retrieval.services.replacing import AS_NEW
from retrieval.views.frame import in_collection, link, report_errors

# A form can send only so many fields. The other uploads are asked about next.
QUESTIONS_AT_ONCE = 100
NEW, SKIP, REPLACE = "new", "skip", "replace:"


@requires(Ability.READ)
def overview(request: UserRequest) -> HttpResponse:
    if request.method != "POST":
        return _overview(request, UploadForm(initial={"collection": request.GET.get("collection", "")}))
    ensure(request.user, Ability.ADMINISTER)
    form = UploadForm(request.POST)
    if not request.FILES.getlist("files"):
        form.add_error(None, _("Choose at least one file."))
    if not form.is_valid():
        return _overview(request, form)
    uploads, skipped = _uploads(request)
    report = indexing.index_uploads(form.cleaned_data["collection"], uploads, request.user)
    return _after_upload(request, form, replace(report, skipped=skipped))


@requires(Ability.ADMINISTER)
@require_POST
def choose_replaced(request: UserRequest) -> HttpResponse:
    form = ChoicesForm(request.POST)
    if not form.is_valid():
        report_errors(request, form)
        return redirect("playground:collections")
    try:
        waiting = waiting_uploads.take(form.cleaned_data["ticket"])
    except Problem as problem:
        messages.warning(request, problem.message.render(_))
        return redirect("playground:collections")
    uploads, choices = [], {}
    for number, upload in enumerate(waiting):
        choice = request.POST.get(f"choice-{number}", "")
        if choice != SKIP:
            uploads.append(upload)
        if choice == NEW:
            choices[indexing.path_of(upload)] = AS_NEW
        elif choice.startswith(REPLACE):
            choices[indexing.path_of(upload)] = choice.removeprefix(REPLACE)
    report = indexing.index_uploads(form.cleaned_data["collection"], uploads, request.user, choices)
    return _after_upload(request, form, report)


def _uploads(request: UserRequest) -> tuple[list[Upload], list[str]]:
    """The files to index, and the paths of an archive's other files, such as style sheets and pictures."""
    uploads, skipped = [], []
    for file in request.FILES.getlist("files"):
        name = file.name or "file"
        for upload in unpack(file.read(), name, limits()):
            was_chosen = (upload.folder, upload.name) == ("", name)
            if was_chosen or upload.name.lower().endswith((*SUFFIXES, ".jsonl", ".zip")):
                uploads.append(upload)
            else:
                skipped.append(indexing.path_of(upload))
    return uploads, skipped


def _after_upload(request: UserRequest, form: UploadForm, report: indexing.Report) -> HttpResponse:
    needs_attention = bool(report.failed or report.unclear)
    summary = _("Documents added: %(added)s, updated: %(updated)s, unchanged: %(unchanged)s.") % report.counts
    if any(report.counts.values()) or not report.unclear:
        messages.add_message(request, messages.WARNING if needs_attention else messages.SUCCESS, summary)
    if report.empty:
        messages.warning(request, _("No text was found in %(names)s.") % {"names": indexing.some_of(report.empty)})
    if report.skipped:
        text = _("Left out, since they are no documents: %(names)s.")
        messages.info(request, text % {"names": indexing.some_of(report.skipped)})
    collection = Collection.objects.filter(name=form.cleaned_data["collection"]).first()
    if collection and not needs_attention:
        return redirect(link("documents", collection))
    ticket = waiting_uploads.keep(report.unclear) if report.unclear else None
    return _overview(request, form, report=report, ticket=ticket, unclear=report.unclear[:QUESTIONS_AT_ONCE])


def _overview(request: UserRequest, form: UploadForm, **context: object) -> HttpResponse:
    counts = {"document_count": Count("documents", distinct=True), "chunk_count": Count("documents__chunks")}
    rows = Collection.objects.annotate(**counts).order_by("name")
    return render(request, "playground/collections.html", {"form": form, "collections": rows, **context})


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
