"""What every findings page needs."""

from collections.abc import Iterable, Mapping
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext

from reservo_site.accounts.roles import UserRequest
from reservo_site.core.messages import Problem
from reservo_site.core.storable import storable_output
from review.findings.models import Import

# A longer number may not fit the database's integers.
MOST_DIGITS = 18


def page(request: UserRequest, name: str, context: Mapping[str, Any], status: int = 200) -> HttpResponse:
    frame = {"has_samples": Import.objects.filter(is_sample=True).exists()}
    return render(request, f"findings/{name}.html", {**frame, **context}, status=status)


def translated(problem: Problem) -> str:
    return problem.message.render(gettext)


def ids_in(values: Iterable[str]) -> list[int]:
    """The values that can be ids, each once."""
    return [int(value) for value in dict.fromkeys(values) if value.isdecimal() and len(value) <= MOST_DIGITS]


def asked(request: UserRequest, name: str) -> str:
    return storable_output(request.GET.get(name, "")).strip()
