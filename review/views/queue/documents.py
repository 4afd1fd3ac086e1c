"""Every document, newest first."""

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review import metrics
from review.models import Document, SpotCheck, Status
from review.queries import selection
from review.views.queue import labels, rows
from review.views.queue.rows import Choice


@requires(Ability.READ)
@require_safe
def document_list(request: UserRequest) -> HttpResponse:
    filters = selection.given(request.GET, selection.LIST_FILTERS)
    documents, description, applied = Document.objects.all(), "", filters
    if request.GET.get("runs"):
        documents, description = metrics.documents_for(request.GET)
        # The metrics go by the type that a run had, which may since have been changed.
        applied = {name: value for name, value in filters.items() if name != "type"}
    page = rows.page_of(selection.narrowed(documents, request.user, applied).order_by("-pk"), request.GET.get("page"))
    context = rows.frame()
    checks = {"any": _("Chosen for one")} | {value: label for value, label in SpotCheck.choices if value}
    context |= {
        "page": page,
        "filters": filters,
        "description": description,
        "kept": [(name, value) for name, value in request.GET.items() if name not in {*selection.LIST_FILTERS, "page"}],
        "choices": [
            Choice("status", _("Status"), dict(Status.choices), filters.get("status", "")),
            Choice("type", _("Type"), context["types"], filters.get("type", "")),
            Choice("spot_check", _("Spot check"), checks, filters.get("spot_check", "")),
            Choice("export", _("Export"), labels.EXPORT_STATES, filters.get("export", "")),
        ],
    }
    return render(request, "documents/list.html", context)
