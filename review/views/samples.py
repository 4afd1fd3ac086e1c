"""The settings page that counts and removes the demo's samples."""

from django.apps import apps
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext as _

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review.models import DocumentType
from review.services import samples


@requires(Ability.ADMINISTER)
def page(request: UserRequest) -> HttpResponse:
    if request.method == "POST":
        samples.remove_all(request.user)
        messages.success(request, _("The samples are removed."))
        return redirect("samples")
    counts = {
        label.rpartition(".")[2].lower(): apps.get_model(label).objects.filter(is_sample=True).count()
        for label in settings.DEMO_ROWS
    }
    context = {
        "counts": counts,
        "types": DocumentType.objects.filter(is_sample=True),
        "has_samples": any(counts.values()) or samples.are_loaded(),
    }
    return render(request, "settings/samples.html", context)


urlpatterns = [path("settings/samples/", page, name="samples")]
