from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import N_, Problem
from review.findings import queries
from review.findings.core.contexts import PRODUCTION
from review.findings.core.verdicts import Tally
from review.findings.forms import ContextForm
from review.findings.models import Context, Finding
from review.findings.services import contexts
from review.findings.views.shared import page, translated


@requires(Ability.ADMINISTER)
def listing(request: UserRequest, pk: int | None = None) -> HttpResponse:
    edited = get_object_or_404(Context, pk=pk) if pk is not None else None
    posted = request.POST if request.method == "POST" else None
    form = ContextForm(posted, initial=vars(edited) if edited else None)
    form.fields["name"].disabled = edited is not None
    if form.is_valid():
        name = form.cleaned_data["name"]
        try:
            if edited is None and Context.objects.filter(name=name).exists():
                raise Problem("exists", N_("There is already a context named %(name)s."), name=name)
            return _saved(request, contexts.save(request.user, name, form.cleaned_data["globs"]))
        except Problem as problem:
            form.add_error(None, translated(problem))
    tallies = queries.tallies(Finding.objects.all(), "context")
    values = {
        "form": form,
        "edited": edited,
        "contexts": [(context, tallies.get((context.name,), Tally())) for context in Context.objects.all()],
        "production": tallies.get((PRODUCTION,), Tally()),
    }
    return page(request, "contexts", values, status=422 if form.errors else 200)


@requires(Ability.ADMINISTER)
@require_POST
def put_first(request: UserRequest, pk: int) -> HttpResponse:
    return _saved(request, contexts.put_first(request.user, get_object_or_404(Context, pk=pk)))


@requires(Ability.ADMINISTER)
@require_POST
def delete(request: UserRequest, pk: int) -> HttpResponse:
    try:
        return _saved(request, contexts.delete(request.user, get_object_or_404(Context, pk=pk)))
    except Problem as problem:
        messages.error(request, translated(problem))
        return redirect("findings:contexts")


def _saved(request: UserRequest, moved: int) -> HttpResponse:
    messages.success(request, _("Saved. Findings that changed context: %(count)s.") % {"count": moved})
    return redirect("findings:contexts")
