"""What every playground page shares: the chosen collection, the tabs and the way back after a form."""

from collections.abc import Callable
from dataclasses import asdict
from functools import wraps
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.forms import Form
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts.roles import UserRequest
from reservo_site.core.storable import storable_output
from retrieval.forms import OPTION_NAMES
from retrieval.models import Collection, UnansweredQuestion
from retrieval.search.options import Options

REMEMBERED = "playground_collection"
PAGE_SIZE = 50

TABS = {
    "search": _("Search"),
    "documents": _("Documents"),
    "pointers": _("Pointers"),
    "broken": _("Broken references"),
    "unanswered": _("Unanswered"),
    "saved": _("Saved questions"),
    "rates": _("Pass rates"),
}
TAB_OF = {"document": "documents", "save_question": "saved"}

View = Callable[..., HttpResponse]


def in_collection(view: View) -> View:
    """Passes the collection that the request names. A page without one shows the last used, or else the first."""

    @wraps(view)
    def chosen(request: UserRequest, **arguments: Any) -> HttpResponse:
        collection = _collection_of(request)
        if collection is None:
            return render(request, "playground/empty.html")
        if request.session.get(REMEMBERED) != collection.pk:
            request.session[REMEMBERED] = collection.pk
        return view(request, collection, **arguments)

    return chosen


def _collection_of(request: UserRequest) -> Collection | None:
    is_post = request.method == "POST"
    parameters = request.POST if is_post else request.GET
    name = storable_output(parameters.get("collection", ""))
    if name or is_post:
        return get_object_or_404(Collection, name=name)
    remembered = Collection.objects.filter(pk=request.session.get(REMEMBERED, 0)).first()
    return remembered or Collection.objects.first()


def page(request: UserRequest, collection: Collection, template: str, **context: object) -> HttpResponse:
    shared = {
        "collection": collection,
        "document_url": link("document", collection, doc=""),
        "tabs": _tabs(request, collection),
        "here": urlencode({"collection": collection.name}),
        "collection_names": Collection.objects.values_list("name", flat=True),
        "open_count": collection.unanswered.filter(state=UnansweredQuestion.State.OPEN).count(),
    }
    return render(request, f"playground/{template}.html", shared | context)


def _tabs(request: UserRequest, collection: Collection) -> list[dict[str, object]]:
    view = request.resolver_match.url_name if request.resolver_match else ""
    current = TAB_OF.get(view or "", view)
    return [
        {"name": name, "url": link(name, collection), "title": title, "is_current": name == current}
        for name, title in TABS.items()
    ]


def trial_context(request: UserRequest, collection: Collection, options: Options) -> dict[str, object]:
    """For the notice that these options are not the saved ones."""
    others = {name: value for name, value in request.GET.items() if name not in OPTION_NAMES}
    return {
        "options": asdict(options),
        "is_trial": options != collection.options,
        "compare_url": link("saved", collection, **asdict(options)),
        "reset_url": f"{request.path}?{urlencode(others)}",
    }


def link(view: str, collection: Collection, **parameters: object) -> str:
    return f"{reverse(f'playground:{view}')}?{urlencode({'collection': collection.name, **parameters})}"


def back(request: UserRequest, otherwise: str) -> HttpResponse:
    """Redirects to the form's `next` if that is a path on this site."""
    target = request.POST.get("next", "")
    is_ours = target.startswith("/") and target.isprintable() and url_has_allowed_host_and_scheme(target, None)
    return redirect(target if is_ours else otherwise)


def report_errors(request: UserRequest, form: Form) -> None:
    for field in form:
        for error in field.errors:
            messages.error(request, f"{field.label}: {error}")
