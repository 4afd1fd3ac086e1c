"""Hides the playground or the findings from people who do not use them."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from reservo_site.accounts import people
from reservo_site.accounts.models import Ability, Section, User
from reservo_site.accounts.roles import UserRequest, requires


@requires(Ability.ADMINISTER)
def menu_page(request: UserRequest) -> HttpResponse:
    users = User.objects.filter(is_active=True).order_by("username")
    if request.method != "POST":
        return render(request, "settings/menu.html", {"users": users, "sections": Section.choices})
    listed = request.POST.get("listed", "").split()
    with transaction.atomic():
        for user in users.select_for_update():
            if str(user.pk) in listed:  # Somebody who was added meanwhile had no boxes to tick.
                people.hide_sections(request.user, user, _hidden_from(user, request))
    messages.success(request, _("The menus are saved."))
    return redirect("menu")


def _hidden_from(user: User, request: UserRequest) -> list[str]:
    shown = {section for section in Section.values if str(user.pk) in request.POST.getlist(section)}
    shown.add(request.POST.get("show_all", ""))
    shown.discard(request.POST.get("hide_all", ""))
    return [section for section in Section.values if section not in shown]
