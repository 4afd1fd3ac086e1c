"""The settings page for the mailbox and the watched folder, with what came from them."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.core.validators import RegexValidator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.utils.translation import gettext, gettext_lazy, ngettext
from django.views.decorators.cache import never_cache
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from reservo_site.accounts.models import Ability
from reservo_site.accounts.roles import UserRequest, requires
from reservo_site.core.messages import Problem
from review.models import Arrival, Mailbox, Security, Source, SourceKind
from review.queries import sources
from review.services.sources import mailbox, passwords
from review.views.queue.rows import Row

ARRIVALS_A_PAGE = 25
SHOWN_DOCUMENTS = 10
TLS_PORT, PLAIN_PORT = 993, 143
ONE_LINE = RegexValidator(r"[\x00-\x1f\x7f]", inverse_match=True)
HOST = RegexValidator(r"^(?:[\w.-]+|[0-9a-fA-F:]+)\Z", gettext_lazy("Give only the name, such as imap.example.com."))
SETTINGS = ("host", "port", "security", "username", "folder", "since")


class MailboxForm(forms.Form):
    host = forms.CharField(label=gettext_lazy("IMAP server"), max_length=253, validators=[HOST])
    security = forms.ChoiceField(label=gettext_lazy("Encryption"), choices=Security.choices, initial=Security.TLS)
    port = forms.IntegerField(
        label=gettext_lazy("Port"),
        help_text=gettext_lazy("If empty, 993 for TLS and 143 otherwise."),
        min_value=1,
        max_value=65535,
        required=False,
    )
    username = forms.CharField(label=gettext_lazy("User name"), max_length=254, validators=[ONE_LINE])
    password = forms.CharField(
        label=gettext_lazy("Password"),
        max_length=1000,
        required=False,
        strip=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
    )
    folder = forms.CharField(label=gettext_lazy("Folder"), initial="INBOX", max_length=254, validators=[ONE_LINE])
    since = forms.DateField(
        label=gettext_lazy("Only mail since"),
        help_text=gettext_lazy("If empty, every mail in the folder is taken."),
        required=False,
        widget=forms.DateInput(format="%Y-%m-%d", attrs={"type": "date"}),
    )

    def clean(self) -> dict[str, Any]:
        """Adds `mailbox`, not yet saved. An empty password stands for the saved one of the same account."""
        data = self.cleaned_data
        if self.errors:
            return data
        if not data["port"]:
            data["port"] = TLS_PORT if data["security"] == Security.TLS else PLAIN_PORT
        data["mailbox"] = Mailbox(**{name: data[name] for name in SETTINGS})
        data["password"] = data["password"] or passwords.saved_for(data["mailbox"])
        if not data["password"]:
            self.add_error("password", gettext("Enter the password of this account."))
        return data


@dataclass(frozen=True)
class ArrivalRow:
    arrival: Arrival
    rows: list[Row]
    more: int


@requires(Ability.ADMINISTER)
@require_http_methods(["GET", "HEAD", "POST"])
@sensitive_post_parameters("password")
@never_cache
def page(request: UserRequest) -> HttpResponse:
    saved = mailbox.current()
    initial = {name: getattr(saved, name) for name in SETTINGS} if saved else {}
    form = MailboxForm(request.POST if request.method == "POST" else None, initial=initial, auto_id="mailbox-%s")
    if saved and passwords.saved_for(saved):
        form.fields["password"].help_text = gettext("Leave it empty to keep the saved one.")
    outcome = _tried(request, form) if form.is_valid() else {}
    if outcome.get("is_saved"):
        return redirect("sources")
    only_failed = "failed" in request.GET
    arrivals = Paginator(sources.arrivals(only_failed=only_failed), ARRIVALS_A_PAGE).get_page(request.GET.get("page"))
    context = {
        "form": form,
        "mailbox": saved,
        "watch_folder": settings.RESERVO.watch_folder,
        "folder": Source.objects.filter(kind=SourceKind.FOLDER).defer("progress").first(),
        "page": arrivals,
        "arrivals": [_row(arrival) for arrival in arrivals],
        "only_failed": only_failed,
    }
    return render(request, "sources/page.html", context | outcome)


def _tried(request: UserRequest, form: MailboxForm) -> dict[str, Any]:
    """Settings are saved only if they work."""
    typed, password = form.cleaned_data["mailbox"], form.cleaned_data["password"]
    try:
        count = mailbox.count_mails(typed, password)
        if request.POST.get("action") == "test":
            works = ngettext("It works. %(count)s mail is there.", "It works. %(count)s mails are there.", count)
            return {"works": works % {"count": count}}
        mailbox.save(typed, password, request.user)
    except Problem as problem:
        return {"refusal": problem.message.render(gettext)}
    messages.success(request, gettext("The mailbox is connected. Its mail is being fetched."))
    return {"is_saved": True}


def _row(arrival: Arrival) -> ArrivalRow:
    documents = list(arrival.documents.all())
    rows = [Row(document, [], {}) for document in documents[:SHOWN_DOCUMENTS]]
    return ArrivalRow(arrival, rows, len(documents) - len(rows))


@requires(Ability.ADMINISTER)
@require_POST
def change(request: UserRequest) -> HttpResponse:
    if saved := mailbox.current():
        match request.POST.get("action"):
            case "check":
                mailbox.check_now(saved)
                messages.success(request, gettext("The mailbox is being checked."))
            case "pause" | "resume" as action:
                mailbox.pause(saved, request.user, action == "pause")
            case "remove":
                mailbox.remove(saved, request.user)
    return redirect("sources")


urlpatterns = [
    path("settings/sources/", page, name="sources"),
    path("settings/sources/mailbox/", change, name="mailbox"),
]
