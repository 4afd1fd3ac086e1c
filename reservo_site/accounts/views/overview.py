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
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from reservo_site.accounts.forms import CapsForm
from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.claude import caps, choices
from reservo_site.claude import connection as claude
from reservo_site.claude.forms import EngineForm
from reservo_site.core.claude import ClaudeUnavailable
from reservo_site.core.messages import Problem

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
    "worker_threads": _("Documents waiting for Claude at once"),
}


@requires(Ability.ADMINISTER)
@sensitive_post_parameters("key")
def settings_page(request: UserRequest) -> HttpResponse:
    config, control, today = settings.RESERVO, caps.control(), caps.today()
    saved_caps = {"max_calls": control.max_calls, "daily_dollars": control.daily_dollars}
    posted = request.POST if request.method == "POST" else None
    is_for_engine = request.POST.get("form") == "engine"
    engine_form = EngineForm(posted if is_for_engine else None)
    if engine_form.is_valid() and _save_engine(request, engine_form):
        return redirect("settings")
    form = CapsForm(None if is_for_engine else posted, initial=saved_caps)
    if form.is_valid():
        caps.set_caps(request.user, **form.cleaned_data)
        messages.success(request, gettext("The caps are saved, and hold from the next call."))
        return redirect("settings")
    context = {
        "form": form,
        "engine_form": engine_form,
        "typed_a_key": bool(request.POST.get("key")),
        "claude_on": engine_form.now.uses_claude,
        "has_key": claude.has_key(),
        "host": _host(config.anthropic_base_url),
        "price": config.prices.get(engine_form.now.model),
        "priced_models": list(config.prices),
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


def _save_engine(request: UserRequest, form: EngineForm) -> bool:
    try:
        form.save(request.user)
    except Problem as problem:
        form.add_error(None, problem.message.render(gettext))
        return False
    messages.success(request, gettext("The engine is saved, and reads from the next document on."))
    return True


@requires(Ability.ADMINISTER)
@require_POST
def try_claude(request: UserRequest) -> HttpResponse:
    try:
        facts = {"seconds": number_format(round(claude.try_connection(), 1), 1), "model": choices.current().model}
        works, said = True, gettext("The connection works: %(model)s answered in %(seconds)s s.") % facts
    except ClaudeUnavailable as problem:
        works, said = False, problem.message.render(gettext)
    if request.htmx:
        return render(request, "settings/tried.html", {"works": works, "said": said})
    messages.add_message(request, messages.SUCCESS if works else messages.ERROR, said)
    return redirect("settings")


def _host(url: str | None) -> str:
    """The API's host, without any password that its address holds."""
    try:
        return urlsplit(url).netloc.rpartition("@")[2] if url else "api.anthropic.com"
    except ValueError:
        return "?"
