from django.http import HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from reservo_site.accounts.roles import UserRequest
from review.services.tuning import new_fields
from review.services.tuning.drafts import Working
from review.views.doctypes.frame import refusals_shown, seen, type_page


@require_POST
@type_page
def add_to_draft(request: UserRequest, working: Working) -> HttpResponse:
    with refusals_shown(request):
        new_fields.add_to_draft(working.name, request.user, seen(request))
    return redirect("doctypes:draft", working.name)
