"""Who may open what. A view that does not say is closed to everyone."""

from collections.abc import Callable
from typing import Any, TypeVar

from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.contrib.auth.views import redirect_to_login
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponseBase
from django_htmx.http import HttpResponseClientRedirect
from django_htmx.middleware import HtmxDetails

from reservo_site.accounts.models import Ability, User

View = TypeVar("View", bound=Callable[..., Any])


class UserRequest(HttpRequest):
    """The type of a request that has passed the login."""

    user: User
    htmx: HtmxDetails


def requires(ability: Ability) -> Callable[[View], View]:
    def mark(view: View) -> View:
        view.ability = ability  # type: ignore[attr-defined]
        return view

    return mark


def ensure(user: User, ability: Ability) -> None:
    """For a view whose actions need more than its page does."""
    if not user.can(ability):
        raise PermissionDenied


def _needs_no_login(request: HttpRequest, view: Callable[..., HttpResponseBase]) -> bool:
    """A public page, or an operation of the API, which checks its bearer token itself."""
    in_api = request.resolver_match is not None and request.resolver_match.namespace == "api"
    return in_api or not getattr(view, "login_required", True)


class RoleMiddleware(LoginRequiredMiddleware):
    def process_view(
        self,
        request: HttpRequest,
        view_func: Callable[..., HttpResponseBase],
        view_args: tuple[Any, ...],
        view_kwargs: dict[Any, Any],
    ) -> HttpResponseBase | None:
        ability = getattr(view_func, "ability", None)
        if ability is None and _needs_no_login(request, view_func):
            return None
        if not isinstance(request.user, User):
            if request.headers.get("HX-Request"):
                # A redirect would put the login page inside the fragment.
                page = HtmxDetails(request).current_url_abs_path or "/"
                return HttpResponseClientRedirect(redirect_to_login(page)["Location"])
            return self.handle_no_permission(request, view_func)
        if ability is None or not request.user.can(ability):
            raise PermissionDenied
        return None
