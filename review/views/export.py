from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review.models import Document, DocumentType, ExportBatch
from review.queries.selection import EXPORT_STATES
from review.services.export import batches
from review.services.export.batches import Export
from review.services.export.downloads import download
from review.services.export.formats import FORMATS

BATCHES_A_PAGE = 10
FORMAT_NAMES = {"xlsx": "Excel", "csv": "CSV", "jsonl": "JSON Lines"}


class ExportForm(forms.Form):
    format = forms.ChoiceField(label=gettext_lazy("Format"), choices=FORMAT_NAMES.items())
    type = forms.ModelChoiceField(
        DocumentType.objects.all(),
        label=gettext_lazy("Document type"),
        empty_label=gettext_lazy("All types"),
        to_field_name="name",
        required=False,
    )
    since = forms.DateField(
        label=gettext_lazy("Approved since"), required=False, widget=forms.DateInput(attrs={"type": "date"})
    )


@requires(Ability.READ)
def page(request: UserRequest) -> HttpResponseBase:
    form = ExportForm(request.GET if "format" in request.GET else None)
    if form.is_valid():
        chosen: dict[str, Any] = form.cleaned_data
        revisions = batches.approved(chosen["since"], chosen["type"].name if chosen["type"] else "")
        return download(Export(revisions), chosen["format"], for_excel=True)
    made = ExportBatch.objects.select_related("exported_by").order_by("-pk")
    context = {
        "form": form,
        "approved": batches.approved().count(),
        "new": batches.not_yet_exported(batches.approved()).count(),
        "twins": Document.objects.filter(EXPORT_STATES["twin"]).count(),
        "withdrawn": Document.objects.filter(EXPORT_STATES["withdrawn"]).count(),
        "page": Paginator(made, BATCHES_A_PAGE).get_page(request.GET.get("page")),
        "formats": FORMAT_NAMES,
    }
    return render(request, "export/page.html", context)


@requires(Ability.REVIEW)
@require_POST
def make_batch(request: UserRequest) -> HttpResponseBase:
    with batches.of_new(batches.approved(), request.user) as records:
        size = sum(1 for _record in records)
    if records.batch:
        made = _("Batch %(number)s is ready to download. Documents in it: %(size)s.")
        messages.success(request, made % {"number": records.batch.pk, "size": size})
    else:
        messages.info(request, _("Nothing has been approved since the last batch."))
    return redirect("export")


@requires(Ability.READ)
def batch(request: UserRequest, batch_id: int, format: str) -> HttpResponseBase:
    if format not in FORMATS:
        raise Http404
    return download(Export(batches.of_batch(get_object_or_404(ExportBatch, pk=batch_id))), format, for_excel=True)


urlpatterns = [
    path("export/", page, name="export"),
    path("export/batches/", make_batch, name="export_new"),
    path("export/batches/<int:batch_id>.<slug:format>", batch, name="export_batch"),
]
