from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import N_, Problem
from reservo_site.core.storable import storable
from review.models import FactKind, Supplier
from review.queries import supplier_figures
from review.queries.suppliers import ACCOUNTS
from review.services.suppliers import editing, importing, lists
from review.services.suppliers.importing import BadRows
from review.views.queue.rows import page_of
from review.views.suppliers.forms import AccountForm, SupplierForm, refusal_shown_in

PAGE_SIZE = 50
MERGE_CHOICES = 10
MAX_QUERY_LENGTH = 200


@requires(Ability.READ)
@require_safe
def listing(request: UserRequest) -> HttpResponse:
    query = _query(request)
    page = Paginator(supplier_figures.searched(query), PAGE_SIZE).get_page(request.GET.get("page"))
    context = {"page": page, "suppliers": supplier_figures.described(list(page)), "query": query}
    return render(request, "suppliers/list.html", context)


def _query(request: UserRequest) -> str:
    return storable(request.GET.get("q", "").strip())[:MAX_QUERY_LENGTH]


@requires(Ability.READ)
@require_safe
def page(request: UserRequest, supplier_id: int) -> HttpResponse:
    supplier = get_object_or_404(Supplier, pk=supplier_id)
    context = _known(supplier) | {
        "totals": supplier_figures.totals(supplier),
        "rates": supplier_figures.rates(supplier),
        "lessons": [(lesson.heading, lesson) for lesson in supplier_figures.lessons_about(supplier)],
        "page": page_of(supplier_figures.documents_of(supplier), request.GET.get("page")),
    }
    return render(request, "suppliers/page.html", context)


def _known(supplier: Supplier) -> dict[str, Any]:
    facts = list(supplier.facts.select_related("document", "added_by"))
    names = [fact.value for fact in facts if fact.kind == FactKind.NAME and fact.key != supplier.sort_key]
    accounts = [fact for fact in facts if fact.kind in ACCOUNTS]
    return {
        "supplier": supplier,
        "other_names": names,
        "tax_ids": [fact.value for fact in facts if fact.kind == FactKind.TAX_ID],
        "shapes": [fact.value for fact in facts if fact.kind == FactKind.NUMBER_SHAPE],
        "accounts": sorted(accounts, key=lambda fact: fact.added_at, reverse=True),
    }


@requires(Ability.ADMINISTER)
def edit(request: UserRequest, supplier_id: int) -> HttpResponse:
    supplier = get_object_or_404(Supplier, pk=supplier_id)
    known, action = _known(supplier), request.POST.get("action", "")
    stored = {
        "names": "\n".join([supplier.name, *known["other_names"]]),
        "tax_ids": "\n".join(known["tax_ids"]),
        "code": supplier.code,
    }
    form = SupplierForm(request.POST if action == "correct" else None, initial=stored)
    account_form = AccountForm(request.POST if action == "add_account" else None)
    if form.is_valid():
        with refusal_shown_in(form):
            return _saved(request, editing.correct(supplier_id, user=request.user, **form.cleaned_data))
    elif account_form.is_valid():
        with refusal_shown_in(account_form):
            return _saved(request, editing.add_account(supplier_id, user=request.user, **account_form.cleaned_data))
    elif request.method == "POST" and action not in {"correct", "add_account"}:
        return _pressed(request, supplier)
    query = _query(request)
    others = supplier_figures.searched(query).exclude(pk=supplier_id)[:MERGE_CHOICES] if query else []
    context = {"form": form, "account_form": account_form, "query": query}
    context |= known | {"others": supplier_figures.described(list(others))}
    return render(request, "suppliers/edit.html", context, status=400 if request.method == "POST" else 200)


def _pressed(request: UserRequest, supplier: Supplier) -> HttpResponse:
    """The buttons, with which nothing typed can be lost."""
    into = request.POST.get("merge_into", "")
    try:
        if account := request.POST.get("withdraw"):
            return _saved(request, editing.withdraw_account(supplier.pk, storable(account), request.user))
        if into.isdecimal() and len(into) < 15:
            return _saved(request, editing.merge(supplier.pk, int(into), request.user))
        if "remove" in request.POST:
            editing.remove(supplier.pk, request.user)
            return redirect("suppliers")
    except Problem as problem:
        messages.error(request, problem.message.render(_))
    return redirect(supplier)


def _saved(request: UserRequest, supplier: Supplier) -> HttpResponse:
    messages.success(request, _("Saved"))
    return redirect(supplier)


@requires(Ability.ADMINISTER)
def import_list(request: UserRequest) -> HttpResponse:
    context: dict[str, Any] = {"max_rows": lists.MAX_ROWS}
    if request.method == "POST":
        try:
            if not (file := request.FILES.get("file")):
                raise Problem("no_file", N_("Choose a file."))
            report = importing.import_list(file.read(lists.MAX_MB * 2**20 + 1), request.user)
            context |= {"report": report, "notes": report.notes}
        except Problem as problem:
            context |= {"error": problem.message, "notes": problem.notes if isinstance(problem, BadRows) else []}
    return render(request, "suppliers/import.html", context, status=400 if "error" in context else 200)
