from django.contrib import messages
from django.db import transaction
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import number_format
from django.utils.translation import gettext as _

from reservo_site.accounts.models import Ability, User
from reservo_site.accounts.roles import UserRequest, requires
from review.extraction.doctypes import roles
from review.models import HoldPolicy, TypeVersion
from review.services.holds import policies
from review.services.suppliers.bills import is_a_bill
from review.services.tuning import doctypes
from review.views.queue.rows import type_heading
from review.views.suppliers.forms import PolicyForm


@requires(Ability.ADMINISTER)
def page(request: UserRequest) -> HttpResponse:
    stored = {policy.document_type_id: policy for policy in HoldPolicy.objects.all()}
    forms = {}
    for version in doctypes.live_versions():
        forms[version] = _form(request, version, stored.get(version.document_type_id) or HoldPolicy())
    posted = {version: form for version, form in forms.items() if form.is_bound}
    if posted and all(form.is_valid() for form in posted.values()):
        _save(posted, request.user)
        messages.success(request, _("Saved. This applies to the documents that wait, and to new ones."))
        return redirect("hold_policies")
    types = [(type_heading(version.doc_type.name), form) for version, form in forms.items()]
    return render(request, "holds/policies.html", {"types": types}, status=400 if posted else 200)


@transaction.atomic
def _save(forms: dict[TypeVersion, PolicyForm], user: User) -> None:
    for version, form in forms.items():
        policies.choose(version.document_type, user, **form.cleaned_data)


def _form(request: UserRequest, version: TypeVersion, policy: HoldPolicy) -> PolicyForm:
    """With only the choices that the type has the fields for."""
    doc_type = version.doc_type
    limit = "" if policy.limit is None else number_format(policy.limit, 2)
    initial = {"review_all": policy.review_all, "new_supplier": policy.new_supplier, "limit": limit}
    is_posted = doc_type.name in request.POST.getlist("types")
    form = PolicyForm(request.POST if is_posted else None, initial=initial, prefix=doc_type.name)
    if not is_a_bill(doc_type):
        del form.fields["new_supplier"]
    if roles.TOTAL not in doc_type.in_roles.by_name:
        del form.fields["limit"]
    return form
