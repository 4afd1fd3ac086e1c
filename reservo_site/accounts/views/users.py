from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.contrib.auth.forms import PasswordChangeForm
from django.db import IntegrityError
from django.db.models import Count, Q
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from reservo_site.accounts import people
from reservo_site.accounts.forms import ROLE_HELP, NewUserForm, PasswordForm, RoleForm
from reservo_site.accounts.models import Ability, Role, User
from reservo_site.accounts.roles import UserRequest, requires


@requires(Ability.READ)
def own_password(request: UserRequest) -> HttpResponse:
    form = PasswordChangeForm(request.user, request.POST if request.method == "POST" else None)
    if form.is_valid():
        people.set_password(request.user, request.user, form.cleaned_data["new_password1"])
        update_session_auth_hash(request, request.user)
        messages.success(request, _("Your password is changed, and your other logins have ended."))
        return redirect("home")
    return render(request, "accounts/password.html", {"form": form})


@requires(Ability.ADMINISTER)
@never_cache
def user_list(request: UserRequest) -> HttpResponse:
    form = NewUserForm(request.POST if request.method == "POST" else None)
    context: dict[str, object] = {}
    if form.is_valid():
        data = form.cleaned_data
        password = form.password_for(data["username"])
        try:
            user: User | None = people.add(request.user, data["username"], data["role"], password)
        except IntegrityError:
            user = form.added_user()
        if user is None:
            form.add_error("username", _("There is already a user with this name."))
        else:
            messages.success(request, _("%(name)s can now log in.") % {"name": user.username})
            if data["password"]:
                return redirect("users")
            # Shown in this response alone, so that it is never stored.
            form, context = NewUserForm(), {"person": user, "secret": password}
    live_tokens = Count("tokens", filter=Q(tokens__revoked_at=None))
    users = User.objects.annotate(live_tokens=live_tokens).order_by("-is_active", "username")
    roles = [(role.label, text) for role, text in ROLE_HELP.items()]
    return render(request, "settings/users.html", context | {"form": form, "users": users, "roles": roles})


@requires(Ability.ADMINISTER)
@require_safe
def user_page(request: UserRequest, user_id: int) -> HttpResponse:
    return _page(request, get_object_or_404(User, pk=user_id), PasswordForm())


@requires(Ability.ADMINISTER)
@require_POST
def change_user(request: UserRequest, user_id: int) -> HttpResponse:
    person, form = get_object_or_404(User, pk=user_id), RoleForm(request.POST)
    role = form.cleaned_data["role"] if form.is_valid() else None
    active = {"yes": True, "no": False}.get(request.POST.get("active", ""))
    if role is None and active is None:
        messages.error(request, _("Choose a role."))
        return redirect("user", user_id)
    try:
        person = people.change(request.user, person.pk, role=role, active=active)
    except people.LastAdmin as problem:
        messages.error(request, problem.message.render(_))
        return redirect("user", user_id)
    messages.success(request, _("%(name)s is saved.") % {"name": person.username})
    gave_up_admin = person == request.user and not person.can(Ability.ADMINISTER)
    return redirect("home" if gave_up_admin else "users")


@requires(Ability.ADMINISTER)
@require_POST
@never_cache
def reset_password(request: UserRequest, user_id: int) -> HttpResponse:
    person = get_object_or_404(User, pk=user_id)
    if person == request.user:
        return redirect("password")
    form = PasswordForm(request.POST, user=person)
    if not form.is_valid():
        return _page(request, person, form)
    password = form.password_for(person.username)
    people.set_password(request.user, person, password)
    messages.success(request, _("%(name)s has a new password, and is logged out.") % {"name": person.username})
    if form.cleaned_data["password"]:
        return redirect("user", user_id)
    return _page(request, person, PasswordForm(), password)


def _page(request: UserRequest, person: User, form: PasswordForm, secret: str = "") -> HttpResponse:
    context = {
        "person": person,
        "form": form,
        "secret": secret,
        "roles": [(role.value, role.label, text) for role, text in ROLE_HELP.items()],
        "only_admin": list(User.objects.filter(role=Role.ADMIN, is_active=True)[:2]) == [person],
    }
    return render(request, "settings/user.html", context)
