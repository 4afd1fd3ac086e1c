from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from review.models import Company
from review.services.suppliers import companies
from review.views.suppliers.forms import CompanyForm, NewCompanyForm, refusal_shown_in


@requires(Ability.ADMINISTER)
def page(request: UserRequest) -> HttpResponse:
    form = NewCompanyForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        with refusal_shown_in(form):
            company = companies.add(form.cleaned_data["name"], form.cleaned_data["tax_id"], request.user)
            messages.success(request, _("%(name)s is one of our companies.") % {"name": company})
            return redirect("companies")
    return _page(request, form, {})


@requires(Ability.ADMINISTER)
@require_POST
def change(request: UserRequest, company_id: int) -> HttpResponse:
    company = get_object_or_404(Company, pk=company_id)
    if "remove" in request.POST:
        companies.remove(company, request.user)
        return redirect("companies")
    form = CompanyForm(request.POST, prefix=str(company_id))
    if form.is_valid():
        with refusal_shown_in(form):
            companies.change(company, form.cleaned_data["names"], form.cleaned_data["tax_id"], request.user)
            messages.success(request, _("Saved"))
            return redirect("companies")
    return _page(request, NewCompanyForm(), {company_id: form})


def _page(request: UserRequest, new: NewCompanyForm, refused: dict[int, CompanyForm]) -> HttpResponse:
    listed = []
    for company in Company.objects.all():
        stored = {"names": "\n".join(company.names), "tax_id": company.tax_id}
        listed.append((company, refused.get(company.pk) or CompanyForm(initial=stored, prefix=str(company.pk))))
    context = {"form": new, "companies": listed, "offers": companies.offers()}
    return render(request, "suppliers/companies.html", context, status=400 if new.errors or refused else 200)
