"""The settings page for webhooks, with their deliveries."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.utils import timezone
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reservo_site.accounts import audit
from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.models import Delivery, DeliveryStatus, Webhook
from review.services.export import webhooks

DELIVERIES_A_PAGE = 50


class WebhookForm(forms.Form):
    url = forms.CharField(
        label=gettext_lazy("Address"),
        help_text=gettext_lazy("Every approved document will be sent there, with all its values."),
        max_length=1000,
        widget=forms.URLInput(attrs={"placeholder": "https://erp.example.com/hooks/reservo"}),
    )


@requires(Ability.ADMINISTER)
@never_cache
def page(request: UserRequest) -> HttpResponse:
    form = WebhookForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        try:
            webhooks.add(form.cleaned_data["url"], request.user)
            messages.success(request, _("The webhook is added. Documents approved from now on are sent to it."))
            return redirect("webhooks")
        except Problem as problem:
            form.add_error("url", problem.message.render(_))
    counts = {s.value: Count("deliveries", filter=Q(deliveries__status=s)) for s in DeliveryStatus}
    deliveries = Delivery.objects.select_related("webhook", "revision__document").defer("revision__record")
    listed = list(Webhook.objects.annotate(**counts).order_by("pk"))
    context = {
        "form": form,
        "webhooks": listed,
        "gone": {webhook.pk for webhook in listed if _said_gone(webhook)},
        "now": timezone.now(),
        "page": Paginator(deliveries.order_by("-pk"), DELIVERIES_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "webhooks/page.html", context)


def _said_gone(webhook: Webhook) -> bool:
    """Only a reply of 410 pauses a webhook without a person."""
    if not webhook.paused:
        return False
    last = audit.trail(webhook).filter(action="webhook_paused").order_by("pk").last()
    return last is not None and last.user_id is None


@requires(Ability.ADMINISTER)
@require_POST
def change(request: UserRequest, webhook_id: int) -> HttpResponse:
    webhook = get_object_or_404(Webhook, pk=webhook_id)
    match request.POST.get("action"):
        case "pause" | "resume" as action:
            webhooks.pause(webhook, request.user, action == "pause")
        case "remove":
            webhooks.remove(webhook, request.user)
        case "again":
            count = webhooks.send_again(webhook, request.user)
            messages.success(request, _("Deliveries that will be tried again: %(count)s.") % {"count": count})
    return redirect("webhooks")


urlpatterns = [
    path("settings/webhooks/", page, name="webhooks"),
    path("settings/webhooks/<int:webhook_id>/", change, name="webhook"),
]
