import gzip
from functools import cache
from importlib.resources import files

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.views.decorators.cache import cache_control
from django.views.decorators.vary import vary_on_headers

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires


@requires(Ability.READ)
def home(request: UserRequest) -> HttpResponse:
    return redirect("/queue/" if request.user.can(Ability.REVIEW) else "/metrics/")


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return JsonResponse({"status": "database unavailable"}, status=503)
    return JsonResponse({"status": "ok"})


@cache
def _plotly_gzipped() -> bytes:
    return gzip.compress((files("plotly") / "package_data" / "plotly.min.js").read_bytes(), compresslevel=6)


@requires(Ability.READ)
@cache_control(private=True, max_age=365 * 24 * 3600, immutable=True)
@vary_on_headers("Accept-Encoding")
def plotly_script(request: HttpRequest, version: str) -> HttpResponse:
    """The copy in plotly's wheel. The version in the address only keeps browsers from reusing an older one."""
    if "gzip" in request.headers.get("Accept-Encoding", ""):
        return HttpResponse(_plotly_gzipped(), "text/javascript", headers={"Content-Encoding": "gzip"})
    return HttpResponse(gzip.decompress(_plotly_gzipped()), "text/javascript")
