"""What the pages of a document type share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from typing import Any, NamedTuple

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.extraction.doctypes.merge import Part
from review.services.tuning import drafts, examples
from review.services.tuning.drafts import Working

View = Callable[..., HttpResponse]
# By the name of its route: a tab's title, and the other routes that belong to it.
TABS = {
    "fields": (_("Fields"), ("field", "column", "new_field")),
    "examples": (_("Examples"), ("example",)),
    "rules": (_("Rules"), ("rule", "new_rule")),
    "settings": (_("Settings"), ()),
    "prompt": (_("Prompt"), ()),
    "try": (_("Try a file"), ()),
    "draft": (_("Draft"), ("publish", "replay", "start_replay")),
    "history": (_("History"), ("version",)),
}


class Tab(NamedTuple):
    address: str
    title: object
    size: int | None
    is_current: bool


def type_page(view: View) -> View:
    """For admins. The view gets the type that the address names."""

    @wraps(view)
    def with_type(request: UserRequest, name: str, **parts: Any) -> HttpResponse:
        if not (working := drafts.find(name)):
            raise Http404
        return view(request, working, **parts)

    return requires(Ability.ADMINISTER)(with_type)


def page(request: UserRequest, working: Working, template: str, status: int = 200, **context: Any) -> HttpResponse:
    view = request.resolver_match.url_name if request.resolver_match else ""
    shared = {"type": working, "tabs": partial(_tabs, working, view)}
    return render(request, f"doctypes/{template}.html", shared | context, status=status)


def _tabs(working: Working, view: str | None) -> list[Tab]:
    counts = {
        "fields": len(working.doc_type.fields),
        "examples": examples.of(working.name).count(),
        "rules": len(working.doc_type.rules),
        "draft": len(working.changes) if working.draft else None,
    }
    return [
        Tab(reverse(f"doctypes:{name}", args=[working.name]), title, counts.get(name), view in (name, *others))
        for name, (title, others) in TABS.items()
    ]


def part_of(field: str, table: str) -> Part:
    """The part of a type that an address names: a field, or a column of `table`."""
    return Part("columns" if table else "fields", field, table)


def to_field(working: Working, name: str) -> HttpResponse:
    """Redirects to a field's editor or, without a name, to the list of fields."""
    if name:
        return redirect("doctypes:field", working.name, name)
    return redirect("doctypes:fields", working.name)


def said(problem: Problem) -> str:
    return problem.message.render(gettext)


@contextmanager
def refusals_shown(request: UserRequest) -> Iterator[None]:
    """For a button, where nothing typed can be lost."""
    try:
        yield
    except Problem as problem:
        messages.error(request, said(problem))


def seen(request: UserRequest) -> str:
    """The stamp of the draft as the page showed it. A service refuses a change to a draft that has another."""
    return request.POST.get("seen", "")
