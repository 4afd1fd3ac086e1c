from django.contrib import messages
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from reservo_site.accounts import people
from reservo_site.accounts.forms import TokenForm
from reservo_site.accounts.models import Ability, ApiToken
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.accounts.tokens import SECRET_BYTES


@requires(Ability.ADMINISTER)
@never_cache
def token_list(request: UserRequest) -> HttpResponse:
    blank = TokenForm(initial={"user": request.user})
    form = TokenForm(request.POST) if request.method == "POST" else blank
    secret = ""
    if form.is_valid():
        # Shown in this response alone, so that it is never stored.
        user, name = form.cleaned_data["user"], form.cleaned_data["name"]
        secret = people.issue_token(request.user, user, name, form.secret(f"{user.pk} {name}", SECRET_BYTES))
        form = blank
    tokens = ApiToken.objects.select_related("user").order_by(F("revoked_at").desc(nulls_first=True), "-pk")
    return render(request, "settings/tokens.html", {"form": form, "secret": secret, "tokens": tokens})


@requires(Ability.ADMINISTER)
@require_POST
def revoke(request: UserRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(ApiToken, pk=token_id)
    people.revoke_token(request.user, token)
    messages.success(request, _("The token “%(name)s” no longer works.") % {"name": token.name})
    return redirect("tokens")
