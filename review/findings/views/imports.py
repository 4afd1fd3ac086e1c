import json

from django.contrib import messages
from django.db.models import Exists, OuterRef
from django.http import HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.findings import samples
from review.findings.core.reported import Origin
from review.findings.core.schema import line_schema, reply_schema
from review.findings.forms import UploadForm
from review.findings.models import Import, ImportStep
from review.findings.services.importing import UNDOABLE, import_file
from review.findings.services.undoing import undo
from review.findings.views.shared import page, translated

EXAMPLE = {
    "repository": "acme/shop",
    "path": "tests/test_pay.py",
    "line": 12,
    "category": "security",
    "detected_pattern": "hardcoded-credential",
    "message": "A key is written in the source.",
}


@requires(Ability.REVIEW)
def upload(request: UserRequest) -> HttpResponse:
    form = UploadForm(request.POST, request.FILES) if request.method == "POST" else UploadForm()
    if form.is_valid():
        file, origin = form.cleaned_data["file"], Origin(form.cleaned_data["repository"], form.cleaned_data["root"])
        try:
            outcome = import_file(request.user, file, file.name, origin)
        except Problem as problem:
            form.add_error(None, f"{file.name}: {translated(problem)}")
        else:
            messages.success(request, outcome.summary.render(_))
            for note in outcome.notes:
                messages.warning(request, note.render(_))
            return redirect("findings:triage")
    has_steps = Exists(ImportStep.objects.filter(record=OuterRef("pk")))
    recent = Import.objects.select_related("user").annotate(is_undoable=has_steps).order_by("-id")[:UNDOABLE]
    return page(
        request,
        "import",
        {"form": form, "recent": recent, "example_line": json.dumps(EXAMPLE)},
        status=422 if form.errors else 200,
    )


@requires(Ability.REVIEW)
@require_POST
def undo_import(request: UserRequest, pk: int) -> HttpResponse:
    try:
        undone = undo(request.user, get_object_or_404(Import, pk=pk))
    except Problem as problem:
        messages.warning(request, translated(problem))
        return redirect("findings:import")
    messages.success(request, _("Undone. Findings removed: %(removed)s. Put back: %(restored)s.") % vars(undone))
    if undone.kept:
        text = _("Kept, because somebody decided them or a later import reported them: %(kept)s.")
        messages.warning(request, text % vars(undone))
    return redirect("findings:import")


@requires(Ability.READ)
def schema(request: UserRequest) -> HttpResponse:
    return JsonResponse(reply_schema() if request.GET.get("reply") else line_schema(), json_dumps_params={"indent": 2})


@requires(Ability.ADMINISTER)
@require_POST
def remove_samples(request: UserRequest) -> HttpResponse:
    samples.remove(request.user)
    messages.success(request, _("The sample findings are removed."))
    return redirect("findings:triage")
