"""The engine in use, the caps on Claude, and what the operator has set."""

from decimal import Decimal
from importlib.metadata import version
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib import messages
from django.db import connection
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.utils.formats import number_format
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from reservo_site.accounts.forms import CapsForm
from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.claude import caps
from reservo_site.claude import connection as claude
from reservo_site.core.claude import ClaudeUnavailable

LIMITS = {
    "max_file_mb": _("Size of a file, MB"),
    "max_pages": _("Pages in a file"),
    "max_megapixels": _("Megapixels in an image"),
    "max_text_characters": _("Characters in a file"),
    "max_unpacked_mb": _("An archive unpacked, MB"),
    "max_unpacked_files": _("Files in an archive"),
    "max_nesting": _("Archives inside each other"),
    "max_reading_seconds": _("Time to read a file, seconds"),
    "max_reading_memory_mb": _("Memory to read a file, MB"),
    "max_request_mb": _("Size of a request, MB"),
    "max_findings_mb": _("Size of a findings file, MB"),
    "max_query_characters": _("Characters in a search"),
    "claim_minutes": _("Length of a claim, minutes"),
    "spot_check_share": _("Share of spot checks"),
    "worker_threads": _("Documents at once in a worker"),
}


@requires(Ability.ADMINISTER)
def settings_page(request: UserRequest) -> HttpResponse:
    config, control, today = settings.RESERVO, caps.control(), caps.today()
    limits = {"max_calls": control.max_calls, "daily_dollars": control.daily_dollars}
    form = CapsForm(request.POST if request.method == "POST" else None, initial=limits)
    if form.is_valid():
        caps.set_caps(request.user, **form.cleaned_data)
        messages.success(request, gettext("The caps are saved, and hold from the next call."))
        return redirect("settings")
    context = {
        "form": form,
        "claude_on": claude.is_on(),
        "model": config.model,
        "has_key": bool(config.anthropic_api_key),
        "host": _host(config.anthropic_base_url),
        "price": config.prices.get(config.model),
        "pause": caps.pause(control),
        "calls": today.calls,
        "spent": Decimal(today.microdollars) / caps.MILLION,
        "cap": control.daily_dollars,
        "limits": [(label, getattr(config, name), f"RESERVO_{name.upper()}") for name, label in LIMITS.items()],
        "version": version("reservo-review"),
        "home": config.home,
        "time_zone": config.time_zone,
        "database": connection.display_name,
        "job_store": "Redis" if config.redis_url else "SQLite",
    }
    return render(request, "settings/overview.html", context)


@requires(Ability.ADMINISTER)
@require_POST
def try_claude(request: UserRequest) -> HttpResponse:
    try:
        facts = {"seconds": number_format(round(claude.try_connection(), 1), 1), "model": settings.RESERVO.model}
        works, said = True, gettext("The connection works: %(model)s answered in %(seconds)s s.") % facts
    except ClaudeUnavailable as problem:
        works, said = False, problem.message.render(gettext)
    if request.htmx:
        return render(request, "settings/tried.html", {"works": works, "said": said})
    messages.add_message(request, messages.SUCCESS if works else messages.ERROR, said)
    return redirect("settings")


def _host(url: str | None) -> str:
    """Without any password that the address holds."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2] if url else "api.anthropic.com"
    except ValueError:
        return "?"
