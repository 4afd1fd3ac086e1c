"""What the pages of a document type share."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.services.tuning import drafts
from review.services.tuning.drafts import Working

View = Callable[..., HttpResponse]


def type_page(view: View) -> View:
    """For admins. The view gets the type that the address names."""

    @wraps(view)
    def with_type(request: UserRequest, name: str, **parts: Any) -> HttpResponse:
        if not (working := drafts.find(name)):
            raise Http404
        return view(request, working, **parts)

    return requires(Ability.ADMINISTER)(with_type)


def page(request: UserRequest, working: Working, template: str, status: int = 200, **context: Any) -> HttpResponse:
    return render(request, f"doctypes/{template}.html", {"type": working, **context}, status=status)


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
    return request.POST.get("seen", "")
